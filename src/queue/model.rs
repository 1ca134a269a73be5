//! What the scheduler holds once it has read its settings.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::acl::Access;
use super::capacity::Allotment;
use super::placement::Placement;
use super::read::global::Basis;
use crate::conf::{Conf, ConfSet};
use crate::diagnostic::{Origin, Span};
use crate::resource::{Calculator, ResourceTypes, Resources};
use crate::version::Version;

/// A CapacityScheduler's settings, typed. Index it with a [`QueueId`].
#[derive(Clone, Debug)]
pub struct Scheduler {
    /// Whose behaviour this is.
    pub version: Version,
    /// The files that it was read from.
    pub files: ConfSet,
    /// The settings in force.
    pub conf: Arc<Conf>,
    /// What holds for all queues.
    pub global: Global,
    /// Root first; a parent always stands before its children.
    pub queues: Vec<Queue>,
    /// The rules that choose a job's queue.
    pub placement: Placement,
    /// Queues by path and by short name, `None` if that is ambiguous. It is made on first use.
    pub(super) names: Arc<OnceLock<FxHashMap<String, Option<QueueId>>>>,
}

impl Scheduler {
    /// Every queue's id, parents before their children.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = QueueId> + use<> {
        (0..self.queues.len()).map(QueueId)
    }

    /// The queue with this full path, or the only one with this short name.
    pub fn find(&self, name: &str) -> Option<QueueId> {
        self.names().get(name).copied().flatten()
    }

    /// Whether several queues have this short name.
    pub fn is_ambiguous(&self, name: &str) -> bool {
        self.names().get(name) == Some(&None)
    }

    fn names(&self) -> &FxHashMap<String, Option<QueueId>> {
        self.names.get_or_init(|| {
            let mut names = FxHashMap::default();
            for id in self.ids() {
                names.entry(self[id].name().to_owned()).and_modify(|only| *only = None).or_insert(Some(id));
            }
            names.extend(self.ids().map(|id| (self[id].path.clone(), Some(id))));
            names
        })
    }

    /// `queue`, its parent, and so on up to root.
    pub fn lineage(&self, queue: QueueId) -> impl Iterator<Item = QueueId> {
        std::iter::successors(Some(queue), |&id| self[id].parent)
    }
}

impl Index<QueueId> for Scheduler {
    type Output = Queue;
    fn index(&self, id: QueueId) -> &Queue {
        &self.queues[id.0]
    }
}

/// A queue's index in [`Scheduler::queues`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QueueId(pub usize);

impl QueueId {
    /// `root`.
    pub const ROOT: Self = Self(0);
}

/// A value with the setting that gave it. Defaults have no origin.
#[derive(Clone, Debug)]
pub struct Sourced<T> {
    /// The value in force.
    pub value: T,
    /// The setting, which may be an ancestor's, a template's or a global one.
    pub origin: Option<Origin>,
}

impl<T> Sourced<T> {
    /// A value that no setting gave.
    pub fn default_of(value: T) -> Self {
        Self { value, origin: None }
    }
}

/// The settings that hold for all queues.
#[derive(Clone, Debug)]
pub struct Global {
    /// The registered resource types. With the site unknown, those that the scheduler file names.
    pub types: ResourceTypes,
    /// How vectors are compared.
    pub calculator: Sourced<Calculator>,
    /// Whether legacy queue mode is on. It always is before 3.4.
    pub legacy_mode: bool,
    /// The smallest container, and the step of sizes.
    pub minimum_allocation: Resources,
    /// The largest container that the site allows.
    pub maximum_allocation: Resources,
    /// `yarn.acl.enable`.
    pub acls_enabled: bool,
    /// `yarn.node-labels.enabled`.
    pub labels_enabled: bool,
    /// `maximum-applications`.
    pub maximum_applications: Sourced<i32>,
    /// `global-queue-max-application`.
    pub queue_maximum_applications: Sourced<i32>,
    pub(super) basis: Basis,
}

/// One queue. Inheritance, global keys and templates are already applied.
#[derive(Clone, Debug)]
pub struct Queue {
    /// `root.a.b`.
    pub path: String,
    /// `None` for root.
    pub parent: Option<QueueId>,
    /// In listed order.
    pub children: Vec<QueueId>,
    /// Leaf, or which kind of parent.
    pub kind: Kind,
    /// Whether Hadoop made it, and no `queues` key lists it.
    pub created: bool,
    /// Whether it is RUNNING.
    pub running: Sourced<bool>,
    /// Whether Hadoop takes its capacity to be absolute.
    pub absolute: bool,
    /// For the default partition, then for each label that it has a key for, by name.
    pub capacities: Vec<Allotment>,
    /// The labels that it may use; `None` for all.
    pub labels: Sourced<Option<Arc<BTreeSet<String>>>>,
    /// The label of requests that name none; may be empty.
    pub default_label: Sourced<String>,
    /// The largest container that the queue's settings allow.
    pub maximum_allocation: Sourced<Resources>,
    /// `user-limit-factor`.
    pub user_limit_factor: Sourced<f32>,
    /// `minimum-user-limit-percent`.
    pub minimum_user_limit_percent: Sourced<f32>,
    /// `user-settings.NAME.weight`, by user.
    pub user_weights: Arc<BTreeMap<String, Sourced<f32>>>,
    /// `maximum-am-resource-percent`, a fraction.
    pub am_share: Sourced<f32>,
    /// The same for labels that have their own.
    pub am_share_by_label: BTreeMap<String, Sourced<f32>>,
    /// The queue's own `maximum-applications`; negative if it is to be derived.
    pub maximum_applications: Sourced<i32>,
    /// `max-parallel-apps`.
    pub max_parallel_apps: Sourced<i32>,
    /// Who may submit.
    pub access: Access,
    /// Where its parent lists it.
    pub listing: Option<Span>,
    /// Where its name starts in its path.
    pub(super) name_start: usize,
    /// Its children, each as often as it is listed.
    pub(super) listed: Vec<QueueId>,
    /// `allow-zero-capacity-sum`.
    pub(super) allows_zero_sum: bool,
    /// `maximum-application-lifetime`.
    pub(super) maximum_lifetime: Sourced<i64>,
    /// Its own settings for the maximum allocation of memory, of vcores, and of all else.
    pub(super) allocation_origins: [Option<Origin>; 3],
}

impl Queue {
    /// Its short name, as its parent lists it.
    pub fn name(&self) -> &str {
        self.path.get(self.name_start..).unwrap_or_default()
    }

    /// Its capacity and maximum in a partition, if it has any key for that label.
    pub fn allotment(&self, label: &str) -> Option<&Allotment> {
        let index = self.capacities.binary_search_by(|allotment| allotment.label.as_str().cmp(label));
        self.capacities.get(index.ok()?)
    }

    /// The labels that Hadoop counts as configured for it, the empty one first.
    pub fn capacity_labels(&self) -> impl Iterator<Item = &str> {
        self.capacities.iter().map(|allotment| allotment.label.as_str())
    }

    /// Whether its requests may name `label`.
    pub fn may_use(&self, label: &str) -> bool {
        label.is_empty() || self.labels.value.as_ref().is_none_or(|labels| labels.contains(label))
    }
}

/// What kind of queue it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs jobs.
    Leaf,
    /// Has listed children.
    Parent,
    /// Has `auto-create-child-queue.enabled`: the first kind of auto-creation.
    Managed,
    /// Has `auto-queue-creation-v2.enabled`, or was itself created that way.
    Flexible,
    /// Has `reservable`, and so a hidden child `NAME-default`.
    Reservable,
}

/// Whom a job is submitted for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct User {
    /// The short name.
    pub name: String,
    /// The primary group first.
    pub groups: Vec<String>,
}

/// Why the scheduler turns a job away.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The name of the gate: `placement`, `queue`, `acl`, `priority-acl`.
    pub limit: &'static str,
    /// In words, with a next step if there is one.
    pub message: String,
    /// The setting behind it.
    pub origin: Option<Origin>,
    /// False if we lack what decides it, such as a rules file or a site's own class.
    pub certain: bool,
}

/// Every queue's effective limits on one cluster.
#[derive(Clone, Debug)]
pub struct Limits<'a> {
    /// The tree that these belong to.
    pub scheduler: &'a Scheduler,
    /// The default partition first, then every label that a node carries or a capacity key names, by name.
    pub partitions: Vec<Partition>,
    /// All nodes together.
    pub total: Resources,
}

impl Limits<'_> {
    /// The index of a partition in [`partitions`](Self::partitions).
    pub fn partition(&self, label: &str) -> Option<usize> {
        self.partitions.iter().position(|partition| partition.label == label)
    }

    /// One queue's limits in one partition.
    pub fn of(&self, queue: QueueId, partition: usize) -> &Effective {
        &self.partitions[partition].queues[queue.0]
    }
}

/// The nodes with one label, and what each queue gets of them.
#[derive(Clone, Debug)]
pub struct Partition {
    /// Empty for the default partition.
    pub label: String,
    /// How many nodes carry the label.
    pub nodes: u64,
    /// Whether it keeps out jobs that did not ask for it.
    pub exclusive: bool,
    /// Its nodes together.
    pub total: Resources,
    /// By [`QueueId`].
    pub queues: Vec<Effective>,
}

/// One queue's limits in one partition.
#[derive(Clone, Debug, PartialEq)]
pub struct Effective {
    /// The guarantee.
    pub min: Resources,
    /// The maximum.
    pub max: Resources,
    /// Hadoop's `absoluteCapacity`: the guarantee as a fraction of the partition.
    pub share: f32,
    /// Hadoop's `absoluteMaximumCapacity`.
    pub max_share: f32,
}

/// One queue's limits in one partition, as far as the settings alone tell them.
#[derive(Clone, Debug, PartialEq)]
pub struct Configured {
    /// The guarantee, if it is the same on any cluster that is large enough, and not nothing.
    pub min: Option<Resources>,
    /// The maximum, likewise.
    pub max: Option<Resources>,
    /// The guarantee as a fraction of what absolute queues leave of the partition; 0 if it is absolute.
    pub share: f32,
    /// The maximum as a fraction of the partition; 0 if it is absolute.
    pub max_share: f32,
}
