//! Will every container of a job be granted?

mod answer;

pub use answer::{Answer, Now, Reason, Verdict};

use crate::cluster::Cluster;
use crate::job::Job;
use crate::queue::{Scheduler, User};

/// What the scheduler would do with `job`, submitted by `user`. `cluster` is `None` if the nodes are not known.
pub fn fit(_scheduler: &Scheduler, _cluster: Option<&Cluster>, _job: &Job, _user: &User) -> Answer {
    todo!()
}
