//! Each reported queue as the keys of a scheduler file.

use std::collections::BTreeMap;

use super::replies::{Float, Partition, Properties, Queue, Resource, VectorEntry};
use super::tree::{Entry, Tree};
use crate::conf::PREFIX;
use crate::queue::CREATED;
use crate::resource::{Amounts, MEMORY};

/// Hadoop drops an empty value, so "none" is a blank.
const NONE: &str = " ";

/// Adds the keys of every queue. REST does not tell the queue mode, and capacities are written to suit it.
pub(super) fn describe(
    tree: &Tree,
    legacy_mode: bool,
    site_maximum: &Amounts,
    keys: &mut BTreeMap<String, String>,
) {
    for entry in &tree.entries {
        // A reservable queue's children are Hadoop's own, and take their settings from its path.
        if entry.parent.is_some_and(|parent| parent.hide_reservation_queues) {
            continue;
        }
        let mut writer = Writer { entry, keys };
        writer.shape();
        writer.maximum_allocation(site_maximum);
        writer.access();
        writer.capacities(legacy_mode);
        writer.auto_creation();
    }
}

struct Writer<'a> {
    entry: &'a Entry<'a>,
    keys: &'a mut BTreeMap<String, String>,
}

impl Writer<'_> {
    fn set(&mut self, key: &str, value: impl ToString) {
        self.keys.insert(format!("{PREFIX}{}.{key}", self.entry.path), value.to_string());
    }

    fn shape(&mut self) {
        let queue = self.entry.queue;
        let names: Vec<&str> = queue.children().iter().map(|child| &*child.queue_name).collect();
        if queue.hide_reservation_queues {
            self.set("reservable", true);
            let default = queue.children().iter().find(|child| child.queue_name.ends_with("-default"));
            default.into_iter().for_each(|leaf| self.quotas(leaf));
        } else if names.is_empty() {
            self.quotas(queue);
        } else {
            self.set("queues", names.join(","));
        }
        if queue.state.as_ref().is_some_and(|state| state != "RUNNING") {
            self.set("state", "STOPPED");
        }
        if let Some(most) = queue.max_parallel_apps {
            self.set("max-parallel-apps", most);
        }
    }

    fn maximum_allocation(&mut self, of_site: &Amounts) {
        let allocation = |queue: &Queue| queue.maximum_allocation.as_ref().map(Resource::amounts);
        let inherited = self.entry.parent.and_then(allocation);
        if let Some(own) =
            allocation(self.entry.queue).filter(|own| own != inherited.as_ref().unwrap_or(of_site))
        {
            self.set("maximum-allocation", pairs(&own, MEMORY));
        }
    }

    fn quotas(&mut self, leaf: &Queue) {
        let own_am_share = leaf.am_share.or(leaf.partition("").map(|it| Float(am_share(it))));
        let (Some(applications), Some(percent), Some(factor), Some(Float(own_am_share))) =
            (leaf.max_applications, leaf.user_limit, leaf.user_limit_factor, own_am_share)
        else {
            return;
        };
        self.set("maximum-applications", applications);
        self.set("minimum-user-limit-percent", percent.0);
        self.set("user-limit-factor", factor.0);
        self.set("maximum-am-resource-percent", own_am_share);
        for labelled in
            configured(leaf).filter(|it| !it.partition_name.is_empty() && am_share(it) != own_am_share)
        {
            self.set(&label_key(labelled, "maximum-am-resource-percent"), am_share(labelled));
        }
        for user in leaf.users().iter().filter(|user| user.user_weight.0 != 1.0) {
            self.set(&format!("user-settings.{}.weight", user.username), user.user_weight.0);
        }
    }

    fn access(&mut self) {
        let Entry { queue, parent, .. } = *self.entry;
        for acl in queue.queue_acls.iter().flat_map(|acls| acls.queue_acl.iter()) {
            let inherited = if parent.is_none() { "*" } else { "" };
            let (key, default) = match &*acl.access_type {
                "SUBMIT_APP" => ("acl_submit_applications", inherited),
                "ADMINISTER_QUEUE" => ("acl_administer_queue", inherited),
                "APPLICATION_MAX_PRIORITY" => ("acl_application_max_priority", "*"),
                _ => continue,
            };
            if acl.access_control_list.trim() != default {
                self.set(key, or_none(&acl.access_control_list));
            }
        }
        // Root has every label, and does not say so.
        let labels =
            |queue: &Queue| if queue.queue_name == "root" { "*".into() } else { queue.node_labels.join(",") };
        if parent.is_some_and(|parent| labels(parent) != labels(queue)) {
            self.set("accessible-node-labels", or_none(&labels(queue)));
        }
        let label = |queue: &'_ Queue| queue.default_node_label_expression.clone().unwrap_or_default();
        if !label(queue).is_empty() || parent.is_some_and(|parent| !label(parent).is_empty()) {
            self.set("default-node-label-expression", or_none(&label(queue)));
        }
    }

    fn capacities(&mut self, legacy_mode: bool) {
        let Entry { queue, parent, .. } = *self.entry;
        for partition in configured(queue) {
            let (capacity, maximum) = match parent {
                None if partition.partition_name.is_empty() => continue,
                None => ("100".to_owned(), None),
                Some(parent) if legacy_mode => legacy_capacities(queue, parent, partition),
                Some(parent) => vector_capacities(parent, partition),
            };
            self.set(&label_key(partition, "capacity"), capacity);
            if let Some(maximum) = maximum {
                self.set(&label_key(partition, "maximum-capacity"), maximum);
            }
        }
    }

    fn auto_creation(&mut self) {
        let queue = self.entry.queue;
        if queue.is_auto_created_leaf_queue || queue.creation_method.starts_with("dynamic") {
            self.keys.insert(CREATED.to_owned(), true.to_string());
            self.keys.insert(format!("{CREATED}.{}", self.entry.path), true.to_string());
        }
        if queue.auto_create_child_queue_enabled {
            self.set("auto-create-child-queue.enabled", true);
            self.template("", queue.leaf_queue_template.as_ref());
        } else if queue.auto_creation_eligibility == "flexible" {
            self.set("auto-queue-creation-v2.enabled", true);
            self.template("auto-queue-creation-v2.template.", queue.auto_queue_template_properties.as_ref());
            self.template(
                "auto-queue-creation-v2.leaf-template.",
                queue.auto_queue_leaf_template_properties.as_ref(),
            );
            self.template(
                "auto-queue-creation-v2.parent-template.",
                queue.auto_queue_parent_template_properties.as_ref(),
            );
        }
    }

    fn template(&mut self, prefix: &str, template: Option<&Properties>) {
        for property in template.iter().flat_map(|template| template.property.iter()) {
            self.set(&format!("{prefix}{}", property.name), &property.value);
        }
    }
}

/// The partitions that a queue has keys for. Hadoop also lists those that it merely looked at.
fn configured(queue: &Queue) -> impl Iterator<Item = &Partition> {
    queue.partitions().iter().filter(|it| {
        it.partition_name.is_empty()
            || it.capacity.0 > 0.0
            || it.absolute_max_capacity.0 > 0.0
            || it.configured_min_resource.memory > 0
            || it.effective_max_resource.memory > 0
    })
}

fn legacy_capacities(queue: &Queue, parent: &Queue, partition: &Partition) -> (String, Option<String>) {
    if queue.is_absolute_resource {
        let maximum = Some(&partition.configured_max_resource).filter(|maximum| maximum.memory > 0);
        return (brackets(&partition.configured_min_resource), maximum.map(brackets));
    }
    let capacity = match partition.weight {
        Some(Float(weight)) if weight >= 0.0 => format!("{weight}w"),
        _ => percent(partition.capacity).to_string(),
    };
    // A maximum of 0 is reported as 100.
    let parents = parent.partition(&partition.partition_name).map_or(0.0, |it| it.absolute_max_capacity.0);
    let is_zero = partition.absolute_max_capacity.0 == 0.0 && parents > 0.0;
    let maximum = if is_zero { 0.0 } else { percent(partition.max_capacity) };
    (capacity, (maximum != 100.0).then(|| maximum.to_string()))
}

/// The maximum as it was written is not reported, so it is given as it comes out.
fn vector_capacities(parent: &Queue, partition: &Partition) -> (String, Option<String>) {
    let entries =
        partition.queue_capacity_vector_info.as_ref().map_or(&[][..], |it| &it.capacity_vector_entries);
    let value = |entry: &VectorEntry| {
        let (number, suffix) =
            entry.resource_value.split_at(entry.resource_value.trim_end_matches(['%', 'w']).len());
        // Java's `4096.0` and `1.0E7` are not what Hadoop reads.
        format!("{}{suffix}", number.parse::<f64>().unwrap_or(0.0))
    };
    let values: Vec<String> = entries.iter().map(value).collect();
    let capacity = match values.first() {
        None => "0".to_owned(),
        Some(first) if first.ends_with(['%', 'w']) && values.iter().all(|value| value == first) => {
            first.trim_end_matches('%').to_owned()
        }
        Some(_) => {
            let pair = |(entry, value): (&VectorEntry, &String)| format!("{}={value}", entry.resource_name);
            format!("[{}]", entries.iter().zip(&values).map(pair).collect::<Vec<_>>().join(","))
        }
    };
    let maximum = brackets(&partition.effective_max_resource);
    let parents = parent.partition(&partition.partition_name).map(|it| brackets(&it.effective_max_resource));
    (capacity, Some(maximum).filter(|maximum| parents.as_ref() != Some(maximum)))
}

fn percent(reported: Float) -> f32 {
    as_written(reported.0, |written| written / 100.0 * 100.0 == reported.0)
}

fn am_share(partition: &Partition) -> f32 {
    let Float(reported) = partition.am_percent;
    as_written(reported / 100.0, |written| written * 100.0 == reported)
}

/// The shortest decimal near `value` that Hadoop's 32-bit arithmetic would report so: 30 for 30.000002.
fn as_written(value: f32, is_reported_so: impl Fn(f32) -> bool) -> f32 {
    let mut candidates = (0..8).filter_map(|places| format!("{value:.places$}").parse().ok());
    candidates.find(|&candidate| is_reported_so(candidate)).unwrap_or(value)
}

fn label_key(partition: &Partition, key: &str) -> String {
    match &*partition.partition_name {
        "" => key.to_owned(),
        label => format!("accessible-node-labels.{label}.{key}"),
    }
}

fn brackets(resource: &Resource) -> String {
    format!("[{}]", pairs(&resource.amounts(), "memory"))
}

fn pairs(amounts: &Amounts, memory: &str) -> String {
    let pair = |(name, amount)| format!("{}={amount}", if name == MEMORY { memory } else { name });
    amounts.iter().map(pair).collect::<Vec<_>>().join(",")
}

fn or_none(text: &str) -> &str {
    if text.is_empty() { NONE } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_percentage_of_two_decimals_is_recovered_from_its_report() {
        for hundredths in 0..=10_000 {
            let written: f32 = format!("{}.{:02}", hundredths / 100, hundredths % 100).parse().unwrap();
            assert_eq!(percent(Float(written / 100.0 * 100.0)), written);
        }
    }
}
