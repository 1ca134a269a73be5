//! Guarantees and maximums, before and after.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use approx::abs_diff_eq;
use serde::Serialize;

use super::{Pair, unreported};
use crate::cluster::Cluster;
use crate::queue::{QueueId, Scheduler};
use crate::resource::{Amounts, MEMORY, Resources};

/// Hadoop works in 32-bit floats and rounds down at each level, so one share that is written in two ways
/// can come out this far apart.
const SHARE_TOLERANCE: f32 = 1e-6;
const MEMORY_TOLERANCE_MB: u64 = 2;

/// One limit of one queue in one partition.
#[derive(Clone, Debug, Serialize)]
pub struct ResourceChange {
    /// The queue's path.
    pub queue: String,
    /// Empty for the default partition.
    pub partition: String,
    /// `guarantee` or `maximum`.
    pub limit: &'static str,
    /// `None` if the queue or the partition is new.
    pub old: Option<Extent>,
    /// `None` if it is gone.
    pub new: Option<Extent>,
    /// What the two come to.
    pub effect: Effect,
}

/// How much a limit is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Extent {
    /// On a cluster, or as an absolute value.
    Amounts(Amounts),
    /// With no cluster.
    Share {
        /// A fraction of the partition.
        share: f32,
    },
}

/// Which way a limit moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// No resource falls.
    Gains,
    /// No resource rises.
    Loses,
    /// Some rise and some fall, or a share meets an absolute value.
    Mixed,
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Amounts(amounts) => amounts.fmt(f),
            Self::Share { share } => write!(f, "{}%", (f64::from(*share) * 1e6).round() / 1e4),
        }
    }
}

pub(super) fn compare(
    old: &Scheduler,
    new: &Scheduler,
    pairs: &[Pair],
    cluster: Option<&Cluster>,
) -> Vec<ResourceChange> {
    let (before, after) = (Table::of(old, cluster), Table::of(new, cluster.map(unreported).as_ref()));
    let mut changes = Vec::new();
    for label in before.partitions.keys().chain(after.partitions.keys()).collect::<BTreeSet<_>>() {
        for pair in pairs {
            let (old, new) = (before.limits(label, pair.old), after.limits(label, pair.new));
            for (index, limit) in ["guarantee", "maximum"].into_iter().enumerate() {
                let (old, new) = (old.map(|limits| &limits[index]), new.map(|limits| &limits[index]));
                if old == new && before.scheduler.global.types.names() == after.scheduler.global.types.names()
                {
                    continue;
                }
                let (old, new) = (old.map(|it| before.extent(it)), new.map(|it| after.extent(it)));
                let Some(effect) = effect(old.as_ref(), new.as_ref()) else { continue };
                changes.push(ResourceChange {
                    queue: pair.path.into(),
                    partition: label.clone(),
                    limit,
                    old,
                    new,
                    effect,
                });
            }
        }
    }
    changes
}

/// Every queue's guarantee and maximum, by partition.
struct Table<'a> {
    scheduler: &'a Scheduler,
    partitions: BTreeMap<String, Vec<[Limit; 2]>>,
}

#[derive(PartialEq)]
enum Limit {
    Absolute(Resources),
    Share(f32),
}

impl<'a> Table<'a> {
    fn of(scheduler: &'a Scheduler, cluster: Option<&Cluster>) -> Self {
        let partitions = match cluster {
            Some(cluster) => (scheduler.limits(cluster).partitions.into_iter())
                .map(|it| {
                    (
                        it.label,
                        it.queues.into_iter().map(|it| [it.min, it.max].map(Limit::Absolute)).collect(),
                    )
                })
                .collect(),
            None => {
                let limit =
                    |(absolute, share): (Option<_>, _)| absolute.map_or(Limit::Share(share), Limit::Absolute);
                let both =
                    |it: crate::queue::Configured| [(it.min, it.share), (it.max, it.max_share)].map(limit);
                let partitions = scheduler.configured().into_iter();
                partitions.map(|(label, queues)| (label, queues.into_iter().map(both).collect())).collect()
            }
        };
        Self { scheduler, partitions }
    }

    /// `None` if the queue is not there, or may not use the partition.
    fn limits(&self, label: &str, queue: Option<QueueId>) -> Option<&[Limit; 2]> {
        let queue = queue.filter(|&queue| self.scheduler[queue].may_use(label))?;
        self.partitions.get(label)?.get(queue.0)
    }

    fn extent(&self, limit: &Limit) -> Extent {
        match *limit {
            Limit::Absolute(ref resources) => Extent::Amounts(self.scheduler.global.types.amounts(resources)),
            Limit::Share(share) => Extent::Share { share },
        }
    }
}

/// `None` if the two are the same but for rounding.
fn effect(old: Option<&Extent>, new: Option<&Extent>) -> Option<Effect> {
    let is_nothing = |extent: Option<&Extent>| match extent {
        Some(Extent::Amounts(amounts)) => amounts.is_zero(),
        Some(Extent::Share { share }) => *share == 0.0,
        None => true,
    };
    let (rises, falls) = match (old, new) {
        _ if is_nothing(old) || is_nothing(new) => (!is_nothing(new), !is_nothing(old)),
        (Some(Extent::Share { share: old }), Some(Extent::Share { share: new })) => {
            let moves = !abs_diff_eq!(old, new, epsilon = SHARE_TOLERANCE);
            (moves && new > old, moves && new < old)
        }
        (Some(Extent::Amounts(old)), Some(Extent::Amounts(new))) => {
            let moves =
                || old.iter().chain(new.iter()).map(|(name, _)| movement(name, old.get(name), new.get(name)));
            (moves().any(Ordering::is_gt), moves().any(Ordering::is_lt))
        }
        _ => (true, true),
    };
    match (rises, falls) {
        (true, true) => Some(Effect::Mixed),
        (true, false) => Some(Effect::Gains),
        (false, true) => Some(Effect::Loses),
        (false, false) => None,
    }
}

fn movement(resource: &str, old: i64, new: i64) -> Ordering {
    // A float's last bit is worth more than 1 MB on a cluster of over 16 TiB.
    let tolerance = MEMORY_TOLERANCE_MB.max((old as f32 * SHARE_TOLERANCE) as u64);
    if resource == MEMORY && old.abs_diff(new) <= tolerance { Ordering::Equal } else { new.cmp(&old) }
}
