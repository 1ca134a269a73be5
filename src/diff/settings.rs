//! Access, limits and all other settings, before and after.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::{Change, Pair};
use crate::conf::{Conf, PREFIX};
use crate::diagnostic::Findings;
use crate::queue::acl::Acl;
use crate::queue::{Kind, Portion, Queue, QueueId, Scheduler, Sourced, Taken};
use crate::resource::{Amounts, Resources, short_name};

/// The value of a limit that Hadoop works out from others.
pub(super) const DERIVED: &str = "derived";

/// The last parts of the keys whose effect is compared, so that their text need not be.
const MODELLED: [&str; 21] = [
    "accessible-node-labels",
    "capacity",
    "default-node-label-expression",
    "global-queue-max-application",
    "mapping-rule-format",
    "maximum-allocation",
    "maximum-allocation-mb",
    "maximum-allocation-vcores",
    "maximum-am-resource-percent",
    "maximum-applications",
    "maximum-capacity",
    "max-parallel-apps",
    "minimum-user-limit-percent",
    "queues",
    "reservable",
    "resource-calculator",
    "state",
    "user-limit-factor",
    "weight",
    "legacy-queue-mode.enabled",
    "queue-mappings-override.enable",
];

/// Who may submit to each leaf that is there on both sides, or is new.
pub(super) fn access(old: &Scheduler, new: &Scheduler, pairs: &[Pair]) -> Vec<Change> {
    let change = |pair: &Pair| {
        let leaf = pair.new.filter(|&id| new[id].kind == Kind::Leaf)?;
        let who = |side: &Scheduler, id| side.knows_submitters(id).then(|| side.submitters(id));
        let (before, after) = (pair.old.map(|id| who(old, id)), who(new, leaf));
        let shown = |acl: Option<Acl>| acl.map_or("not known".into(), |acl| acl.to_string());
        (before.as_ref() != Some(&after)).then(|| Change {
            queue: Some(pair.path.into()),
            subject: "who may submit".into(),
            old: shown(before.unwrap_or_else(|| Some(Acl::default()))),
            new: shown(after),
        })
    };
    pairs.iter().filter_map(change).collect()
}

/// The settings that the scheduler holds typed, with defaults and inheritance applied.
pub(super) fn modelled(old: &Scheduler, new: &Scheduler, pairs: &[Pair], has_cluster: bool) -> Vec<Change> {
    let mut list = List { sides: [old, new], queue: None, changes: Vec::new() };
    list.global();
    for pair in pairs {
        let (Some(before), Some(after)) = (pair.old, pair.new) else { continue };
        list.queue = Some(pair.path);
        list.of_queue([&old[before], &new[after]]);
        if !has_cluster {
            list.plain(
                "capacity",
                [(old, before), (new, after)].map(|(side, id)| relative_vectors(side, id)),
            );
        }
    }
    list.changes
}

/// The other scheduler keys, as they are written. What a variable stands for is compared, but not shown.
pub(super) fn unmodelled(old: &Scheduler, new: &Scheduler) -> Vec<Change> {
    let acls_count = old.global.acls_enabled && new.global.acls_enabled;
    let is_modelled = |key: &str| {
        let ends_with = |last: &&str| key.strip_suffix(last).is_some_and(|rest| rest.ends_with('.'));
        let is_acl = ["acl_submit_applications", "acl_administer_queue"].iter().any(ends_with);
        // Templates and per-user limits are of queues and users that are not in the tree.
        let is_elsewhere = key.contains("template.") || key.starts_with("yarn.scheduler.capacity.user.");
        !is_elsewhere && (MODELLED.iter().any(ends_with) || (is_acl && acls_count))
    };
    let text = |conf: &Conf, key| conf.get(key, &mut Findings::default()).map(|it| it.text.into_owned());
    let keys = [old, new].into_iter().flat_map(|side| side.conf.properties()).map(|property| &*property.key);
    let keys = keys.filter(|key| key.starts_with(PREFIX) && !is_modelled(key));
    let changed: BTreeSet<_> = keys.filter(|key| text(&old.conf, key) != text(&new.conf, key)).collect();
    let change = |key: &str| {
        let written = |side: &Scheduler| side.conf.property(key).and_then(|property| property.value.clone());
        let [old, new] = [old, new].map(|side| written(side).unwrap_or_else(|| "not set".into()));
        let new = if old == new { format!("{new}, whose variable has changed") } else { new };
        Change { queue: None, subject: key[PREFIX.len()..].into(), old, new }
    };
    changed.into_iter().map(change).collect()
}

/// Gathers the changes of the scheduler, and then of one queue after another.
struct List<'a> {
    sides: [&'a Scheduler; 2],
    queue: Option<&'a str>,
    changes: Vec<Change>,
}

impl List<'_> {
    fn global(&mut self) {
        let both = self.sides.map(|side| &side.global);
        self.add("resource-calculator", both.map(|it| it.calculator.value), |it| format!("{it:?}"));
        self.plain("legacy-queue-mode", both.map(|it| it.legacy_mode));
        self.size("minimum allocation", both.map(|it| &it.minimum_allocation));
        self.size("maximum allocation", both.map(|it| &it.maximum_allocation));
        self.plain("yarn.acl.enable", both.map(|it| it.acls_enabled));
        self.plain("yarn.node-labels.enabled", both.map(|it| it.labels_enabled));
        self.plain("maximum-applications", both.map(|it| it.maximum_applications.value));
        self.add("global-queue-max-application", both.map(|it| it.queue_maximum_applications.value), derived);
        self.plain("queue-mappings-override.enable", self.sides.map(|it| it.placement.overrides));
    }

    fn of_queue(&mut self, both: [&Queue; 2]) {
        let labels = |labels: Option<&BTreeSet<String>>| labels.map_or("*".into(), listed);
        self.add("accessible-node-labels", both.map(|it| it.labels.value.as_deref()), labels);
        self.add("default-node-label-expression", both.map(|it| &*it.default_label.value), |it| listed([it]));
        self.size("maximum-allocation", both.map(|it| &it.maximum_allocation.value));
        // A parent's own value counts too: its children, listed or created, are held to it.
        self.add("max-parallel-apps", both.map(|it| it.max_parallel_apps.value), |limit| match limit {
            i32::MAX => "no limit".into(),
            limit => limit.to_string(),
        });
        if both.iter().all(|queue| queue.kind == Kind::Leaf) {
            self.plain("user-limit-factor", both.map(|it| it.user_limit_factor.value));
            self.plain("minimum-user-limit-percent", both.map(|it| it.minimum_user_limit_percent.value));
            self.by_name("user weights", both.map(|it| &*it.user_weights));
            self.plain("maximum-am-resource-percent", both.map(|it| it.am_share.value));
            self.by_name("maximum-am-resource-percent by label", both.map(|it| &it.am_share_by_label));
            self.add("maximum-applications", both.map(|it| it.maximum_applications.value), derived);
        }
    }

    fn size(&mut self, subject: &str, [old, new]: [&Resources; 2]) {
        let [before, after] = self.sides.map(|side| &side.global.types);
        if old != new || before.names() != after.names() {
            self.plain(subject, [before.amounts(old), after.amounts(new)].map(in_words));
        }
    }

    fn by_name(&mut self, subject: &str, both: [&BTreeMap<String, Sourced<f32>>; 2]) {
        self.plain(
            subject,
            both.map(|map| listed(map.iter().map(|(name, it)| format!("{name}={}", it.value)))),
        );
    }

    fn plain<T: PartialEq + Display>(&mut self, subject: &str, both: [T; 2]) {
        self.add(subject, both, |value| value.to_string());
    }

    fn add<T: PartialEq>(&mut self, subject: &str, both: [T; 2], show: impl Fn(T) -> String) {
        if both[0] == both[1] {
            return;
        }
        let [old, new] = both.map(show);
        if old != new {
            self.changes.push(Change {
                queue: self.queue.map(Into::into),
                subject: subject.into(),
                old,
                new,
            });
        }
    }
}

/// The capacities of a queue that mix absolute and relative parts, which no one share can stand for.
fn relative_vectors(scheduler: &Scheduler, id: QueueId) -> String {
    let is_relative = |portion: &Portion| !matches!(portion, Portion::Absolute(_));
    let readings = scheduler[id].capacities.iter().flat_map(|allotment| {
        let (capacity, maximum) = scheduler.taken(id, allotment);
        [(capacity, &allotment.capacity), (maximum, &allotment.maximum)]
    });
    let vectors =
        readings.filter(|(taken, _)| matches!(taken, Taken::Each(parts) if parts.iter().any(is_relative)));
    listed(vectors.map(|(_, reading)| &reading.text))
}

/// Hadoop holds "no limit" as the largest number.
fn in_words(size: Amounts) -> String {
    let (unlimited, limited): (Vec<_>, Vec<_>) = size.iter().partition(|&(_, amount)| amount == i64::MAX);
    let unlimited = unlimited.into_iter().map(|(name, _)| format!("unlimited {}", short_name(name)));
    listed([Amounts::from_iter(limited).to_string()].into_iter().chain(unlimited))
}

fn derived(limit: i32) -> String {
    if limit < 0 { DERIVED.into() } else { limit.to_string() }
}

fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let text = items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if text.is_empty() { "none".into() } else { text }
}
