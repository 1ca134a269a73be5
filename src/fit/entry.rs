//! One job in the leaf where it has landed, and the race that it runs there.

use std::cell::{Cell, OnceCell};

use super::ground::{Ledger, Pools};
use super::race::{Lane, Level, Nodes, Race};
use super::requests::{Requests, lends};
use super::switches::Switches;
use super::{Standing, Verdict};
use crate::job::Job;
use crate::queue::{Limits, Queue, QueueId, Scheduler, User};
use crate::resource::{Amounts, Calculator, Resources};

/// A job that placement has put in a leaf.
pub struct Entry<'a> {
    pub limits: &'a Limits<'a>,
    pub pools: &'a Pools<'a>,
    pub ledger: &'a Ledger<'a>,
    pub leaf: QueueId,
    /// Whether the leaf is created for this job, and so was not there when its master was checked.
    pub is_new: bool,
    pub job: &'a Job,
    pub user: &'a User,
    pub search_budget: usize,
}

impl<'a> Entry<'a> {
    pub fn scheduler(&self) -> &'a Scheduler {
        self.limits.scheduler
    }

    pub fn queue(&self) -> &'a Queue {
        &self.scheduler()[self.leaf]
    }

    pub fn calculator(&self) -> Calculator {
        self.scheduler().global.calculator.value
    }

    pub fn switches(&self) -> Switches<'a> {
        Switches(self.scheduler())
    }

    pub fn label(&self, partition: usize) -> &'a str {
        &self.limits.partitions[partition].label
    }

    pub fn resource_name(&self, index: usize) -> &'a str {
        &self.scheduler().global.types.names()[index]
    }

    pub fn amounts(&self, resources: &Resources) -> Amounts {
        self.scheduler().global.types.amounts(resources)
    }

    /// The queues from root down to the leaf.
    pub fn path(&self) -> Vec<QueueId> {
        let mut path: Vec<_> = self.scheduler().lineage(self.leaf).collect();
        path.reverse();
        path
    }

    pub fn race(&self, requests: &'a Requests) -> Race<'a> {
        let scheduler = self.scheduler();
        Race {
            version: scheduler.version,
            calculator: self.calculator(),
            step: &scheduler.global.minimum_allocation,
            total: &self.limits.total,
            swaps: self.switches().swaps(),
            is_first_in_leaf: self.ledger.rows(self.leaf).next().is_none(),
            lanes: requests.partitions.iter().map(|&partition| self.lane(partition)).collect(),
            asks: &requests.asks,
            budget: Cell::new(self.search_budget),
            sampling: self.search_budget / 8,
        }
    }

    fn lane(&self, index: usize) -> Lane<'a> {
        let (scheduler, partition) = (self.scheduler(), &self.limits.partitions[index]);
        let (types, label) = (&scheduler.global.types, partition.label.as_str());
        let level = |id| Level {
            max: &self.limits.of(id, index).max,
            used: self.ledger.used(id, label).cloned().unwrap_or_else(|| types.zero()),
        };
        let mut users = self.ledger.by_user(self.leaf, label, |row| &row.used);
        let own = users.remove(self.user.name.as_str()).unwrap_or_default();
        Lane {
            total: &partition.total,
            lends: lends(partition),
            open: scheduler.lineage(self.leaf).all(|id| scheduler[id].may_use(label)),
            levels: self.path().into_iter().map(level).collect(),
            ceilings: OnceCell::new(),
            quota: self.limits.user_quota(self.leaf, index, &self.user.name),
            user_used: types.vector(&own),
            others_share: users
                .values()
                .map(|used| self.calculator().ratio(&types.vector(used), &partition.total))
                .sum(),
            nodes: Nodes { kinds: self.pools.of(label), step: &scheduler.global.minimum_allocation },
        }
    }

    pub fn standings(&self, requests: &Requests) -> Vec<Standing> {
        let standing = |(partition, demand): (usize, Resources)| Standing {
            partition: self.label(partition).to_owned(),
            demand: self.amounts(&demand),
            guarantee: self.amounts(&self.limits.of(self.leaf, partition).min),
            maximum: self.amounts(&self.limits.of(self.leaf, partition).max),
        };
        requests.demands().map(standing).collect()
    }

    /// Which kind of yes a job gets that is sure to be granted.
    pub fn kind_of_yes(&self, requests: &Requests) -> Verdict {
        let guaranteed =
            |(partition, demand)| self.calculator().fits(&demand, &self.limits.of(self.leaf, partition).min);
        if requests.demands().all(guaranteed) { Verdict::Fits } else { Verdict::Borrows }
    }
}
