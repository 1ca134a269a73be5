"""Capacities in every style, shared out so that siblings add up."""

from draft import MEMORY, V1, V2, Amounts, Dice, Draft, Queue, on_label


def share_out(draft: Draft) -> str:
    """Gives every queue its capacities, and returns the style of the first level."""
    styles = {"percent": 5, "absolute": 3, "weight": 2 * draft.modern, "mixed": 6 * (not draft.legacy)}
    style = draft.dice.weighted(styles)
    choose_styles(draft, draft.root, style)
    for label in ["", *draft.root.labels]:
        if label or draft.dice.odds(0.2):
            draft.put(draft.root, on_label(label, "capacity"), 100)
        scale = draft.dice.pick(1, 1, 1, 0.9, 0.6, 1.5)
        budget = {name: int(amount * scale) for name, amount in draft.total(label).items()}
        divide(draft, draft.root, label, budget, ceiling=budget)
    return style


def choose_styles(draft: Draft, parent: Queue, style: str) -> None:
    for child in parent.children:
        child.style = draft.dice.pick("percent", "weight", "absolute", "mixed") if style == "mixed" else style
        alternates = style in ("percent", "weight") and draft.modern and draft.dice.odds(0.3)
        choose_styles(draft, child, draft.dice.pick("percent", "weight") if alternates else style)
    if style == "weight" and draft.dice.odds(0.25):
        parent.creates = V2
        draft.put(parent, V2, "true")


def divide(draft: Draft, parent: Queue, label: str, budget: Amounts, ceiling: Amounts) -> None:
    """Splits `budget` among the children; no absolute maximum passes `ceiling`."""
    dice = draft.dice
    children = [child for child in parent.children if not label or label in child.labels]
    if not children:
        return
    grain = dice.pick(10, 20, 20, 100, 100, 1000, 10000)
    for child, part in zip(children, dice.split(grain, len(children)), strict=True):
        percent = 100 * part / grain
        own = {name: amount * part // grain for name, amount in budget.items()}
        own[MEMORY] = max(own[MEMORY], 1)
        draft.put(child, on_label(label, "capacity"), capacity(dice, child.style, percent, own))
        top = ceiling
        if dice.odds(0.55):
            key = on_label(label, "maximum-capacity")
            if child.style in ("absolute", "mixed") and dice.odds(0.9):
                top = {name: dice.randint(min(own[name], most), most) for name, most in ceiling.items()}
                draft.put(child, key, vector(dice, top))
            else:
                draft.put(child, key, dice.pick(100, dice.randint(min(int(percent) + 1, 100), 100)))
        if child.creates == V1:
            template = vector(dice, {k: v // 2 for k, v in own.items()}) if child.style == "absolute" else None
            draft.put(
                child, "leaf-queue-template." + on_label(label, "capacity"), template or dice.pick(10, 25, 50, 100)
            )
        divide(draft, child, label, own, top)


def capacity(dice: Dice, style: str, percent: float, amounts: Amounts) -> str:
    weight = f"{dice.pick(1, 1, 2, 3, 5, 10, 0.5, 2.5)}w"
    if style == "percent":
        return f"{percent:g}"
    if style == "weight":
        return weight
    if style == "absolute":
        return vector(dice, amounts)
    return brackets(dice, {name: dice.pick(str(amount), f"{percent:g}%", weight) for name, amount in amounts.items()})


def vector(dice: Dice, amounts: Amounts) -> str:
    """An absolute vector, in one of the ways that people write it."""
    written = {name: str(amount) for name, amount in amounts.items()}
    if amounts[MEMORY] % 1024 == 0 and dice.odds(0.5):
        written[MEMORY] = f"{amounts[MEMORY] // 1024}Gi"
    elif dice.odds(0.15):
        written[MEMORY] += "Mi"
    if len(written) > 2 and dice.odds(0.07):
        written.popitem()
    return brackets(dice, written)


def brackets(dice: Dice, written: dict[str, str]) -> str:
    memory = dice.pick("memory", "memory", MEMORY)
    items = [f"{memory if name == MEMORY else name}={value}" for name, value in written.items()]
    return "[" + dice.pick(",", ",", ", ").join(items) + "]"
