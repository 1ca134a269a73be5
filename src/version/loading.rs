//! How the versions differ in reading a scheduler file.

use super::Version;

impl Version {
    /// Whether it has weights, mixed capacity vectors, the switch for legacy queue mode, and the sibling
    /// checks that came with them.
    pub fn has_weights(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether it has `auto-queue-creation-v2`.
    pub fn has_flexible_creation(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether the two user limits have global keys.
    pub fn has_global_user_limits(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether `minimum-user-limit-percent` may have a fraction.
    pub(crate) fn takes_fractional_user_percent(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether it indexes all keys once. 3.3 searches them for each queue, with the queue's path as a
    /// regular expression, so root does not learn of other queues' labels.
    pub(crate) fn indexes_keys(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether it refuses a percent capacity above the percent maximum.
    pub(crate) fn holds_capacity_to_maximum(self) -> bool {
        self < Self::V3_4
    }

    /// Whether an item with an unknown unit is dropped from a capacity, and not refused.
    pub(crate) fn drops_unknown_units(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether a capacity in brackets counts though it has no memory.
    pub(crate) fn keeps_vectors_without_memory(self) -> bool {
        self >= Self::V3_5
    }

    /// Whether root's default lifetime is held to its maximum.
    pub(crate) fn checks_root_lifetime(self) -> bool {
        self < Self::V3_4
    }

    /// Whether a leaf's limit on applications is worked out afresh as the cluster changes, which reads
    /// the global keys whether or not the leaf needs them.
    pub(crate) fn always_reads_application_limits(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether it works out the queues' limits at start, before there is a node.
    pub(crate) fn sizes_queues_at_start(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether asynchronous scheduling is on unless it is turned off.
    pub(crate) fn schedules_asynchronously(self) -> bool {
        self >= Self::V3_5
    }

    /// Whether it reads the threads and interval of asynchronous scheduling while that is off.
    pub(crate) fn reads_idle_async_settings(self) -> bool {
        self < Self::V3_4
    }

    /// Whether a leaf of `auto-create-child-queue` sees the whole configuration, and may be absolute. In 3.3
    /// it sees only its template.
    pub(crate) fn merges_managed_templates(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether a refresh checks the running tree's siblings again, and goes by a queue's parsed state.
    pub(crate) fn rechecks_on_refresh(self) -> bool {
        self >= Self::V3_4
    }
}
