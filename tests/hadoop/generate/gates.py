"""Settings that stand between a job and its containers, aimed at the queue that it will use."""

from collections.abc import Callable

from draft import GPU, V1, V2, Draft, Json, Queue, on_label
from placement import add_rules
from settings import ACLS

Gate = Callable[[Draft, Queue, Json], None]


def add_gates(draft: Draft, leaf: Queue, job: Json, *, busy: bool) -> None:
    dice = draft.dice
    for queue in draft.leaves():
        if dice.odds(0.7):
            draft.put(queue, "user-limit-factor", dice.pick(0.5, 1.5, 2, 2, 3, 4, 10, 100, -1 if draft.modern else 20))
    if dice.odds(0.2):
        draft.scheduler["reservations-continue-look-all-nodes"] = "false"
    for _ in range(dice.pick(0, 0, 1, 1, 2)):
        gate = dice.weighted(BUSY_GATES if busy else IDLE_GATES)
        gate(draft, leaf, job)
        draft.about.append(gate.__name__.replace("_", " "))


def leaf_or_above(draft: Draft, leaf: Queue) -> Queue:
    return draft.dice.pick(leaf, leaf, draft.parent_of(leaf))


def placement(draft: Draft, _leaf: Queue, job: Json) -> None:
    add_rules(draft)
    if draft.dice.odds(0.3):
        draft.scheduler["queue-mappings-override.enable"] = "true"
    elif draft.dice.odds(0.85):
        job["queue"] = "default"


def queue_name(draft: Draft, leaf: Queue, job: Json) -> None:
    job["queue"] = draft.dice.pick(
        leaf.name, leaf.name, leaf.path[5:], draft.parent_of(leaf).path, "default", "root.absent"
    )


def created_queue(draft: Draft, leaf: Queue, job: Json) -> None:
    dice = draft.dice
    parent = dice.choice([queue for queue in draft.root.walk() if queue.creates] or [leaf])
    if not parent.creates:
        parent.creates = V2 if draft.modern else V1
        draft.put(parent, parent.creates, "true")
    template = (
        "leaf-queue-template"
        if parent.creates == V1
        else "auto-queue-creation-v2." + dice.pick("template", "leaf-template")
    )
    if parent.creates == V1:
        draft.scheduler.setdefault(f"{parent.path}.{template}.capacity", "50")
    for key, value in dice.some(
        [("user-limit-factor", 2), ("maximum-capacity", 60), ("maximum-allocation-mb", 4096)], 0, 2
    ):
        draft.put(parent, f"{template}.{key}", value)
    if dice.odds(0.85 if parent.creates == V1 else 0.3):
        draft.scheduler["queue-mappings"] = f"u:%user:{parent.path}.%user"
        job["queue"] = "default"
    else:
        job["queue"] = parent.path + dice.pick(".new", ".new", ".new.newer", ".a.b.c")


def acls(draft: Draft, leaf: Queue, _job: Json) -> None:
    dice = draft.dice
    draft.site["yarn.acl.enable"] = dice.pick("true", "true", "true", "false")
    for key in ("acl_submit_applications", "acl_administer_queue"):
        if dice.odds(0.9):
            draft.put(draft.root, key, " ")
        draft.put(leaf_or_above(draft, leaf), key, dice.choice(ACLS))
    if dice.odds(0.25):
        draft.put(
            leaf,
            "acl_application_max_priority",
            f"[{dice.pick('user=alice', 'user=bob group=ml', 'user=*')} max_priority=0]",
        )


def state(draft: Draft, leaf: Queue, _job: Json) -> None:
    draft.put(draft.dice.pick(leaf_or_above(draft, leaf), draft.any_leaf()), "state", "STOPPED")


def application_counts(draft: Draft, leaf: Queue, _job: Json) -> None:
    dice = draft.dice
    key = dice.pick(
        *["maximum-applications", "global-queue-max-application", f"{leaf.path}.maximum-applications"],
        *["max-parallel-apps", "user.max-parallel-apps", "user.alice.max-parallel-apps"],
        f"{leaf_or_above(draft, leaf).path}.max-parallel-apps",
    )
    draft.scheduler[key] = str(dice.pick(0, 1, 1, 2, 2, 3, 5))


def maximum_allocation(draft: Draft, leaf: Queue, _job: Json) -> None:
    dice = draft.dice
    gpus = f",{GPU}={dice.pick(1, 2)}" if GPU in draft.types and dice.odds(0.7) else ""
    setting = dice.pick(
        ("maximum-allocation-mb", dice.pick(4096, 5000, 8192)),
        ("maximum-allocation-vcores", dice.pick(2, 4)),
        ("maximum-allocation", f"memory-mb={dice.pick(6000, 8192)},vcores=4{gpus}"),
    )
    draft.put(leaf_or_above(draft, leaf), *setting)


def default_label(draft: Draft, leaf: Queue, _job: Json) -> None:
    if leaf.labels:
        draft.put(leaf, "default-node-label-expression", draft.dice.choice(leaf.labels))


def user_shares(draft: Draft, leaf: Queue, job: Json) -> None:
    dice = draft.dice
    draft.put(leaf, "minimum-user-limit-percent", dice.pick(10, 25, 33, 50))
    if dice.odds(0.6):
        draft.put(leaf_or_above(draft, leaf), f"user-settings.{job['user']}.weight", dice.pick(0.5, 0.75, 1.5, 2))
    if dice.odds(0.2):
        draft.scheduler["user-limit-factor"] = str(dice.pick(0.5, 2))


def am_share(draft: Draft, leaf: Queue, _job: Json) -> None:
    key = "maximum-am-resource-percent"
    where = draft.dice.pick(
        key, f"{leaf.path}.{key}", *[f"{leaf.path}.{on_label(label, key)}" for label in leaf.labels]
    )
    draft.scheduler[where] = str(draft.dice.pick(0.01, 0.05, 0.2, 0.5, 1))


BUSY_GATES: dict[Gate, float] = {am_share: 4, application_counts: 3, user_shares: 3, maximum_allocation: 0.5}
IDLE_GATES: dict[Gate, float] = {
    placement: 4,
    created_queue: 3,
    user_shares: 3,
    acls: 2,
    default_label: 2,
    queue_name: 1.5,
    maximum_allocation: 1.5,
    application_counts: 1,
    am_share: 0.5,
    state: 0.5,
}
