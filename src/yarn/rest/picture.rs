//! The nodes, who uses what, and the limits in force.

use super::replies::{self, Labels, Resource};
use super::tree::Tree;
use crate::cluster::{Node, ReportedLimit, Usage};
use crate::diagnostic::Failure;
use crate::load::snapshot::MAX_NODES;
use crate::resource::Amounts;

/// The nodes that the scheduler knows, by name.
pub(super) fn nodes(reported: &[replies::Node], labels: &Labels) -> Result<Vec<Node>, Failure> {
    if reported.len() as u64 > MAX_NODES {
        return Err(Failure::new(
            format!("the cluster has over {MAX_NODES} nodes"),
            "describe it with --nodes",
        ));
    }
    if reported.is_empty() {
        let help = "just after a restart they take a few seconds to register: try again";
        return Err(Failure::new("the ResourceManager has no running nodes", help));
    }
    let is_shared = |name: &str| {
        labels
            .node_label_info
            .iter()
            .any(|it| it.name == name && (it.exclusivity == false || it.exclusivity == "false"))
    };
    let node = |node: &replies::Node| {
        let used = node.used_resource.as_ref()?;
        // What is available is negative where vcores are oversubscribed, so the sum is always the total.
        let mut resources = node.available_resource.as_ref()?.amounts();
        resources.add(&used.amounts(), 1);
        let label = node.node_labels.first().cloned().unwrap_or_default();
        let name = Some(node.id.clone());
        Some(Node { name, exclusive: !is_shared(&label), label, used: held(used), ..Node::new(1, resources) })
    };
    let mut nodes: Vec<Node> = reported.iter().filter_map(node).collect();
    nodes.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(nodes)
}

/// One row for each leaf, user and partition in which something is held.
pub(super) fn usage(tree: &Tree) -> Vec<Usage> {
    let of_user = |path: &str, user: &replies::User| {
        let row = |usage: &replies::Usage| {
            // A master counts from the moment that it is admitted, which is before it has a container.
            let (mut used, am_used) = (held(&usage.used), held(&usage.am_used));
            am_used.iter().for_each(|(name, amount)| used.set(name, used.get(name).max(amount)));
            let (queue, user, partition) =
                (path.to_owned(), user.username.clone(), usage.partition_name.clone());
            Usage { queue, user, partition, applications: u32::from(!am_used.is_zero()), used, am_used }
        };
        let rows = user.resources.resource_usages_by_partition.iter().map(row);
        let mut rows: Vec<Usage> = rows.filter(|row| !row.used.is_zero()).collect();
        // Applications are not reported by partition. Each with a master has one, and the largest the rest.
        let placed = rows.iter().map(|row| i64::from(row.applications)).sum();
        if let Some(largest) = rows.iter_mut().max_by(|a, b| a.am_used.cmp(&b.am_used)) {
            let rest = user.num_active_applications.saturating_sub(placed);
            largest.applications = largest.applications.saturating_add(u32::try_from(rest).unwrap_or(0));
        }
        rows
    };
    let users =
        tree.entries.iter().flat_map(|entry| entry.queue.users().iter().map(|user| (&entry.path, user)));
    users.flat_map(|(path, user)| of_user(path, user)).collect()
}

/// Every queue's guarantee and maximum, to the megabyte.
pub(super) fn limits(tree: &Tree) -> Vec<ReportedLimit> {
    let limit = |path: &str, partition: &replies::Partition| ReportedLimit {
        path: path.to_owned(),
        partition: partition.partition_name.clone(),
        min: held(&partition.effective_min_resource),
        max: held(&partition.effective_max_resource),
    };
    tree.entries
        .iter()
        .flat_map(|entry| entry.queue.partitions().iter().map(|it| limit(&entry.path, it)))
        .collect()
}

/// What waits is not part of the usage, and may be served before a new job.
pub(super) fn waiting(tree: &Tree) -> Vec<String> {
    let waits = |queue: &replies::Queue| {
        queue.children().is_empty()
            && [queue.num_pending_applications, queue.pending_containers, queue.reserved_containers]
                .iter()
                .any(|&n| n > 0)
    };
    tree.entries.iter().filter(|entry| waits(entry.queue)).map(|entry| entry.path.clone()).collect()
}

/// Hadoop's counters can dip below 0.
fn held(resource: &Resource) -> Amounts {
    resource.amounts().iter().map(|(name, amount)| (name, amount.max(0))).collect()
}
