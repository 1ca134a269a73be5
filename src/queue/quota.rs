//! What follows from a leaf's guarantee and maximum: the limits on one user, on application masters and
//! on the number of applications.

use super::{Limits, QueueId};
use crate::resource::Resources;

impl Limits<'_> {
    /// The user limit of a lone user of weight 1 in a leaf. The last container may pass it.
    pub fn user_ceiling(&self, _leaf: QueueId, _partition: usize) -> Resources {
        todo!()
    }

    /// What the application masters of a leaf may hold on an idle cluster.
    pub fn am_ceiling(&self, _leaf: QueueId, _partition: usize) -> Resources {
        todo!()
    }

    /// How many applications a leaf takes, and how many of one user.
    pub fn application_limits(&self, _leaf: QueueId) -> (i32, i32) {
        todo!()
    }
}
