//! How the versions differ in granting containers.

use super::Version;

impl Version {
    /// Whether a user-limit-factor of -1, or a guarantee of nothing, lifts the user limit to the maximum.
    pub(crate) fn can_lift_user_limit(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether the number of applications follows the queue's best label, under the global limit.
    pub(crate) fn counts_applications_by_label(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether a leaf of `auto-create-child-queue` takes any number of applications.
    pub(crate) fn exempts_managed_leaves(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether a container must fit the headroom in every resource, and not only by its largest share.
    pub(crate) fn fits_headroom_by_resource(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether a parent rounds a child's maximum down before the child tests it.
    pub(crate) fn rounds_child_maximum(self) -> bool {
        self == Self::V3_3
    }

    /// Whether a request that lacks headroom on a node blocks later ones even if it wants another label.
    pub(crate) fn tests_headroom_before_label(self) -> bool {
        self >= Self::V3_5
    }

    /// Whether the site can give application masters a label, or let them borrow labelled nodes.
    pub(crate) fn has_master_label_settings(self) -> bool {
        self >= Self::V3_4
    }
}
