"""Optional settings, each with values that should pass and values near or past what Hadoop takes."""

from dataclasses import dataclass

from draft import CAPACITY_PACKAGE, DOMINANT, GPU, MEMORY_ONLY, V1, V2, Draft, on_label

INTEGERS = [
    "5.0",
    " 7 ",
    "0x10",
    "010",
    "+3",
    "-1",
    "-2",
    "0",
    "ten",
    " ",
    "1e2",
    "2147483647",
    "2147483648",
    "1,000",
    "5L",
]
FLOATS = [
    "1,5",
    "50%",
    " 2 ",
    "1e0",
    "2f",
    "3d",
    ".5",
    "NaN",
    "Infinity",
    "-1",
    "0",
    "0x1p1",
    "half",
    " ",
    "1_0",
    "1.2.3",
]
BOOLEANS = ["true", "TRUE", " true ", "False", "yes", "1"]
ACLS = ["*", " ", "alice", "alice,bob", "bob ml", " admins,data", "bob, alice", "carol,svc_etl eng"]
POLICIES = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy."
LOOKUP = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy"
MANAGEMENT = CAPACITY_PACKAGE + "queuemanagement.GuaranteedOrZeroCapacityOverTimePolicy"
PLACEMENT = "org.apache.hadoop.yarn.server.resourcemanager.placement."


@dataclass(frozen=True)
class Setting:
    key: str
    #: Where it belongs: any of leaf, parent, global and site.
    places: str
    sound: list[str]
    odd: list[str]


SETTINGS = [
    Setting("user-limit-factor", "leaf global", ["1", "2", "0.5", "1.5", "10", "-1"], FLOATS),
    Setting("minimum-user-limit-percent", "leaf global", ["100", "50", "25", "10"], ["33.3", "101", *INTEGERS]),
    Setting("maximum-am-resource-percent", "leaf parent global", ["0.1", "0.25", "0.5", "1"], ["10", *FLOATS]),
    Setting("maximum-applications", "leaf global", ["10000", "500", "20"], INTEGERS),
    Setting("global-queue-max-application", "global", ["100", "5000"], INTEGERS),
    Setting("max-parallel-apps", "leaf parent global", ["10", "100"], INTEGERS),
    Setting("user.alice.max-parallel-apps", "global", ["5"], ["many"]),
    Setting("priority", "leaf parent", ["0", "1", "9"], INTEGERS),
    Setting("default-application-priority", "leaf", ["0"], INTEGERS),
    Setting("maximum-application-lifetime", "leaf parent", ["-1", "0", "3600", "86400"], ["599", "600", *INTEGERS]),
    Setting("default-application-lifetime", "leaf parent", ["-1", "600", "3600"], ["3601", "86401", "1h", *INTEGERS]),
    Setting(
        "maximum-allocation-mb",
        "leaf parent",
        ["4096", "8192"],
        ["8193", "16385", "32768", "65537", "131073", "4g", *INTEGERS],
    ),
    Setting("maximum-allocation-vcores", "leaf parent", ["2", "4"], ["5", "9", "16", "17", "33", "65", *INTEGERS]),
    Setting(
        "maximum-allocation",
        "leaf parent",
        ["memory-mb=8192,vcores=4", "memory=4G,vcores=2", "memory-mb=6144, vcores=4"],
        [
            *["memory=4096,vcores=2", "memory-mb=4Gi", "memory-mb=4GB", "[memory-mb=4096,vcores=2]", "memory-mb=1.5G"],
            *["memory-mb = 4096", "memory-mb=-1", "memory-mb=4096,,vcores=2", "memory-mb=4096,", "disk=3", "vcores=65"],
            *["memory-mb=32769,vcores=4", "memory=16g,vcores=8", "memory=8192m", "memory-mb=8192,vcores=4,gpu=2", " "],
            *[f"memory-mb=8192,vcores=4,{GPU}={gpus}" for gpus in (2, 5, 9)],
            *["memory-mb=8G", "memory-mb=4096 M", "memory-mb=4096,vcores=2G", "memory-mb=99999999999999999999"],
        ],
    ),
    Setting(
        "state",
        "leaf parent",
        ["RUNNING", "STOPPED", "stopped"],
        ["Running", "RUNNING ", "\nSTOPPED\n", "DRAINING", "PAUSED"],
    ),
    Setting(
        "ordering-policy",
        "leaf",
        ["fifo", "fair"],
        ["FAIR", " fair ", "drf", "utilization", "fifo-with-partitions", "fifo-for-pending-apps", " "]
        + [POLICIES + name for name in ("FairOrderingPolicy", "FifoOrderingPolicy", "FareOrderingPolicy")],
    ),
    Setting(
        "ordering-policy",
        "parent",
        ["utilization", "priority-utilization"],
        [
            "fair",
            "fifo",
            " utilization ",
            "Utilization",
            CAPACITY_PACKAGE + "policy.PriorityUtilizationQueueOrderingPolicy",
        ],
    ),
    Setting("ordering-policy.fair.enable-size-based-weight", "leaf", ["true"], BOOLEANS),
    Setting("user-settings.alice.weight", "leaf parent", ["1", "0.5"], ["1.01", "2", "2.01", "4", "10.5", *FLOATS]),
    Setting("user-settings.ann.lee.weight", "leaf parent", ["1", "0.25"], ["1.5", "-0.1", "heavy"]),
    Setting("acl_submit_applications", "leaf parent", ACLS, ["a,*", "\n  alice\n", "%user", "a b c"]),
    Setting("acl_administer_queue", "leaf parent", ACLS, ["* *", ","]),
    Setting(
        "acl_application_max_priority",
        "leaf",
        ["*", "[user=alice max_priority=5 default_priority=1]", "[user=bob group=ml max_priority=2]"],
        [
            *["[user=alice]", "[max_priority=3]", "[user=alice max_priority=high]", "[users=alice max_priority=1]"],
            *["[USER=alice MAX_PRIORITY=1]", "[group=ml max_priority=1] [user=* max_priority=0]", "user=alice", "[]"],
            *[
                "[user=alice max_priority=-1]",
                "[user=alice,max_priority=2]",
                "[user=alice max_priority=2",
                "[user= max_priority=1]",
            ],
        ],
    ),
    Setting("disable_preemption", "leaf parent", ["true", "false"], BOOLEANS),
    Setting("allow-zero-capacity-sum", "parent", ["true"], BOOLEANS),
    Setting(
        "accessible-node-labels", "leaf parent", [], ["*", " ", "gpu", "gpu,big", "gpu, ssd", "other", "*,gpu", "gpu,"]
    ),
    Setting(
        "default-node-label-expression", "leaf parent", [], ["gpu", "big", " ssd ", "gpu&&big", "gpu,big", " ", "*"]
    ),
    Setting(
        on_label("gpu", "capacity"), "leaf parent", [], ["0", "50", "100", "101", "1w", "[memory=1024,vcores=1]", "x"]
    ),
    Setting(
        on_label("gpu", "maximum-capacity"),
        "leaf parent",
        [],
        ["0", "50", "100", "100.1", "-1", "2w", "[memory=1,vcores=1]"],
    ),
    Setting(on_label("gpu", "maximum-am-resource-percent"), "leaf parent", [], ["0.5", "most"]),
    Setting("accessible-node-labels.gpu", "leaf parent", [], ["50"]),
    Setting("reservable", "leaf parent", [], BOOLEANS),
    Setting("reservation-window", "leaf", [], INTEGERS),
    Setting(V1, "leaf parent", [], BOOLEANS),
    Setting(V2, "leaf parent", [], BOOLEANS),
    Setting("auto-queue-creation-v2.maximum-queue-depth", "parent global", ["2", "3"], INTEGERS),
    Setting("multi-node-sorting.policy", "leaf parent global", [], ["default", "usage", " "]),
    Setting("multi-node-sorting.policy.names", "global", [], ["default", "usage", "default, usage"]),
    Setting("multi-node-sorting.policy.usage.class", "global", [], [LOOKUP, LOOKUP + "s"]),
    Setting("multi-node-placement-enabled", "global", [], BOOLEANS),
    Setting("node-locality-delay", "global", ["40", "-1"], INTEGERS),
    Setting("rack-locality-additional-delay", "global", ["-1"], INTEGERS),
    Setting("per-node-heartbeat.maximum-offswitch-assignments", "global", ["1", "4"], INTEGERS),
    Setting("per-node-heartbeat.maximum-container-assignments", "global", ["100"], INTEGERS),
    Setting("schedule-asynchronously.enable", "global", ["false"], BOOLEANS),
    Setting("schedule-asynchronously.scheduling-interval-ms", "global", ["5"], ["5ms", "5.0", " 10 "]),
    Setting("schedule-asynchronously.maximum-threads", "global", ["1"], ["one", "1.0", " 2 "]),
    Setting("schedule-asynchronously.maximum-pending-backlogs", "global", ["100"], ["lots", " 50 "]),
    Setting(
        "resource-calculator",
        "global",
        [],
        [DOMINANT, MEMORY_ONLY, f"\n {DOMINANT}\n", DOMINANT[:-1], "DominantResourceCalculator"],
    ),
    Setting("legacy-queue-mode.enabled", "global", [], ["false", *BOOLEANS]),
    Setting("mapping-rule-format", "global", [], ["json", "legacy", "JSON", "json ", "xml"]),
    Setting(
        "workflow-priority-mappings",
        "global",
        ["w1:root.ml:3"],
        ["w1:ml", "w1:ml:high", "w1:ml:1,w2:etl:2", "w1:ml:1:2", "w1::1"],
    ),
    Setting("yarn.acl.enable", "site", ["true", "false"], BOOLEANS),
    Setting("yarn.cluster.max-application-priority", "site", ["10"], INTEGERS),
    Setting("yarn.scheduler.minimum-allocation-mb", "site", [], ["8192", "8193", "16385", "32769", "1g", *INTEGERS]),
    Setting("yarn.scheduler.minimum-allocation-vcores", "site", [], ["4", "5", "9", "0", "1.0"]),
    Setting("yarn.scheduler.maximum-allocation-mb", "site", [], ["1023", "1024", "4095", "8191", "8g", "-1"]),
    Setting("yarn.scheduler.maximum-allocation-vcores", "site", [], ["0", "1", "3", "four"]),
    Setting(
        "yarn.resource-types",
        "site",
        [],
        [GPU, f"{GPU},{GPU}", "vcores", "memory", "1gpu", "my gpu", f" {GPU} ,licence", "gpu"],
    ),
    Setting(f"yarn.resource-types.{GPU}.units", "site", [], ["G", " "]),
    Setting("yarn.resource-types.memory-mb.maximum-allocation", "site", [], ["4096", "8191", "200000"]),
    Setting("yarn.resource-types.vcores.maximum-allocation", "site", [], ["3", "100"]),
    Setting("yarn.scheduler.configuration.store.class", "site", ["file"], ["memory", "File", "files", "file "]),
    Setting(
        "yarn.scheduler.queue-placement-rules",
        "site",
        ["user-group"],
        [
            "app-name",
            "user-group,app-name",
            "user-group, app-name",
            "app-name,app-name",
            "users",
            PLACEMENT + "NoSuchRule",
        ],
    ),
]

TEMPLATE_VALUES = {
    "capacity": ["2w", "50", "101", "[memory=2048,vcores=2]", "[memory=1.5Gi,vcores=1]", "half"],
    "maximum-capacity": ["100", "50", "-1", "[memory=4096,vcores=4]", "2w"],
    "user-limit-factor": ["1", "3", "x"],
    "accessible-node-labels": ["gpu", "*"],
    on_label("gpu", "capacity"): ["50", "101"],
    "ordering-policy": ["fair", "FAIR"],
}


def add_sound_settings(draft: Draft, count: int) -> None:
    for setting in draft.dice.choices([setting for setting in SETTINGS if setting.sound], k=count):
        apply(draft, setting, draft.dice.choice(setting.sound), draft.dice.choice(setting.places.split()))


def odd_setting(draft: Draft) -> None:
    """One setting with an odd value, now and then on the wrong kind of queue."""
    dice = draft.dice
    setting = dice.choice(SETTINGS)
    strays = setting.places != "site" and dice.odds(0.1)
    place = dice.pick("leaf", "parent", "global") if strays else dice.choice(setting.places.split())
    apply(draft, setting, dice.choice(setting.odd), place)
    draft.about.append(f"odd {setting.key}")


def odd_template(draft: Draft) -> None:
    dice = draft.dice
    queue = dice.choice([queue for queue in draft.queues() if queue.creates] or [draft.any_leaf()])
    queue.creates = queue.creates or dice.pick(V1, V1, V2)
    draft.put(queue, queue.creates, "true")
    key = dice.choice(list(TEMPLATE_VALUES))
    if queue.creates == V2:
        kind = dice.pick("template", "leaf-template", "parent-template")
        draft.put(queue, f"auto-queue-creation-v2.{kind}.{key}", dice.choice(TEMPLATE_VALUES[key]))
    elif dice.odds(0.8):
        draft.put(queue, f"leaf-queue-template.{key}", dice.choice(TEMPLATE_VALUES[key]))
    else:
        draft.put(
            queue, "auto-create-child-queue.management-policy", dice.pick(MANAGEMENT, MANAGEMENT[:-1], "guaranteed")
        )
    draft.about.append("odd template")


def apply(draft: Draft, setting: Setting, value: str, place: str) -> None:
    if place == "site":
        draft.site[setting.key] = value
    elif place == "global":
        draft.scheduler[setting.key] = value
    else:
        draft.put(draft.any_leaf() if place == "leaf" else draft.dice.choice(draft.parents()), setting.key, value)
