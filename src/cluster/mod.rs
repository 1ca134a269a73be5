//! A plain picture of a cluster: its nodes, and who uses what.

use serde::{Deserialize, Serialize};

use crate::diagnostic::rules;
use crate::resource::Amounts;

rules! {
    BAD_CLUSTER: Error "bad-cluster", "A snapshot or a `--nodes` flag cannot be used",
    "A snapshot is JSON with a list of `nodes`, each with its `resources` under YARN's names: \
     `{\"nodes\": [{\"resources\": {\"memory-mb\": 65536, \"vcores\": 16}}]}`. `yarnfit snapshot` writes one. \
     A `--nodes` flag is a list such as `count=4,memory=64g,vcores=16,gpus=4,label=gpu`.";
    NODE_RESOURCE: Warning "node-resource", "A node's resource looks like a misspelling",
    "Any key of a node that has no meaning of its own is the name of a resource, and a resource that the \
     site does not register is dropped. Correct the name, unless the site really has such a resource.";
}

/// The nodes of a cluster and their usage at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    /// Empty for a cluster with no nodes.
    pub nodes: Vec<Node>,
    /// `None` if usage is not known; empty if the cluster is known to be idle.
    pub usage: Option<Vec<Usage>>,
    /// The leaf queues in which applications or requests wait. They may be served first, or block others.
    pub waiting: Vec<String>,
    /// Limits as a ResourceManager reported them. They replace the ones computed from its settings.
    pub reported: Vec<ReportedLimit>,
}

/// One node, or several that are alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    /// For messages only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// How many nodes this stands for.
    #[serde(default = "one")]
    pub count: u32,
    /// The partition; empty for the default one.
    #[serde(default)]
    pub label: String,
    /// Whether the label keeps out jobs that did not ask for it.
    #[serde(default = "yes")]
    pub exclusive: bool,
    /// What each node offers.
    pub resources: Amounts,
    /// What is taken on each node.
    #[serde(default, skip_serializing_if = "Amounts::is_zero")]
    pub used: Amounts,
}

impl Node {
    /// `count` idle nodes in the default partition.
    pub fn new(count: u32, resources: Amounts) -> Self {
        Self { name: None, count, label: String::new(), exclusive: true, resources, used: Amounts::default() }
    }
}

/// What one user holds in one leaf queue and partition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Usage {
    /// The leaf's path.
    pub queue: String,
    /// The user's name.
    #[serde(default)]
    pub user: String,
    /// Empty for the default partition.
    #[serde(default)]
    pub partition: String,
    /// Running applications whose master is in this partition.
    #[serde(default)]
    pub applications: u32,
    /// Everything held, `am_used` included.
    #[serde(default)]
    pub used: Amounts,
    /// What application masters hold.
    #[serde(default)]
    pub am_used: Amounts,
}

/// A queue's effective limits in one partition, in a ResourceManager's own words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReportedLimit {
    /// The queue's path.
    pub path: String,
    /// Empty for the default partition.
    pub partition: String,
    /// The guarantee.
    pub min: Amounts,
    /// The maximum.
    pub max: Amounts,
}

fn one() -> u32 {
    1
}

fn yes() -> bool {
    true
}
