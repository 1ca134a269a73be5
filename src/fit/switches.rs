//! Settings that matter only once a job runs, so that the queue tree does not hold them.

use crate::conf::{PREFIX, Setting, java};
use crate::diagnostic::{Assumption, Findings};
use crate::queue::{Scheduler, Sourced};

pub const MASTER_LABEL: &str = "yarn.resourcemanager.node-labels.am.default-node-label-expression";
pub const MASTER_BORROWS: &str = "yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation";
pub const ENFORCED_PARTITIONS: &str = "yarn.node-labels.exclusive-enforced-partitions";
const SWAPS: &str = "yarn.scheduler.capacity.reservations-continue-look-all-nodes";
const MULTI_NODE: &str = "yarn.scheduler.capacity.multi-node-placement-enabled";
const PREEMPTION: &str = "yarn.resourcemanager.scheduler.monitor.enable";

/// The settings, read on demand.
pub struct Switches<'a>(pub &'a Scheduler);

impl<'a> Switches<'a> {
    /// Whether a reservation may be given up for room on another node.
    pub fn swaps(&self) -> bool {
        self.flag(SWAPS).unwrap_or(true)
    }

    /// Whether an application master with no label may borrow labelled nodes.
    pub fn master_borrows(&self) -> bool {
        self.0.version.has_master_label_settings() && self.flag(MASTER_BORROWS).unwrap_or(false)
    }

    /// The label of application masters that name none.
    pub fn master_label(&self) -> Option<String> {
        let setting = self.get(MASTER_LABEL).filter(|_| self.0.version.has_master_label_settings())?;
        Some(setting.trimmed().to_owned()).filter(|label| !label.is_empty())
    }

    /// The setting that keeps `label` for applications submitted with it, if it does.
    pub fn enforcement_of(&self, label: &str) -> Option<Setting<'a>> {
        self.get(ENFORCED_PARTITIONS)
            .filter(|setting| setting.text.split(',').any(|listed| java::trim(listed) == label))
    }

    /// How many applications `user` may run at once. The value is `None` if Hadoop cannot read it.
    pub fn parallel_applications(&self, user: &str) -> Option<Sourced<Option<i64>>> {
        let sourced = |setting: Setting, value| Sourced { value, origin: Some(setting.origin()) };
        if let Some(own) = self.get(&format!("{PREFIX}user.{user}.max-parallel-apps")) {
            let value = java::parse_long(&own.text).filter(|&value| i32::try_from(value).is_ok());
            return Some(sourced(own, value));
        }
        let anyone = self.get(&format!("{PREFIX}user.max-parallel-apps"))?;
        let value = anyone.int(&mut Findings::default()).map(i64::from);
        Some(sourced(anyone, value))
    }

    /// The settings that are on and that the gates do not model.
    pub fn unmodelled(&self, with_usage: bool) -> Vec<Assumption> {
        let multi_node = "not modelled: the answer is for a scheduler that places on whichever node reports";
        let preemption = "not modelled: `now` does not count what preemption would free";
        let on = [(MULTI_NODE, multi_node, true), (PREEMPTION, preemption, with_usage)];
        on.into_iter()
            .filter(|&(key, _, matters)| matters && self.flag(key) == Some(true))
            .map(|(key, needs, _)| Assumption::new(key, needs))
            .collect()
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.get(key)?.boolean()
    }

    fn get(&self, key: &str) -> Option<Setting<'a>> {
        self.0.conf.get(key, &mut Findings::default()).filter(|setting| setting.known)
    }
}
