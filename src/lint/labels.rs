//! Node labels that a queue may use but has nothing of, and the reverse.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::review::{Entry, Review, beside, likewise, note_if, quoted};
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, closest, rules, unless_meant};
use crate::queue::QueueId;

rules! {
    LABELS_OFF: Warning "labels-off", "Queues have capacity on node labels, but labels are switched off",
        "Unless `yarn.node-labels.enabled` is true in yarn-site.xml, no node has a label, and a request that names \
        one is refused.";
    LABEL_WITHOUT_CAPACITY: Warning "label-without-capacity", "A queue may use a label, but has no capacity on it",
        "`accessible-node-labels` only permits. A queue's capacity on a label is 0 unless it and each of its \
        ancestors (on 3.3, root too) sets `accessible-node-labels.LABEL.capacity`. Write 0 where that is meant. \
        This is a note for `*`.";
    INACCESSIBLE_LABEL: Warning "inaccessible-label", "A queue has capacity on a label that it may not use",
        "The capacity counts in its siblings' sum, but no job of the queue can ask for the label.";
    DEFAULT_LABEL_LOST: Warning "default-label-lost", "A child does not inherit its parent's default label",
        "`default-node-label-expression` passes to a child only if the child's labels include all of the parent's. \
        `*` is compared like a name, so a child of root that lists its labels does not inherit root's.";
}

const LIST: &str = "accessible-node-labels";
const DEFAULT: &str = "default-node-label-expression";

pub fn check(review: &Review, findings: &mut Findings) {
    let capacities: Vec<&Entry> =
        review.named(&["capacity"]).filter(|entry| !entry.label.is_empty()).collect();
    let labels = Labels {
        review,
        funded: capacities.iter().filter_map(|entry| Some((entry.owner()?, entry.label))).collect(),
        in_use: capacities.iter().filter(|entry| is_given(entry)).map(|entry| entry.label).collect(),
    };
    findings.diagnostics.extend(switched_off(review, &capacities));
    findings.diagnostics.extend(capacities.iter().filter_map(|capacity| labels.unusable(capacity)));
    findings.diagnostics.extend(review.named(&[LIST, DEFAULT]).filter_map(|entry| labels.unfunded(entry)));
    findings.diagnostics.extend(review.named(&[DEFAULT]).filter_map(|entry| default_lost(review, entry)));
}

/// Whether a capacity gives its queue anything.
pub fn is_given(capacity: &Entry) -> bool {
    capacity.number().is_none_or(|percent| percent > 0.0)
}

fn switched_off(review: &Review, capacities: &[&Entry]) -> Option<Diagnostic> {
    const SWITCH: &str = "yarn.node-labels.enabled";
    if review.scheduler.global.labels_enabled || !review.is_off(SWITCH) {
        return None;
    }
    let defaults = review.named(&[DEFAULT]).filter(|entry| !entry.setting.trimmed().is_empty());
    let given = capacities.iter().rev().copied().filter(|entry| is_given(entry));
    let mut settings = defaults.chain(given);
    let first = settings.next()?;
    // Root's entries come first, so this is root's only if no other queue has capacity on a label.
    let is_unused = first.queue == Some(QueueId::ROOT) && first.key.name != DEFAULT;
    let warning = first.report(&LABELS_OFF, "node labels are switched off, so no node has this label");
    let warning = warning.severity(note_if(is_unused)).help(format!("set {SWITCH} to true in yarn-site.xml"));
    Some(likewise(warning, settings))
}

struct Labels<'a> {
    review: &'a Review<'a>,
    /// Each queue with each label for which it has a capacity key.
    funded: FxHashSet<(QueueId, &'a str)>,
    /// The labels on which some queue has capacity.
    in_use: BTreeSet<&'a str>,
}

impl Labels<'_> {
    /// A capacity that its queue cannot use, or that an ancestor does not pass down.
    fn unusable(&self, capacity: &Entry) -> Option<Diagnostic> {
        let (scheduler, label) = (self.review.scheduler, capacity.label);
        let queue = &scheduler[capacity.owner().filter(|_| is_given(capacity))?];
        if !queue.may_use(label) {
            let message =
                format!("{} has capacity on the label {}, but may not use it", queue.path, quoted(label));
            let help = format!("add it to {PREFIX}{}.{LIST}, or give the capacity to a sibling", queue.path);
            let warning = capacity.report(&INACCESSIBLE_LABEL, message).help(help);
            return Some(beside(warning, queue.labels.origin.as_ref(), "its labels"));
        }
        let parent = queue.parent.filter(|&parent| !self.funded.contains(&(parent, label)))?;
        if parent == QueueId::ROOT && scheduler.version.indexes_keys() {
            return None;
        }
        let parent = &scheduler[parent].path;
        let message = format!(
            "{} gets nothing of the label {}, because {parent} has no capacity on it",
            queue.path,
            quoted(label)
        );
        Some(
            capacity
                .report(&LABEL_WITHOUT_CAPACITY, message)
                .help(format!("set {PREFIX}{parent}.{LIST}.{label}.capacity")),
        )
    }

    /// A list of labels, or a default label, that names one on which its queue has no capacity.
    fn unfunded(&self, entry: &Entry) -> Option<Diagnostic> {
        let id = entry.owner().filter(|&id| id != QueueId::ROOT)?;
        let queue = &self.review.scheduler[id];
        let lacks = |label: &&str| !label.is_empty() && !self.funded.contains(&(id, *label));
        let mut names = entry.setting.text.split([',', '&']).map(str::trim);
        let is_any = names.clone().any(|name| name == "*");
        let label = if is_any { self.in_use.iter().copied().find(lacks) } else { names.find(lacks) }?;
        let (verb, instead) = match entry.key.name {
            DEFAULT if self.review.own(id, LIST).is_some_and(|list| !list.setting.text.contains('*')) => {
                return None;
            }
            DEFAULT => ("sends its jobs to", ""),
            _ => ("may use", ", to 0 if that is meant"),
        };
        let message = format!("{} {verb} the label {}, but has no capacity on it", queue.path, quoted(label));
        let help = format!("set {PREFIX}{}.{LIST}.{label}.capacity{instead}", queue.path);
        // A label that no queue has capacity on may be a slip for one that this queue has and cannot use.
        let unusable = self.review.of(id).iter().map(|it| it.label).filter(|it| !queue.may_use(it));
        let help = unless_meant(closest(label, unusable).filter(|_| !self.in_use.contains(label)), help);
        Some(entry.report(&LABEL_WITHOUT_CAPACITY, message).severity(note_if(is_any)).help(help))
    }
}

fn default_lost(review: &Review, entry: &Entry) -> Option<Diagnostic> {
    let (scheduler, label) = (review.scheduler, entry.setting.trimmed());
    let loses = |&&child: &&QueueId| {
        !label.is_empty()
            && scheduler[child].default_label.value.is_empty()
            && review.own(child, DEFAULT).is_none()
    };
    let child = &scheduler[*scheduler[entry.owner()?].children.iter().find(loses)?];
    let message = format!(
        "{} does not inherit this default label, since it lacks some of its parent's labels",
        child.path
    );
    let help = format!("set {PREFIX}{}.{DEFAULT}, to a single blank if it is to have none", child.path);
    Some(entry.report(&DEFAULT_LABEL_LOST, message).severity(note_if(!child.may_use(label))).help(help))
}
