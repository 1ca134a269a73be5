//! The gates that refuse an application, or hold it before its master is asked for.

use super::entry::Entry;
use super::race::{MASTER, Race};
use super::requests::{Requests, lends};
use super::{Limit, Reason};
use crate::diagnostic::count;
use crate::queue::{Kind, QueueId, Refusal};
use crate::resource::{Amounts, Resources, display_amount};

const APPLICATIONS: &str = "applications";

impl From<Refusal> for Reason {
    fn from(refusal: Refusal) -> Self {
        let limit = if refusal.certain { Limit::Refused(refusal.limit) } else { Limit::NotKnown };
        Self { origin: refusal.origin, ..Self::new(limit, refusal.message) }
    }
}

/// Whether the limits on application masters let this one start.
pub enum Activation {
    Sure,
    /// It depends on a limit that the ResourceManager last worked out at a moment that we cannot see.
    Unsure(Reason),
    Held(Reason),
}

impl Entry<'_> {
    /// Every gate that keeps the job out, in the order in which YARN tests them.
    pub fn refusals(&self) -> Vec<Reason> {
        let priority = self.job.options.priority.unwrap_or(0);
        let access = self.scheduler().may_submit_at(self.leaf, self.user, priority).err().map(Reason::from);
        let gates =
            [access, self.cluster_is_full(), self.stopped(), self.queue_is_full(), self.too_many_running()];
        gates.into_iter().flatten().collect()
    }

    fn cluster_is_full(&self) -> Option<Reason> {
        let (most, running) =
            (&self.scheduler().global.maximum_applications, self.ledger.applications(QueueId::ROOT));
        (running >= most.value.into()).then(|| {
            let reason = full(Limit::ClusterApplications, "the cluster takes", most.value.into(), running);
            reason.origin(most.origin.as_ref())
        })
    }

    fn stopped(&self) -> Option<Reason> {
        let queue =
            self.path().into_iter().map(|id| &self.scheduler()[id]).find(|queue| !queue.running.value)?;
        let reason = Reason::new(Limit::State, format!("{} is stopped, and takes no new jobs", queue.path));
        Some(reason.origin(queue.running.origin.as_ref()).of_queue(&queue.path, ""))
    }

    fn queue_is_full(&self) -> Option<Reason> {
        let (scheduler, queue) = (self.scheduler(), self.queue());
        let is_managed = queue.parent.is_some_and(|parent| scheduler[parent].kind == Kind::Managed);
        if is_managed && scheduler.version.exempts_managed_leaves() {
            return None;
        }
        let (all, each) = self.limits.application_limits(self.leaf);
        let running = self.ledger.applications(self.leaf);
        let own = self.ledger.rows(self.leaf).filter(|row| row.user == self.user.name);
        let own = own.map(|row| i64::from(row.applications)).sum();
        let reason = if running >= all.into() {
            let derived = queue.maximum_applications.value < 0;
            let who = format!(
                "{}{} takes",
                queue.path,
                if derived { ", by its share of the cluster," } else { "" }
            );
            let origin = if derived {
                self.capacity_origin(self.leaf, "")
            } else {
                queue.maximum_applications.origin.as_ref()
            };
            full(Limit::QueueApplications, &who, all.into(), running).origin(origin)
        } else if own >= each.into() {
            let who = format!("by its user limit, {} takes from one user", queue.path);
            let origins = [&queue.user_limit_factor.origin, &queue.minimum_user_limit_percent.origin];
            full(Limit::UserApplications, &who, each.into(), own).origin(origins.into_iter().flatten().next())
        } else {
            return None;
        };
        Some(reason.of_queue(&queue.path, ""))
    }

    fn too_many_running(&self) -> Option<Reason> {
        let name = &self.user.name;
        if let Some(most) = self.switches().parallel_applications(name) {
            let running = self.ledger.applications_of(name);
            let reason = match most.value {
                None => Some(Reason::new(
                    Limit::Configuration,
                    format!("max-parallel-apps for {name} is not a whole number"),
                )),
                Some(most) if running >= most => {
                    Some(full(Limit::ParallelApplications, &format!("{name} may run"), most, running))
                }
                Some(_) => None,
            };
            if let Some(reason) = reason {
                return Some(reason.origin(most.origin.as_ref()));
            }
        }
        self.scheduler().lineage(self.leaf).find_map(|id| {
            let (queue, running) = (&self.scheduler()[id], self.ledger.applications(id));
            let most = i64::from(queue.max_parallel_apps.value);
            (running >= most).then(|| {
                let reason =
                    full(Limit::ParallelApplications, &format!("{} runs", queue.path), most, running);
                reason.origin(queue.max_parallel_apps.origin.as_ref()).of_queue(&queue.path, "")
            })
        })
    }

    /// The limits are waived while the leaf has no master in the partition, so they never hold an idle queue.
    pub fn activation(&self, requests: &Requests, race: &Race) -> Activation {
        let (master, types) = (&requests.asks[MASTER], &self.scheduler().global.types);
        let partition = requests.partitions[master.lane];
        let masters = self.ledger.by_user(self.leaf, self.label(partition), |row| &row.am_used);
        let mut all = Amounts::default();
        masters.values().for_each(|used| all.add(used, 1));
        if all.is_zero() {
            return Activation::Sure;
        }
        let own =
            masters.get(self.user.name.as_str()).map_or_else(|| types.zero(), |used| types.vector(used));
        let (all, own) = (&types.vector(&all) + &master.size, &own + &master.size);
        let refusal = |reach: &Resources| {
            let by_queue = self.limits.am_limit(self.leaf, partition, reach);
            let by_user = self.limits.user_am_limit(self.leaf, partition, &self.user.name, &by_queue);
            let whose = format!("the application masters of {}", self.user.name);
            self.over_am_limit("application masters", &all, &by_queue, partition)
                .or_else(|| self.over_am_limit(&whose, &own, &by_user, partition))
        };
        // The limit follows what the leaf could reach when it was last offered a node, of whichever label.
        let widest = self.limits.rounded_max(self.leaf, partition);
        let present = race
            .headroom(&race.nothing(), master.lane, false)
            .map_or_else(|_| types.zero(), |room| room.limit);
        let labelled = self.limits.partitions.iter().enumerate().skip(1).filter_map(|(index, other)| {
            let reach = if lends(other) { &other.total } else { &self.limits.of(self.leaf, index).max };
            Some(reach).filter(|reach| !reach.is_zero())
        });
        let reaches = [&widest, &present].into_iter().chain(labelled);
        let outcomes: Vec<_> = reaches
            .map(|reach| refusal(self.calculator().least(&self.limits.total, &widest, reach)))
            .collect();
        let is_certain = outcomes.iter().all(Option::is_some);
        match outcomes.into_iter().flatten().next() {
            None => Activation::Sure,
            Some(reason) if is_certain => Activation::Held(reason),
            Some(reason) => Activation::Unsure(reason),
        }
    }

    fn over_am_limit(
        &self,
        whose: &str,
        needed: &Resources,
        allowed: &Resources,
        partition: usize,
    ) -> Option<Reason> {
        let index = self.calculator().first_over(needed, allowed)?;
        let (name, path, label) = (self.resource_name(index), &self.queue().path, self.label(partition));
        let message = format!(
            "with this one, {whose} in {path} would hold {}, and may hold {}.{}",
            Amounts::default().with(name, needed[index]),
            display_amount(name, allowed[index]),
            self.holders(self.leaf, label, name, |row| Some(&row.am_used)),
        );
        let reason = Reason::new(Limit::AmLimit, message).figures(name, needed[index], allowed[index]);
        Some(reason.origin(self.limits.am_share(self.leaf, partition).origin.as_ref()).of_queue(path, label))
    }
}

fn full(limit: Limit, who: &str, most: i64, running: i64) -> Reason {
    let message = match running {
        0 => format!("{who} no applications at all"),
        _ => format!("{who} {} at a time, and there are {running}", count(most, "application")),
    };
    Reason::new(limit, message).figures(APPLICATIONS, running + 1, most.max(0))
}
