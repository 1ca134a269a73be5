"""A cluster and its configuration while they are being drawn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

Json = Any
Amounts = dict[str, int]
T = TypeVar("T")

PREFIX = "yarn.scheduler.capacity."
SCHEDULER_FILE = "capacity-scheduler.xml"
SITE_FILE = "yarn-site.xml"
MEMORY, VCORES, GPU = "memory-mb", "vcores", "yarn.io/gpu"
DOMINANT = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
MEMORY_ONLY = "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"
CAPACITY_PACKAGE = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity."
V1, V2 = "auto-create-child-queue.enabled", "auto-queue-creation-v2.enabled"
USERS = ["alice", "bob", "carol", "svc_etl", "ann.lee"]
GROUPS = ["ml", "data", "admins", "eng"]


class Dice(Random):
    """The one source of chance, so that a seed always gives the same case."""

    def odds(self, chance: float) -> bool:
        return self.random() < chance

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def weighted(self, options: Mapping[T, float]) -> T:
        return self.choices(list(options), list(options.values()))[0]

    def some(self, options: Sequence[T], least: int = 1, most: int = 2) -> list[T]:
        return self.sample(options, min(len(options), self.randint(least, most)))

    def split(self, total: int, parts: int) -> list[int]:
        """Whole numbers that add up to `total`, all above zero where it is large enough."""
        if total < parts:
            cuts = sorted(self.randint(0, total) for _ in range(parts - 1))
        else:
            cuts = sorted(self.sample(range(1, total), parts - 1))
        return [high - low for low, high in zip([0, *cuts], [*cuts, total], strict=True)]


@dataclass
class Queue:
    path: str
    children: list["Queue"] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    #: The key that lets it create children, if it does.
    creates: str | None = None
    #: How its capacity is stated: percent, weight, absolute or mixed.
    style: str = "percent"

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    def walk(self) -> Iterator["Queue"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Draft:
    dice: Dice
    version: str
    dominant: bool = False
    legacy: bool = True
    types: list[str] = field(default_factory=list)
    nodes: list[Json] = field(default_factory=list)
    root: Queue = field(default_factory=lambda: Queue("root"))
    #: The scheduler file, by key without the common prefix.
    scheduler: dict[str, str] = field(default_factory=dict)
    site: dict[str, str] = field(default_factory=dict)
    about: list[str] = field(default_factory=list)

    @property
    def modern(self) -> bool:
        """Whether the version has weights, JSON rules and the second kind of auto-creation."""
        return self.version != "3.3"

    def put(self, queue: Queue, key: str, value: object) -> None:
        self.scheduler[f"{queue.path}.{key}"] = str(value)

    def queues(self) -> list[Queue]:
        """All but root."""
        return list(self.root.walk())[1:]

    def leaves(self) -> list[Queue]:
        return [queue for queue in self.queues() if not queue.children and not queue.creates]

    def parents(self) -> list[Queue]:
        return [queue for queue in self.root.walk() if queue.children]

    def any_queue(self) -> Queue:
        return self.root if self.dice.odds(0.12) else self.dice.choice(self.queues())

    def any_leaf(self) -> Queue:
        return self.dice.choice(self.leaves() or self.queues())

    def parent_of(self, queue: Queue) -> Queue:
        return next((parent for parent in self.parents() if queue in parent.children), self.root)

    def total(self, label: str) -> Amounts:
        """What the nodes of one partition have, of each registered resource."""
        groups = [group for group in self.nodes if group["label"] == label]
        return {
            name: sum(group["count"] * group["resources"].get(name, 0) for group in groups)
            for name in [MEMORY, VCORES, *self.types]
        }

    def files(self) -> Json:
        return {
            SCHEDULER_FILE: [[PREFIX + key, value] for key, value in self.scheduler.items()],
            SITE_FILE: [[key, value] for key, value in self.site.items()],
        }

    def case(self) -> Json:
        return {"about": "; ".join(self.about), "files": self.files(), "nodes": self.nodes}


def on_label(label: str, key: str) -> str:
    """A queue's key for one partition."""
    return f"accessible-node-labels.{label}.{key}" if label else key
