//! Who may submit to a queue.

use super::{QueueId, Refusal, Scheduler, User};
use crate::conf::Setting;
use crate::diagnostic::{Findings, rules};

rules! {}

/// One queue's own ACLs.
#[derive(Clone, Debug, Default)]
pub struct Access {}

impl Access {
    /// Reads a queue's ACLs. `setting` looks up one of the queue's keys, such as `acl_administer_queue`.
    pub(super) fn read<'a>(
        _setting: impl Fn(&str, &mut Findings) -> Option<Setting<'a>>,
        _is_root: bool,
        _is_leaf: bool,
        _findings: &mut Findings,
    ) -> Self {
        Self {}
    }
}

impl Scheduler {
    /// Whether the priority ACL and the queue ACLs let `user` submit to `leaf`.
    pub fn may_submit(&self, _leaf: QueueId, _user: &User) -> Result<(), Refusal> {
        todo!()
    }
}
