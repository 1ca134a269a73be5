//! The whole answer of `validate`, in each format.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Json, assumptions, github, human, sarif};
use crate::diagnostic::{Assumption, Diagnostic, Findings, Severity, count, printable};
use crate::version::Version;

/// What was found on one or more configurations.
#[derive(Debug, Default)]
pub struct Validation {
    /// Whether a warning fails the check.
    pub strict: bool,
    /// Each configuration's verdict, with the sentence that states it.
    pub results: Vec<(Outcome, String)>,
    /// The findings on all of them.
    pub findings: Findings,
}

/// Hadoop's verdict on one configuration.
#[derive(Debug)]
pub struct Outcome {
    /// The configuration, as the user named it.
    pub conf: String,
    /// The version whose answer is printed.
    pub version: Version,
    /// Each version that was tried, and whether it accepts.
    pub verdicts: Vec<(Version, bool)>,
    /// Whether the question was about a refresh.
    pub refresh: bool,
    /// For a refresh: whether a restart would take the files.
    pub restarts: Option<bool>,
}

impl Validation {
    /// Adds one configuration.
    pub fn add(&mut self, outcome: Outcome, findings: Findings) {
        let sentence = outcome.sentence(&findings.diagnostics);
        self.results.push((outcome, sentence));
        self.findings.extend(findings);
    }

    /// Whether the check passes. `None` if that depends on the version of Hadoop.
    pub fn passes(&self) -> Option<bool> {
        self.accepted().map(|accepted| accepted && !self.fails_strictly())
    }

    /// For people, styled for `anstream`.
    pub fn human(&self) -> String {
        [human(&self.findings.diagnostics), assumptions(&self.findings.assumptions), self.summary()].concat()
    }

    /// As a JSON document.
    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Document<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a str>,
            hadoop: Option<Version>,
            accepted: bool,
            results: Vec<Value>,
            assumptions: &'a [Assumption],
            diagnostics: Json<'a>,
        }
        let dispute = self.results.iter().find(|(outcome, _)| outcome.accepted().is_none());
        Document {
            error: dispute.map(|(_, sentence)| sentence.as_str()),
            hadoop: self.version(),
            accepted: self.accepted() == Some(true),
            results: self.results.iter().map(|(outcome, _)| outcome.json()).collect(),
            assumptions: &self.findings.assumptions,
            diagnostics: Json(&self.findings.diagnostics),
        }
    }

    /// As a SARIF log.
    pub fn sarif(&self) -> impl Serialize {
        let Findings { diagnostics, assumptions, .. } = &self.findings;
        sarif(
            diagnostics,
            json!({ "hadoop": self.version(), "accepted": self.accepted(), "assumptions": assumptions }),
        )
    }

    /// As GitHub annotations, followed by the verdict for the log.
    pub fn github(&self) -> String {
        let closing = assumptions(&self.findings.assumptions) + &self.summary();
        github(&self.findings.diagnostics) + &github::log(&closing)
    }

    fn accepted(&self) -> Option<bool> {
        self.results.iter().try_fold(true, |all, (outcome, _)| Some(outcome.accepted()? && all))
    }

    fn fails_strictly(&self) -> bool {
        self.strict
            && self.findings.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Warning)
    }

    /// The version whose answer this is, unless versions disagree.
    fn version(&self) -> Option<Version> {
        self.accepted().and(self.results.first()).map(|(outcome, _)| outcome.version)
    }

    fn summary(&self) -> String {
        let line = |(outcome, sentence): &(Outcome, String)| match self.results.len() {
            1 => format!("{sentence}\n"),
            _ => format!("{}: {sentence}\n", printable(&outcome.conf)),
        };
        let strict = self.accepted() == Some(true) && self.fails_strictly();
        self.results
            .iter()
            .map(line)
            .chain(strict.then(|| "With --strict, a warning fails.\n".to_owned()))
            .collect()
    }
}

impl Outcome {
    /// `None` if the versions disagree.
    fn accepted(&self) -> Option<bool> {
        let all = |verdict| self.verdicts.iter().all(|&(_, accepts)| accepts == verdict);
        [true, false].into_iter().find(|&verdict| all(verdict))
    }

    fn sentence(&self, diagnostics: &[Diagnostic]) -> String {
        let action = if self.refresh { "refresh to" } else { "start on" };
        let versions = |verdict| {
            let matching = self.verdicts.iter().filter(|&&(_, accepts)| accepts == verdict);
            matching.map(|(version, _)| version.to_string()).collect::<Vec<_>>().join(" and ")
        };
        let Some(accepted) = self.accepted() else {
            let (yes, no) = (versions(true), versions(false));
            return format!(
                "Hadoop {yes} will {action} this file, but {no} will not. Name your version with --hadoop."
            );
        };
        let restart = match (accepted, self.restarts) {
            (false, Some(true)) => " A restart would take it.",
            (false, Some(false)) => " A restart would fail too.",
            _ => "",
        };
        let will = if accepted { "will" } else { "will not" };
        format!("Hadoop {} {will} {action} this file{}.{restart}", self.version, tally(diagnostics))
    }

    fn json(&self) -> Value {
        let mut result = json!({ "conf": self.conf, "accepted": self.accepted() == Some(true) });
        if let Some(restarts) = self.restarts {
            result["restart_accepted"] = restarts.into();
        }
        if self.verdicts.len() > 1 {
            result["versions"] =
                self.verdicts.iter().map(|&(version, accepts)| (version.to_string(), accepts)).collect();
        }
        result
    }
}

/// `: 1 error, 2 notes`, or nothing.
fn tally(diagnostics: &[Diagnostic]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let number = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
        (number > 0).then(|| count(number, &severity.to_string()))
    });
    let counts = counts.collect::<Vec<_>>().join(", ");
    if counts.is_empty() { counts } else { format!(": {counts}") }
}
