//! Answers many questions about one scheduler and cluster, preparing them once.

use std::cell::OnceCell;

use super::ground::{Ledger, Pools};
use super::stage::{Effort, Order, Stage, orders};
use super::switches::Switches;
use super::{Answer, Limit, Now, Reason, Verdict, no_cluster, site};
use crate::cluster::Cluster;
use crate::diagnostic::{Assumption, count};
use crate::job::Job;
use crate::queue::{Kind, Scheduler, User};

/// A scheduler and its cluster, ready for questions.
pub(crate) struct Planner<'a> {
    pub scheduler: &'a Scheduler,
    assumptions: &'a [Assumption],
    /// `None` if the nodes are not known.
    idle: Option<Stage<'a>>,
    /// The tree with the queues that running jobs have created, and the nodes as they are.
    present: &'a OnceCell<(Option<Scheduler>, Pools<'a>)>,
    busy: OnceCell<Stage<'a>>,
}

impl Planner<'_> {
    /// Calls `ask` with a planner for `job` and jobs with containers no larger than its.
    pub fn with<T>(
        scheduler: &Scheduler,
        cluster: Option<&Cluster>,
        job: &Job,
        effort: Effort,
        ask: impl FnOnce(&Planner) -> T,
    ) -> T {
        let (assumed, assumptions) = site::assume(scheduler, job);
        let scheduler = assumed.as_ref().unwrap_or(scheduler);
        let ground = cluster.map(|cluster| (cluster, Pools::new(scheduler, cluster, false)));
        let idle = ground.as_ref().map(|(cluster, pools)| idle_stage(scheduler, cluster, pools, effort));
        ask(&Planner {
            scheduler,
            assumptions: &assumptions,
            idle,
            present: &OnceCell::new(),
            busy: OnceCell::new(),
        })
    }

    /// The cluster, if it is known.
    pub fn cluster(&self) -> Option<&Cluster> {
        self.idle.as_ref().map(|idle| idle.cluster)
    }

    /// The paths of the queues that run jobs.
    pub fn leaves(&self) -> impl Iterator<Item = &str> {
        self.scheduler.queues.iter().filter(|queue| queue.kind == Kind::Leaf).map(|queue| queue.path.as_str())
    }

    /// The whole answer.
    pub fn answer(&self, job: &Job, user: &User) -> Answer {
        let mut answer = match &self.idle {
            None => no_cluster::answer(self.scheduler, job, user),
            Some(idle) => {
                let mut answer = idle.assess(job, user, &orders(job));
                if let Some(busy) = self.busy() {
                    add_now(&mut answer, idle, busy, job, user);
                }
                answer
            }
        };
        answer.assumptions.extend_from_slice(self.assumptions);
        answer.assumptions.extend(Switches(self.scheduler).unmodelled(answer.now.is_some()));
        answer
    }

    /// The queue and the verdict, if the verdict is a yes.
    pub fn grants(&self, job: &Job, user: &User) -> Option<(String, Verdict)> {
        self.grants_in(job, user, &orders(job))
    }

    /// The same for given orders of asking.
    pub fn grants_in(&self, job: &Job, user: &User, orders: &[Order]) -> Option<(String, Verdict)> {
        match &self.idle {
            Some(idle) => idle.grants(job, user, orders),
            None => {
                let answer = no_cluster::answer(self.scheduler, job, user);
                answer.verdict.is_yes().then_some((answer.queue, answer.verdict))
            }
        }
    }

    /// The answer on the idle nodes under `changed` settings, which keep the calculator and the resource types.
    /// `cluster` has the same nodes as this planner's.
    pub fn answer_under(
        &self,
        changed: &Scheduler,
        cluster: Option<&Cluster>,
        job: &Job,
        user: &User,
    ) -> Answer {
        match self.idle.as_ref().zip(cluster) {
            Some((idle, cluster)) => {
                idle_stage(changed, cluster, idle.pools, idle.effort).assess(job, user, &orders(job))
            }
            None => no_cluster::answer(changed, job, user),
        }
    }
}

impl<'a> Planner<'a> {
    fn busy(&self) -> Option<&Stage<'a>> {
        let Stage { cluster, effort, .. } = *self.idle.as_ref()?;
        let usage = cluster.usage.as_deref();
        if usage.is_none() && cluster.nodes.iter().all(|node| node.used.is_zero()) {
            return None;
        }
        Some(self.busy.get_or_init(|| {
            let usage = usage.unwrap_or_default();
            let (grown, pools) = self.present.get_or_init(|| {
                let mut missing: Vec<&str> = usage.iter().map(|row| row.queue.as_str()).collect();
                missing.retain(|path| self.scheduler.find(path).is_none());
                missing.sort_unstable();
                missing.dedup();
                let grown =
                    if missing.is_empty() { None } else { self.scheduler.with_created(&missing).ok() };
                (grown, Pools::new(self.scheduler, cluster, true))
            });
            let tree = grown.as_ref().unwrap_or(self.scheduler);
            Stage { cluster, limits: tree.limits(cluster), pools, ledger: Ledger::new(tree, usage), effort }
        }))
    }
}

pub(super) fn idle_stage<'a>(
    scheduler: &'a Scheduler,
    cluster: &'a Cluster,
    pools: &'a Pools<'a>,
    effort: Effort,
) -> Stage<'a> {
    Stage { cluster, limits: scheduler.limits(cluster), pools, ledger: Ledger::default(), effort }
}

/// Adds what happens with the present usage. One order must serve both answers, and the verdict comes first.
fn add_now(answer: &mut Answer, idle: &Stage, busy: &Stage, job: &Job, user: &User) {
    if answer.verdict == Verdict::Never {
        answer.now = Some(Now::Waits);
        return;
    }
    let order_of = |answer: &Answer| answer.plan.roles.iter().map(|role| role.role).collect::<Order>();
    let mut candidates = orders(job);
    candidates.sort_by_key(|order| *order != order_of(answer));
    let mut present = busy.assess(job, user, &candidates);
    let holds = |order: &Order| idle.grants(job, user, std::slice::from_ref(order)).is_some();
    if answer.verdict.is_yes()
        && present.verdict.is_yes()
        && present.plan != answer.plan
        && !holds(&order_of(&present))
    {
        candidates.retain(holds);
        present = busy.assess(job, user, &candidates);
        present.verdict = present.verdict.min(Verdict::MayStall);
    }
    present.reasons.retain(|reason| reason.limit != Limit::NotKnown);
    if present.verdict.is_yes() {
        answer.plan = present.plan;
    }
    for message in doubts(busy) {
        present.reasons.push(Reason::new(Limit::NotKnown, message));
        present.verdict = present.verdict.max(Verdict::Unknown);
    }
    answer.now = Some(match present.verdict {
        Verdict::Fits | Verdict::Borrows => Now::Starts,
        Verdict::MayStall | Verdict::Unknown => Now::MayWait,
        Verdict::Never => Now::Waits,
    });
    answer.reasons.extend(present.reasons.into_iter().map(|reason| Reason { only_now: true, ..reason }));
}

/// Why the usage does not settle whether a job starts.
fn doubts(busy: &Stage) -> impl Iterator<Item = String> {
    let stray = busy.ledger.stray.map(|queue| {
        format!(
            "there is usage in {queue}, which the settings lack, so it is not known what it counts against"
        )
    });
    let waiting = busy.cluster.waiting.split_first().map(|(first, rest)| {
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {}", count(rest.len(), "more queue")) };
        format!(
            "other jobs are waiting in {first}{more}. They may be served first, or hold up the nodes' offers"
        )
    });
    stray.into_iter().chain(waiting)
}
