//! Real keys that do nothing where they stand.

use super::keys::catalog::{MANAGED_TEMPLATE, PARENT_TEMPLATE};
use super::review::{Entry, Review, likewise, note_if, quoted};
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, Severity, closest, rules};
use crate::queue::{Kind, QueueId};

rules! {
    NOT_INHERITED: Warning "not-inherited", "A parent has a setting that only leaves read",
        "`user-limit-factor`, `minimum-user-limit-percent`, `maximum-am-resource-percent`, `maximum-applications`, \
        `default-application-priority` and the priority ACL are read from each leaf, and do not pass down from a \
        parent. This is a note if the value is the default, or every leaf below has its own.";
    IGNORED_ON_ROOT: Warning "ignored-on-root", "Hadoop ignores this setting on root",
        "Root always has all of the cluster and every label. Its capacity and its `accessible-node-labels` are \
        ignored, and so is its maximum outside legacy queue mode. This is a note where it makes no difference.";
    IGNORED_PRIORITY: Warning "ignored-priority", "A queue has a priority that nothing looks at",
        "`priority` counts only among the children of a parent whose `ordering-policy`, own or inherited, is \
        `priority-utilization`. An application's priority is capped by `yarn.cluster.max-application-priority`, \
        which is 0 by default; that is a note.";
    FEATURE_OFF: Warning "feature-off", "A setting belongs to a feature that is switched off",
        "Templates and the other settings of auto-creation need its `enabled` key on the same queue, and those of \
        reservations need `reservable`. Preemption settings need `yarn.resourcemanager.scheduler.monitor.enable` \
        in yarn-site.xml, and an ordering policy's options need that policy; \
        those are notes.";
}

pub fn check(review: &Review, findings: &mut Findings) {
    let version = review.scheduler.version;
    for entry in review.entries.iter().filter(|entry| entry.is_read_by(version)) {
        let Some(id) = entry.queue else { continue };
        findings.diagnostics.extend(
            needs_switch(review, entry, id)
                .or_else(|| not_inherited(review, entry, id))
                .or_else(|| on_root(review, entry))
                .or_else(|| priority(review, entry))
                .or_else(|| policy_option(review, entry)),
        );
    }
    findings.diagnostics.extend(preemption(review));
}

fn needs_switch(review: &Review, entry: &Entry, id: QueueId) -> Option<Diagnostic> {
    let queue = &review.scheduler[id];
    let name = if entry.template.is_empty() { entry.key.name } else { entry.template };
    let (kind, switch) = match name {
        _ if name.ends_with(".enabled") || name.ends_with("queue-auto-removal.enable") => return None,
        _ if name == MANAGED_TEMPLATE || name.starts_with("auto-create-child-queue.") => {
            (Kind::Managed, "auto-create-child-queue.enabled")
        }
        _ if name.starts_with("auto-queue-creation-v2.") => {
            (Kind::Flexible, "auto-queue-creation-v2.enabled")
        }
        _ if name.contains("reservation")
            || name == "average-capacity"
            || name == "instantaneous-max-capacity" =>
        {
            (Kind::Reservable, "reservable")
        }
        _ => return None,
    };
    if queue.kind == kind {
        return None;
    }
    let message = format!("{} does nothing while `{switch}` is not in force on {}", entry.name(), queue.path);
    let help = match queue.kind {
        Kind::Managed if kind == Kind::Flexible => {
            "remove it, or remove `auto-create-child-queue.enabled`, which wins".into()
        }
        _ => format!("set {PREFIX}{}.{switch} to true, or remove this", queue.path),
    };
    let is_deliberate = review.own(id, switch).is_some_and(|switch| switch.setting.boolean() == Some(false));
    Some(
        entry
            .report(&FEATURE_OFF, message)
            .severity(note_if(is_deliberate || name.starts_with("acl_")))
            .help(help),
    )
}

fn not_inherited(review: &Review, entry: &Entry, id: QueueId) -> Option<Diagnostic> {
    let queue = &review.scheduler[id];
    let is_on_parent = match entry.template {
        "" => !matches!(queue.kind, Kind::Leaf | Kind::Reservable),
        template => template == PARENT_TEMPLATE,
    };
    if !(entry.key.is_leaf_only && is_on_parent) {
        return None;
    }
    let name = entry.key.name;
    let is_default = match name {
        "user-limit-factor" => entry.number() == Some(1.0),
        "minimum-user-limit-percent" => entry.number() == Some(100.0),
        "default-application-priority" => entry.number() == Some(0.0),
        _ => ["*", "false"].contains(&entry.setting.trimmed()),
    };
    let lacking = if is_default { None } else { lacking_below(review, id, entry) };
    let help = match lacking.map(|id| &review.scheduler[id]) {
        Some(leaf) if leaf.kind == Kind::Leaf => format!(
            "set it on each leaf, such as {PREFIX}{}.{}",
            leaf.path,
            &entry.name()[queue.path.len() + 1 + entry.template.len()..]
        ),
        Some(parent) => format!("set it in the template for the leaves of {}", parent.path),
        None => "remove it".to_owned(),
    };
    let message = format!("only a leaf reads `{name}`, and the children of {} do not inherit it", queue.path);
    Some(entry.report(&NOT_INHERITED, message).severity(note_if(lacking.is_none())).help(help))
}

/// A leaf, or a parent that creates leaves, at or below `id` that has no setting like `entry` for itself or them.
fn lacking_below(review: &Review, id: QueueId, entry: &Entry) -> Option<QueueId> {
    let mut pending = vec![id];
    while let Some(id) = pending.pop() {
        let queue = &review.scheduler[id];
        let counts = |own: &Entry| {
            own.template != PARENT_TEMPLATE && own.template.is_empty() == (queue.kind == Kind::Leaf)
        };
        let has_own = review.of(id).iter().any(|own| own.key.name == entry.key.name && counts(own));
        if matches!(queue.kind, Kind::Leaf | Kind::Managed | Kind::Flexible) && !has_own {
            return Some(id);
        }
        pending.extend(queue.children.iter().rev());
    }
    None
}

fn on_root(review: &Review, entry: &Entry) -> Option<Diagnostic> {
    entry.owner().filter(|&id| id == QueueId::ROOT && entry.setting.known)?;
    let is_legacy = review.scheduler.global.legacy_mode;
    let text = entry.setting.trimmed();
    let what = match entry.key.name {
        "accessible-node-labels" if !text.contains('*') => {
            let message = format!(
                "root may use every label, whatever it lists; children with no list inherit `*`, not {}",
                entry.quoted()
            );
            let help = "to keep a queue off a label, give that queue its own list";
            return Some(entry.report(&IGNORED_ON_ROOT, message).severity(Severity::Note).help(help));
        }
        // In legacy mode, root's vectors bound its children's, and its plain maximum scales theirs.
        _ if is_legacy && text.starts_with('[') => return None,
        "capacity" => "capacity",
        "maximum-capacity" if !is_legacy || !entry.label.is_empty() => "maximum",
        _ => return None,
    };
    if entry.number() == Some(100.0) {
        return None;
    }
    // -1 is Ambari's way to say "not set", and root's weight has no sibling to be weighed against.
    let is_harmless = entry.number() == Some(-1.0) || text.ends_with('w');
    let message = format!("root's {what} is always 100%, so {} is ignored", entry.quoted());
    Some(
        entry
            .report(&IGNORED_ON_ROOT, message)
            .severity(note_if(is_harmless))
            .help("limit root's children instead"),
    )
}

fn priority(review: &Review, entry: &Entry) -> Option<Diagnostic> {
    const CAP: &str = "yarn.cluster.max-application-priority";
    let scheduler = review.scheduler;
    match entry.key.name {
        "priority" if entry.number().is_some_and(|priority| priority != 0.0) => {
            let parent = scheduler[entry.owner()?].parent?;
            let policy = scheduler.lineage(parent).find_map(|id| review.own(id, "ordering-policy"));
            if policy.is_some_and(|policy| policy.setting.trimmed() != "utilization") {
                return None;
            }
            let path = &scheduler[parent].path;
            let message =
                format!("{path} serves its children by utilization alone, so this priority is ignored");
            let help = format!("set {PREFIX}{path}.ordering-policy to priority-utilization");
            Some(entry.report(&IGNORED_PRIORITY, message).help(help))
        }
        "default-application-priority" if scheduler.files.site_is_known() => {
            let unreported = &mut Findings::default();
            let cap = scheduler.conf.get(CAP, unreported).map_or(Some(0), |cap| cap.int(unreported))?;
            (entry.setting.int(unreported)? > cap).then(|| {
                let message = format!(
                    "the cluster caps priorities at {cap}, so applications do not get {}",
                    entry.quoted()
                );
                entry
                    .report(&IGNORED_PRIORITY, message)
                    .severity(Severity::Note)
                    .help(format!("raise {CAP} in yarn-site.xml"))
            })
        }
        _ => None,
    }
}

/// Hadoop hands a queue's policy every key below `ordering-policy.`, but its own policies know only two.
fn policy_option(review: &Review, entry: &Entry) -> Option<Diagnostic> {
    const FAIR: &str = "fair.enable-size-based-weight";
    entry.key.name.strip_prefix("ordering-policy.")?;
    let id = entry.owner()?;
    let option = &entry.name()[review.scheduler[id].path.len() + ".ordering-policy.".len()..];
    let policy = review.own(id, "ordering-policy").map_or("fifo", |policy| policy.setting.trimmed());
    let help = match option {
        _ if policy.contains(['.', '$']) || policy == "fifo-with-partitions" => return None,
        FAIR if policy == "fair" || entry.setting.boolean() != Some(true) => return None,
        FAIR => "set the queue's ordering-policy to fair".to_owned(),
        _ if closest(option, [FAIR]).is_some() => format!("did you mean ordering-policy.{FAIR}?"),
        _ => "remove the property".to_owned(),
    };
    let message = format!("the ordering policy {} has no option {}", quoted(policy), quoted(option));
    Some(entry.report(&FEATURE_OFF, message).severity(Severity::Note).help(help))
}

fn preemption(review: &Review) -> Option<Diagnostic> {
    const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor.enable";
    if !review.is_off(MONITOR) {
        return None;
    }
    let mut settings = review.entries.iter().filter(|entry| entry.key.name.contains("preemption"));
    let first =
        settings.next()?.report(&FEATURE_OFF, "nothing is preempted, so preemption settings do nothing");
    let note =
        first.severity(Severity::Note).help(format!("to preempt, set {MONITOR} to true in yarn-site.xml"));
    Some(likewise(note, settings))
}
