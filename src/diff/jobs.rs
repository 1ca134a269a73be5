//! Jobs before and after a change.

use serde::Serialize;

use super::{Question, Sides, unreported};
use crate::diagnostic::Findings;
use crate::fit::{Verdict, fit};
use crate::job::Job;

/// One job before and after.
#[derive(Clone, Debug, Serialize)]
pub struct JobChange {
    /// The job's name.
    pub job: String,
    /// The queue that it lands in before.
    pub old_queue: String,
    /// The queue that it lands in after.
    pub new_queue: String,
    /// Its verdict before.
    #[serde(serialize_with = "by_name")]
    pub old: Verdict,
    /// The worse of its verdicts after a refresh and after a restart.
    #[serde(serialize_with = "by_name")]
    pub new: Verdict,
    /// What the two come to.
    pub effect: JobEffect,
    /// The limit that binds after, if the job does not fit then.
    pub reason: Option<String>,
}

/// Whether a change takes a job's place away, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum JobEffect {
    /// It fits after, or did not fit before.
    Unharmed,
    /// We lack something that decides it.
    Unknown,
    /// It did or may have fitted before, and does not after.
    StopsFitting,
}

pub(super) fn compare(question: &Question, sides: &Sides, findings: &mut Findings) -> Vec<JobChange> {
    let nodes = question.cluster.filter(|_| !question.jobs.is_empty()).map(unreported);
    let change = |job: &Job| {
        let ways = [&sides.refreshed, &sides.started].into_iter().flatten().filter(|_| sides.old_starts);
        let after =
            ways.map(|new| fit(new, nodes.as_ref(), job, question.user)).max_by_key(|it| it.verdict)?;
        let before = fit(&sides.old, question.cluster, job, question.user);
        after.assumptions.into_iter().for_each(|assumption| findings.assume(assumption));
        let effect = match (before.verdict, after.verdict) {
            (Verdict::MayStall | Verdict::Never, _) | (_, Verdict::Fits | Verdict::Borrows) => {
                JobEffect::Unharmed
            }
            (_, Verdict::Unknown) => JobEffect::Unknown,
            (_, Verdict::MayStall | Verdict::Never) => JobEffect::StopsFitting,
        };
        let reason = after.reasons.into_iter().next().filter(|_| !after.verdict.is_yes());
        Some(JobChange {
            job: job.name.clone(),
            old_queue: before.queue,
            new_queue: after.queue,
            old: before.verdict,
            new: after.verdict,
            effect,
            reason: reason.map(|reason| format!("{}: {}", reason.limit.name(), reason.message)),
        })
    };
    question.jobs.iter().filter_map(change).collect()
}

fn by_name<S: serde::Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(verdict.name())
}
