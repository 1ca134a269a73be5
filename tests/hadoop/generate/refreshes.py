"""The edits that an admin makes to a running cluster before `yarn rmadmin -refreshQueues`."""

from collections.abc import Callable

from capacities import share_out
from draft import DOMINANT, MEMORY_ONLY, V1, V2, Draft, Queue
from faults import spoil
from placement import add_rules
from settings import add_sound_settings


def prepare(draft: Draft) -> Queue:
    """Picks the queue that the edit will touch, and gives it a past."""
    dice, queue = draft.dice, draft.dice.choice(draft.queues())
    if dice.odds(0.35):
        draft.put(dice.pick(queue, queue, draft.parent_of(queue)), "state", "STOPPED")
    if dice.odds(0.2):
        draft.put(dice.pick(queue, draft.parent_of(queue)), "maximum-allocation-mb", 6144)
    return queue


def edit(draft: Draft, queue: Queue) -> None:
    change = draft.dice.weighted(EDITS)
    change(draft, queue)
    draft.about.append(f"refresh: {change.__name__} {queue.path}")


def reshare(draft: Draft, _queue: Queue) -> None:
    """New capacities for the tree as it now stands, perhaps in another style."""
    draft.scheduler = {key: value for key, value in draft.scheduler.items() if not key.endswith("capacity")}
    for parent in draft.parents():
        draft.put(parent, "queues", ",".join(child.name for child in parent.children))
    if draft.root.children:
        share_out(draft)


def remove(draft: Draft, queue: Queue) -> None:
    parent = draft.parent_of(queue)
    if len(draft.root.children) == 1 and parent is draft.root:
        parent.children.append(Queue("root.successor", labels=parent.labels))
    parent.children.remove(queue)
    draft.scheduler.pop(f"{parent.path}.queues", None)
    draft.scheduler = {key: value for key, value in draft.scheduler.items() if not key.startswith(queue.path + ".")}
    if draft.dice.odds(0.4):
        for gone in draft.dice.pick([queue], list(queue.walk())):
            draft.put(gone, "state", draft.dice.pick("STOPPED", "STOPPED", "stopped"))
    reshare(draft, queue)


def add_child(draft: Draft, queue: Queue) -> None:
    queue.children.append(Queue(f"{queue.path}.fresh", labels=queue.labels))
    if draft.dice.odds(0.3):
        draft.put(queue, "state", draft.dice.pick("STOPPED", "stopped"))
    reshare(draft, queue)


def change_kind(draft: Draft, queue: Queue) -> None:
    key = queue.creates or draft.dice.pick(V1, V2, "reservable")
    draft.put(queue, key, "false" if queue.creates else "true")


def change_state(draft: Draft, queue: Queue) -> None:
    if draft.dice.odds(0.5):
        draft.scheduler.pop(f"{draft.parent_of(queue).path}.state", None)
    draft.put(queue, "state", draft.dice.pick("RUNNING", "RUNNING", "STOPPED"))


def change_allocation(draft: Draft, queue: Queue) -> None:
    dice = draft.dice
    if dice.odds(0.4):
        key = dice.pick("yarn.scheduler.maximum-allocation-mb", "yarn.scheduler.maximum-allocation-vcores")
        draft.site[key] = str(int(draft.site.get(key, "8192")) + dice.pick(-1, 1))
    else:
        draft.put(
            queue,
            *dice.pick(*[("maximum-allocation-mb", mb) for mb in (6143, 6144, 6145)], ("maximum-allocation-vcores", 4)),
        )


def change_globals(draft: Draft, _queue: Queue) -> None:
    dice = draft.dice
    table, key, value = dice.pick(
        (draft.scheduler, "resource-calculator", dice.pick(DOMINANT, MEMORY_ONLY, "Dominant")),
        (draft.scheduler, "legacy-queue-mode.enabled", str(not draft.legacy).lower()),
        (draft.site, "yarn.resource-types", ",".join(dice.pick(draft.types[1:], [*draft.types, "disk"]))),
        (draft.site, "yarn.scheduler.minimum-allocation-mb", dice.pick("0", "128", "2048")),
    )
    table[key] = value


def tune(draft: Draft, _queue: Queue) -> None:
    add_sound_settings(draft, 3)
    if draft.dice.odds(0.3):
        add_rules(draft)


def slip(draft: Draft, _queue: Queue) -> None:
    spoil(draft)


EDITS: dict[Callable[[Draft, Queue], None], float] = {
    slip: 6,
    remove: 3,
    add_child: 2.5,
    reshare: 2,
    change_kind: 2,
    change_state: 2,
    change_allocation: 2,
    change_globals: 1.5,
    tune: 1.5,
}
