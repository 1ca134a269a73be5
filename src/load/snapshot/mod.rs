//! A cluster as a file, and as `--nodes` flags.

mod check;
mod flag;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use flag::nodes_from_flags;

use crate::cluster::{BAD_CLUSTER, Cluster, Node, ReportedLimit, Usage};
use crate::conf::{ConfSet, Document};
use crate::diagnostic::{Assumption, Diagnostic, Error, Source, closest};
use crate::queue::placement::json_fault;

/// The newest format that we read, and the one that we write.
pub const FORMAT: u64 = 1;
/// The most nodes that a cluster may have.
pub const MAX_NODES: u64 = 100_000;
/// The most objects in a snapshot. Each takes far more memory than text.
pub const MAX_OBJECTS: usize = 500_000;
/// The most of one resource that a node may have. The sum over [`MAX_NODES`] stays below 2^60.
pub const MAX_NODE_AMOUNT: i64 = 10_000_000_000_000;

/// A cluster at one moment. This type is the file format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a list of nodes")]
pub struct Snapshot {
    /// The version of the format.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<u64>,
    /// The Hadoop release, such as `3.4.3`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hadoop: Option<String>,
    /// The nodes that take containers.
    pub nodes: Vec<Node>,
    /// Who holds what.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Vec<Usage>>,
    /// The leaf queues in which applications or requests wait.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<String>,
    /// The queues' limits, as the ResourceManager reported them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<ReportedLimit>,
    /// The settings that the ResourceManager was running on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
}

/// What could be learnt of a running ResourceManager's settings, under the keys of its files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// As in `capacity-scheduler.xml`.
    pub scheduler: BTreeMap<String, String>,
    /// As in `yarn-site.xml`.
    pub site: BTreeMap<String, String>,
    /// Whether the calculator could not be found out.
    pub calculator_unknown: bool,
    /// What else could not be found out.
    pub assumptions: Vec<Assumption>,
}

impl Snapshot {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = super::read(path, "snapshot")?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        Ok(Self::parse(&Source::new(path.display().to_string(), text))?)
    }

    /// Reads the text of a snapshot.
    pub fn parse(source: &Arc<Source>) -> Result<Self, Vec<Diagnostic>> {
        if let Some(at) = memchr::memchr_iter(b'{', source.text().as_bytes()).nth(MAX_OBJECTS) {
            let message = format!("the snapshot passes the limit of {MAX_OBJECTS} JSON objects here");
            let help = "give nodes that are alike once, with a count";
            return Err(vec![Diagnostic::new(&BAD_CLUSTER, message).at(&source.span(at..at + 1)).help(help)]);
        }
        let parsed = serde_json::from_str::<Self>(source.text());
        // A newer format may have any shape, so its number is looked for even if nothing else parses.
        let format = parsed.as_ref().map_or_else(|_| format_of(source.text()), |snapshot| snapshot.format);
        if let Some(format) = format.filter(|&format| format > FORMAT) {
            let message = format!("this snapshot has format {format}, and this yarnfit reads up to {FORMAT}");
            let newer = Diagnostic::new(&BAD_CLUSTER, message).at(&check::locate(source, &["format"]));
            return Err(vec![newer.help("upgrade yarnfit, or take the snapshot again with this one")]);
        }
        let snapshot = parsed.map_err(|error| vec![malformed(source, &error)])?;
        let faults = check::faults(&snapshot, source);
        if faults.is_empty() { Ok(snapshot) } else { Err(faults) }
    }

    /// The nodes, usage and limits.
    pub fn into_cluster(self) -> Cluster {
        let busy = self.nodes.iter().any(|node| !node.used.is_zero());
        Cluster {
            nodes: self.nodes,
            usage: self.usage.or(busy.then(Vec::new)),
            waiting: self.waiting,
            reported: self.limits,
        }
    }
}

impl Settings {
    /// The settings as files, which messages call `name`.
    pub fn files(&self, name: &str) -> ConfSet {
        let mut files = ConfSet::new(Document::from_pairs(name, &self.scheduler));
        files.yarn_site = Some(Arc::new(Document::from_pairs(name, &self.site)));
        files
    }
}

fn format_of(text: &str) -> Option<u64> {
    #[derive(Deserialize)]
    struct Head {
        format: u64,
    }
    serde_json::from_str::<Head>(text).ok().map(|head| head.format)
}

fn malformed(source: &Arc<Source>, error: &serde_json::Error) -> Diagnostic {
    let (end, cause) = json_fault(source.text(), error);
    // serde's words: unknown field `a`, expected one of `b`, `c`
    let mut quoted = cause.split('`').skip(1).step_by(2);
    let unknown = quoted.next().filter(|_| cause.starts_with("unknown field"));
    let help = match unknown.and_then(|field| closest(field, quoted)) {
        Some(meant) => format!("did you mean {meant}?"),
        None => r#"a snapshot is JSON such as {"nodes": [{"resources": {"memory-mb": 8192, "vcores": 8}}]}"#
            .into(),
    };
    let start = end.saturating_sub(unknown.map_or(1, |field| field.len() + 2));
    let cause =
        cause.replace("expected i64", "expected a whole number").replace("expected u32", "expected a count");
    Diagnostic::new(&BAD_CLUSTER, format!("this is not a snapshot: {cause}"))
        .at(&source.span(start..end))
        .help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        let faults = Snapshot::parse(&Source::new("f", text)).unwrap_err();
        let (fault, help) = (&faults[0], faults[0].help.as_ref().unwrap());
        format!("{} {}; {help}", fault.place.as_ref().unwrap().span, fault.message)
    }

    #[test]
    fn usage_is_known_only_if_the_file_tells_of_any() {
        let usage = |text| Snapshot::parse(&Source::new("f", text)).unwrap().into_cluster().usage;
        assert_eq!(usage(r#"{"nodes": [{"resources": {"memory-mb": 1}}]}"#), None);
        assert_eq!(usage(r#"{"nodes": [], "usage": []}"#), Some(vec![]));
        assert_eq!(
            usage(r#"{"nodes": [{"resources": {"memory-mb": 1}, "used": {"memory-mb": 1}}]}"#),
            Some(vec![])
        );
    }

    #[test]
    fn each_fault_has_its_place_and_a_next_step() {
        for (text, start, words) in [
            ("{\"nodes\": [\n{\"lable\": 1}]}", "f:2:2 ", "did you mean label?"),
            ("{\"nodes\": [\n{\"resources\": {\"vcores\": -1}}]}", "f:2:26 ", "cannot be negative"),
            (r#"{"nodes": [{"resources": {"vcores": 9223372036854775807}}]}"#, "f:1:37 ", "limit of"),
            (r#"{"nodes": [{"resources": {"memory": 1}}]}"#, "f:1:37 ", "memory-mb"),
            (r#"{"nodes": [{"count": 100001, "resources": {}}]}"#, "f:1:22 ", "limit of 100000 nodes"),
            (r#"{"machines": 3, "format": 2}"#, "f:1:27 ", "upgrade yarnfit"),
            (r#"{"nodes": [], "usage": [{"queue": "a", "am_used": {"vcores": 1}}]}"#, "f:1:62 ", "includes"),
            ("", "f:1:1 ", "EOF"),
        ] {
            let said = refusal(text);
            assert!(said.starts_with(start) && said.contains(words), "{text}: {said}");
        }
    }
}
