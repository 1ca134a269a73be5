//! The checks that Hadoop repeats on the running queues, which keep some of their past.

use rustc_hash::FxHashSet;

use super::Change;
use crate::conf::java;
use crate::queue::capacity::{Allotment, Nominal};
use crate::queue::read::keys::Node;
use crate::queue::rules::NOT_REFRESHABLE;
use crate::queue::{Kind, Queue, QueueId};

impl Change<'_> {
    /// Repeats the checks of maximums and of siblings on the running queues.
    pub(super) fn running_queues(&mut self) {
        let mut live = self.new.queues.clone();
        let mut parents = Vec::new();
        for (was, next) in self.old.queues.iter().zip(&self.successors) {
            let Some(next) =
                next.filter(|next| (was.kind == Kind::Leaf) == (live[next.0].kind == Kind::Leaf))
            else {
                continue;
            };
            self.remember_labels(&mut live[next.0], was);
            for mut allotment in self.new[next].capacities.iter().skip(1).cloned() {
                self.reader.ceiling(&mut allotment, &live[next.0], &live, &self.new.global);
            }
            if matches!(was.kind, Kind::Parent | Kind::Flexible) {
                let mut listed = self.running_order(was, &live[next.0]);
                // Queues that Hadoop created stay, though the file does not list them.
                for child in was
                    .children
                    .iter()
                    .filter(|&&child| self.old[child].created && self.successors[child.0].is_none())
                {
                    listed.push(QueueId(live.len()));
                    live.push(self.old[*child].clone());
                }
                let queue = &mut live[next.0];
                (queue.kind, queue.allows_zero_sum, queue.listed) = (was.kind, was.allows_zero_sum, listed);
                parents.push(next);
            }
        }
        if self.old.version.rechecks_on_refresh() {
            self.reader.siblings(&live, &self.new.global, parents.into_iter());
        }
        for error in &mut self.reader.findings.diagnostics.iter_mut().filter(|found| found.is_error()) {
            error.message += ", as the running ResourceManager sees it";
            let past = "it keeps old labels, created queues, its own order of children and the old allow-zero-capacity-sum";
            error.help = error.help.take().map(|help| format!("{help} ({past})"));
        }
    }

    /// A running queue keeps the labels that it had, at 0% but with their amounts.
    fn remember_labels(&self, queue: &mut Queue, was: &Queue) {
        let gone = was.capacities.iter().filter(|old| queue.allotment(&old.label).is_none());
        let stale = gone.map(|old| {
            let mut stale = Allotment::unset(&old.label);
            stale.capacity.amounts = old.capacity.amounts.clone();
            stale.capacity.origin = old.capacity.origin.clone().filter(|_| old.capacity.amounts.is_some());
            stale.ceiling = match was.parent {
                // 3.3 has written the partition's size over root's maximum.
                None if !self.old.version.has_weights() => {
                    Some(self.reader.cluster(Some(&old.label), &self.old.global))
                }
                _ => old.ceiling.clone(),
            };
            stale.maximum.amounts = stale.ceiling.clone();
            stale
        });
        queue.capacities.extend(stale.collect::<Vec<_>>());
        queue.capacities.sort_by(|a, b| a.label.cmp(&b.label));
    }

    /// The children in the order of a Java `HashMap` of their paths, into which the old ones went first.
    fn running_order(&self, was: &Queue, queue: &Queue) -> Vec<QueueId> {
        let mut children: Vec<QueueId> =
            was.children.iter().filter_map(|child| self.successors[child.0]).collect();
        let kept: FxHashSet<QueueId> = children.iter().copied().collect();
        let mut added: Vec<QueueId> =
            queue.children.iter().copied().filter(|child| !kept.contains(child)).collect();
        let entries = was.children.len() + added.len();
        added.sort_by_cached_key(|&child| java::hash_bucket(&self.new[child].path, queue.children.len()));
        children.extend(added);
        children.sort_by_cached_key(|&child| java::hash_bucket(&self.new[child].path, entries));
        children
    }

    pub(super) fn kept_managed(&mut self, id: QueueId, next: QueueId) {
        self.state(id, next);
        let (old, parent) = (self.old, &self.old[id]);
        if parent.parent.is_none() || parent.children.iter().any(|&child| !old[child].created) {
            let what = if parent.parent.is_none() { "is root" } else { "has listed children" };
            let message =
                format!("no refresh works while {} has auto-create-child-queue and {what}", parent.path);
            let help = "keep auto-create-child-queue for a parent of its own, with no listed children";
            return self.reader.error(
                &NOT_REFRESHABLE,
                &self.origin(next, "auto-create-child-queue.enabled"),
                message,
                help,
            );
        }
        if !self.is_sound {
            return;
        }
        self.created_within_parent(id, next);
        // Hadoop checks the new template against the parent as it was.
        for mut template in self.reader.template_allotments(parent, &self.new.global) {
            if self.new[next].absolute {
                let help = "make the parent absolute in one refresh, and its template in the next";
                self.reader.template_kind(parent, &template, "was not", help);
            }
            if old.version.holds_capacity_to_maximum() {
                template.nominal = self
                    .live_shares(id, &template.label)
                    .times(template.capacity.fraction(), template.maximum.fraction());
                self.reader.template_within_maximum(parent, &template);
            }
        }
    }

    fn live_shares(&self, id: QueueId, label: &str) -> Nominal {
        if !self.old[id].absolute {
            return self.old[id].allotment(label).map(|allotment| allotment.nominal).unwrap_or_default();
        }
        let limits = self.old.limits(self.cluster);
        let live = limits.partition(label).map(|partition| limits.of(id, partition));
        live.map(|live| Nominal { share: live.share, max_share: live.max_share }).unwrap_or_default()
    }

    /// Hadoop compares the children's shares of the parent with the parent's share of its own parent.
    fn created_within_parent(&mut self, id: QueueId, next: QueueId) {
        const SWITCH: &str = "auto-create-child-queue.fail-on-exceeding-parent-capacity";
        let (old, parent) = (self.old, &self.old[id]);
        let fraction = |queue: &Queue| queue.capacities[0].capacity.fraction();
        let sum: f32 = parent.children.iter().map(|&child| fraction(&old[child])).sum();
        if fraction(parent) < sum
            && self.reader.is_on(&[self.reader.keys.under(Node::TOP, &parent.path)], SWITCH)
        {
            let message = format!(
                "the queues created under {} hold a larger percentage than it has itself",
                parent.path
            );
            self.reader.error(&NOT_REFRESHABLE, &self.origin(next, SWITCH), message, "remove this key");
        }
    }
}
