//! The typed queue tree, and its effective limits on a cluster. Every refusal of Hadoop's arises here.
//!
//! [`Scheduler::start`] reads a configuration, [`Scheduler::refresh`] reads another over it, and
//! [`Scheduler::limits`] shares out a cluster.
//!
//! ```
//! use yarnfit::cluster::{Cluster, Node};
//! use yarnfit::conf::{ConfSet, Document};
//! use yarnfit::queue::Scheduler;
//! use yarnfit::resource::Amounts;
//! use yarnfit::version::Version;
//!
//! let settings = [
//!     ("yarn.scheduler.capacity.root.queues", "default,test"),
//!     ("yarn.scheduler.capacity.root.default.capacity", "30"),
//!     ("yarn.scheduler.capacity.root.test.capacity", "70"),
//! ];
//! let files = ConfSet::new(Document::from_pairs("example", settings));
//! let (scheduler, findings) = Scheduler::start(&files, Version::V3_4);
//! assert!(!findings.has_errors());
//!
//! let cluster = Cluster { nodes: vec![Node::new(1, Amounts::new(102400, 10))], ..Cluster::default() };
//! let test = scheduler.find("test").unwrap();
//! // Hadoop rounds down from a 32-bit float.
//! assert_eq!(scheduler.limits(&cluster).of(test, 0).min.memory(), 71679);
//! ```

pub mod acl;
pub mod capacity;
mod create;
mod limits;
mod model;
pub mod placement;
mod quota;
mod read;
mod refresh;
mod rules;

pub use capacity::{Allotment, Portion, Reading, Taken};
pub use model::*;
pub(crate) use quota::UserQuota;
pub(crate) use rules::RULES;

use crate::conf::ConfSet;
use crate::diagnostic::Findings;
use crate::version::Version;

/// A key of our own, for settings rebuilt from a live ResourceManager. Where it is set, a listed queue counts
/// as one that Hadoop created if this key, a dot and the queue's path is set too.
pub const CREATED: &str = "yarnfit.created";

/// The most queues that a configuration may list.
pub const MAX_QUEUES: usize = 150_000;
/// The most levels of queues under root.
pub const MAX_DEPTH: usize = 100;
/// The longest path of a queue, and the longest default label.
pub const MAX_PATH_BYTES: usize = 1024;
/// The most pairs of a queue and a partition, and of a queue and a user's weight that it does not share.
pub const MAX_CELLS: usize = 1_000_000;
/// The most resource types, memory and vcores included.
pub const MAX_RESOURCE_TYPES: usize = 32;

impl Scheduler {
    /// Starts a ResourceManager on `files`, in thought. This never fails: the findings hold an error for
    /// each thing that Hadoop would refuse (malformed files too), and the tree is as whole as it can be.
    pub fn start(files: &ConfSet, version: Version) -> (Scheduler, Findings) {
        read::scheduler(files, version, None)
    }
}

#[cfg(test)]
mod tests;
