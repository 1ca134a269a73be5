//! The typed queue tree, and its effective limits on a cluster. Every refusal of Hadoop's arises here.

pub mod acl;
mod model;
pub mod placement;
mod quota;

pub use model::*;
pub use quota::*;

use crate::cluster::Cluster;
use crate::conf::ConfSet;
use crate::diagnostic::{Findings, rules};
use crate::version::Version;

rules! {}

impl Scheduler {
    /// Starts a ResourceManager on `files`, in thought. This never fails: the findings hold an error for
    /// each thing that Hadoop would refuse (malformed files too), and the tree is as whole as it can be.
    pub fn start(_files: &ConfSet, _version: Version) -> (Scheduler, Findings) {
        todo!()
    }

    /// Refreshes this running scheduler to `files`, as [`start`](Self::start) starts one.
    pub fn refresh(&self, _files: &ConfSet, _cluster: &Cluster) -> (Scheduler, Findings) {
        todo!()
    }

    /// The tree once Hadoop has created the leaves `paths` (full paths) and any missing parents from their
    /// templates. Existing queues keep their ids. Refused as Hadoop refuses such a creation.
    pub fn with_created(&self, _paths: &[&str]) -> Result<Scheduler, Refusal> {
        todo!()
    }

    /// The queue with this full path, or the only one with this short name.
    pub fn find(&self, _name: &str) -> Option<QueueId> {
        todo!()
    }

    /// Every queue's effective limits on `cluster`. Limits that the cluster reports replace computed ones.
    pub fn limits(&self, _cluster: &Cluster) -> Limits<'_> {
        todo!()
    }
}
