//! How long the coordinator waits, and how often it tries again.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::job::Options;

/// How often a job is restarted after preemption or the loss of a node. These do not use up its retries.
pub const MAX_INTERRUPTIONS: u32 = 50;

/// The timeouts and retries of one job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// How long a part of the job may hold containers, from the first grant, while it waits for the rest.
    pub allocation_timeout: Duration,
    /// How long the job may wait for all its containers, from its submission or from a restart.
    pub wait_timeout: Duration,
    /// How long the nodes may take to fetch the files and start the wrappers, once all are granted.
    pub start_timeout: Duration,
    /// How long the job may run, from the first start of its commands.
    pub run_timeout: Option<Duration>,
    /// The time between SIGTERM and SIGKILL.
    pub stop_grace: Duration,
    /// How long the evaluator may go on after training has ended.
    pub evaluator_grace: Duration,
    /// How often all tasks are restarted after one fails.
    pub retries: u32,
    /// The path of the queue for which the fit was checked. The job fails if it lands in another.
    pub queue: Option<String>,
}

impl Policy {
    /// The job's own choices, and defaults for the rest.
    pub fn new(options: &Options) -> Self {
        Self {
            allocation_timeout: options.allocation_timeout.unwrap_or(Duration::from_mins(10)),
            wait_timeout: options.wait_timeout.unwrap_or(Duration::from_hours(24)),
            start_timeout: Duration::from_mins(30),
            run_timeout: options.run_timeout,
            stop_grace: Duration::from_secs(10),
            evaluator_grace: Duration::from_secs(60),
            retries: options.retries,
            queue: None,
        }
    }
}
