"""Nodes, site settings and the shape of a queue tree."""

from capacities import share_out
from draft import DOMINANT, GPU, MEMORY, MEMORY_ONLY, V1, V2, VCORES, Dice, Draft, Queue

NAMES = ["default", "ml", "test", "prod", "dev", "batch", "ads", "BI", "etl", "team-a", "q_1", "alice", "data"]


def sound_cluster(dice: Dice, version: str, *, small: bool) -> Draft:
    """Nodes and queues with capacities that Hadoop should accept. Jobs are tried on `small` ones."""
    draft = Draft(dice, version, dominant=dice.odds(0.62))
    draft.legacy = not (draft.modern and dice.odds(0.35))
    if draft.dominant:
        draft.scheduler["resource-calculator"] = DOMINANT
        draft.types = dice.pick([], [GPU], [GPU], [GPU], [GPU], [GPU, "licence"], ["yarn.io/fpga", GPU])
    elif dice.odds(0.3):
        draft.scheduler["resource-calculator"] = MEMORY_ONLY
    if not draft.legacy:
        draft.scheduler["legacy-queue-mode.enabled"] = "false"
    draft.root.labels = dice.some(["gpu", "big", "ssd"]) if dice.odds(0.3) else []
    add_nodes(draft, small)
    add_site_settings(draft)
    branch(draft, draft.root, depth=dice.pick(1, 1, 2, 2, 3), width=3 if small else dice.pick(3, 4, 6))
    style = share_out(draft)
    mode = "legacy" if draft.legacy else "non-legacy"
    draft.about.append(f"{style}, {mode}, {'dominant' if draft.dominant else 'memory only'}")
    return draft


def add_nodes(draft: Draft, small: bool) -> None:
    dice = draft.dice
    for label in ["", *draft.root.labels]:
        exclusive = not label or dice.odds(0.6)
        kinds = 1 if label else dice.pick(1, 1, 2, 2, 3)
        count = dice.randint(1, 2) if label else dice.randint(kinds, (4 if draft.root.labels else 7) if small else 12)
        for number in dice.split(count, kinds):
            size = {
                MEMORY: dice.pick(8192, 12288, 16384, 16384, 24576, 30000, 32768, 32768, 65536, 102400),
                VCORES: dice.pick(4, 8, 8, 12, 16, 30, 48),
            }
            size |= {name: dice.pick(0, 1, 2, 2, 4, 4, 8, 10) for name in draft.types or dice.pick([], [], [GPU])}
            group = {"count": number, "label": label, "resources": size}
            draft.nodes.append(group if exclusive else {**group, "exclusive": False})


def add_site_settings(draft: Draft) -> None:
    dice, site = draft.dice, draft.site
    if draft.types:
        site["yarn.resource-types"] = ",".join(draft.types)
    if draft.root.labels:
        site["yarn.node-labels.enabled"] = "true"
    optional = {
        "yarn.scheduler.maximum-allocation-mb": (0.9, [16384, 30000, 32768, 65536, 131072]),
        "yarn.scheduler.maximum-allocation-vcores": (0.9, [8, 16, 32, 64]),
        "yarn.scheduler.minimum-allocation-mb": (0.35, [256, 512, 1000, 2048, 3072, 4096]),
        "yarn.scheduler.minimum-allocation-vcores": (0.1, [1, 2]),
        f"yarn.resource-types.{GPU}.maximum-allocation": (0.2 * (GPU in draft.types), [2, 4, 8]),
        f"yarn.resource-types.{GPU}.minimum-allocation": (0.04 * (GPU in draft.types), [0, 1]),
    }
    for key, (chance, values) in optional.items():
        if dice.odds(chance):
            site[key] = str(dice.choice(values))


def branch(draft: Draft, parent: Queue, depth: int, width: int) -> None:
    dice = draft.dice
    names = dice.some(NAMES, 1 if dice.odds(0.15) else 2, width)
    if parent is draft.root and "default" not in names and dice.odds(0.4):
        names[0] = "default"
    draft.put(parent, "queues", dice.pick(",", ",", ",", ", ").join(names))
    for position, name in enumerate(names):
        child = Queue(f"{parent.path}.{name}")
        parent.children.append(child)
        # The first child takes every label, so that each partition reaches a leaf.
        child.labels = [label for label in parent.labels if position == 0 or dice.odds(0.6)]
        if parent.labels and (child.labels != parent.labels or dice.odds(0.8)):
            draft.put(child, "accessible-node-labels", ",".join(child.labels) or " ")
        if depth > 1 and dice.odds(0.45):
            branch(draft, child, depth - 1, max(2, width - 1))
        elif position > 0 and dice.odds(0.12):
            child.creates = dice.pick(V1, V2) if draft.modern else V1
            draft.put(child, child.creates, "true")
