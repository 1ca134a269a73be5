//! Values that are lost, or not read as written.

use std::sync::Arc;

use super::keys::catalog::Value;
use super::review::{Entry, Review, on_key, quoted, written};
use crate::conf::{PREFIX, Property, View};
use crate::diagnostic::{Diagnostic, Findings, Severity, rules};

rules! {
    DUPLICATE_KEY: Warning "duplicate-key", "A key is set twice, and one value is lost",
        "The last value wins, unless an earlier one is `final`. This is a note if the values are the same, or if \
        the scheduler file overrides a site file.";
    EMPTY_VALUE: Warning "empty-value", "An empty value sets nothing",
        "Hadoop drops a property whose value is empty, so an earlier value or the default stays in force. To give \
        an ACL nobody, or a queue no labels, write a single blank. This is a note where it hides nothing.";
    BAD_BOOLEAN: Warning "bad-boolean", "A switch is neither `true` nor `false`",
        "Hadoop takes any other word, such as `yes` or `1`, as if the key were not set.";
    LATE_NUMBER: Warning "late-number", "A value that is read after the start is not a whole number",
        "Hadoop parses some numbers only when it needs them: a user's `max-parallel-apps` when that user submits, \
        `max-queues` when a queue is created. The ResourceManager starts, and fails then.";
    START_ONLY_FILE: Warning "start-only-file", "A scheduler setting stands in core-site.xml",
        "The scheduler sees `core-site.xml` when it starts, but not on `yarn rmadmin -refreshQueues`, so the \
        first refresh drops the setting.";
}

pub fn check(review: &Review, findings: &mut Findings) {
    for loser in &review.losers {
        let winner = review.scheduler.conf.property(&loser.key);
        findings.diagnostics.extend(match (&loser.value, winner) {
            (Some(_), Some(winner)) => Some(duplicate(review, loser, winner)),
            (Some(_), None) => None,
            (None, winner) => empty(loser, winner.map(|winner| &**winner)),
        });
    }
    findings
        .diagnostics
        .extend(review.entries.iter().filter(|entry| entry.setting.known).filter_map(mistyped));

    let in_core_site = review.scheduler.files.core_site.iter().flat_map(|site| &site.properties);
    for property in in_core_site.filter(|property| property.key.starts_with(PREFIX)) {
        let message = "the scheduler reads core-site.xml at start, but not on a refresh".to_owned();
        findings.report(on_key(&START_ONLY_FILE, property, message).help("move it to the scheduler file"));
    }
}

fn duplicate(review: &Review, loser: &Property, winner: &Property) -> Diagnostic {
    let (name, lost, kept) = (&loser.key[PREFIX.len()..], quoted(written(loser)), quoted(written(winner)));
    let (its_file, winning_file) = (loser.key_span.source(), winner.key_span.source());
    let files = &review.scheduler.files;
    let is_in_site = files.layers(View::Site).iter().any(|site| Arc::ptr_eq(&site.source, its_file));
    let is_deliberate = files.overrides.iter().any(|flags| Arc::ptr_eq(&flags.source, winning_file))
        || is_in_site && !Arc::ptr_eq(its_file, winning_file) && !winner.is_final;
    let (severity, message) = match () {
        () if written(loser) == written(winner) => (Severity::Note, format!("{name} is set to {kept} twice")),
        () if is_deliberate => (Severity::Note, format!("{name} is {kept}, which overrides this {lost}")),
        () if winner.is_final => {
            (Severity::Warning, format!("{name} is final at {kept}, so this {lost} is lost"))
        }
        () => (Severity::Warning, format!("{name} is set twice: {kept} wins, and this {lost} is lost")),
    };
    Diagnostic::new(&DUPLICATE_KEY, message)
        .on(&loser.origin())
        .severity(severity)
        .also(&winner.value_span, "in force")
        .help("keep one of the two")
}

fn empty(property: &Property, winner: Option<&Property>) -> Option<Diagnostic> {
    let name = &property.key[PREFIX.len()..];
    let report = |message: String| Diagnostic::new(&EMPTY_VALUE, message).on(&property.origin());
    Some(match winner {
        Some(winner) => {
            report(format!("an empty value does not clear {name}, which is {}", quoted(written(winner))))
                .also(&winner.value_span, "in force")
                .help("keep one of the two")
        }
        None if property.is_final => report(format!("{name} is empty and final, so no later value counts"))
            .help("remove this property, or its `final`"),
        // Apache's stock file has these two, empty.
        None if ["queue-mappings", "workflow-priority-mappings"].contains(&name) => return None,
        None if ["root.acl_submit_applications", "root.acl_administer_queue"].contains(&name) => {
            report(format!("{name} is empty, so it has its default, which lets everyone in"))
                .help("for nobody, write a single blank")
        }
        None => report(format!("{name} is empty, which is the same as not setting it"))
            .severity(Severity::Note)
            .help("give it a value, or remove the property"),
    })
}

fn mistyped(entry: &Entry) -> Option<Diagnostic> {
    match entry.key.value {
        Value::Boolean if entry.setting.boolean().is_none() => {
            let word = entry.setting.trimmed().to_lowercase();
            let meant = match word.as_str() {
                "yes" | "on" | "1" | "enabled" => "`true`",
                "no" | "off" | "0" | "disabled" => "`false`",
                _ => "`true` or `false`",
            };
            let message = format!(
                "{} is neither true nor false, so {} keeps its default",
                entry.quoted(),
                entry.name()
            );
            Some(entry.report(&BAD_BOOLEAN, message).help(format!("write {meant}")))
        }
        Value::LateInteger if entry.setting.long(&mut Findings::default()).is_none() => {
            let message =
                format!("{} is not a whole number; Hadoop fails when it first needs it", entry.quoted());
            Some(entry.report(&LATE_NUMBER, message).help("write a whole number, or remove the property"))
        }
        _ => None,
    }
}
