//! What the recorded answers of Hadoop cannot show: messages, places, assumptions and limits.

mod creation;
mod errors;
mod refresh;
mod sizes;
mod unknown_site;

use std::sync::Arc;

use super::Scheduler;
use crate::cluster::{Cluster, Node};
use crate::conf::{ConfSet, Document, PREFIX};
use crate::diagnostic::{Diagnostic, Findings};
use crate::resource::{Amounts, Calculator, GPU};
use crate::version::Version;

const HALVES: &str = "root.queues=a,b; root.a.capacity=50; root.b.capacity=50;";

/// `key=value` settings separated by `;`. Keys that do not start with `yarn.` get the scheduler's prefix.
fn document(name: &str, settings: &str) -> Document {
    let pairs = settings.split(';').filter_map(|pair| pair.trim_start().split_once('='));
    let whole = |key: &str| if key.starts_with("yarn.") { key.to_owned() } else { format!("{PREFIX}{key}") };
    Document::from_pairs(name, pairs.map(|(key, value)| (whole(key), value)))
}

fn lone(settings: &str) -> ConfSet {
    ConfSet::new(document("scheduler", settings))
}

fn with_site(settings: &str, site: &str) -> ConfSet {
    ConfSet { yarn_site: Some(Arc::new(document("site", site))), ..lone(settings) }
}

fn with_gpus(settings: &str) -> ConfSet {
    let calculator = Calculator::Dominant.class();
    with_site(&format!("resource-calculator={calculator};{settings}"), "yarn.resource-types=yarn.io/gpu")
}

/// Hadoop 3.4 on files that it accepts.
#[track_caller]
fn started(files: &ConfSet) -> Scheduler {
    let (scheduler, findings) = Scheduler::start(files, Version::V3_4);
    assert!(!findings.has_errors(), "{:#?}", findings.diagnostics);
    scheduler
}

fn errors_of(files: &ConfSet, version: Version) -> Vec<Diagnostic> {
    errors(Scheduler::start(files, version).1)
}

fn errors(findings: Findings) -> Vec<Diagnostic> {
    findings.diagnostics.into_iter().filter(Diagnostic::is_error).collect()
}

/// Each diagnostic as `rule key`, without the prefix.
fn blame(diagnostics: &[Diagnostic]) -> Vec<String> {
    let key = |found: &Diagnostic| found.key.as_deref().unwrap_or_default().replace(PREFIX, "");
    diagnostics.iter().map(|found| format!("{} {}", found.rule.name, key(found))).collect()
}

/// 100 GiB, 100 vcores and 10 GPUs.
fn cluster() -> Cluster {
    Cluster { nodes: vec![Node::new(10, Amounts::new(10240, 10).with(GPU, 1))], ..Cluster::default() }
}

/// A queue's guarantee and maximum in the default partition of `cluster`.
fn limits_on(scheduler: &Scheduler, path: &str, cluster: &Cluster) -> [Vec<i64>; 2] {
    let limits = scheduler.limits(cluster);
    let effective = limits.of(scheduler.find(path).unwrap(), 0);
    [effective.min.to_vec(), effective.max.to_vec()]
}
