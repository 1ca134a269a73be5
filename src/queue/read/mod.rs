//! From settings to the queue tree, with an error for each thing that Hadoop would refuse.
//!
//! Hadoop stops at its first exception. We go on with a stand-in for the refused value, and say nothing
//! more that depends on it.

mod advice;
pub(super) mod allocation;
mod bounds;
pub(super) mod capacities;
pub(super) mod classes;
pub(super) mod global;
pub(super) mod keys;
mod manager;
pub(super) mod outline;
pub(super) mod queue;
pub(super) mod siblings;
pub(super) mod site;
pub(super) mod template;
mod unknown_site;
mod weights;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::keys::{Keys, Node};
use super::placement::Placement;
use super::rules::{BAD_LABEL_KEY, TREE_TOO_LARGE};
use super::{CREATED, Global, Queue, QueueId, Scheduler, Sourced};
use crate::conf::{Conf, ConfSet, PREFIX, Property, Setting, View};
use crate::diagnostic::{Diagnostic, Findings, Origin, Rule};
use crate::resource::Resources;
use crate::version::Version;

/// A running scheduler that is being refreshed, and what its cluster has.
pub(super) struct Running<'a> {
    pub scheduler: &'a Scheduler,
    /// All nodes together.
    pub total: &'a Resources,
    /// The nodes of each partition.
    pub partitions: Vec<(&'a str, &'a Resources)>,
}

/// Reads `files` as a ResourceManager does at start or, given the running one, at the start of a refresh.
pub(super) fn scheduler(
    files: &ConfSet,
    version: Version,
    running: Option<&Running>,
) -> (Scheduler, Findings) {
    let view = if running.is_some() { View::Refresh } else { View::Start };
    let conf = Arc::new(files.view(view));
    let keys = Keys::new(&conf);
    let mut reader = Reader::new(files, &conf, &keys, version);
    reader.running = running;

    let outlines = reader.outline();
    let mut global = reader.global(&outlines);
    let mut queues: Vec<Queue> = Vec::with_capacity(outlines.len());
    for outline in outlines {
        let queue = reader.queue(outline, &queues, &global);
        queues.push(queue);
    }
    reader.application_limits(&queues, &mut global);
    let parents = (0..queues.len()).filter(|&index| !queues[index].listed.is_empty());
    reader.siblings(&queues, &global, parents.map(QueueId));
    if version.indexes_keys() {
        keys.stray_label_keys.iter().for_each(|property| reader.stray_label_key(property));
    }

    if conf.property(CREATED).is_some() {
        let is_marked = |queue: &&mut Queue| conf.property(&format!("{CREATED}.{}", queue.path)).is_some();
        queues.iter_mut().filter(is_marked).for_each(|queue| queue.created = true);
    }

    let mut found = reader.findings;
    let (files, conf, placement) = (files.clone(), conf.clone(), Placement::default());
    let mut scheduler = Scheduler { version, files, conf, global, queues, placement, names: Arc::default() };
    scheduler.placement = Placement::read(&scheduler, &mut found);

    let mut findings = Findings::default();
    scheduler.files.layers(view).iter().for_each(|layer| findings.extend(layer.findings.clone()));
    // What is left of a malformed scheduler file would only give errors that the file does not have.
    if !scheduler.files.scheduler.findings.has_errors() {
        findings.extend(found);
    }
    (scheduler, findings)
}

/// The settings being read, and what has been found so far.
pub(super) struct Reader<'a> {
    files: &'a ConfSet,
    conf: &'a Conf,
    pub keys: &'a Keys<'a>,
    pub version: Version,
    pub running: Option<&'a Running<'a>>,
    pub findings: Findings,
    /// The rule and key of each error, so that a setting that many queues inherit is blamed once.
    blamed: FxHashSet<(&'static str, Arc<str>)>,
    /// For a key that stops a queue, the index of the error about what runs under it.
    stops: FxHashMap<Arc<str>, usize>,
    /// The sets of user weights that have been held against a limit.
    weighed: FxHashSet<(usize, u32)>,
    /// How many user weights have been copied from a parent or held against a limit.
    weighings: usize,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a ConfSet, conf: &'a Conf, keys: &'a Keys<'a>, version: Version) -> Self {
        let (findings, blamed, stops, weighed) = Default::default();
        Self { files, conf, keys, version, running: None, findings, blamed, stops, weighed, weighings: 0 }
    }

    /// Reports `diagnostic` on a setting, unless that setting has broken the same rule before.
    pub fn refuse(&mut self, origin: &Origin, mut diagnostic: Diagnostic) {
        if self.blamed.insert((diagnostic.rule.name, origin.key.clone())) {
            diagnostic.key = Some(origin.key.to_string());
            self.findings.report(if diagnostic.place.is_some() {
                diagnostic
            } else {
                diagnostic.at(&origin.span)
            });
        }
    }

    /// The same for an error that involves no other place.
    pub fn error(&mut self, rule: &'static Rule, origin: &Origin, message: String, help: impl Into<String>) {
        self.refuse(origin, Diagnostic::new(rule, message).help(help));
    }

    /// Reports that the input passes one of our own limits.
    fn too_large(&mut self, origin: &Origin, what: String) {
        let message = format!("{what}, which is more than yarnfit reads");
        self.error(&TREE_TOO_LARGE, origin, message, "check that this setting is what was meant");
    }

    /// A key of `queue` that is not set, placed where the queue is listed.
    pub fn missing(&self, queue: &Queue, name: &str) -> Origin {
        let span = queue.listing.clone().unwrap_or_else(|| self.files.scheduler.source.span(0..0));
        Origin { key: format!("{PREFIX}{}.{name}", queue.path).into(), span }
    }

    /// The setting `name` of the first of `scope` that has it.
    pub fn get(&mut self, scope: &[Node], name: &str) -> Option<Setting<'a>> {
        self.keys.find(scope, name).map(|property| self.conf.read(property, &mut self.findings))
    }

    /// The same, if its text can be known here.
    pub fn known(&mut self, scope: &[Node], name: &str) -> Option<Setting<'a>> {
        self.get(scope, name).filter(|setting| setting.known)
    }

    /// A number, read by one of [`Setting`]'s typed readers. `None` if it is unset, unknown or refused.
    pub fn number<T>(&mut self, scope: &[Node], name: &str, read: Typed<'a, T>) -> Option<Sourced<T>> {
        let setting = self.get(scope, name)?;
        self.typed(&setting, read)
    }

    /// Whether a switch that is off by default is on.
    pub fn is_on(&mut self, scope: &[Node], name: &str) -> bool {
        self.get(scope, name).and_then(|setting| setting.boolean()).unwrap_or(false)
    }

    fn typed<T>(&mut self, setting: &Setting<'a>, read: Typed<'a, T>) -> Option<Sourced<T>> {
        let mut found = Findings::default();
        let value = read(setting, &mut found);
        found.diagnostics.into_iter().for_each(|diagnostic| self.refuse(&setting.origin(), diagnostic));
        Some(Sourced { value: value?, origin: Some(setting.origin()) })
    }

    /// Whether the scheduler file includes one that we cannot read, which may hold what seems to be missing.
    fn is_partial(&self) -> bool {
        self.files.scheduler.is_partial
    }

    /// What a comparison of resources is made on: a partition's nodes or all, and none at start.
    pub fn cluster(&self, partition: Option<&str>, global: &Global) -> Resources {
        let nodes = self.running.and_then(|running| match partition {
            Some(label) => {
                running.partitions.iter().find(|(name, _)| *name == label).map(|(_, total)| *total)
            }
            None => Some(running.total),
        });
        nodes.cloned().unwrap_or_else(|| global.types.zero())
    }

    fn stray_label_key(&mut self, property: &Property) {
        let message =
            format!("`{}` does not name a queue, a label and a setting", quoted(short(&property.key)));
        let help =
            "a label's key reads QUEUE.accessible-node-labels.LABEL.capacity; complete this one or remove it";
        self.refuse(
            &property.origin(),
            Diagnostic::new(&BAD_LABEL_KEY, message).at(&property.key_span).help(help),
        );
    }
}

/// One of [`Setting`]'s typed readers.
type Typed<'a, T> = fn(&Setting<'a>, &mut Findings) -> Option<T>;

/// A key without the scheduler's prefix.
pub(super) fn short(key: &str) -> &str {
    key.strip_prefix(PREFIX).unwrap_or(key)
}

/// The start of a value, fit for one line of a message.
pub(super) fn quoted(text: &str) -> String {
    let (start, rest) = text.split_at(text.floor_char_boundary(100));
    format!("{}{}", crate::diagnostic::printable(start), if rest.is_empty() { "" } else { "..." })
}

/// Adds the place of a setting that is involved, if it has one.
pub(super) fn also(diagnostic: Diagnostic, origin: Option<&Origin>, text: impl Into<String>) -> Diagnostic {
    match origin {
        Some(origin) => diagnostic.also(&origin.span, text),
        None => diagnostic,
    }
}
