//! A diff as tables of plain text, which the terminal and Markdown share.

use rustc_hash::FxHashMap;

use crate::conf::excerpt;
use crate::diagnostic::{Diagnostic, Findings};
use crate::diff::{Change, Diff, Effect, Extent, JobChange, JobEffect, ResourceChange};

/// How many queues a row names.
const MAX_NAMES: usize = 3;

pub struct Section {
    pub title: &'static str,
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

/// The tables that have a row.
pub fn sections(diff: &Diff) -> Vec<Section> {
    let Some(changes) = &diff.changes else { return Vec::new() };
    let queues = changes.queues.iter().map(|it| vec![it.queue.clone(), it.change.into()]);
    let landings =
        changes.placement.iter().map(|it| vec![it.subject.clone(), it.old.clone(), it.new.clone()]);
    let without_subject = |mut row: Vec<String>| {
        row.remove(1);
        row
    };
    let all = [
        section("Queues", ["queue", "change"], queues),
        section(
            "Resources",
            ["queue", "partition", "limit", "before", "after", "effect"],
            changes.resources.iter().map(resource),
        ),
        section(
            "Who may submit",
            ["queue", "before", "after"],
            grouped(&changes.access).map(without_subject),
        ),
        section("Where jobs that name no queue land", ["whose", "before", "after"], landings),
        section("Settings", ["queue", "setting", "before", "after"], grouped(&changes.settings)),
        section("Jobs", ["job", "queue", "before", "after", "effect"], diff.jobs.iter().map(job)),
    ];
    all.into_iter().flatten().collect()
}

/// Diagnostics and assumptions, for a format that shows no source lines.
pub fn of_findings(findings: &Findings) -> Vec<Section> {
    let problem = |it: &Diagnostic| {
        let place = it.place.as_ref().map(|label| label.span.to_string()).unwrap_or_default();
        vec![
            format!("{} {}", it.severity, it.rule.name),
            place,
            it.message.clone(),
            it.help.clone().unwrap_or_default(),
        ]
    };
    let assumptions = findings.assumptions.iter().map(|it| vec![it.key.clone(), it.needs.clone()]);
    let problems =
        section("Problems", ["rule", "place", "problem", "fix"], findings.diagnostics.iter().map(problem));
    problems.into_iter().chain(section("Assumptions", ["what", "must have"], assumptions)).collect()
}

/// `None` with no rows. Columns that are empty in every row are left out.
fn section<const N: usize>(
    title: &'static str,
    header: [&'static str; N],
    rows: impl Iterator<Item = Vec<String>>,
) -> Option<Section> {
    let (mut header, mut rows) = (header.to_vec(), rows.collect::<Vec<_>>());
    for column in (0..N).rev() {
        if rows.iter().all(|row| row[column].is_empty()) {
            header.remove(column);
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    (!rows.is_empty()).then_some(Section { title, header, rows })
}

fn resource(change: &ResourceChange) -> Vec<String> {
    let shown = |extent: &Option<Extent>| extent.as_ref().map_or("-".into(), Extent::to_string);
    let effect = match change.effect {
        Effect::Gains => "gains",
        Effect::Loses => "loses",
        Effect::Mixed => "mixed",
    };
    let ResourceChange { queue, partition, limit, old, new, .. } = change;
    vec![queue.clone(), partition.clone(), (*limit).into(), shown(old), shown(new), effect.into()]
}

fn job(change: &JobChange) -> Vec<String> {
    let JobChange { job, old_queue, new_queue, old, new, effect, .. } = change;
    let queue =
        if old_queue == new_queue { new_queue.clone() } else { format!("{old_queue}, then {new_queue}") };

    let effect = match effect {
        JobEffect::Unharmed => "",
        JobEffect::Unknown => "not known",
        JobEffect::StopsFitting => "stops fitting",
    };
    vec![job.clone(), queue, old.name().into(), new.name().into(), effect.into()]
}

/// One row for all the queues that change alike, as those that inherit a setting do.
fn grouped(changes: &[Change]) -> impl Iterator<Item = Vec<String>> {
    let mut groups: Vec<(&Change, Vec<&str>)> = Vec::new();
    let mut places = FxHashMap::default();
    for change @ Change { queue, subject, old, new } in changes {
        let place = *places.entry((queue.is_some(), subject, old, new)).or_insert(groups.len());
        if place == groups.len() {
            groups.push((change, Vec::new()));
        }
        groups[place].1.extend(queue.as_deref());
    }
    groups.into_iter().map(|(Change { subject, old, new, .. }, queues)| {
        let names = match queues.split_at_checked(MAX_NAMES) {
            Some((named, more @ [_, ..])) => format!("{} and {} more", named.join(", "), more.len()),
            _ => queues.join(", "),
        };
        vec![names, subject.clone(), excerpt(old).into(), excerpt(new).into()]
    })
}
