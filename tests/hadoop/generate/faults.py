"""Small changes to a sound configuration. Many are meant to land just either side of a refusal."""

import re
from collections.abc import Callable

from capacities import capacity, vector
from draft import GPU, MEMORY, VCORES, Draft, on_label
from placement import add_rules
from settings import odd_setting, odd_template

SCALARS = [
    "{}%",
    " {} ",
    "\n{}\n",
    "+{}",
    "{}f",
    "{}d",
    "{}e0",
    "0{}",
    "{},0",
    "{}w",
    "{}W",
    "{} w",
    "{}w ",
    "-{}",
    "{}x",
]
CAPACITIES = [
    *["0", "100", "100.01", "-1", "NaN", "0w", "-1w", "10000w", "10001w", "w", " ", "[]", "[foo]", "[memory=0]"],
    *["[vcores=4]", "[memory=50%,vcores=50%]", "[memory=2w,vcores=2w]", "[memory=1.5Gi,vcores=50%]"],
    *["[memory=4Gi vcores=2]", "[memory=4096,vcores=2,gpu=1]", f"[memory-mb=12Gi, vcores=6, {GPU}=10]"],
]
#: Edits of a bracket vector, as a pattern and its replacement.
VECTOR_EDITS = [
    *[
        (r"=(\d+)\w*", rf"=\g<1>{unit}")
        for unit in ("G", "GB", "M", "m", "k", "Ki", "Ti", "g", ".0", ".5Gi", " Mi", "%", "w")
    ],
    *[("=", "= "), ("=", " ="), ("=", "=-"), ("=", "=="), (",", " ,"), (",", ",,"), (",", ",\n"), (",", ";")],
    *[(r"^", " "), (r"$", " "), (r"$", "\n"), (r"^", "\n"), (r"\]", ""), (r"\]", ",]"), (r"\]", ",disk=3]")],
    *[("memory", "Memory"), ("vcores", "cpu"), (r"vcores=(\d+)", r"vcores=\1k"), (r"\]", ",memory=1024]")],
    *[(r"memory[^,]*, ?", ""), (r", ?vcores[^,\]]*", ""), (r"=\d+", "=0"), (r"=\d+", "=9223372036854775808")],
]


def spoil(draft: Draft) -> None:
    draft.dice.weighted(FAULTS)(draft)


def capacity_key(draft: Draft, *names: str) -> str:
    """The key of some capacity that the file sets, or failing that of one that it could."""
    keys = [key for key in draft.scheduler if key.rpartition(".")[2] in names]
    return draft.dice.choice(keys) if keys else f"{draft.any_queue().path}.{names[0]}"


def nudge(draft: Draft) -> None:
    """Moves one number of a capacity a little, so that a sum or a bound is just kept or just broken."""
    dice, key = draft.dice, capacity_key(draft, "capacity", "maximum-capacity")
    text = draft.scheduler.get(key, "100")
    if numbers := list(re.finditer(r"\d+(\.\d+)?", text)):
        number = dice.choice(numbers)
        steps = (1, 1, 2, 1024, 50000) if "[" in text else (0.01, 0.04, 0.05, 0.051, 0.06, 0.1, 1, 5)
        moved = max(0, float(number[0]) + dice.pick(1, 1, -1) * dice.choice(steps))
        draft.scheduler[key] = f"{text[: number.start()]}{moved:.10g}{text[number.end() :]}"
    draft.about.append(f"nudged {key}")


def respell(draft: Draft) -> None:
    dice, key = draft.dice, capacity_key(draft, "capacity", "maximum-capacity")
    text = draft.scheduler.get(key, "100")
    if "[" in text:
        pattern, replacement = dice.choice(VECTOR_EDITS)
        draft.scheduler[key] = re.sub(pattern, replacement, text, count=1)
    else:
        draft.scheduler[key] = dice.choice(SCALARS).format(text.removesuffix("w"))
    draft.about.append(f"respelt {key}")


def replace_capacity(draft: Draft) -> None:
    dice, queue = draft.dice, draft.any_queue()
    label = dice.pick("", "", *queue.labels)
    amounts = {name: amount // dice.pick(1, 2, 10) for name, amount in draft.total(label).items()}
    other_style = capacity(dice, dice.pick("percent", "weight", "absolute", "mixed"), dice.pick(0, 10, 50), amounts)
    key = on_label(label, dice.pick("capacity", "capacity", "maximum-capacity"))
    draft.put(queue, key, dice.pick(other_style, dice.choice(CAPACITIES)))
    draft.about.append(f"replaced {queue.path}.{key}")


def cross_bounds(draft: Draft) -> None:
    """Gives a queue a maximum at, or one unit off, its own minimum or its parent's maximum."""
    dice, queue = draft.dice, draft.dice.choice(draft.queues())
    own = draft.scheduler.get(f"{queue.path}.capacity", "50")
    text = dice.pick(own, draft.scheduler.get(f"{draft.parent_of(queue).path}.maximum-capacity", own))
    moved = re.sub(r"\d+", lambda number: str(max(0, int(number[0]) + dice.pick(0, 0, 1, -1))), text)
    draft.put(queue, "maximum-capacity", moved)
    draft.about.append(f"maximum of {queue.path} at a bound")


def zero_share(draft: Draft) -> None:
    dice, parent = draft.dice, draft.dice.choice(draft.parents())
    for queue in dice.pick(parent.children, parent.children, [parent], list(parent.walk())):
        draft.put(
            queue,
            "capacity",
            dice.pick("0", "0", "0", "0.01", "0w")
            if queue.style != "absolute"
            else vector(dice, {MEMORY: 0, VCORES: 0}),
        )
    if dice.odds(0.4):
        draft.put(parent, "allow-zero-capacity-sum", "true")
    draft.about.append(f"zero shares at {parent.path}")


def relist(draft: Draft) -> None:
    dice, parent = draft.dice, draft.dice.choice(draft.parents())
    names = [child.name for child in parent.children]
    listed = ",".join(names)
    variants = [listed + tail for tail in (",", ",\n", ",extra", f",{names[0]}", ",a.b", ",a(", ",my queue", ",root")]
    variants += [
        ",".join(names[1:]),
        ",".join(reversed(names)),
        " ".join(names),
        ",\n    ".join(names),
        " ",
        ",," + listed,
    ]
    draft.put(parent, "queues", dice.choice(variants))
    draft.about.append(f"relisted {parent.path}")


def lose_key(draft: Draft) -> None:
    """Deletes, misspells or misplaces a key."""
    dice = draft.dice
    key = dice.choice(list(draft.scheduler))
    value = draft.scheduler.pop(key)
    way = dice.pick("deleted", "misspelt", "unrooted", "moved to the site file")
    if way == "misspelt":
        draft.scheduler[key[:-2] + key[-1] + key[-2]] = value
    elif way == "unrooted":
        draft.scheduler[key.removeprefix("root.")] = value
    elif way != "deleted":
        draft.site["yarn.scheduler.capacity." + key] = value
    draft.about.append(f"{key} {way}")


def clash_with_parent(draft: Draft) -> None:
    """Two settings that are each fine alone, on a queue and on itself or its parent."""
    dice, queue = draft.dice, draft.dice.choice(draft.queues())
    upper, lower = dice.pick(
        (("state", "STOPPED"), ("state", dice.pick("RUNNING", "running", "STOPPED"))),
        (
            ("maximum-application-lifetime", dice.pick(0, 100, -1)),
            ("default-application-lifetime", dice.pick(99, 100, 101)),
        ),
        (("default-application-lifetime", 100), ("maximum-application-lifetime", dice.pick(0, 99, 100))),
        (("user-settings.bob.weight", dice.pick(2, 2.01, 4)), ("minimum-user-limit-percent", dice.pick(25, 50, 51, 0))),
        (
            ("accessible-node-labels", dice.pick("gpu", "*", " ")),
            ("accessible-node-labels", dice.pick("gpu", "*", "gpu,big")),
        ),
        (("default-node-label-expression", "gpu"), ("accessible-node-labels", dice.pick("gpu", "*", "big", " "))),
    )
    draft.put(dice.pick(queue, draft.parent_of(queue), draft.parent_of(queue)), *upper)
    draft.put(queue, *lower)
    draft.about.append(f"{upper[0]} against {lower[0]}")


def odd_rules(draft: Draft) -> None:
    add_rules(draft, odd=True)


FAULTS: dict[Callable[[Draft], None], float] = {
    odd_setting: 9,
    nudge: 3,
    respell: 3,
    replace_capacity: 3,
    odd_rules: 3,
    cross_bounds: 2,
    clash_with_parent: 2,
    lose_key: 1.5,
    odd_template: 1.5,
    relist: 1.5,
    zero_share: 1,
}
