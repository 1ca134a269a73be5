//! Will every container of a job be granted?
//!
//! The answer follows a job as the scheduler does. `admission` and `requests` are the gates that refuse it
//! or keep it from starting, `race` is the granting of its containers, `stage` runs both on an idle or a
//! busy cluster and picks the order of asking, and `explain` puts a stall into words.

mod admission;
mod answer;
mod entry;
mod explain;
mod ground;
mod no_cluster;
mod planner;
mod race;
mod requests;
mod site;
mod stage;
mod switches;

use std::ops::Range;

pub use answer::{Answer, Figures, Limit, Now, Reason, Standing, Verdict};
pub(crate) use planner::Planner;
pub(crate) use race::first_where;
pub(crate) use stage::Effort;

use crate::cluster::Cluster;
use crate::job::{Job, Plan};
use crate::queue::{Kind, Scheduler, User};

/// What the scheduler would do with `job`, submitted by `user`. `cluster` is `None` if the nodes are not known.
pub fn fit(scheduler: &Scheduler, cluster: Option<&Cluster>, job: &Job, user: &User) -> Answer {
    Planner::with(scheduler, cluster, job, Effort::Full, |planner| planner.answer(job, user))
}

/// [`fit`] for every leaf queue, each with the path that was asked for. Searches are cut short sooner.
pub fn fit_everywhere(
    scheduler: &Scheduler,
    cluster: Option<&Cluster>,
    job: &Job,
    user: &User,
) -> Vec<(String, Answer)> {
    /// Fewer queues than this are not worth a second thread.
    const MANY_QUEUES: usize = 200;
    let answers = |range: Range<usize>| {
        Planner::with(scheduler, cluster, job, Effort::Quick, |planner| {
            let mut job = job.clone();
            let answer = |path: &str| {
                path.clone_into(&mut job.queue);
                (path.to_owned(), planner.answer(&job, user))
            };
            planner.leaves().take(range.end).skip(range.start).map(answer).collect::<Vec<_>>()
        })
    };
    let leaves = scheduler.queues.iter().filter(|queue| queue.kind == Kind::Leaf).count();
    if leaves < MANY_QUEUES {
        return answers(0..leaves);
    }
    std::thread::scope(|scope| {
        let second = scope.spawn(|| answers(leaves / 2..leaves));
        let mut rows = answers(0..leaves / 2);
        rows.extend(second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        rows
    })
}

/// Whether every container of `job` is sure to be granted on the idle cluster if it asks as `plan` says.
pub fn holds_for(scheduler: &Scheduler, cluster: &Cluster, job: &Job, user: &User, plan: &Plan) -> bool {
    let order = plan.roles.iter().map(|role| role.role).collect();
    Planner::with(scheduler, Some(cluster), job, Effort::Full, |planner| {
        planner.grants_in(job, user, &[order]).is_some()
    })
}
