//! What `fit` answers.

use serde::Serialize;

use crate::diagnostic::{Assumption, Origin};
use crate::job::{Job, Plan};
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
    /// Every limit that blocks, the binding one first. Those about the present usage come last.
    pub reasons: Vec<Reason>,
    /// What must be true for the answer to hold.
    pub assumptions: Vec<Assumption>,
    /// The demand beside the queue's limits, for each partition that the job asks for.
    pub standings: Vec<Standing>,
    /// For a job that is accepted and then waits for ever: the most containers that it would get.
    pub most_granted: Option<u64>,
}

impl Answer {
    /// An answer that rests on one reason alone, for a job that was not sized or ordered.
    pub fn because(job: &Job, verdict: Verdict, reason: Reason) -> Self {
        let plan = Plan::unordered(job);
        Self {
            verdict,
            now: None,
            queue: job.queue.clone(),
            demand: plan.asked(),
            plan,
            reasons: vec![reason],
            assumptions: Vec::new(),
            standings: Vec::new(),
            most_granted: None,
        }
    }
}

/// The fate of a job on an idle cluster, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fits => "fits",
            Self::Borrows => "borrows",
            Self::MayStall => "may-stall",
            Self::Unknown => "unknown",
            Self::Never => "never",
        }
    }
}

/// The fate of a job with the cluster's usage, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Now {
    /// Every container is granted at once.
    Starts,
    /// It depends on where the first containers land.
    MayWait,
    /// It waits until others let go, or is refused.
    Waits,
}

impl Now {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Starts => "starts",
            Self::MayWait => "may-wait",
            Self::Waits => "waits",
        }
    }
}

/// A job's demand in one partition, beside the queue's limits there.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// Empty for the default partition.
    pub partition: String,
    /// The job's containers that ask for this partition.
    pub demand: Amounts,
    /// The leaf's guarantee.
    pub guarantee: Amounts,
    /// The leaf's maximum.
    pub maximum: Amounts,
}

/// One limit that blocks a job.
#[derive(Clone, Debug)]
pub struct Reason {
    /// Which limit.
    pub limit: Limit,
    /// In words, with the numbers.
    pub message: String,
    /// The numbers, if the limit has any.
    pub figures: Option<Figures>,
    /// The setting behind it, if a file gives it.
    pub origin: Option<Origin>,
    /// The path of the queue whose limit it is.
    pub queue: Option<String>,
    /// The partition in which it blocks; empty for the default one.
    pub partition: String,
    /// Whether it blocks only because of the present usage.
    pub only_now: bool,
}

impl Reason {
    /// A reason with words only.
    pub fn new(limit: Limit, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            limit,
            message,
            figures: None,
            origin: None,
            queue: None,
            partition: String::new(),
            only_now: false,
        }
    }

    pub(super) fn figures(mut self, resource: &str, needed: i64, allowed: i64) -> Self {
        self.figures = Some(Figures { resource: resource.to_owned(), needed, allowed });
        self
    }

    pub(super) fn origin(mut self, origin: Option<&Origin>) -> Self {
        self.origin = origin.cloned();
        self
    }

    pub(super) fn of_queue(mut self, path: &str, partition: &str) -> Self {
        (self.queue, self.partition) = (Some(path.to_owned()), partition.to_owned());
        self
    }
}

/// How far a job is from a limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figures {
    /// A resource's name, or `applications` or `containers`.
    pub resource: String,
    /// What the job needs.
    pub needed: i64,
    /// What the limit allows.
    pub allowed: i64,
}

/// The things that can keep a job from its containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The ResourceManager would not start on its settings.
    Configuration,
    /// Placement or an ACL turns the job away; see [`Refusal::limit`](crate::queue::Refusal::limit).
    Refused(&'static str),
    /// The leaf or an ancestor is stopped.
    State,
    /// The cluster takes no more applications.
    ClusterApplications,
    /// The leaf takes no more applications.
    QueueApplications,
    /// The leaf takes no more applications of this user.
    UserApplications,
    /// The job asks for a resource that YARN does not count.
    ResourceType,
    /// A container is larger than YARN lets one be.
    MaximumAllocation,
    /// A container is larger than any node.
    NodeSize,
    /// The job cannot have the node label that it asks for.
    Label,
    /// Too many applications run at once.
    ParallelApplications,
    /// Application masters hold too much of the leaf.
    AmLimit,
    /// The maximum of the leaf or of an ancestor.
    QueueMaximum,
    /// What one user may hold.
    UserLimit,
    /// The containers do not pack onto the nodes.
    Nodes,
    /// The job's own reservations use up one of its limits.
    Reservations,
    /// The nodes are not known.
    NoCluster,
    /// The answer depends on something that is not known or not modelled.
    NotKnown,
    /// There were too many placements to try.
    Search,
}

impl Limit {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Configuration => "configuration",
            Self::Refused(name) => name,
            Self::State => "queue-state",
            Self::ClusterApplications => "cluster-applications",
            Self::QueueApplications => "queue-applications",
            Self::UserApplications => "user-applications",
            Self::ResourceType => "resource-type",
            Self::MaximumAllocation => "maximum-allocation",
            Self::NodeSize => "node-size",
            Self::Label => "node-label",
            Self::ParallelApplications => "max-parallel-apps",
            Self::AmLimit => "am-limit",
            Self::QueueMaximum => "queue-maximum",
            Self::UserLimit => "user-limit",
            Self::Nodes => "nodes",
            Self::Reservations => "reservations",
            Self::NoCluster => "no-cluster",
            Self::NotKnown => "not-known",
            Self::Search => "search",
        }
    }
}
