//! Our answer to one case against Hadoop's.

use std::collections::BTreeSet;

use yarnfit::diagnostic::{Diagnostic, Findings};
use yarnfit::fit::{Answer, Now, Verdict, fit};
use yarnfit::lint;
use yarnfit::queue::{Limits, Scheduler};
use yarnfit::resource::{Amounts, Calculator, MEMORY};
use yarnfit::version::Version;

use super::{Case, Outcome, Recorded, Submission};

/// How an answer falls short, from worst to least bad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Miss {
    WrongYes,
    WrongNo,
    WrongFigure,
    Inconsistent,
    Panic,
    /// `unknown`, or "it depends" where every trial on Hadoop ended the same way.
    Hedge,
}

pub type Agreement = Result<(), (Miss, String)>;

pub fn compare(case: &Case, version: Version) -> Agreement {
    let hadoop = &case.hadoop[&version];
    match &case.job {
        Some(submission) => compare_fit(case, submission, version, hadoop),
        None => compare_configuration(case, version, hadoop),
    }
}

fn compare_configuration(case: &Case, version: Version, hadoop: &Recorded) -> Agreement {
    let scratch = tempfile::tempdir().unwrap();
    let files = case.files.load(&scratch.path().join("conf"));
    let findings = match &case.previous {
        Some(previous) => {
            let (running, at_start) = Scheduler::start(&previous.load(&scratch.path().join("old")), version);
            compare_verdict(&at_start, &Recorded { accepted: true, ..Recorded::default() })?;
            lint::validate_refresh(&running, &files, Some(&case.cluster())).findings
        }
        None => lint::validate(&files, version, None),
    };
    compare_verdict(&findings, hadoop)?;
    if hadoop.queues.is_empty() {
        return Ok(());
    }
    compare_limits(&Scheduler::start(&files, version).0.limits(&case.cluster()), hadoop)
}

fn compare_verdict(findings: &Findings, hadoop: &Recorded) -> Agreement {
    match findings.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        None if !hadoop.accepted => return Err((Miss::WrongYes, hadoop.error.clone())),
        Some(error) if hadoop.accepted => return Err((Miss::WrongNo, error.message.clone())),
        _ => {}
    }
    let silent = |diagnostic: &&Diagnostic| diagnostic.message.trim().is_empty();
    match findings.diagnostics.iter().find(silent) {
        Some(diagnostic) => Err((Miss::Inconsistent, format!("{} has no message", diagnostic.rule.name))),
        None => Ok(()),
    }
}

fn compare_limits(limits: &Limits, hadoop: &Recorded) -> Agreement {
    let scheduler = limits.scheduler;
    let ours: BTreeSet<_> = scheduler.queues.iter().map(|queue| &queue.path).collect();
    same("queues", ours, hadoop.queues.keys().collect())?;
    for id in scheduler.ids() {
        let path = &scheduler[id].path;
        for (label, theirs) in &hadoop.queues[path] {
            let Some(partition) = limits.partition(label) else {
                return Err((Miss::WrongFigure, format!("no partition '{label}'")));
            };
            let ours = limits.of(id, partition);
            for (bound, ours, theirs) in [("min", &ours.min, &theirs.min), ("max", &ours.max, &theirs.max)] {
                let ours = scheduler.global.types.amounts(ours);
                same(&format!("{path} '{label}' {bound}"), nonzero(&ours), nonzero(theirs))?;
            }
        }
    }
    Ok(())
}

fn compare_fit(case: &Case, submission: &Submission, version: Version, hadoop: &Recorded) -> Agreement {
    let scratch = tempfile::tempdir().unwrap();
    let (scheduler, findings) = Scheduler::start(&case.files.load(scratch.path()), version);
    compare_verdict(&findings, &Recorded { accepted: true, ..Recorded::default() })?;
    let answer = fit(&scheduler, Some(&case.cluster()), &submission.job(), &submission.user());
    let reason = answer.reasons.first().map(|reason| reason.message.as_str());
    if !answer.verdict.is_yes() && reason.is_none() {
        return Err((Miss::Inconsistent, format!("{:?} without a reason", answer.verdict)));
    }
    let why = format!("{}{}", reason.unwrap_or_default(), hadoop.error);
    let mut ours = match answer.verdict {
        Verdict::Fits | Verdict::Borrows => Outcome::Always,
        Verdict::MayStall => Outcome::Sometimes,
        Verdict::Never => Outcome::Never,
        Verdict::Unknown => return Err((Miss::Hedge, format!("unknown: {why}"))),
    };
    compare_outcome("idle", ours, hadoop.idle.or(hadoop.outcome), &why)?;
    if !case.running.is_empty() && ours != Outcome::Never {
        ours = match answer.now {
            Some(Now::Starts) => Outcome::Always,
            Some(Now::MayWait) => Outcome::Sometimes,
            Some(Now::Waits) => Outcome::Never,
            None => return Err((Miss::Inconsistent, "usage is given, and `now` is not".into())),
        };
        compare_outcome("now", ours, hadoop.outcome, &why)?;
    }
    if ours != Outcome::Always {
        return Ok(());
    }
    compare_grant(&answer, scheduler.global.calculator.value, hadoop)
}

fn compare_outcome(when: &str, ours: Outcome, theirs: Option<Outcome>, why: &str) -> Agreement {
    let theirs = theirs.expect("a job's answer has an outcome");
    let miss = match ours {
        _ if ours == theirs => return Ok(()),
        Outcome::Always => Miss::WrongYes,
        Outcome::Never => Miss::WrongNo,
        Outcome::Sometimes => Miss::Hedge,
    };
    Err((miss, format!("{when} {ours:?}, Hadoop {theirs:?}: {why}")))
}

/// The details of a yes.
fn compare_grant(answer: &Answer, calculator: Calculator, hadoop: &Recorded) -> Agreement {
    let order: Vec<_> = answer.plan.roles.iter().map(|request| request.role.name()).collect();
    let trials = hadoop.orders[&order.join(",")];
    if trials.complete != trials.trials {
        return Err((Miss::WrongYes, format!("asking in the order {order:?} gave {trials:?}")));
    }
    same("queue", &answer.queue, &hadoop.queue)?;
    same("demand", nonzero(&answer.demand), nonzero(&hadoop.granted))?;
    // A job that may stall on an idle cluster can still be sure to start on a busy one.
    let Some(guarantee) = hadoop.guarantee.as_ref().filter(|_| answer.verdict.is_yes()) else {
        return Ok(());
    };
    let mut counted =
        hadoop.granted.iter().filter(|&(name, _)| name == MEMORY || calculator == Calculator::Dominant);
    let inside = counted.all(|(name, amount)| amount <= guarantee.get(name));
    same("within the guarantee", answer.verdict == Verdict::Fits, inside)
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, ours: T, theirs: T) -> Agreement {
    if ours == theirs {
        Ok(())
    } else {
        Err((Miss::WrongFigure, format!("{what}: {ours:?}, Hadoop {theirs:?}")))
    }
}

fn nonzero(amounts: &Amounts) -> Vec<(&str, i64)> {
    amounts.iter().filter(|&(_, amount)| amount != 0).collect()
}
