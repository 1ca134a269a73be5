"""Placement rules, in the old form and as JSON."""

import json

from draft import GROUPS, USERS, Draft, Json

POLICIES = [
    *["specified", "reject", "defaultQueue", "user", "primaryGroup", "secondaryGroup", "primaryGroupUser"],
    *["secondaryGroupUser", "applicationName", "setDefaultQueue", "custom", "custom", "custom"],
]
BAD_FIELDS: list[tuple[str, Json]] = [
    *[("type", value) for value in (None, "User", "queue", "group")],
    *[("policy", value) for value in (None, "Custom", "custom", "setDefaultQueue")],
    *[("matches", value) for value in (None, "", "*", 7)],
    *[("create", value) for value in ("yes", "true", 1)],
    ("fallbackResult", "default"),
    ("customPlacement", ""),
    ("comment", "unknown fields pass"),
]


def add_rules(draft: Draft, *, odd: bool = False) -> None:
    if draft.dice.odds(0.5 if draft.modern else 0.1):
        add_json_rules(draft, odd)
    else:
        add_old_rules(draft, odd)
    draft.about.append("odd placement rules" if odd else "placement rules")


def target(draft: Draft, odd: bool) -> str:
    dice = draft.dice
    leaf, queue = draft.any_leaf(), draft.any_queue()
    if odd:
        tail = dice.pick(
            "", "", ".%user", ".new", ".new.%user", ".new.newer", ".a.b.c", "..x", ".", ".%primary_group.%user"
        )
        head = dice.pick(
            queue.path, queue.path, queue.name, "nowhere", "team_%user", "%secondary_group", queue.path[5:]
        )
        return head + tail
    creators = [parent for parent in draft.queues() if parent.creates]
    if creators and dice.odds(0.6):
        parent = dice.choice(creators)
        return dice.pick(parent.path, parent.name) + dice.pick(".%user", ".%user", ".%primary_group", ".guests")
    return dice.pick(leaf.path, leaf.path, leaf.path, leaf.name, "%user", "%primary_group", "%secondary_group")


def add_old_rules(draft: Draft, odd: bool) -> None:
    dice = draft.dice
    sources = [*(f"u:{user}" for user in USERS[:2]), *(f"g:{group}" for group in GROUPS[:2]), "u:%user", "u:%user"]
    rules = [f"{source}:{target(draft, False)}" for source in dice.some(sources, 1, 3)]
    if odd:
        good = target(draft, False)
        malformed = [
            "u:alice",
            f"x:alice:{good}",
            f"U:bob:{good}",
            f"u::{good}",
            f"u:a:b:{good}",
            f" u : bob : {good} ",
            "",
        ]
        rules[-1] = dice.choice(malformed) if dice.odds(0.3) else f"{dice.choice(sources)}:{target(draft, True)}"
    if odd and dice.odds(0.2):
        draft.site["yarn.scheduler.queue-placement-rules"] = dice.pick("app-name", "user-group,app-name", "user-group")
        draft.site["yarn.scheduler.queue-placement-rules.app-name"] = dice.pick("spark:", "%application:", "") + target(
            draft, True
        )
    draft.scheduler["queue-mappings"] = dice.pick(",", ",", ", ", ",\n  ").join(rules)


def json_rule(draft: Draft, odd: bool) -> Json:
    dice = draft.dice
    kind = dice.pick("user", "user", "user", "group", "application")
    matches = {"user": ["*", "*", *USERS[:2]], "group": GROUPS[:2], "application": ["*", "spark"]}[kind]
    rule: Json = {"type": kind, "matches": dice.choice(matches), "policy": dice.choice(POLICIES)}
    if rule["policy"] == "custom":
        rule["customPlacement"] = target(draft, odd)
    elif rule["policy"] == "setDefaultQueue":
        rule["value"] = target(draft, odd)
    elif dice.odds(0.6):
        parents = [queue for queue in draft.root.walk() if queue.creates] or draft.parents()
        rule["parentQueue"] = target(draft, True) if odd else dice.choice(parents).path
    if dice.odds(0.5):
        rule["fallbackResult"] = dice.pick("skip", "reject", "placeDefault")
    if dice.odds(0.4):
        rule["create"] = dice.odds(0.7)
    return rule


def add_json_rules(draft: Draft, odd: bool) -> None:
    dice = draft.dice
    rules = [json_rule(draft, odd) for _ in range(dice.randint(1, 3))]
    if odd and dice.odds(0.4):
        name, value = dice.choice(BAD_FIELDS)
        rules[-1] = {key: kept for key, kept in {**rules[-1], name: value}.items() if kept is not None}
    text = json.dumps({"rules": rules}, indent=dice.pick(None, 2))
    if odd and dice.odds(0.2):
        text = dice.pick(
            text[:-1], text + " x", json.dumps(rules), "{}", text.replace('"', "'"), text.replace("]", ",]")
        )
    draft.scheduler["mapping-rule-format"] = "json"
    draft.scheduler["mapping-rule-json"] = text
