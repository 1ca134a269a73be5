//! The rules that choose a job's queue.

use std::borrow::Cow;

use super::{QueueId, Refusal, Scheduler, User};
use crate::diagnostic::{Findings, rules};

rules! {}

/// A scheduler's placement rules.
#[derive(Clone, Debug, Default)]
pub struct Placement {}

impl Placement {
    /// Reads and checks the rules and the workflow priority mappings, once the tree is built.
    pub(super) fn read(_scheduler: &Scheduler, _findings: &mut Findings) -> Self {
        Self {}
    }
}

impl Scheduler {
    /// The leaf in which a job named `application` lands when `user` asks for `queue`, with the tree that
    /// holds it: this one, or one in which Hadoop has created the leaf.
    pub fn place(
        &self,
        _queue: &str,
        _application: &str,
        _user: &User,
    ) -> Result<(Cow<'_, Scheduler>, QueueId), Refusal> {
        todo!()
    }
}
