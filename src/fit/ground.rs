//! A cluster in the form that the scheduler's gates read: nodes by kind, and usage by queue.

use rustc_hash::FxHashMap;

use super::race::NodeKind;
use crate::cluster::{Cluster, Usage};
use crate::queue::{QueueId, Scheduler};
use crate::resource::{Amounts, Resources};

/// The nodes of each partition, idle or as they are.
pub struct Pools<'a> {
    kinds: FxHashMap<&'a str, Vec<NodeKind>>,
    /// The most of each resource on any one node; `None` with no nodes.
    pub largest: Option<Resources>,
}

impl<'a> Pools<'a> {
    pub fn new(scheduler: &Scheduler, cluster: &'a Cluster, with_usage: bool) -> Self {
        let global = &scheduler.global;
        let counted =
            |resources: &Resources| global.calculator.value.counted(resources).iter().copied().collect();
        let mut counts: FxHashMap<(&str, Resources, Resources), i64> = FxHashMap::default();
        let mut largest: Option<Resources> = None;
        for node in cluster.nodes.iter().filter(|node| node.count > 0) {
            let total = global.types.vector(&node.resources);
            let free = if with_usage { &(&total - &global.types.vector(&node.used)) } else { &total };
            *counts.entry((&node.label, counted(&total), counted(free))).or_default() +=
                i64::from(node.count);
            largest = Some(largest.map_or_else(|| total.clone(), |largest| largest.each_max(&total)));
        }
        let mut kinds: FxHashMap<&str, Vec<NodeKind>> = FxHashMap::default();
        for ((label, total, free), count) in counts {
            kinds.entry(label).or_default().push(NodeKind { total, free, count });
        }
        Self { kinds, largest }
    }

    pub fn of(&self, label: &str) -> &[NodeKind] {
        self.kinds.get(label).map_or(&[], Vec::as_slice)
    }
}

/// Who holds what, filed under each queue that it counts against.
#[derive(Default)]
pub struct Ledger<'a> {
    rows: FxHashMap<QueueId, Vec<&'a Usage>>,
    used: FxHashMap<(QueueId, &'a str), Resources>,
    applications: FxHashMap<QueueId, i64>,
    applications_by_user: FxHashMap<&'a str, i64>,
    /// A queue that has usage and that the tree lacks.
    pub stray: Option<&'a str>,
}

impl<'a> Ledger<'a> {
    /// Usage in a queue that the tree lacks counts against the nearest ancestor that it has.
    pub fn new(scheduler: &Scheduler, usage: &'a [Usage]) -> Self {
        let mut ledger = Self::default();
        for row in usage {
            let mut paths = std::iter::successors(Some(&*row.queue), |path| Some(path.rsplit_once('.')?.0));
            let queue = paths.find_map(|path| scheduler.find(path)).unwrap_or(QueueId::ROOT);
            if scheduler.find(&row.queue).is_none() {
                ledger.stray = Some(&row.queue);
            }
            let used = scheduler.global.types.vector(&row.used);
            *ledger.applications_by_user.entry(&row.user).or_default() += i64::from(row.applications);
            for id in scheduler.lineage(queue) {
                ledger.rows.entry(id).or_default().push(row);
                *ledger.applications.entry(id).or_default() += i64::from(row.applications);
                ledger
                    .used
                    .entry((id, &row.partition))
                    .and_modify(|sum| *sum += &used)
                    .or_insert_with(|| used.clone());
            }
        }
        ledger
    }

    /// The usage of a queue and of all below it.
    pub fn rows(&self, queue: QueueId) -> impl Iterator<Item = &'a Usage> {
        self.rows.get(&queue).into_iter().flatten().copied()
    }

    pub fn used(&self, queue: QueueId, label: &'a str) -> Option<&Resources> {
        self.used.get(&(queue, label))
    }

    pub fn applications(&self, queue: QueueId) -> i64 {
        self.applications.get(&queue).copied().unwrap_or(0)
    }

    pub fn applications_of(&self, user: &str) -> i64 {
        self.applications_by_user.get(user).copied().unwrap_or(0)
    }

    /// `amount` of each user's rows in one queue and partition, added up.
    pub fn by_user(
        &self,
        queue: QueueId,
        label: &str,
        amount: impl Fn(&Usage) -> &Amounts,
    ) -> FxHashMap<&'a str, Amounts> {
        let mut sums: FxHashMap<&str, Amounts> = FxHashMap::default();
        for row in self.rows(queue).filter(|row| row.partition == label) {
            sums.entry(&row.user).or_default().add(amount(row), 1);
        }
        sums
    }
}
