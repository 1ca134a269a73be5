"""Cases that ask whether a job gets every container."""

from copy import deepcopy

from clusters import sound_cluster
from draft import GPU, GROUPS, MEMORY, USERS, VCORES, Amounts, Dice, Draft, Json, Queue
from gates import add_gates
from oracle import Oracle

#: A job that still completes with this many workers is too far from any limit to be of interest.
MOST_WORKERS = 24


def draw_jobs(dice: Dice, oracle: Oracle) -> list[Json]:
    """One job of any size, or the two on either side of a limit."""
    draft = sound_cluster(dice, oracle.version, small=True)
    leaf, busy = draft.any_leaf(), dice.odds(0.3)
    job = new_job(draft, leaf, shares=(0.1, 0.125, 0.2, 0.25, 0.3, 0.4, 0.5, 0.5, 0.6, 0.75, 0.9, 1))
    add_gates(draft, leaf, job, busy=busy)
    if busy and dice.odds(0.6):
        draft.scheduler.setdefault("maximum-am-resource-percent", str(dice.pick(0.5, 1)))
    case = {**draft.case(), "job": job}
    if busy:
        case["running"] = [running_job(draft, leaf, job) for _ in range(dice.pick(1, 1, 2))]
    if dice.odds(0.7) and (workers := most_workers(case, oracle)):
        return [with_workers(case, workers, "at a limit"), with_workers(case, workers + 1, "one past a limit")]
    return [case]


def most_workers(case: Json, oracle: Oracle) -> int | None:
    """How many workers Hadoop grants after the other roles, under one order of heartbeats."""
    answer = oracle.ask({**with_workers(case, MOST_WORKERS, "probe"), "effort": 0})
    others = sum(role["instances"] for name, role in case["job"]["roles"].items() if name != "worker")
    granted = [trial["most_granted"] for order, trial in answer.get("orders", {}).items() if order.endswith("worker")]
    workers: int = max(granted, default=0) - 1 - others
    return workers if 0 < workers < MOST_WORKERS else None


def with_workers(case: Json, workers: int, remark: str) -> Json:
    changed = deepcopy(case)
    changed["job"]["roles"]["worker"]["instances"] = workers
    changed["about"] += f"; {remark}"
    return changed


def new_job(draft: Draft, leaf: Queue, shares: tuple[float, ...]) -> Json:
    """A job whose containers each take one of `shares` of some node."""
    dice = draft.dice
    label = dice.pick(None, *leaf.labels) if dice.odds(0.93) else dice.pick("", "absent", *draft.root.labels)
    roles = {"worker": role(draft, dice.pick(1, 1, 2, 2, 3, 4, 6), label, dice.choice(shares), gpus=True)}
    for name in dice.some(["ps", "chief", "evaluator"], *dice.weighted({(0, 0): 9, (1, 1): 9, (2, 2): 2})):
        instances = dice.pick(1, 1, 2) if name == "ps" else 1
        roles[name] = role(
            draft, instances, dice.pick(label, None), dice.choice(shares) / dice.pick(1, 2), gpus=name != "ps"
        )
    am = {MEMORY: dice.pick(256, 512, 1024, 1024, 1500, 2048, 4096), VCORES: dice.pick(1, 1, 1, 2)}
    return {
        "queue": leaf.path,
        "user": dice.pick("alice", "alice", *USERS),
        "groups": dice.some(GROUPS),
        "am": {"resources": am, "label": dice.pick(None, None, label)},
        "roles": roles,
    }


def role(draft: Draft, instances: int, label: str | None, share: float, *, gpus: bool) -> Json:
    dice = draft.dice
    node = dice.choice([group for group in draft.nodes if group["label"] == (label or "")] or draft.nodes)["resources"]
    size: Amounts = {
        MEMORY: int(node[MEMORY] * share) // dice.pick(1, 1, 2) // 512 * 512 + dice.pick(0, 0, 0, 0, 0, 1, 300),
        VCORES: max(1, dice.pick(1, 2, int(node[VCORES] * share))),
    }
    if dice.odds(0.95):
        size[MEMORY] = max(128, min(size[MEMORY], int(draft.site.get("yarn.scheduler.maximum-allocation-mb", 8192))))
        size[VCORES] = min(size[VCORES], int(draft.site.get("yarn.scheduler.maximum-allocation-vcores", 4)))
    for name in draft.types or ([GPU] if dice.odds(0.02) else []):
        if gpus and dice.odds(0.6 if node.get(name) else 0.05):
            size[name] = max(1, dice.pick(1, int(node.get(name, 0) * share)))
    return {"instances": instances, "resources": {**size, MEMORY: max(128, size[MEMORY])}, "label": label}


def running_job(draft: Draft, leaf: Queue, job: Json) -> Json:
    other = new_job(draft, draft.dice.pick(leaf, draft.any_leaf()), shares=(0.1, 0.2, 0.3, 0.5, 0.7))
    other["roles"] = {"worker": {**other["roles"]["worker"], "instances": draft.dice.pick(1, 1, 2, 3)}}
    if other["user"] == job["user"]:
        other["groups"] = job["groups"]
    return other
