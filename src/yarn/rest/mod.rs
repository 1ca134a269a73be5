//! Asks a ResourceManager about its cluster, over REST.
//!
//! What it tells is put back into the keys of its own files, so that a live cluster and a conf directory go
//! through one model. `queues` does that for the scheduler and `site` for the site files; `unseen` supplies
//! what REST leaves out, and `picture` gives the nodes, usage and limits.

mod manager;
mod picture;
mod queues;
mod replies;
mod site;
mod tree;
mod unseen;
mod web;

use std::thread;

pub(crate) use site::STORE;
pub use web::{Reply, Web};

use crate::conf::ConfSet;
use crate::diagnostic::Failure;
use crate::load::snapshot::{FORMAT, Snapshot};
use manager::Manager;
use replies::{Labels, NodesReply, Overview, SchedulerReply};
use tree::Tree;

/// The cluster of the active one among the ResourceManagers at the web `addresses`. `local` is this machine's
/// copy of its files, for the few settings that REST does not show.
pub fn snapshot(web: &Web, addresses: &[String], local: Option<&ConfSet>) -> Result<Snapshot, Failure> {
    let (manager, info) = Manager::active(web, addresses)?;
    let (scheduler, nodes, labels, overview, site) = thread::scope(|scope| {
        let nodes = scope.spawn(|| manager.get::<NodesReply>("nodes?states=RUNNING"));
        let labels = scope.spawn(|| manager.get::<Option<Labels>>("get-node-labels"));
        let overview = scope.spawn(|| manager.get_optional::<Overview>("scheduler-overview"));
        let site = scope.spawn(|| site::Site::ask(&manager, local));
        (
            manager.get::<SchedulerReply>("scheduler"),
            joined(nodes),
            joined(labels),
            joined(overview),
            joined(site),
        )
    });
    let root = scheduler?.scheduler.scheduler_info;
    if root.kind != "capacityScheduler" {
        let message = format!("{} runs {}, not the CapacityScheduler", manager.name(), root.kind);
        return Err(Failure::new(
            message,
            "yarnfit predicts no other scheduler; `submit --force` launches anyway",
        ));
    }
    let (tree, labels, mut site) = (Tree::of(&root), labels?.unwrap_or_default(), site?);
    site.add_resources(&manager, &tree, overview?.and_then(|overview| overview.minimum()))?;
    site.add_labels(&labels);
    let mut snapshot = Snapshot {
        format: Some(FORMAT),
        hadoop: Some(info.resource_manager_version),
        nodes: picture::nodes(&nodes?.nodes.unwrap_or_default().node, &labels)?,
        usage: Some(picture::usage(&tree)),
        waiting: picture::waiting(&tree),
        limits: picture::limits(&tree),
        settings: None,
    };
    let unseen = unseen::Unseen::find(&manager, &site, local)?;
    snapshot.settings = Some(unseen.settings(&tree, site, &snapshot));
    Ok(snapshot)
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
