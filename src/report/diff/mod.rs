//! What a change does, for people, for a pull request and as JSON.

mod edited;
mod sections;

pub use edited::{Edited, Fate};

use std::fmt::Write;

use serde::Serialize;

use super::{diagnostics, escape, table};
use crate::diagnostic::{Assumption, printable};
use crate::diff::{Changes, Diff, JobChange, JobEffect, Verdict};
use crate::version::Version;
use sections::sections;

/// The most rows that one table shows. GitHub refuses a comment of over 65,536 characters.
const MAX_ROWS: usize = 100;

/// A [`Diff`], with what else its reader has to know.
#[derive(Debug)]
pub struct Report {
    /// The answer of one version.
    pub diff: Diff,
    /// Whether amounts were worked out on a cluster.
    pub has_cluster: bool,
    /// Each version with its answer in words, if they do not agree.
    pub disagreement: Vec<(Version, &'static str)>,
}

impl Report {
    /// For a terminal.
    pub fn human(&self) -> String {
        let mut text = diagnostics::human(&self.diff.findings.diagnostics);
        for section in sections(&self.diff) {
            let more = left_out(section.rows.len());
            let rows = table::plain(&section.header, section.rows.into_iter().take(MAX_ROWS));
            let _ = writeln!(text, "{}\n{rows}{more}", section.title);
        }
        text += &diagnostics::assumptions(&self.diff.findings.assumptions);
        text.extend(self.summary().iter().map(|sentence| format!("{}\n", printable(sentence))));
        text
    }

    /// For a comment on a pull request.
    pub fn markdown(&self) -> String {
        let mut text = format!("### Scheduler change\n\n{}\n", escape::markdown(&self.summary().join(" ")));
        let findings = &self.diff.findings;
        for section in sections::of_findings(findings).into_iter().chain(sections(&self.diff)) {
            let _ = write!(text, "\n#### {}\n\n", section.title);
            text += &markdown_row(section.header.iter().copied());
            let _ = writeln!(text, "{}|", "|---".repeat(section.header.len()));
            text.extend(
                section.rows.iter().take(MAX_ROWS).map(|row| markdown_row(row.iter().map(String::as_str))),
            );
            if section.rows.len() > MAX_ROWS {
                let _ = write!(text, "\n{}", left_out(section.rows.len()));
            }
        }
        text
    }

    /// For programs.
    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Json<'a> {
            hadoop: Version,
            old_accepted: bool,
            accepted: bool,
            refresh_accepted: bool,
            refresh_is_enough: bool,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            disagreement: &'a [(Version, &'static str)],
            changes: &'a Option<Changes>,
            jobs: &'a [JobChange],
            assumptions: &'a [Assumption],
            diagnostics: diagnostics::Json<'a>,
        }
        let Diff { version, verdict, findings, changes, refresh_is_enough, jobs } = &self.diff;
        Json {
            hadoop: *version,
            old_accepted: verdict.old_starts,
            accepted: verdict.new_starts,
            refresh_accepted: verdict.refreshes,
            refresh_is_enough: *refresh_is_enough,
            disagreement: &self.disagreement,
            changes,
            jobs,
            assumptions: &findings.assumptions,
            diagnostics: diagnostics::Json(&findings.diagnostics),
        }
    }

    /// The answer, a sentence at a time.
    fn summary(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        match &self.diff.changes {
            Some(changes) if changes.is_empty() => sentences.push("Nothing changes.".into()),
            Some(changes) if changes.resources.is_empty() => {
                sentences.push("No queue's resources change.".into())
            }
            Some(_) if !self.has_cluster => {
                sentences.push("These are limits as configured; --nodes gives amounts on a cluster.".into());
            }
            _ => {}
        }
        let harmed = self.diff.jobs.iter().filter(|job| job.effect != JobEffect::Unharmed);
        if !self.diff.jobs.is_empty() && harmed.clone().count() == 0 {
            sentences.push("No job stops fitting.".into());
        }
        sentences.extend(harmed.take(MAX_ROWS).map(|JobChange { job, effect, reason, .. }| {
            let fate = if *effect == JobEffect::Unknown { "may stop fitting" } else { "stops fitting" };
            format!("{job} {fate}. {}", reason.as_deref().unwrap_or_default())
        }));
        if self.disagreement.is_empty() {
            sentences.push(format!("Hadoop {} {}.", self.diff.version, self.fate()));
        } else {
            sentences.extend(
                self.disagreement.iter().map(|(version, words)| format!("Hadoop {version} {words}.")),
            );
            sentences.push("Say which one you run with --hadoop.".into());
        }
        sentences
    }

    fn fate(&self) -> &'static str {
        match self.diff.verdict {
            Verdict { new_starts: true, refreshes: true, .. } if !self.diff.refresh_is_enough => {
                "accepts a refresh, but leaves part of the change for a restart"
            }
            verdict => in_words(verdict),
        }
    }
}

/// What a version does, after its name.
pub fn in_words(Verdict { old_starts, new_starts, refreshes }: Verdict) -> &'static str {
    match (old_starts, new_starts, refreshes) {
        (false, true, _) => "starts on the new settings but not on the old ones, so nothing is compared",
        (false, false, _) => "starts on neither the old settings nor the new ones",
        (true, true, true) => "takes this with yarn rmadmin -refreshQueues",
        (true, true, false) => "refuses a refresh to the new settings, but would restart on them",
        (true, false, true) => "accepts a refresh, but would not start again on the new settings",
        (true, false, false) => "refuses the new settings",
    }
}

fn markdown_row<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    cells.map(|cell| format!("| {} ", escape::markdown(cell))).collect::<String>() + "|\n"
}

fn left_out(rows: usize) -> String {
    match rows.saturating_sub(MAX_ROWS) {
        0 => String::new(),
        more => format!("... and {more} more; --format json lists them all.\n"),
    }
}
