//! The answer of `fit`, for people.

use anstyle::{AnsiColor, Style};

use super::Report;
use crate::conf::PREFIX;
use crate::diagnostic::{count, printable};
use crate::fit::{Now, Reason, Standing, Verdict};
use crate::report::{diagnostics, table};
use crate::resource::{MEMORY, VCORES, display_amount, short_name};

const WIDTH: usize = 100;
const BOLD: Style = Style::new().bold();

impl Report {
    /// The whole report, styled for `anstream`.
    pub fn human(&self) -> String {
        let answer = &self.answer;
        let (now, always): (Vec<&Reason>, Vec<&Reason>) =
            answer.reasons.iter().partition(|reason| reason.only_now);
        let explained = |it| reason(it, self.conf.is_some());
        let mut paragraphs = vec![diagnostics::human(&self.errors), self.headline()];
        paragraphs.extend(answer.standings.iter().map(standing));
        paragraphs.extend(always.into_iter().map(explained));
        paragraphs.extend(self.now());
        paragraphs.extend(now.into_iter().map(explained));
        paragraphs.extend([self.remedy_list(), diagnostics::assumptions(&answer.assumptions), self.footer()]);
        let paragraphs = paragraphs.iter().map(|text| text.trim_end()).filter(|text| !text.is_empty());
        paragraphs.collect::<Vec<_>>().join("\n\n") + "\n"
    }

    fn headline(&self) -> String {
        let (job, queue) = (printable(&self.job), printable(&self.answer.queue));
        let all: u64 = 1 + self.answer.plan.roles.iter().map(|role| u64::from(role.instances)).sum::<u64>();
        let (color, start, rest) = match self.answer.verdict {
            Verdict::Fits => (
                AnsiColor::Green,
                format!("{job} fits {queue}"),
                format!(": all {all} containers are within its guarantee"),
            ),
            Verdict::Borrows => {
                let rest =
                    format!(": all {all} containers are granted, but other queues can delay or preempt them");
                (AnsiColor::Green, format!("{job} fits {queue} above its guarantee"), rest)
            }
            Verdict::MayStall => (
                AnsiColor::Yellow,
                format!("{job} may stall in {queue}"),
                ": it depends on which nodes report first".to_owned(),
            ),
            Verdict::Unknown => {
                (AnsiColor::Yellow, format!("It is not known whether {job} fits {queue}"), String::new())
            }
            Verdict::Never => {
                let rest = match self.answer.most_granted {
                    None => String::new(),
                    Some(0) => ": not even its application master would start".to_owned(),
                    Some(some) if some + 1 == all => {
                        format!(": {some} of {all} containers would start, and the last would wait for ever")
                    }
                    Some(some) => {
                        format!(": {some} of {all} containers would start, and the rest would wait for ever")
                    }
                };
                (AnsiColor::Red, format!("{job} does not fit {queue}"), rest)
            }
        };
        let style = BOLD.fg_color(Some(color.into()));
        textwrap::fill(&format!("{style}{start}{style:#}{rest}."), WIDTH)
    }

    fn now(&self) -> Option<String> {
        let words = match self.answer.now.filter(|_| self.answer.verdict != Verdict::Never)? {
            Now::Starts => "it starts at once",
            Now::MayWait => "it may have to wait",
            Now::Waits => "it cannot start until others let go",
        };
        Some(format!("{BOLD}With the present usage, {words}.{BOLD:#}"))
    }

    fn remedy_list(&self) -> String {
        let mut lines = Vec::new();
        for remedy in &self.remedies {
            lines.push(format!("  - {}", printable(&remedy.message)));
            lines.extend(self.set_command(remedy).map(|command| format!("      {}", printable(&command))));
        }
        if lines.is_empty() {
            String::new()
        } else {
            format!("{BOLD}It would fit:{BOLD:#}\n{}", lines.join("\n"))
        }
    }

    fn footer(&self) -> String {
        let roles = &self.answer.plan.roles;
        let order: Vec<String> = roles.iter().map(|role| role.role.to_string()).collect();
        if self.answer.verdict.is_yes() && roles.len() > 1 {
            format!(
                "Predicted for Hadoop {}, asking for {} in the order {}.",
                self.version,
                count(roles.len(), "role"),
                order.join(", ")
            )
        } else {
            format!("Predicted for Hadoop {}.", self.version)
        }
    }
}

fn standing(standing: &Standing) -> String {
    let Standing { partition, demand, guarantee, maximum } = standing;
    let mut names: Vec<&str> =
        demand.iter().filter(|&(_, amount)| amount > 0).map(|(name, _)| name).collect();
    names.sort_by_key(|&name| (name != MEMORY, name != VCORES));
    let row = |name: &str| {
        let amounts = [demand, guarantee, maximum].map(|amounts| display_amount(name, amounts.get(name)));
        [short_name(name).to_owned()].into_iter().chain(amounts).collect()
    };
    let corner = if partition.is_empty() { String::new() } else { format!("label {partition}") };
    table::plain(&[&corner, "job", "guarantee", "queue maximum"], names.into_iter().map(row))
}

/// Settings that stand in no file have no line to open.
fn reason(reason: &Reason, in_file: bool) -> String {
    let message = printable(&reason.message);
    let stop = if message.ends_with(['.', '?']) { "" } else { "." };
    let text = textwrap::fill(&format!("{BOLD}{}{BOLD:#}: {message}{stop}", reason.limit.name()), WIDTH);
    let Some(origin) = &reason.origin else { return text };
    let key = origin.key.strip_prefix(PREFIX).unwrap_or(&origin.key);
    let value: String = origin.span.text().trim().chars().take(WIDTH).collect();
    let place = if in_file { origin.span.to_string() } else { origin.span.source().name().to_owned() };
    format!("{text}\n  --> {}", printable(&format!("{place}  {key} = {value}")))
}
