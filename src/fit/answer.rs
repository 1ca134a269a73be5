//! What `fit` answers.

use serde::Serialize;

use crate::diagnostic::{Assumption, Origin};
use crate::job::Plan;
use crate::resource::Amounts;

/// Whether a job fits, why not, and how to ask for it.
#[derive(Clone, Debug)]
pub struct Answer {
    /// On an idle cluster.
    pub verdict: Verdict,
    /// With the cluster's usage, if that is known.
    pub now: Option<Now>,
    /// The leaf in which the job lands, or the queue asked for if it lands in none.
    pub queue: String,
    /// What YARN grants after rounding, the application master included.
    pub demand: Amounts,
    /// The order of asking for which the answer holds.
    pub plan: Plan,
    /// Every limit that blocks, the binding one first.
    pub reasons: Vec<Reason>,
    /// What must be true for the answer to hold.
    pub assumptions: Vec<Assumption>,
}

/// The fate of a job on an idle cluster, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Every container is granted whichever node reports first, within the queue's guarantee.
    Fits,
    /// The same, but above the guarantee: other queues can delay or preempt it.
    Borrows,
    /// It depends on where the first containers land.
    MayStall,
    /// We lack something that decides it, or a search was cut short.
    Unknown,
    /// It is refused, or would wait for ever.
    Never,
}

impl Verdict {
    /// Whether every container is sure to be granted.
    pub fn is_yes(self) -> bool {
        self <= Self::Borrows
    }
}

/// The fate of a job with the cluster's usage, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Now {
    /// Every container is granted at once.
    Starts,
    /// It depends on where the first containers land.
    MayWait,
    /// It waits until others let go, or is refused.
    Waits,
}

/// One limit that blocks a job.
#[derive(Clone, Debug)]
pub struct Reason {
    /// The limit's name: `user-limit`.
    pub limit: &'static str,
    /// In words, with the numbers.
    pub message: String,
    /// The setting behind it.
    pub origin: Option<Origin>,
}
