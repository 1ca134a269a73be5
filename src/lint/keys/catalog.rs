//! Every key that the CapacityScheduler reads.

/// One key, after the prefix and any queue path.
#[derive(Debug)]
pub struct Key {
    /// A `*` stands for any name.
    pub name: &'static str,
    pub value: Value,
    /// Whether only 3.4 and later read it.
    pub is_recent: bool,
    /// Whether only a leaf reads it. Children do not inherit such a key.
    pub is_leaf_only: bool,
}

/// What a key takes, where Hadoop does not check that when it loads the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Checked,
    Boolean,
    /// A whole number that is parsed only when it is first needed.
    LateInteger,
}

impl Key {
    pub fn matches(&self, name: &str) -> bool {
        // Most keys have no `*`, and this runs for every property.
        name == self.name
            || name.as_bytes().first() == self.name.as_bytes().first()
                && self.name.split_once('*').is_some_and(|(head, tail)| {
                    name.len() > head.len() + tail.len() && name.starts_with(head) && name.ends_with(tail)
                })
    }

    const fn recent(self) -> Self {
        Self { is_recent: true, ..self }
    }

    const fn leaf_only(self) -> Self {
        Self { is_leaf_only: true, ..self }
    }
}

const fn key(name: &'static str) -> Key {
    Key { name, value: Value::Checked, is_recent: false, is_leaf_only: false }
}

const fn flag(name: &'static str) -> Key {
    Key { value: Value::Boolean, ..key(name) }
}

const fn late(name: &'static str) -> Key {
    Key { value: Value::LateInteger, ..key(name) }
}

/// The keys that follow the prefix directly.
pub static GLOBAL: &[Key] = &[
    key("maximum-applications"),
    key("global-queue-max-application"),
    key("maximum-am-resource-percent"),
    key("resource-calculator"),
    flag("legacy-queue-mode.enabled").recent(),
    key("minimum-user-limit-percent").recent(),
    key("user-limit-factor").recent(),
    key("max-parallel-apps"),
    late("user.max-parallel-apps"),
    late("user.*.max-parallel-apps"),
    key("node-locality-delay"),
    key("rack-locality-additional-delay"),
    flag("rack-locality-full-reset"),
    flag("user-metrics.enable"),
    flag("application.fail-fast"),
    flag("reservations-continue-look-all-nodes"),
    flag("skip-allocate-on-nodes-with-reserved-containers").recent(),
    flag("lazy-preemption-enabled"),
    flag("per-node-heartbeat.multiple-assignments-enabled"),
    key("per-node-heartbeat.maximum-container-assignments"),
    key("per-node-heartbeat.maximum-offswitch-assignments"),
    flag("schedule-asynchronously.enable"),
    key("schedule-asynchronously.maximum-threads"),
    key("schedule-asynchronously.maximum-pending-backlogs"),
    key("schedule-asynchronously.scheduling-interval-ms"),
    key("queue-mappings"),
    flag("queue-mappings-override.enable"),
    key("mapping-rule-format").recent(),
    key("mapping-rule-json").recent(),
    key("mapping-rule-json-file").recent(),
    key("workflow-priority-mappings"),
    flag("workflow-priority-mappings-override.enable"),
    flag("multi-node-placement-enabled"),
    key("multi-node-sorting.policy"),
    key("multi-node-sorting.policy.names"),
    key("multi-node-sorting.policy.*.class"),
    key("multi-node-sorting.policy.*.sorting-interval.ms"),
    flag("ordering-policy.priority-utilization.underutilized-preemption.enabled"),
    late("ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms"),
    flag("ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation"),
    key("auto-queue-creation-v2.maximum-queue-depth").recent(),
    late("auto-queue-creation-v2.queue-expiration-time").recent(),
    late("queue.auto.refresh.monitoring-interval").recent(),
];

/// The keys that follow a queue's path or one of its [`TEMPLATES`], the commonest first.
pub static QUEUE: &[Key] = &[
    key("capacity"),
    key("maximum-capacity"),
    key("queues"),
    key("state"),
    key("user-limit-factor").leaf_only(),
    key("minimum-user-limit-percent").leaf_only(),
    key("acl_submit_applications"),
    key("acl_administer_queue"),
    key("acl_application_max_priority").leaf_only(),
    key("maximum-applications").leaf_only(),
    key("maximum-am-resource-percent").leaf_only(),
    key("default-application-priority").leaf_only(),
    key("priority"),
    key("accessible-node-labels"),
    key("default-node-label-expression"),
    key("ordering-policy"),
    flag("ordering-policy.fair.enable-size-based-weight").leaf_only(),
    key("ordering-policy.*"),
    flag("allow-zero-capacity-sum").recent(),
    key("multi-node-sorting.policy"),
    key("user-settings.*.weight"),
    key("max-parallel-apps"),
    key("maximum-allocation"),
    key("maximum-allocation-mb"),
    key("maximum-allocation-vcores"),
    key("maximum-application-lifetime"),
    key("default-application-lifetime"),
    flag("disable_preemption"),
    flag("intra-queue-preemption.disable_preemption"),
    flag("auto-create-child-queue.enabled"),
    late("auto-create-child-queue.max-queues"),
    flag("auto-create-child-queue.fail-on-exceeding-parent-capacity"),
    key("auto-create-child-queue.management-policy"),
    flag("auto-queue-creation-v2.enabled").recent(),
    late("auto-queue-creation-v2.max-queues").recent(),
    key("auto-queue-creation-v2.maximum-queue-depth").recent(),
    flag("auto-queue-creation-v2.queue-auto-removal.enable").recent(),
    flag("reservable"),
    key("acl_submit_reservations"),
    key("acl_list_reservations"),
    key("acl_administer_reservations"),
    late("reservation-window"),
    key("average-capacity"),
    key("instantaneous-max-capacity"),
    key("reservation-policy"),
    key("reservation-agent"),
    key("reservation-planner"),
    flag("reservation-move-on-expiry"),
    late("reservation-enforcement-window"),
    flag("show-reservations-as-queues"),
];

/// The keys that follow `accessible-node-labels.LABEL.`.
pub static LABELLED: &[Key] =
    &[key("capacity"), key("maximum-capacity"), key("maximum-am-resource-percent").leaf_only()];

/// The template of the first kind of auto-creation.
pub const MANAGED_TEMPLATE: &str = "leaf-queue-template.";
/// The template for the parents that the second kind creates.
pub const PARENT_TEMPLATE: &str = "auto-queue-creation-v2.parent-template.";
/// What stands between a parent's path and a key for the queues that Hadoop creates under it.
pub const TEMPLATES: [&str; 4] = [
    MANAGED_TEMPLATE,
    "auto-queue-creation-v2.template.",
    "auto-queue-creation-v2.leaf-template.",
    PARENT_TEMPLATE,
];

/// Names from old releases, other schedulers and habit, with the queue key that does their job.
pub static OTHER_NAMES: &[(&str, &str)] = &[
    ("acl_administer_jobs", "acl_administer_queue"),
    ("acl_administer_applications", "acl_administer_queue"),
    ("aclAdministerApps", "acl_administer_queue"),
    ("acl_submit_jobs", "acl_submit_applications"),
    ("acl_submit_apps", "acl_submit_applications"),
    ("aclSubmitApps", "acl_submit_applications"),
    ("weight", "capacity"),
    ("min-capacity", "capacity"),
    ("minimum-capacity", "capacity"),
    ("min-resource", "capacity"),
    ("minResources", "capacity"),
    ("max-capacity", "maximum-capacity"),
    ("max-resource", "maximum-capacity"),
    ("maxResources", "maximum-capacity"),
    ("max-applications", "maximum-applications"),
    ("maxRunningApps", "max-parallel-apps"),
    ("maximum-parallel-apps", "max-parallel-apps"),
    ("maxAMShare", "maximum-am-resource-percent"),
    ("schedulingPolicy", "ordering-policy"),
    ("labels", "accessible-node-labels"),
];
