//! Changes that make a job fit. Each is found by asking `fit` again, so each is as true as `fit` is.

mod levers;
mod setting;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::cluster::Cluster;
use crate::conf::PREFIX;
use crate::diagnostic::count;
use crate::fit::{Answer, Effort, Limit, Planner, Verdict, first_where};
use crate::job::{Job, Role};
use crate::queue::{Scheduler, User};
use crate::resource::{Amounts, GPU};

/// How many other queues are offered.
const MOST_QUEUES: usize = 3;
/// Up to this many workers, every smaller number is tried: a job can fit where a smaller one does not.
const FEW_WORKERS: u32 = 16;

/// The changes that would make `job` fit, given the `answer` that it does not.
pub fn remedies(
    scheduler: &Scheduler,
    cluster: Option<&Cluster>,
    job: &Job,
    user: &User,
    answer: &Answer,
) -> Vec<Remedy> {
    if answer.verdict.is_yes() {
        return Vec::new();
    }
    Planner::with(scheduler, cluster, job, Effort::Quick, |planner| {
        let own =
            [shrink(planner, job, user), resize(planner, job, user, answer), relabel(planner, job, user)]
                .into_iter()
                .flatten();
        let changes =
            own.chain(other_queues(planner, job, user)).chain(setting::smallest(planner, job, user, answer));
        changes.map(|change| Remedy { message: change.words(), change }).collect()
    })
}

/// One way to make a job fit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remedy {
    /// What to change.
    #[serde(flatten)]
    pub change: Change,
    /// The same in words, to follow "it would fit".
    pub message: String,
}

/// A change of a job or of the settings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Change {
    /// Fewer instances.
    Shrink {
        /// The new number for each role that changes.
        roles: BTreeMap<Role, u32>,
    },
    /// Smaller containers.
    Resize {
        /// The new size for each role that changes.
        sizes: BTreeMap<Role, Amounts>,
    },
    /// Another node label.
    Label {
        /// The label for each role that changes.
        labels: BTreeMap<Role, String>,
    },
    /// Another queue.
    Queue {
        /// Its path.
        queue: String,
    },
    /// Other settings, which Hadoop accepts.
    Setting {
        /// Values by whole key.
        set: BTreeMap<String, String>,
    },
}

impl Change {
    /// The job after this change.
    pub fn applied_to(&self, job: &Job) -> Job {
        let mut job = job.clone();
        for (role, spec) in &mut job.roles {
            match self {
                Self::Shrink { roles } => spec.instances = roles.get(role).copied().unwrap_or(spec.instances),
                Self::Resize { sizes } if let Some(size) = sizes.get(role) => {
                    spec.request.size = size.clone()
                }
                Self::Label { labels } if labels.contains_key(role) => {
                    spec.request.label = labels.get(role).cloned()
                }
                _ => {}
            }
        }
        if let Self::Queue { queue } = self {
            job.queue.clone_from(queue);
        }
        job
    }

    /// The settings that it changes, as whole keys and values.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let set = if let Self::Setting { set } = self { Some(set) } else { None };
        set.into_iter().flatten().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// The same as `key=value`, with the scheduler's prefix left out.
    pub fn assignments(&self) -> impl Iterator<Item = String> {
        self.settings().map(|(key, value)| format!("{}={value}", key.strip_prefix(PREFIX).unwrap_or(key)))
    }

    fn words(&self) -> String {
        let parts: Vec<String> = match self {
            Self::Queue { queue } => return format!("in {queue}"),
            Self::Shrink { roles } => {
                roles.iter().map(|(role, &instances)| count(instances, role.name())).collect()
            }
            Self::Resize { sizes } => {
                sizes.iter().map(|(role, size)| format!("{size} for each {role}")).collect()
            }
            Self::Label { labels } => {
                labels.iter().map(|(role, label)| format!("--{role}-label {label}")).collect()
            }
            Self::Setting { .. } => self.assignments().collect(),
        };
        format!("with {}", parts.join(" and "))
    }
}

/// The most workers that fit.
fn shrink(planner: &Planner, job: &Job, user: &User) -> Option<Change> {
    let most = job.instances(Role::Worker).checked_sub(1).filter(|&most| most > 0)?;
    let change = |workers: u32| Change::Shrink { roles: BTreeMap::from([(Role::Worker, workers)]) };
    let fits = |workers: u32| planner.grants(&change(workers).applied_to(job), user).is_some();
    let workers = if most <= FEW_WORKERS {
        (1..=most).rev().find(|&workers| fits(workers))?
    } else {
        most - first_where((most - 1).into(), |fewer| fits(most - fewer as u32))? as u32
    };
    Some(change(workers))
}

/// Containers cut down to the largest that YARN grants.
fn resize(planner: &Planner, job: &Job, user: &User, answer: &Answer) -> Option<Change> {
    let caps = answer
        .reasons
        .iter()
        .filter(|reason| matches!(reason.limit, Limit::MaximumAllocation | Limit::NodeSize));
    let mut sizes: BTreeMap<Role, Amounts> = BTreeMap::new();
    for cap in caps.filter_map(|reason| reason.figures.as_ref()).filter(|cap| cap.allowed > 0) {
        for (&role, spec) in
            job.roles.iter().filter(|(_, spec)| spec.request.size.get(&cap.resource) > cap.allowed)
        {
            sizes.entry(role).or_insert_with(|| spec.request.size.clone()).set(&cap.resource, cap.allowed);
        }
    }
    let change = Some(sizes).filter(|sizes| !sizes.is_empty()).map(|sizes| Change::Resize { sizes })?;
    planner.grants(&change.applied_to(job), user).map(|_| change)
}

/// The first label on whose nodes the workers fit, and any other role with GPUs beside them.
fn relabel(planner: &Planner, job: &Job, user: &User) -> Option<Change> {
    let labels: BTreeSet<&str> = planner.cluster()?.nodes.iter().map(|node| node.label.as_str()).collect();
    let moved =
        job.roles.iter().filter(|&(&role, spec)| role == Role::Worker || spec.request.size.get(GPU) > 0);
    let change = |label: &str| Change::Label {
        labels: moved.clone().map(|(&role, _)| (role, label.to_owned())).collect(),
    };
    labels
        .into_iter()
        .filter(|label| !label.is_empty())
        .map(change)
        .find(|change| planner.grants(&change.applied_to(job), user).is_some())
}

/// Queues that take the job from this user, those that guarantee it first.
fn other_queues(planner: &Planner, job: &Job, user: &User) -> impl Iterator<Item = Change> {
    let mut job = job.clone();
    let mut found: Vec<_> = Vec::new();
    for path in planner.leaves() {
        path.clone_into(&mut job.queue);
        found.extend(planner.grants(&job, user).filter(|(landed, _)| landed == path));
        found.sort_by_key(|&(_, verdict)| verdict);
        found.truncate(MOST_QUEUES);
        if found.len() == MOST_QUEUES && found.iter().all(|&(_, verdict)| verdict == Verdict::Fits) {
            break;
        }
    }
    found.into_iter().map(|(queue, _)| Change::Queue { queue })
}
