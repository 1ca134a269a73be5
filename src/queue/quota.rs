//! What follows from a leaf's guarantee and maximum: the limits on one user, on application masters and
//! on the number of applications. The floats are 32 bits wide wherever Hadoop's are.

use super::{Limits, Queue, QueueId, Sourced};
use crate::conf::java;
use crate::resource::{Calculator, Resources};
use crate::version::Version;

/// The user-limit-factor that stands for "no factor".
const NO_FACTOR: f32 = -1.0;

impl Queue {
    /// Whether its user-limit-factor is the one that `version` takes for "no factor".
    pub(crate) fn has_no_factor(&self, version: Version) -> bool {
        version.can_lift_user_limit() && self.user_limit_factor.value == NO_FACTOR
    }

    /// Whether one user may go up to its maximum, and not only to a multiple of its guarantee.
    pub(crate) fn lifts_user_limit(&self, version: Version, has_no_guarantee: bool) -> bool {
        self.has_no_factor(version) || version.can_lift_user_limit() && has_no_guarantee
    }
}

impl Limits<'_> {
    /// The user limit of a lone user of weight 1 in a leaf. The last container may pass it.
    pub fn user_ceiling(&self, leaf: QueueId, partition: usize) -> Resources {
        let quota = self.user_quota(leaf, partition, "");
        quota.calculator.round_up(&quota.cap, &quota.step).each_min(&self.of(leaf, partition).max)
    }

    /// What the application masters of a leaf may hold on an idle cluster.
    pub fn am_ceiling(&self, leaf: QueueId, partition: usize) -> Resources {
        self.am_limit(leaf, partition, &self.rounded_max(leaf, partition))
    }

    /// How many applications a leaf takes, and how many of one user.
    pub fn application_limits(&self, leaf: QueueId) -> (i32, i32) {
        let (scheduler, queue) = (self.scheduler, &self.scheduler[leaf]);
        let by_label = scheduler.version.counts_applications_by_label();
        let system = scheduler.global.maximum_applications.value;
        let each = scheduler.global.queue_maximum_applications.value;
        let base = match each {
            ..=0 => system,
            _ if by_label => each.min(system),
            _ => each,
        };
        let all = if queue.maximum_applications.value >= 0 {
            queue.maximum_applications.value
        } else if each > 0 && !queue.absolute {
            base
        } else {
            (base as f32 * self.share_for_applications(leaf)) as i32
        };
        let part =
            all as f32 * (queue.minimum_user_limit_percent.value / 100.0) * queue.user_limit_factor.value;
        (all, if queue.has_no_factor(scheduler.version) { all } else { all.min(part as i32) })
    }

    /// What limits `user` in a leaf while nobody else there waits for a container.
    pub(crate) fn user_quota(&self, leaf: QueueId, partition: usize, user: &str) -> UserQuota {
        let (global, queue) = (&self.scheduler.global, &self.scheduler[leaf]);
        let (calculator, step) = (global.calculator.value, &global.minimum_allocation);
        let (total, min) = (&self.partitions[partition].total, &self.of(leaf, partition).min);
        let guarantee = calculator.most(total, min, step).clone();
        let lifted = queue.lifts_user_limit(self.scheduler.version, min.is_zero());
        let cap = if lifted {
            self.rounded_max(leaf, partition)
        } else {
            guarantee.scaled(queue.user_limit_factor.value.into())
        };
        UserQuota {
            calculator,
            step: step.clone(),
            total: total.clone(),
            guarantee,
            cap,
            lifted,
            percent: queue.minimum_user_limit_percent.value,
            weight: self.weight(leaf, user),
        }
    }

    /// The leaf's maximum-am-resource-percent in a partition.
    pub(crate) fn am_share(&self, leaf: QueueId, partition: usize) -> &Sourced<f32> {
        let queue = &self.scheduler[leaf];
        queue.am_share_by_label.get(&self.partitions[partition].label).unwrap_or(&queue.am_share)
    }

    /// What all application masters of a leaf may hold, if the leaf can grow to `reach`.
    pub(crate) fn am_limit(&self, leaf: QueueId, partition: usize, reach: &Resources) -> Resources {
        let global = &self.scheduler.global;
        let (calculator, min) = (global.calculator.value, &self.of(leaf, partition).min);
        let base = if self.partitions[partition].label.is_empty() && calculator.fits(min, reach) {
            reach
        } else {
            min
        };
        calculator.times_up(base, self.am_share(leaf, partition).value.into(), &global.minimum_allocation)
    }

    /// What the application masters of one user may hold, given the leaf's [`am_limit`](Self::am_limit).
    pub(crate) fn user_am_limit(
        &self,
        leaf: QueueId,
        partition: usize,
        user: &str,
        all: &Resources,
    ) -> Resources {
        let (global, queue) = (&self.scheduler.global, &self.scheduler[leaf]);
        let mut factor = self.am_share(leaf, partition).value;
        if !queue.has_no_factor(self.scheduler.version) {
            let part = (queue.minimum_user_limit_percent.value / 100.0).max(1.0) * self.weight(leaf, user);
            factor = factor * part.min(1.0) * queue.user_limit_factor.value;
        }
        let calculator = global.calculator.value;
        let own =
            calculator.times_up(&self.of(leaf, partition).min, factor.into(), &global.minimum_allocation);
        calculator.least(&self.total, &own, all).clone()
    }

    /// A queue's maximum, rounded down to whole containers.
    pub(crate) fn rounded_max(&self, queue: QueueId, partition: usize) -> Resources {
        let global = &self.scheduler.global;
        global.calculator.value.round_down(&self.of(queue, partition).max, &global.minimum_allocation)
    }

    /// The share of the cluster from which a leaf's number of applications follows.
    fn share_for_applications(&self, leaf: QueueId) -> f32 {
        let (scheduler, queue) = (self.scheduler, &self.scheduler[leaf]);
        let share =
            |label: &str| self.partition(label).map_or(0.0, |partition| self.of(leaf, partition).share);
        match queue.parent {
            _ if scheduler.version.counts_applications_by_label() => {
                queue.capacity_labels().map(share).fold(0.0, f32::max)
            }
            // 3.3 sets the number anew for each label of the parent, in hash order, and the last one stays.
            Some(parent) if queue.absolute && !queue.created => {
                let labels = scheduler[parent].capacities.len();
                scheduler[parent]
                    .capacity_labels()
                    .max_by_key(|label| java::hash_bucket(label, labels))
                    .map_or(0.0, share)
            }
            // A created leaf counts with its template's share, even if its siblings have left it none.
            Some(parent) if queue.created => {
                queue.allotment("").map_or(0.0, |own| own.capacity.fraction() * self.of(parent, 0).share)
            }
            _ => share(""),
        }
    }

    fn weight(&self, leaf: QueueId, user: &str) -> f32 {
        self.scheduler[leaf].user_weights.get(user).map_or(1.0, |weight| weight.value)
    }
}

/// The fixed inputs of one user's limit in one leaf and partition.
#[derive(Clone, Debug)]
pub(crate) struct UserQuota {
    calculator: Calculator,
    step: Resources,
    total: Resources,
    guarantee: Resources,
    cap: Resources,
    percent: f32,
    /// Whether the cap is the queue's maximum, not a multiple of its guarantee.
    pub lifted: bool,
    /// The user's weight.
    pub weight: f32,
}

impl UserQuota {
    /// Whether nothing but the cap can stop the user: with no guarantee to speak of and no minimum percent,
    /// the rest of the limit is always above what is used.
    pub fn is_plain_cap(&self) -> bool {
        self.guarantee == self.step && self.percent >= 100.0
    }

    /// The limit while the user holds `used` and the leaf's other users hold `others` of the partition, as
    /// a sum of their largest shares. A job that is `borrowing` another label's nodes has no cap but those nodes.
    pub fn limit(&self, used: &Resources, others: f32, borrowing: bool) -> Resources {
        let Self { calculator, step, total, guarantee, .. } = self;
        let eaten = calculator.times_up(total, (others + calculator.ratio(used, total)).into(), step);
        let current =
            if calculator.compare(total, &eaten, guarantee).is_lt() { guarantee } else { &(&eaten + step) };
        let by_weight = (used + step).map(|amount| match self.weight {
            0.0 => 0,
            weight => (amount as f32 / weight).ceil() as i64,
        });
        let by_percent = current.scaled(self.percent.into()).map(|amount| amount.saturating_add(99) / 100);
        let share = calculator.most(total, &by_weight, &by_percent);
        self.weighted(calculator.least(total, share, if borrowing { total } else { &self.cap }))
    }

    /// The limit once the user holds so much that only the cap counts.
    pub fn final_limit(&self, borrowing: bool) -> Resources {
        self.weighted(if borrowing { &self.total } else { &self.cap })
    }

    fn weighted(&self, limit: &Resources) -> Resources {
        let Self { calculator, step, .. } = self;
        calculator.round_down(&calculator.round_up(limit, step).scaled(self.weight.into()), step)
    }
}
