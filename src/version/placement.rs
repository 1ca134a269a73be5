//! How the versions differ in choosing a job's queue.

use super::Version;

impl Version {
    /// Whether one engine runs all mapping rules, with fallbacks and the JSON form. Before, user and
    /// application-name mappings each had an engine of their own.
    pub fn has_one_mapping_engine(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether the scheduler is handed the full path that a rule chose. Before, it got the leaf's name alone.
    pub fn places_by_full_path(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether there is a mode beside the legacy one, which a live ResourceManager does not report.
    pub fn has_queue_modes(self) -> bool {
        self >= Self::V3_4
    }

    /// Whether a blank string counts as no value for a JSON rule's `create`. It depends on Hadoop's Jackson.
    pub(crate) fn takes_blank_json_booleans(self) -> bool {
        self != Self::V3_4
    }

    /// Whether a template's ACLs count for the job that makes Hadoop create the queue.
    pub fn checks_template_acls(self) -> bool {
        self >= Self::V3_4
    }
}
