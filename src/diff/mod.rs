//! What a change of settings does: who gains, who loses, and which jobs stop fitting.

mod jobs;
mod placement;
mod resources;
mod settings;

pub use jobs::{JobChange, JobEffect};
pub use resources::{Effect, Extent, ResourceChange};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::cluster::Cluster;
use crate::conf::ConfSet;
use crate::diagnostic::{Diagnostic, Findings, Severity};
use crate::job::Job;
use crate::lint;
use crate::queue::{Kind, Queue, QueueId, Scheduler, User};
use crate::version::Version;

/// Two sets of files, and what to compare them on.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// The files before the change.
    pub old: &'a ConfSet,
    /// Whether `old` was gathered from a ResourceManager that runs: it cannot be refused, and may lack keys.
    pub old_is_live: bool,
    /// The files after it.
    pub new: &'a ConfSet,
    /// With no cluster, shares and absolute values are compared. Limits that it reports are those of `old`.
    pub cluster: Option<&'a Cluster>,
    /// Jobs to try before and after.
    pub jobs: &'a [Job],
    /// Who submits them. Where this user's jobs land is compared too.
    pub user: &'a User,
}

/// What it takes to put the new files in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Whether a ResourceManager starts on the old files. If not, nothing is compared.
    pub old_starts: bool,
    /// Whether one starts on the new files.
    pub new_starts: bool,
    /// Whether one that runs on the old files accepts a refresh to the new.
    pub refreshes: bool,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug)]
pub struct Diff {
    /// Whose behaviour this is.
    pub version: Version,
    /// What Hadoop accepts.
    pub verdict: Verdict,
    /// Errors, and the warnings that the old files did not have.
    pub findings: Findings,
    /// What differs once the new files are wholly in force. `None` if either side is refused.
    pub changes: Option<Changes>,
    /// Whether a refresh is accepted, and leaves nothing for a restart to change.
    pub refresh_is_enough: bool,
    /// Each job before and after.
    pub jobs: Vec<JobChange>,
}

/// The differences between two schedulers.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Changes {
    /// Queues that come, go, stop or start.
    pub queues: Vec<QueueChange>,
    /// Guarantees and maximums.
    pub resources: Vec<ResourceChange>,
    /// Who may submit, by leaf.
    pub access: Vec<Change>,
    /// Where jobs that name no queue land.
    pub placement: Vec<Change>,
    /// Every other setting.
    pub settings: Vec<Change>,
}

/// What happens to one queue.
#[derive(Clone, Debug, Serialize)]
pub struct QueueChange {
    /// Its path.
    pub queue: String,
    /// `added`, `removed`, `stopped`, `started`, or what kind of queue it becomes.
    pub change: &'static str,
}

/// Something that reads differently before and after.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The queue concerned, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    /// What changes: a setting, or whose jobs.
    pub subject: String,
    /// In words.
    pub old: String,
    /// In words.
    pub new: String,
}

impl Question<'_> {
    /// Compares the two sides as `version` takes them.
    pub fn answer(&self, version: Version) -> Diff {
        let sides = Sides::load(self, version);
        let (verdict, mut findings) = (sides.verdict(), self.findings(&sides));
        let changes = sides.after().map(|new| {
            let mut changes = Changes::between(&sides.old, new, self.cluster);
            placement::add_asker(&mut changes.placement, &sides.old, new, self.user);
            if self.old_is_live {
                // A ResourceManager reports a limit that it has derived like one that is set.
                changes.settings.retain(|change| change.new != settings::DERIVED);
            } else {
                changes.settings.extend(settings::unmodelled(&sides.old, new));
            }
            changes
        });
        let nodes = self.cluster.map(unreported);
        let refresh_is_enough = match (&sides.refreshed, &sides.started) {
            (Some(refreshed), Some(started)) => {
                Changes::between(refreshed, started, nodes.as_ref()).is_empty()
            }
            (refreshed, _) => refreshed.is_some(),
        };
        let jobs = jobs::compare(self, &sides, &mut findings);
        Diff { version, verdict, findings, changes, refresh_is_enough, jobs }
    }

    /// Only what Hadoop accepts and what becomes of the jobs, which costs far less than an answer.
    pub fn verdict(&self, version: Version) -> (Verdict, Vec<JobChange>) {
        let sides = Sides::load(self, version);
        (sides.verdict(), jobs::compare(self, &sides, &mut Findings::default()))
    }

    fn findings(&self, sides: &Sides) -> Findings {
        let (version, nodes) = (sides.old.version, self.cluster.map(unreported));
        let mut findings = match sides.started {
            Some(_) if sides.old_starts => {
                lint::validate_refresh(&sides.old, self.new, nodes.as_ref()).findings
            }
            _ => lint::validate(self.new, version, nodes.as_ref()),
        };
        findings.diagnostics.retain(|diagnostic| diagnostic.severity > Severity::Note);
        if findings.diagnostics.iter().any(|diagnostic| !diagnostic.is_error()) {
            let earlier = lint::validate(self.old, version, nodes.as_ref()).diagnostics;
            let earlier: FxHashSet<_> =
                earlier.iter().map(|it| (it.rule.name, &it.key, &it.message)).collect();
            let is_new = |it: &Diagnostic| !earlier.contains(&(it.rule.name, &it.key, &it.message));
            findings.diagnostics.retain(|diagnostic| diagnostic.is_error() || is_new(diagnostic));
        }
        findings
    }
}

impl Changes {
    /// What differs between two schedulers. Limits that `cluster` reports are those of `old`.
    pub fn between(old: &Scheduler, new: &Scheduler, cluster: Option<&Cluster>) -> Self {
        let pairs = Pair::all(old, new);
        let queues: Vec<_> = pairs.iter().flat_map(|pair| pair.changes(old, new)).collect();
        Self {
            resources: resources::compare(old, new, &pairs, cluster),
            access: settings::access(old, new, &pairs),
            placement: placement::compare(old, new, !queues.is_empty()),
            settings: settings::modelled(old, new, &pairs, cluster.is_some()),
            queues,
        }
    }

    /// Whether the two are alike in all that is compared.
    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
            && self.resources.is_empty()
            && [&self.access, &self.placement, &self.settings].iter().all(|changes| changes.is_empty())
    }
}

/// The old scheduler, and each way to the new one that Hadoop accepts.
struct Sides {
    old: Scheduler,
    old_starts: bool,
    refreshed: Option<Scheduler>,
    started: Option<Scheduler>,
}

impl Sides {
    fn load(question: &Question, version: Version) -> Self {
        let accepted =
            |(scheduler, findings): (Scheduler, Findings)| (!findings.has_errors()).then_some(scheduler);
        let (old, findings) = Scheduler::start(question.old, version);
        let old_starts = question.old_is_live || !findings.has_errors();
        let nodes = question.cluster.map(unreported).unwrap_or_default();
        let refreshed = old_starts.then(|| old.refresh(question.new, &nodes)).and_then(accepted);
        Self { old, old_starts, refreshed, started: accepted(Scheduler::start(question.new, version)) }
    }

    fn verdict(&self) -> Verdict {
        Verdict {
            old_starts: self.old_starts,
            new_starts: self.started.is_some(),
            refreshes: self.refreshed.is_some(),
        }
    }

    /// The scheduler to compare the old one with.
    fn after(&self) -> Option<&Scheduler> {
        self.started.as_ref().or(self.refreshed.as_ref()).filter(|_| self.old_starts)
    }
}

/// The queues of one path, before and after.
struct Pair<'a> {
    path: &'a str,
    old: Option<QueueId>,
    new: Option<QueueId>,
}

impl<'a> Pair<'a> {
    /// In the order of their paths, so that the order of a `queues` list does not matter.
    fn all(old: &'a Scheduler, new: &'a Scheduler) -> Vec<Self> {
        let mut unpaired: FxHashMap<&str, QueueId> = old.ids().map(|id| (&*old[id].path, id)).collect();
        let pair = |id| Self { path: &new[id].path, old: unpaired.remove(&*new[id].path), new: Some(id) };
        let mut pairs: Vec<_> = new.ids().map(pair).collect();
        // No file lists a queue that Hadoop created, so none can remove it.
        let removed = unpaired.into_iter().filter(|&(_, id)| !old[id].created);
        pairs.extend(removed.map(|(path, id)| Self { path, old: Some(id), new: None }));
        pairs.sort_unstable_by_key(|pair| pair.path);
        pairs
    }

    fn changes(&self, old: &Scheduler, new: &Scheduler) -> impl Iterator<Item = QueueChange> + use<'a> {
        let changes = match (self.old, self.new) {
            (Some(before), Some(after)) => {
                let (before, after): (&Queue, &Queue) = (&old[before], &new[after]);
                let state = if after.running.value { "started" } else { "stopped" };
                [
                    (before.running.value != after.running.value).then_some(state),
                    (before.kind != after.kind).then_some(becomes(after.kind)),
                ]
            }
            (None, _) => [Some("added"), None],
            (_, None) => [Some("removed"), None],
        };
        let path = self.path;
        changes.into_iter().flatten().map(move |change| QueueChange { queue: path.into(), change })
    }
}

fn becomes(kind: Kind) -> &'static str {
    match kind {
        Kind::Leaf => "becomes a leaf",
        Kind::Parent => "becomes a plain parent",
        Kind::Managed => "becomes a managed parent",
        Kind::Flexible => "becomes a parent that creates queues",
        Kind::Reservable => "becomes reservable",
    }
}

/// The cluster without the limits that it reports, which hold only for the settings that it runs on.
fn unreported(cluster: &Cluster) -> Cluster {
    Cluster { nodes: cluster.nodes.clone(), usage: cluster.usage.clone(), ..Cluster::default() }
}
