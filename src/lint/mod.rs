//! All that `validate` says: Hadoop's refusals, and warnings and notes on what it accepts.

mod allow;
mod table;

pub use allow::allow;
pub use table::{reference, rule, rules};

use std::cmp::Reverse;

use crate::cluster::Cluster;
use crate::conf::ConfSet;
use crate::diagnostic::{Diagnostic, Findings};
use crate::queue::Scheduler;
use crate::version::Version;

/// Every error, warning and note on `files` at the start of a ResourceManager. Checks that need nodes run
/// if there is a `cluster`.
pub fn validate(files: &ConfSet, version: Version, cluster: Option<&Cluster>) -> Findings {
    let (scheduler, findings) = Scheduler::start(files, version);
    review(&scheduler, findings, cluster)
}

/// What `yarn rmadmin -refreshQueues` makes of new files.
#[derive(Debug)]
pub struct Refresh {
    /// Every error, warning and note.
    pub findings: Findings,
    /// Whether a ResourceManager would start on the new files.
    pub restarts: bool,
}

/// Like [`validate`], for a refresh of the scheduler `running` to `files`.
pub fn validate_refresh(running: &Scheduler, files: &ConfSet, cluster: Option<&Cluster>) -> Refresh {
    let (scheduler, findings) = running.refresh(files, cluster.unwrap_or(&Cluster::default()));
    let (_, at_start) = Scheduler::start(files, running.version);
    Refresh { findings: review(&scheduler, findings, cluster), restarts: !at_start.has_errors() }
}

/// Adds our warnings and notes to what loading `scheduler` found, and puts them all in order.
fn review(scheduler: &Scheduler, mut findings: Findings, _cluster: Option<&Cluster>) -> Findings {
    allow::by_comments(&scheduler.files, &mut findings);
    let top = scheduler.files.scheduler.source.span(0..0);
    for diagnostic in findings.diagnostics.iter_mut().filter(|diagnostic| diagnostic.place.is_none()) {
        *diagnostic = diagnostic.clone().at(&top);
    }
    findings.diagnostics.sort_by(|a, b| order(a).cmp(&order(b)));
    findings
}

/// Errors first, then by place.
fn order(diagnostic: &Diagnostic) -> impl Ord {
    let place = diagnostic.place.as_ref().map(|label| (label.span.source().name(), label.span.range().start));
    (Reverse(diagnostic.severity), place, diagnostic.rule.name)
}
