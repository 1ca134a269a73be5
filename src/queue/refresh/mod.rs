//! What `yarn rmadmin -refreshQueues` refuses beyond what a start does.
//!
//! Hadoop builds the new tree, compares it with the running one, and then moves the new settings into the
//! running queues.

mod running;

use rustc_hash::{FxHashMap, FxHashSet};

use super::read::allocation::{in_words, site_key};
use super::read::keys::{Keys, Node};
use super::read::site::SIZES;
use super::read::{self, Reader, Running, also};
use super::rules::{ALLOCATION_SHRINKS, BAD_STATE, CHANGED_KIND, NOT_REFRESHABLE, NOT_STOPPED};
use super::{Kind, Queue, QueueId, Scheduler};
use crate::cluster::Cluster;
use crate::conf::{ConfSet, PREFIX};
use crate::diagnostic::{Diagnostic, Findings, Origin};

impl Scheduler {
    /// Refreshes this running scheduler to `files`, as [`start`](Self::start) starts one. A stopped queue
    /// in which `cluster` shows applications is still draining.
    pub fn refresh(&self, files: &ConfSet, cluster: &Cluster) -> (Scheduler, Findings) {
        let partitions = self.partitions(cluster);
        let total =
            partitions.iter().fold(self.global.types.zero(), |sum, partition| &sum + &partition.total);
        let partitions =
            partitions.iter().map(|partition| (partition.label.as_str(), &partition.total)).collect();
        let running = Running { scheduler: self, total: &total, partitions };
        let (mut new, mut findings) = read::scheduler(files, self.version, Some(&running));

        if !files.scheduler.findings.has_errors() {
            let conf = new.conf.clone();
            let keys = Keys::new(&conf);
            let mut reader = Reader::new(files, &conf, &keys, self.version);
            reader.running = Some(&running);
            let mut change = Change::new(self, &mut new, cluster, !findings.has_errors(), reader);
            change.check();
            findings.extend(change.reader.findings);
        }
        (new, findings)
    }
}

/// A refresh under way.
struct Change<'a> {
    old: &'a Scheduler,
    new: &'a mut Scheduler,
    cluster: &'a Cluster,
    /// By old id, the queue with the same path in the new tree.
    successors: Vec<Option<QueueId>>,
    /// The old queues that have applications in or under them.
    busy: FxHashSet<QueueId>,
    /// Whether the new tree has no error. If it has, the checks on the running queues would only repeat it.
    is_sound: bool,
    reader: Reader<'a>,
}

impl<'a> Change<'a> {
    fn new(
        old: &'a Scheduler,
        new: &'a mut Scheduler,
        cluster: &'a Cluster,
        is_sound: bool,
        reader: Reader<'a>,
    ) -> Self {
        let paths: FxHashMap<&str, QueueId> = new.ids().map(|id| (new[id].path.as_str(), id)).collect();
        let successors = old.queues.iter().map(|queue| paths.get(queue.path.as_str()).copied()).collect();
        let used = cluster.usage.iter().flatten().filter(|usage| usage.applications > 0);
        let busy =
            used.filter_map(|usage| old.find(&usage.queue)).flat_map(|leaf| old.lineage(leaf)).collect();
        Self { old, new, cluster, successors, busy, is_sound, reader }
    }

    fn check(&mut self) {
        if let Some(store) = &self.old.global.basis.store {
            let message =
                "the ResourceManager keeps its queues in a store, and refuses refreshQueues".to_owned();
            self.reader.error(&NOT_REFRESHABLE, store, message, "send the change with `yarn schedulerconf`");
        }
        for id in self.old.ids() {
            match self.successors[id.0] {
                _ if self.old[id].created => {}
                None => self.removed(id),
                Some(next) => self.kept(id, next),
            }
        }
        if self.is_sound && !self.reader.findings.has_errors() {
            self.running_queues();
        }
    }

    fn removed(&mut self, id: QueueId) {
        let (old, queue) = (self.old, &self.old[id]);
        let stays = |id: &QueueId| self.successors[id.0].is_some();
        let Some(kept) = old.lineage(id).find(stays).map(|kept| &old[kept].path) else { return };
        if self.is_stopped(id) || self.says_stopped(queue) {
            return;
        }
        // The place to change is the list that no longer has it, or its topmost removed ancestor.
        let origin = match self.new.conf.property(&format!("{PREFIX}{kept}.queues")) {
            Some(list) => list.origin(),
            None => self.reader.missing(&self.new[self.new.find(kept).unwrap_or(QueueId::ROOT)], "queues"),
        };
        let top = old.lineage(id).take_while(|id| !stays(id)).last().unwrap_or(id);
        let is_told = old
            .lineage(id)
            .skip(1)
            .take_while(|id| !stays(id))
            .any(|id| !self.is_stopped(id) && !self.says_stopped(&old[id]));
        if !is_told {
            let (message, help) =
                (format!("{} is removed while it is {}", queue.path, self.activity(id)), self.stop_first(id));
            let diagnostic = Diagnostic::new(&NOT_STOPPED, message).on(&origin).help(help);
            self.reader.findings.report(match &old[top].listing {
                Some(listing) => diagnostic.also(listing, "it was listed here"),
                None => diagnostic,
            });
        }
    }

    fn kept(&mut self, id: QueueId, next: QueueId) {
        let (was, is) = (self.old[id].kind, self.new[next].kind);
        let path = &self.old[id].path;
        let objection = match (was, is) {
            (Kind::Leaf, Kind::Leaf) => return self.kept_leaf(id, next),
            (Kind::Leaf, _) => return self.leaf_to_parent(id, next),
            (Kind::Managed, Kind::Managed) => return self.kept_managed(id, next),
            (Kind::Managed, _) => "cannot give up auto-create-child-queue",
            (_, Kind::Managed) => "is a parent already, and cannot take up auto-create-child-queue",
            (_, Kind::Leaf) => return,
            (Kind::Reservable, Kind::Parent | Kind::Flexible) => {
                "is reservable, and cannot become an ordinary parent"
            }
            _ => return self.state(id, next),
        };
        let name = if was == Kind::Managed || is == Kind::Managed {
            "auto-create-child-queue.enabled"
        } else {
            "queues"
        };
        let help = "stop the queue, remove it in one refresh, and add it again in the next";
        self.reader.error(
            &CHANGED_KIND,
            &self.origin(next, name),
            format!("{path} {objection} in a refresh"),
            help,
        );
    }

    fn leaf_to_parent(&mut self, id: QueueId, next: QueueId) {
        let stops = match self.old.version.rechecks_on_refresh() {
            true => !self.new[next].running.value,
            false => self.says_stopped(&self.old[id]),
        };
        if !self.is_stopped(id) && !stops {
            let name = match self.new[next].kind {
                Kind::Reservable => "reservable",
                Kind::Managed => "auto-create-child-queue.enabled",
                Kind::Flexible => "auto-queue-creation-v2.enabled",
                _ => "queues",
            };
            let message = format!("{} becomes a parent while it is {}", self.old[id].path, self.activity(id));
            self.reader.error(&NOT_STOPPED, &self.origin(next, name), message, self.stop_first(id));
        }
    }

    fn kept_leaf(&mut self, id: QueueId, next: QueueId) {
        self.state(id, next);
        let sizes =
            self.old[id].maximum_allocation.value.iter().zip(self.new[next].maximum_allocation.value.iter());
        let Some((resource, (&was, &is))) = sizes.enumerate().find(|(_, (was, is))| was > is) else { return };
        let name = &self.old.global.types.names()[resource];
        let (before, now) =
            (self.old.allocation_origin(id, resource), self.new.allocation_origin(next, resource));
        let unset = Origin { key: site_key(resource).into(), ..self.reader.missing(&self.new[next], "") };
        let origin = now.or(before).unwrap_or(&unset);
        if before.is_none() && !self.old.files.site_is_known() && resource < SIZES.len() {
            return self.reader.needs_site(
                &unset.key,
                format!("at most {is}"),
                origin,
                is < SIZES[resource].2,
            );
        }
        let [was, is] = [was, is].map(|size| in_words(name, size));
        let message = format!("the largest container of {} shrinks from {was} to {is}", self.old[id].path);
        let diagnostic =
            Diagnostic::new(&ALLOCATION_SHRINKS, message).help(format!("allow {was} until the next restart"));
        self.reader.refuse(origin, also(diagnostic, before.filter(|_| now.is_some()), "it was this"));
    }

    /// A running queue keeps its state unless the file gives it one, or stops an ancestor that was running.
    fn state(&mut self, id: QueueId, next: QueueId) {
        let own_key = format!("{PREFIX}{}.state", self.old[id].path);
        let state = self.new[next].running.clone();
        let own = state.origin.as_ref().filter(|origin| *origin.key == own_key);
        let stopped_parent =
            self.new[next].parent.map(|parent| &self.new[parent]).filter(|parent| !parent.running.value);
        match (own, stopped_parent) {
            _ if self.old[id].running.value || !state.value => {}
            (None, _) => self.new.queues[next.0].running = self.old[id].running.clone(),
            // Where the new file stops the parent too, that has been said.
            (Some(origin), Some(parent))
                if self.new.conf.property(&format!("{PREFIX}{}.state", parent.path)).is_none() =>
            {
                let message =
                    format!("{} is started under {}, which stays stopped", self.old[id].path, parent.path);
                let help = format!(
                    "set {}.state = RUNNING: a stopped queue does not start when its key is removed",
                    parent.path
                );
                self.reader.refuse(
                    origin,
                    also(
                        Diagnostic::new(&BAD_STATE, message).help(help),
                        parent.running.origin.as_ref(),
                        "stopped here",
                    ),
                );
            }
            _ => {}
        }
    }

    fn is_stopped(&self, id: QueueId) -> bool {
        !self.old[id].running.value && !self.busy.contains(&id)
    }

    fn activity(&self, id: QueueId) -> &'static str {
        if self.old[id].running.value { "running" } else { "still draining" }
    }

    /// Whether the new file has the very text `STOPPED` for a queue, listed or not.
    fn says_stopped(&self, queue: &Queue) -> bool {
        let state = self.reader.keys.find(&[self.reader.keys.under(Node::TOP, &queue.path)], "state");
        state.is_some_and(|state| self.new.conf.read(state, &mut Findings::default()).text == "STOPPED")
    }

    fn stop_first(&self, id: QueueId) -> String {
        let path = &self.old[id].path;
        format!(
            "first refresh with {path}.state = STOPPED, wait until its applications have ended, then make this change"
        )
    }

    /// A key of a queue in the new file, set or not.
    fn origin(&self, queue: QueueId, name: &str) -> Origin {
        let missing = self.reader.missing(&self.new[queue], name);
        self.new.conf.property(&missing.key).map_or(missing, |property| property.origin())
    }
}
