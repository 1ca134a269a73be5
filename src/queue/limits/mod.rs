//! Each queue's guarantee and maximum on a cluster, to the megabyte.
//!
//! Hadoop works them out from the top down, one partition at a time, and differently in its two queue modes.

mod legacy;
mod vectors;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Configured, Effective, Limits, Partition, Queue, QueueId, Scheduler};
use crate::cluster::{Cluster, Node, ReportedLimit};
use crate::resource::{Calculator, Resources};

/// More of each resource than any queue is given, and little enough for a 64-bit float to hold exactly.
const VAST: i64 = 1 << 48;

impl Scheduler {
    /// Every queue's effective limits on `cluster`. Limits that the cluster reports replace computed ones.
    pub fn limits(&self, cluster: &Cluster) -> Limits<'_> {
        let mut partitions = self.partitions(cluster);
        let total =
            partitions.iter().fold(self.global.types.zero(), |sum, partition| &sum + &partition.total);
        let reported = cluster
            .reported
            .iter()
            .map(|limit| ((limit.path.as_str(), limit.partition.as_str()), limit))
            .collect();
        for partition in &mut partitions {
            let division = Division {
                scheduler: self,
                label: &partition.label,
                nodes: &partition.total,
                cluster: &total,
            };
            partition.queues = division.run(&reported);
        }
        Limits { scheduler: self, partitions, total }
    }

    /// What the settings alone say of each queue's limits: for each partition's label, by [`QueueId`].
    pub fn configured(&self) -> Vec<(String, Vec<Configured>)> {
        // What stays the same when a vast cluster doubles is absolute.
        let labels: Vec<String> =
            self.partitions(&Cluster::default()).into_iter().map(|partition| partition.label).collect();
        let [small, large] = [VAST, 2 * VAST].map(|size| {
            let resources = self.global.types.amounts(&self.global.types.zero().map(|_| size));
            let nodes =
                labels.iter().map(|label| Node { label: label.clone(), ..Node::new(1, resources.clone()) });
            self.limits(&Cluster { nodes: nodes.collect(), ..Cluster::default() }).partitions
        });
        let compare = |(small, large): (&Effective, Effective)| {
            let fixed = |small: &Resources, large: Resources| {
                Some(large).filter(|large| large == small && !large.is_zero())
            };
            let (min, max) = (fixed(&small.min, large.min), fixed(&small.max, large.max));
            let share = if min.is_some() { 0.0 } else { large.share };
            Configured { share, max_share: if max.is_some() { 0.0 } else { large.max_share }, min, max }
        };
        let both = small.iter().zip(large);
        both.map(|(small, large)| (large.label, small.queues.iter().zip(large.queues).map(compare).collect()))
            .collect()
    }

    /// The partitions with their nodes added up, and no queues yet.
    pub(super) fn partitions(&self, cluster: &Cluster) -> Vec<Partition> {
        let keyed = self.queues.iter().flat_map(Queue::capacity_labels);
        let mut partitions = BTreeMap::new();
        for label in keyed.chain(cluster.nodes.iter().map(|node| node.label.as_str())) {
            partitions.entry(label).or_insert_with(|| {
                let total = self.global.types.zero();
                Partition { label: label.to_owned(), nodes: 0, exclusive: true, total, queues: Vec::new() }
            });
        }
        for node in &cluster.nodes {
            let Some(partition) = partitions.get_mut(node.label.as_str()) else { continue };
            partition.nodes += u64::from(node.count);
            partition.exclusive &= node.exclusive || node.label.is_empty();
            partition.total += &(&self.global.types.vector(&node.resources) * node.count.into());
        }
        partitions.into_values().collect()
    }
}

/// One partition being shared out.
struct Division<'a> {
    scheduler: &'a Scheduler,
    label: &'a str,
    /// The partition's nodes together.
    nodes: &'a Resources,
    /// All nodes together.
    cluster: &'a Resources,
}

impl Division<'_> {
    fn run(&self, reported: &FxHashMap<(&str, &str), &ReportedLimit>) -> Vec<Effective> {
        let scheduler = self.scheduler;
        let nothing = Effective {
            min: scheduler.global.types.zero(),
            max: scheduler.global.types.zero(),
            share: 0.0,
            max_share: 0.0,
        };
        let mut limits = vec![nothing; scheduler.queues.len()];
        if let Some(root) = scheduler[QueueId::ROOT].allotment(self.label) {
            let (min, max) = (self.nodes.clone(), self.nodes.clone());
            limits[0] = Effective { min, max, share: 1.0, max_share: root.nominal.max_share };
        }
        for id in scheduler.ids() {
            if !reported.is_empty()
                && let Some(limit) = reported.get(&(scheduler[id].path.as_str(), self.label))
            {
                self.overrule(&mut limits[id.0], limit);
            }
            if scheduler[id].listed.is_empty() || scheduler[id].allotment(self.label).is_none() {
                continue;
            }
            match scheduler.global.legacy_mode {
                true => self.divide_shares(id, &mut limits),
                false => self.divide_vectors(id, &mut limits),
            }
        }
        limits
    }

    fn overrule(&self, limits: &mut Effective, reported: &ReportedLimit) {
        let Effective { min, max, share, max_share } = limits;
        for (computed, share, reported) in [(min, share, &reported.min), (max, max_share, &reported.max)] {
            let reported = self.scheduler.global.types.vector(reported);
            if *computed != reported {
                *share = self.calculator().dominant(self.nodes, &reported).1 as f32;
                *computed = reported;
            }
        }
    }

    /// Limits given as amounts, with the shares that Hadoop derives from them, measured on `total`.
    fn with_shares(
        &self,
        min: Resources,
        max: Resources,
        parent: &Effective,
        total: &Resources,
    ) -> Effective {
        let share = self.quotient(total, &min, &parent.min) * parent.share;
        Effective { share, max_share: self.quotient(total, &max, &parent.max) * parent.max_share, min, max }
    }

    /// Hadoop's `divide`, with 0 for what is not a number.
    fn quotient(&self, total: &Resources, part: &Resources, whole: &Resources) -> f32 {
        let quotient = match self.calculator() {
            Calculator::Memory => Calculator::Memory.ratio(part, whole),
            dominant => (dominant.dominant(total, part).1 / dominant.dominant(total, whole).1) as f32,
        };
        if quotient.is_finite() { quotient } else { 0.0 }
    }

    fn calculator(&self) -> Calculator {
        self.scheduler.global.calculator.value
    }
}
