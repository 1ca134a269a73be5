//! What a refresh accepts, but does not do.

use super::review::{Review, beside, quoted, written};
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, rules};
use crate::queue::Scheduler;

rules! {
    NEEDS_RESTART: Warning "needs-restart", "A refresh accepts this change, but does not apply it",
        "The calculator, the minimum allocation, the switches of asynchronous and multi-node scheduling, and \
        `allow-zero-capacity-sum` on an existing parent are read only at start. After a change of queue mode, the \
        queues' figures can be stale until a restart.";
    STAYS_STOPPED: Warning "stays-stopped", "Removing `state` does not restart a queue",
        "On a refresh, a queue with no `state` keeps the one that it has. Set it to RUNNING.";
    RESTART_FAILS: Warning "restart-fails", "The refresh works, but the next restart or failover will not",
        "Hadoop makes some checks only at start, and makes others against an empty cluster then.";
}

/// The keys that are read only at start, with their defaults where all versions have the same.
const START_ONLY: [(&str, Option<&str>); 11] = [
    (
        "yarn.scheduler.capacity.resource-calculator",
        Some("org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"),
    ),
    ("yarn.scheduler.capacity.legacy-queue-mode.enabled", Some("true")),
    ("yarn.scheduler.capacity.multi-node-placement-enabled", Some("false")),
    ("yarn.scheduler.capacity.schedule-asynchronously.enable", None),
    ("yarn.scheduler.capacity.schedule-asynchronously.maximum-threads", Some("1")),
    ("yarn.scheduler.capacity.schedule-asynchronously.maximum-pending-backlogs", Some("100")),
    ("yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms", Some("5")),
    ("yarn.scheduler.minimum-allocation-mb", Some("1024")),
    ("yarn.scheduler.minimum-allocation-vcores", Some("1")),
    ("yarn.acl.enable", Some("false")),
    ("yarn.node-labels.enabled", Some("false")),
];

/// Compares the refreshed scheduler of `review` with the one that was `running`.
pub fn check(review: &Review, running: &Scheduler, findings: &mut Findings) {
    let scheduler = review.scheduler;
    let change = |key: &str, default| needs_restart(running, scheduler, key, default);
    findings.diagnostics.extend(START_ONLY.iter().filter_map(|&(key, default)| change(key, default)));
    for id in scheduler.ids() {
        let path = &scheduler[id].path;
        let Some(old) = running.find(path).map(|id| &running[id]) else { continue };
        if !old.children.is_empty() {
            findings
                .diagnostics
                .extend(change(&format!("{PREFIX}{path}.allow-zero-capacity-sum"), Some("false")));
        }
        let is_parent_running = scheduler[id].parent.is_none_or(|parent| scheduler[parent].running.value);
        if !scheduler[id].running.value && is_parent_running && review.own(id, "state").is_none() {
            let message = format!("{path} stays stopped, though nothing in this file stops it");
            let warning = review.on_queue(&STAYS_STOPPED, id, &["capacity"], message);
            let warning = beside(warning, old.running.origin.as_ref(), "stopped here");
            findings.report(
                warning
                    .key(format!("{PREFIX}{path}.state"))
                    .help(format!("set {PREFIX}{path}.state to RUNNING")),
            );
        }
    }
}

fn needs_restart(old: &Scheduler, new: &Scheduler, key: &str, default: Option<&str>) -> Option<Diagnostic> {
    let (before, after) = (old.conf.property(key), new.conf.property(key));
    let [was, is] = [before, after].map(|property| property.map(|property| written(property)).or(default));
    // A refresh does not read core-site.xml, so a key from there only seems to be gone.
    let is_in_core_site =
        || new.files.core_site.iter().flat_map(|site| &site.properties).any(|property| &*property.key == key);
    if was.map(str::to_lowercase) == is.map(str::to_lowercase) || after.is_none() && is_in_core_site() {
        return None;
    }
    let [was, is] = [was, is].map(|value| value.map_or_else(|| "its default".to_owned(), quoted));
    let when = if key.contains("queue-mode") {
        "now, but the queues' figures may be stale until"
    } else {
        "only at"
    };
    let message =
        format!("{} goes from {was} to {is} {when} the next restart", key.trim_start_matches(PREFIX));
    let warning = Diagnostic::new(&NEEDS_RESTART, message).on(&after.or(before)?.origin());
    Some(warning.help("restart the ResourceManager, or fail over to one that was restarted"))
}

/// The errors of a start on the new files, as warnings on a refresh that works.
pub fn restart_failures(at_start: Findings) -> impl Iterator<Item = Diagnostic> {
    at_start.diagnostics.into_iter().filter(Diagnostic::is_error).map(|error| Diagnostic {
        rule: &RESTART_FAILS,
        severity: RESTART_FAILS.severity,
        message: format!("the next restart will fail: {}", error.message),
        ..error
    })
}
