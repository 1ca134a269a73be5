//! The smallest change of settings under which a job fits: lift the binding limit just enough, and repeat.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Change;
use super::levers::Lever;
use crate::cluster::Cluster;
use crate::diagnostic::Findings;
use crate::fit::{Answer, Limit, Planner, Reason};
use crate::job::Job;
use crate::queue::{Scheduler, User};

/// More limits than this in a row is a new design of the queues, not a remedy.
const MOST_LIMITS: usize = 5;

/// Settings, and what follows from them.
struct Trial {
    set: BTreeMap<String, String>,
    scheduler: Scheduler,
    answer: Answer,
}

pub fn smallest(planner: &Planner, job: &Job, user: &User, answer: &Answer) -> Option<Change> {
    let cluster = planner.cluster().map(|cluster| unpinned(planner.scheduler, cluster));
    let original = planner.scheduler;
    let attempt = |set: BTreeMap<String, String>| {
        let (scheduler, findings) =
            Scheduler::start(&original.files.with("the remedy", &set), original.version);
        // Settings rebuilt from a live ResourceManager may have errors of their own.
        let valid = !findings.has_errors()
            || errors(&findings) <= errors(&Scheduler::start(&original.files, original.version).1);
        valid.then(|| Trial {
            answer: planner.answer_under(&scheduler, cluster.as_deref(), job, user),
            set,
            scheduler,
        })
    };

    let mut best: Option<Trial> = None;
    for _ in 0..MOST_LIMITS {
        let (scheduler, answer) =
            best.as_ref().map_or((original, answer), |trial| (&trial.scheduler, &trial.answer));
        let mut reasons = answer.reasons.iter().filter(|reason| !reason.only_now);
        let (reason, lever) =
            reasons.find_map(|reason| Some((reason, Lever::for_reason(scheduler, answer, reason)?)))?;
        let lifted = |notch: i64| {
            let mut set = best.as_ref().map(|trial| trial.set.clone()).unwrap_or_default();
            set.extend((lever.settings)(notch));
            attempt(set).filter(|trial| !trial.answer.reasons.iter().any(|other| is_same(other, reason)))
        };
        let trial = least(lever.last_notch, lifted)?;
        if trial.answer.verdict.is_yes() {
            return Some(Change::Setting { set: trial.set });
        }
        best = Some(trial);
    }
    None
}

/// The result of the lowest notch that has one. Low notches are the likely ones, so it doubles before it halves.
fn least<T>(last: i64, attempt: impl Fn(i64) -> Option<T>) -> Option<T> {
    let (mut failed, mut high) = (-1, 0);
    let mut found = loop {
        match attempt(high) {
            Some(found) => break found,
            None if high >= last => return None,
            None => (failed, high) = (high, (high * 2 + 1).min(last)),
        }
    };
    while high - failed > 1 {
        let middle = failed + (high - failed) / 2;
        match attempt(middle) {
            Some(lower) => (found, high) = (lower, middle),
            None => failed = middle,
        }
    }
    Some(found)
}

fn is_same(a: &Reason, b: &Reason) -> bool {
    let resource = |reason: &Reason| reason.figures.as_ref().map(|figures| figures.resource.clone());
    let by_resource = a.limit == Limit::MaximumAllocation;
    (a.limit, &a.queue, &a.partition) == (b.limit, &b.queue, &b.partition)
        && (!by_resource || resource(a) == resource(b))
}

fn errors(findings: &Findings) -> usize {
    findings.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
}

/// Limits that a ResourceManager reported do not follow a change of settings. If we arrive at the same
/// figures ourselves they can go; if not they stay, and no change of a maximum is offered.
fn unpinned<'a>(scheduler: &Scheduler, cluster: &'a Cluster) -> Cow<'a, Cluster> {
    if cluster.reported.is_empty() {
        return Cow::Borrowed(cluster);
    }
    let bare = Cluster { nodes: cluster.nodes.clone(), ..Cluster::default() };
    let bounds = |cluster: &Cluster| {
        let queues = scheduler.limits(cluster).partitions.into_iter().flat_map(|partition| partition.queues);
        queues.map(|effective| (effective.min, effective.max)).collect::<Vec<_>>()
    };
    if bounds(&bare) == bounds(cluster) { Cow::Owned(bare) } else { Cow::Borrowed(cluster) }
}

#[cfg(test)]
mod tests {
    use super::least;

    #[test]
    fn the_lowest_notch_is_found_wherever_it_lies() {
        for lowest in 0..=20 {
            assert_eq!(least(20, |notch| (notch >= lowest).then_some(notch)), Some(lowest));
        }
        assert_eq!(least(20, |notch| (notch > 20).then_some(notch)), None);
    }
}
