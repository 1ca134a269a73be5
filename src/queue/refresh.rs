//! What `yarn rmadmin -refreshQueues` refuses beyond what a start does.
//!
//! Hadoop builds the new tree, compares it with the running one, and then moves the new settings into the
//! running queues, which keep some of their past.

use rustc_hash::{FxHashMap, FxHashSet};

use super::capacity::{Allotment, Nominal};
use super::read::keys::{Keys, Node};
use super::read::site::SIZES;
use super::read::{self, Reader, Running, also};
use super::rules::{ALLOCATION_SHRINKS, BAD_STATE, CHANGED_KIND, NOT_REFRESHABLE, NOT_STOPPED};
use super::{Kind, Queue, QueueId, Scheduler};
use crate::cluster::Cluster;
use crate::conf::{ConfSet, PREFIX};
use crate::diagnostic::{Diagnostic, Findings, Origin};
use crate::resource::{display_amount, short_name};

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
            let mut change = Change::new(self, &mut new, cluster, reader);
            change.check(!findings.has_errors());
            findings.extend(change.reader.findings);
        }
        if findings.has_errors() && !Scheduler::start(files, self.version).1.has_errors() {
            for error in findings.diagnostics.iter_mut().filter(|found| found.is_error()) {
                error.help = Some(format!(
                    "{}. A restart would take this file as it is",
                    error.help.as_deref().unwrap_or("fix it")
                ));
            }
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
    reader: Reader<'a>,
}

impl<'a> Change<'a> {
    fn new(old: &'a Scheduler, new: &'a mut Scheduler, cluster: &'a Cluster, reader: Reader<'a>) -> Self {
        let paths: FxHashMap<&str, QueueId> = new.ids().map(|id| (new[id].path.as_str(), id)).collect();
        let successors = old.queues.iter().map(|queue| paths.get(queue.path.as_str()).copied()).collect();
        let used = cluster.usage.iter().flatten().filter(|usage| usage.applications > 0);
        let busy =
            used.filter_map(|usage| old.find(&usage.queue)).flat_map(|leaf| old.lineage(leaf)).collect();
        Self { old, new, cluster, successors, busy, reader }
    }

    /// The checks on the running tree come only if the new one `is_sound`, as they would repeat its errors.
    fn check(&mut self, is_sound: bool) {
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
        if is_sound && !self.reader.findings.has_errors() && self.old.version.rechecks_on_refresh() {
            self.running_siblings();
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
            let (message, help) = (
                format!("{} is removed while it is {}", queue.path, self.activity(id)),
                self.stop_first(top),
            );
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
        let site_key = match SIZES.get(resource) {
            Some((suffix, ..)) => format!("yarn.scheduler.maximum-allocation-{suffix}"),
            None => format!("yarn.resource-types.{name}.maximum-allocation"),
        };
        let (before, now) =
            (self.old.allocation_origin(id, resource), self.new.allocation_origin(next, resource));
        let fallback = self.reader.missing(&self.new[next], "maximum-allocation");
        let origin = now.or(before).unwrap_or(&fallback);
        if before.is_none() && !self.old.files.site_is_known() && resource < SIZES.len() {
            return self.reader.needs_site(
                &site_key,
                format!("at most {is}"),
                origin,
                is < SIZES[resource].2,
            );
        }
        let sizes = [was, is]
            .map(|size| if size == i64::MAX { "no limit".to_owned() } else { display_amount(name, size) });
        let message = format!(
            "the largest container of {} shrinks from {} to {} ({})",
            self.old[id].path,
            sizes[0],
            sizes[1],
            short_name(name)
        );
        let diagnostic = Diagnostic::new(&ALLOCATION_SHRINKS, message)
            .help(format!("keep it at {} until the next restart", sizes[0]));
        self.reader.refuse(origin, also(diagnostic, before.filter(|_| now.is_some()), "it was this"));
    }

    fn kept_managed(&mut self, id: QueueId, next: QueueId) {
        self.state(id, next);
        let (old, parent) = (self.old, &self.old[id]);
        if parent.parent.is_none() || parent.children.iter().any(|&child| !old[child].created) {
            let what = if parent.parent.is_none() { "is root" } else { "has listed children" };
            let message =
                format!("no refresh works while {} has auto-create-child-queue and {what}", parent.path);
            let help = "keep auto-create-child-queue for a parent of its own, with no listed children";
            return self.reader.error(
                &NOT_REFRESHABLE,
                &self.origin(next, "auto-create-child-queue.enabled"),
                message,
                help,
            );
        }
        // Hadoop checks the new template against the parent as it was.
        let mut quiet = Reader::new(&self.new.files, &self.new.conf, self.reader.keys, old.version);
        for mut template in quiet.template_allotments(&self.new[next], &self.new.global) {
            if self.new[next].absolute {
                let help = "make the parent absolute in one refresh, and its template in the next";
                self.reader.template_kind(parent, &template, "was not", help);
            }
            if old.version.holds_capacity_to_maximum() {
                template.nominal = self
                    .live_shares(id, &template.label)
                    .times(template.capacity.fraction(), template.maximum.fraction());
                self.reader.template_within_maximum(parent, &template);
            }
        }
    }

    fn live_shares(&self, id: QueueId, label: &str) -> Nominal {
        if !self.old[id].absolute {
            return self.old[id].allotment(label).map(|allotment| allotment.nominal).unwrap_or_default();
        }
        let limits = self.old.limits(self.cluster);
        let live = limits.partition(label).map(|partition| limits.of(id, partition));
        live.map(|live| Nominal { share: live.share, max_share: live.max_share }).unwrap_or_default()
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

    /// Repeats the checks of siblings on the running queues.
    fn running_siblings(&mut self) {
        let mut live = self.new.queues.clone();
        let mut parents = Vec::new();
        for (was, next) in self.old.queues.iter().zip(&self.successors) {
            let Some(queue) = next.map(|next| &mut live[next.0]) else { continue };
            if (was.kind == Kind::Leaf) != (queue.kind == Kind::Leaf) {
                continue;
            }
            remember_labels(queue, was);
            if matches!(was.kind, Kind::Parent | Kind::Flexible) {
                (queue.kind, queue.allows_zero_sum) = (was.kind, was.allows_zero_sum);
                queue.listed = self.running_order(was, queue);
                parents.extend(*next);
            }
        }
        self.reader.siblings(&live, &self.new.global, parents.into_iter());
        for error in &mut self.reader.findings.diagnostics.iter_mut().filter(|found| found.is_error()) {
            error.message += ", as the running ResourceManager sees it";
        }
    }

    /// The children in the order of a Java `HashMap` of their paths, into which the old ones went first.
    fn running_order(&self, was: &Queue, queue: &Queue) -> Vec<QueueId> {
        let mut children: Vec<QueueId> =
            was.children.iter().filter_map(|child| self.successors[child.0]).collect();
        let kept: FxHashSet<QueueId> = children.iter().copied().collect();
        let mut added: Vec<QueueId> =
            queue.children.iter().copied().filter(|child| !kept.contains(child)).collect();
        let entries = was.children.len() + added.len();
        added.sort_by_cached_key(|&child| bucket(&self.new[child].path, queue.children.len()));
        children.extend(added);
        children.sort_by_cached_key(|&child| bucket(&self.new[child].path, entries));
        children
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

/// A running queue keeps the labels that it had, at 0% but with their amounts.
fn remember_labels(queue: &mut Queue, was: &Queue) {
    let gone = was.capacities.iter().filter(|old| queue.allotment(&old.label).is_none());
    let stale: Vec<Allotment> = gone
        .map(|old| {
            let mut stale = Allotment::unset(&old.label);
            stale.capacity.amounts = old.capacity.amounts.clone();
            stale.capacity.origin = old.capacity.origin.clone().filter(|_| old.capacity.amounts.is_some());
            stale
        })
        .collect();
    queue.capacities.extend(stale);
    queue.capacities.sort_by(|a, b| a.label.cmp(&b.label));
}

/// Where a Java `HashMap` that has held `entries` keeps `key`.
fn bucket(key: &str, entries: usize) -> usize {
    let hash = key.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    (hash ^ hash >> 16) as usize % (entries * 4).div_ceil(3).next_power_of_two().max(16)
}
