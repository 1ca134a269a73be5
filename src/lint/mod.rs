//! All that `validate` says: Hadoop's refusals, and warnings and notes on what it accepts.
//!
//! The refusals arise in [`queue`](crate::queue). Here, each file holds the rules and checks of one subject.

mod access;
mod allow;
mod capacity;
mod causes;
mod figures;
mod ignored;
mod keys;
mod labels;
mod placement;
mod refresh;
mod review;
mod shares;
mod table;
mod tree;
mod users;
mod values;

pub use allow::allow;
pub use table::{own_rules, reference, rule, rules};

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use self::review::Review;
use crate::cluster::Cluster;
use crate::conf::{ConfSet, View};
use crate::diagnostic::{Diagnostic, Findings};
use crate::queue::Scheduler;
use crate::version::Version;

/// Every error, warning and note on `files` at the start of a ResourceManager. Checks that need nodes run
/// if there is a `cluster`.
pub fn validate(files: &ConfSet, version: Version, cluster: Option<&Cluster>) -> Findings {
    let (scheduler, findings) = Scheduler::start(files, version);
    advise(&scheduler, None, cluster, findings)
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
    let (_, at_start) = Scheduler::start(files, running.version);
    let restarts = !at_start.has_errors();
    let (scheduler, mut findings) = running.refresh(files, cluster.unwrap_or(&Cluster::default()));
    at_start.assumptions.iter().for_each(|assumption| findings.assume(assumption.clone()));
    if !findings.has_errors() {
        findings.diagnostics.extend(refresh::restart_failures(at_start));
    }
    Refresh { findings: advise(&scheduler, Some(running), cluster, findings), restarts }
}

/// Adds our warnings and notes to what loading `scheduler` found, and puts them all in order.
fn advise(
    scheduler: &Scheduler,
    running: Option<&Scheduler>,
    cluster: Option<&Cluster>,
    mut findings: Findings,
) -> Findings {
    // Of a file that was not read to its end, anything might seem to be missing.
    if !scheduler.files.layers(View::Start).iter().any(|document| document.findings.has_errors()) {
        let mut advice = Findings::default();
        let review = Review::new(scheduler, &mut advice);
        // A value that Hadoop never reads refuses nothing, and whatever loading assumed is listed already.
        advice.diagnostics.retain(|diagnostic| !diagnostic.is_error());
        advice.assumptions.clear();
        check_settings(&review, &mut advice);
        if !findings.has_errors() && review.is_whole() {
            check_tree(&review, cluster, &mut advice);
            if let Some(running) = running {
                refresh::check(&review, running, &mut advice);
            }
        }
        drop_repeats(&findings, &mut advice);
        findings.extend(advice);
        causes::explain(&review, &mut findings.diagnostics);
    }
    allow::by_comments(&scheduler.files, &mut findings);
    let top = scheduler.files.scheduler.source.span(0..0);
    for diagnostic in findings.diagnostics.iter_mut().filter(|diagnostic| diagnostic.place.is_none()) {
        *diagnostic = diagnostic.clone().at(&top);
    }
    findings.diagnostics.sort_by(|a, b| order(a).cmp(&order(b)));
    findings
}

/// The checks of single settings, which hold even if Hadoop refuses others.
fn check_settings(review: &Review, advice: &mut Findings) {
    let checks = [
        keys::check,
        values::check,
        ignored::check,
        capacity::check,
        labels::check,
        users::check,
        tree::check,
        access::check,
        placement::check,
    ];
    checks.iter().for_each(|check| check(review, advice));
}

/// The checks of the whole tree, which mean nothing unless Hadoop accepts it.
fn check_tree(review: &Review, cluster: Option<&Cluster>, advice: &mut Findings) {
    let configured: shares::ByLabel = review.scheduler.configured().into_iter().collect();
    let limits = review.scheduler.limits(cluster.unwrap_or(&Cluster::default()));
    shares::check(review, &configured, advice);
    tree::try_creating(review, advice);
    figures::applications(review, &limits, advice);
    if !limits.total.is_zero() {
        figures::on_nodes(review, &limits, &configured, advice);
    }
    advice
        .diagnostics
        .extend(configured.get("").and_then(|figures| users::unreachable_maximum(review, figures)));
    advice.diagnostics.extend(placement::no_default_queue(review));
}

/// One mistake gets one diagnostic. So drops advice that loading gave already, advice on a value that it
/// refused, and the figures that follow from a misread capacity. What names the cause of an error stays.
fn drop_repeats(loaded: &Findings, advice: &mut Findings) {
    let said: FxHashSet<_> = loaded.diagnostics.iter().map(|it| (it.rule.name, it.key.as_deref())).collect();
    let errors = loaded.diagnostics.iter().filter(|it| it.is_error());
    let refused: FxHashMap<_, _> = errors.filter_map(|it| Some((it.key.as_deref()?, it.rule.name))).collect();
    let is_misread = |it: &&Diagnostic| it.rule.name == capacity::MISREAD_CAPACITY.name;
    let misread: FxHashSet<_> =
        advice.diagnostics.iter().filter(is_misread).map(|it| it.key.clone()).collect();

    advice.diagnostics.retain(|it| {
        let error = it.key.as_deref().and_then(|key| refused.get(key));
        let repeats_error = error.is_some_and(|&error| match it.rule.name {
            "duplicate-key" => false,
            "odd-queue-name" | "misread-capacity" => error != "children-sum",
            _ => true,
        });
        let follows = misread.contains(&it.key) && figures::RULES.contains(&it.rule);
        !repeats_error && !follows && !said.contains(&(it.rule.name, it.key.as_deref()))
    });
}

/// Errors first, then by place.
fn order(diagnostic: &Diagnostic) -> impl Ord {
    let place = diagnostic.place.as_ref().map(|label| (label.span.source().name(), label.span.range().start));
    (Reverse(diagnostic.severity), place, diagnostic.rule.name)
}
