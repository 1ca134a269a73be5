//! The scheduler's settings that REST does not show: inferred, taken from a copy of the file, or assumed.

use std::collections::BTreeMap;

use super::manager::Manager;
use super::queues;
use super::replies::{Properties, Queue};
use super::site::{STORE, Site};
use super::tree::Tree;
use crate::cluster::{Cluster, ReportedLimit};
use crate::conf::{self, ConfSet, Document, PREFIX, View};
use crate::diagnostic::{Assumption, Failure, Findings};
use crate::load::snapshot::{Settings, Snapshot};
use crate::queue::Scheduler;
use crate::queue::placement::rules_file;
use crate::resource::Calculator;
use crate::version::Version;

const CALCULATOR: &str = "yarn.scheduler.capacity.resource-calculator";
const LEGACY_MODE: &str = "yarn.scheduler.capacity.legacy-queue-mode.enabled";
const RULES_JSON: &str = "yarn.scheduler.capacity.mapping-rule-json";
const RULES_FILE: &str = "yarn.scheduler.capacity.mapping-rule-json-file";

/// The global keys that are taken from a file. A snapshot holds no others, but for [`QUEUE_KEYS`].
const GLOBAL_KEYS: [&str; 16] = [
    "auto-queue-creation-v2.maximum-queue-depth",
    "global-queue-max-application",
    "legacy-queue-mode.enabled",
    "mapping-rule-format",
    "mapping-rule-json",
    "mapping-rule-json-file",
    "max-parallel-apps",
    "maximum-am-resource-percent",
    "maximum-applications",
    "minimum-user-limit-percent",
    "multi-node-placement-enabled",
    "queue-mappings",
    "queue-mappings-override.enable",
    "reservations-continue-look-all-nodes",
    "resource-calculator",
    "user-limit-factor",
];

/// How the keys of a queue or a user end that are taken from a file.
const QUEUE_KEYS: [&str; 6] = [
    ".auto-create-child-queue.fail-on-exceeding-parent-capacity",
    ".auto-create-child-queue.max-queues",
    ".auto-queue-creation-v2.max-queues",
    ".auto-queue-creation-v2.maximum-queue-depth",
    ".max-parallel-apps",
    ".weight",
];

/// What a file says of them.
pub(super) struct Unseen {
    keys: BTreeMap<String, String>,
    /// Why they may not be the ResourceManager's own.
    doubt: Option<Assumption>,
    has_file: bool,
}

impl Unseen {
    /// From the ResourceManager's store if it is mutable and open to us, else from the local scheduler file.
    pub fn find(manager: &Manager, site: &Site, local: Option<&ConfSet>) -> Result<Self, Failure> {
        let mutable = site.values.get(STORE).is_some_and(|store| store != "file");
        if let Some(stored) =
            if mutable { manager.get_optional::<Properties>("scheduler-conf")? } else { None }
        {
            let pairs = stored.property.iter().map(|it| (&it.name, &it.value));
            let mut files = ConfSet::new(Document::from_pairs("scheduler-conf", pairs));
            files.files = local.map_or(files.files, |local| local.files.clone());
            return Ok(Self { keys: listed_keys(&files), doubt: None, has_file: true });
        }
        let usable = |files: &&ConfSet| {
            !files.scheduler.properties.is_empty() && !files.scheduler.findings.has_errors()
        };
        let file = local.filter(usable);
        let needs = match file {
            Some(files) => format!("the values in {}", files.scheduler.source.name()),
            None => "Hadoop's defaults, so that no rule moves the job".to_owned(),
        };
        let doubt = Assumption::new("mapping rules and other settings that REST does not show", needs);
        Ok(Self {
            keys: file.map(listed_keys).unwrap_or_default(),
            doubt: Some(doubt),
            has_file: file.is_some(),
        })
    }

    /// The site's settings and the scheduler's.
    pub fn settings(mut self, tree: &Tree, site: Site, snapshot: &Snapshot) -> Settings {
        let site_maximum = site.maximum.clone();
        let mut settings = site.into_settings();
        match calculator(tree) {
            Some(calculator) => drop(self.keys.insert(CALCULATOR.to_owned(), calculator.class().to_owned())),
            None => settings.calculator_unknown = !self.has_file,
        }
        settings.assumptions.extend(self.doubt);
        let in_mode = |legacy_mode: bool| {
            let mut scheduler = self.keys.clone();
            scheduler.insert(LEGACY_MODE.to_owned(), legacy_mode.to_string());
            queues::describe(tree, legacy_mode, &site_maximum, &mut scheduler);
            Settings { scheduler, ..settings.clone() }
        };
        let version = snapshot.hadoop.as_deref().and_then(Version::of_release).map(|(version, _)| version);
        let Some(version) = version.filter(|version| version.has_queue_modes()) else { return in_mode(true) };
        // The queue mode is the one in which the settings give the limits that were reported.
        let likely =
            self.keys.get(LEGACY_MODE).is_none_or(|value| !value.trim().eq_ignore_ascii_case("false"));
        let first = in_mode(likely);
        match disagreements(&first, version, snapshot) {
            0 => first,
            some => Some(in_mode(!likely))
                .filter(|other| disagreements(other, version, snapshot) < some)
                .unwrap_or(first),
        }
    }
}

fn listed_keys(files: &ConfSet) -> BTreeMap<String, String> {
    // What `-D` gives is laid over the result later, and is not the cluster's.
    let conf = ConfSet { overrides: Vec::new(), ..files.clone() }.view(View::Start);
    let is_listed = |key: &str| match key.strip_prefix(PREFIX) {
        Some(key) => {
            // Templates with a wildcard reach parents that do not exist yet.
            GLOBAL_KEYS.contains(&key)
                || QUEUE_KEYS.iter().any(|end| key.ends_with(end))
                || key.contains(".*.auto-queue-creation-v2.")
        }
        None => {
            ["", ".app-name"].map(Some).contains(&key.strip_prefix("yarn.scheduler.queue-placement-rules"))
        }
    };
    let read = |key: &str| Some((key.to_owned(), conf.get(key, &mut Findings::default())?.text.into_owned()));
    let mut keys: BTreeMap<_, _> =
        conf.properties().filter(|it| is_listed(&it.key)).filter_map(|it| read(&it.key)).collect();
    // A snapshot travels without the conf directory.
    if let Some((name, bytes)) = keys.get(RULES_FILE).and_then(|path| rules_file(files, path)) {
        let rules = conf::decode(&name, &bytes, &mut Findings::default());
        keys.entry(RULES_JSON.to_owned()).or_insert_with(|| rules.text().to_owned());
    }
    keys
}

/// The calculator, if what it computed gives it away.
fn calculator(tree: &Tree) -> Option<Calculator> {
    // The memory-only one gives every limit on application masters exactly 1 vcore.
    let of_leaf = |leaf: &Queue| {
        let (limit, partition) = (leaf.am_limit.as_ref()?, leaf.partition("")?);
        let dominant_vcores = partition.effective_min_resource.v_cores as f32 * leaf.am_share?.0;
        match limit.v_cores {
            2.. => Some(Calculator::Dominant),
            1 if dominant_vcores > 1.01 => Some(Calculator::Memory),
            _ => None,
        }
    };
    // It also refuses to start with a third resource type.
    let has_third_type =
        |queue: &Queue| queue.partitions().iter().any(|it| it.effective_max_resource.types().len() > 2);
    let signs: Vec<Calculator> = tree.queues().filter_map(of_leaf).collect();
    let is_dominant = tree.queues().any(has_third_type) || signs.contains(&Calculator::Dominant);
    if is_dominant { Some(Calculator::Dominant) } else { signs.first().copied() }
}

/// How many errors the settings have, and how many reported limits they do not give.
fn disagreements(settings: &Settings, version: Version, snapshot: &Snapshot) -> usize {
    let (scheduler, findings) = Scheduler::start(&settings.files("settings"), version);
    let limits = scheduler.limits(&Cluster { nodes: snapshot.nodes.clone(), ..Cluster::default() });
    let types = &scheduler.global.types;
    let differs = |reported: &&ReportedLimit| {
        let (Some(id), Some(partition)) =
            (scheduler.find(&reported.path), limits.partition(&reported.partition))
        else {
            return false;
        };
        let computed = limits.of(id, partition);
        computed.min != types.vector(&reported.min) || computed.max != types.vector(&reported.max)
    };
    findings.diagnostics.iter().filter(|it| it.is_error()).count()
        + snapshot.limits.iter().filter(differs).count()
}
