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

    /// Whether a template's ACLs count for the job that makes Hadoop create the queue.
    pub fn checks_template_acls(self) -> bool {
        self >= Self::V3_4
    }
}
