//! Allows warnings and notes away, by name and by comments in a file.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::table;
use crate::conf::{ConfSet, Document, Property, View};
use crate::diagnostic::{Diagnostic, Findings, Rule, Severity, Source, Span, rules};

rules! {
    BAD_ALLOW: Warning "bad-allow", "An allow comment allows nothing",
        "`<!-- yarnfit: allow RULE -->` allows a warning or note on the property that the comment stands in or \
        before, and `<!-- yarnfit: allow-file RULE -->` allows it in the whole file. Several rules are separated \
        by commas, and a reason may follow a colon. An error cannot be allowed: Hadoop refuses the file anyway.";
}

/// Drops the warnings and notes of the rules `allowed`. Errors stay.
pub fn allow(allowed: &[&Rule], findings: &mut Findings) {
    let is_allowed = |diagnostic: &Diagnostic| allowed.iter().any(|rule| rule.name == diagnostic.rule.name);
    findings.diagnostics.retain(|diagnostic| diagnostic.is_error() || !is_allowed(diagnostic));
}

/// A rule's name, a file, and a key in it or `None` for all.
type Allowance<'a> = (&'a str, *const Source, Option<&'a str>);

/// Drops the warnings and notes that comments allow, and reports comments that cannot work.
pub(super) fn by_comments(files: &ConfSet, findings: &mut Findings) {
    let mut allowed: FxHashSet<Allowance> = FxHashSet::default();
    for document in files.layers(View::Start) {
        let mut properties = None;
        for comment in &document.comments {
            let Some(directive) = comment.text().trim().strip_prefix("yarnfit:") else { continue };
            let properties = properties.get_or_insert_with(|| by_place(document));
            match read(comment, directive, properties) {
                Ok((names, key)) => {
                    let rules = names.filter_map(|name| allowable(name, comment, findings));
                    allowed.extend(rules.map(|rule| (rule.name, Arc::as_ptr(comment.source()), key)));
                }
                Err(problem) => findings.report(
                    Diagnostic::new(&BAD_ALLOW, problem)
                        .at(comment)
                        .help("write `yarnfit: allow RULE` before a property, or `yarnfit: allow-file RULE`"),
                ),
            }
        }
    }
    findings.diagnostics.retain(|diagnostic| {
        let Some(place) = diagnostic.place.as_ref().filter(|_| !diagnostic.is_error()) else { return true };
        let allows = |key| allowed.contains(&(diagnostic.rule.name, Arc::as_ptr(place.span.source()), key));
        !allows(None) && !allows(diagnostic.key.as_deref())
    });
}

/// The rule names in a comment, and the key that they are allowed on.
fn read<'a>(
    comment: &Span,
    directive: &'a str,
    properties: &[&'a Property],
) -> Result<(impl Iterator<Item = &'a str> + use<'a>, Option<&'a str>), &'static str> {
    let before_reason = directive.split(':').next().unwrap_or_default();
    let mut words =
        before_reason.split([',', ' ', '\t', '\r', '\n']).filter(|word| !word.is_empty()).peekable();
    let key = match (words.next(), words.peek()) {
        (Some("allow-file"), Some(_)) => None,
        (Some("allow"), Some(_)) => {
            Some(&*subject(comment, properties).ok_or("no property follows this comment")?.key)
        }
        _ => return Err("this comment is addressed to yarnfit, but allows no rule"),
    };
    Ok((words, key))
}

fn allowable(name: &str, comment: &Span, findings: &mut Findings) -> Option<&'static Rule> {
    let (message, help) = match table::rule(name) {
        Ok(rule) if rule.severity != Severity::Error => return Some(rule),
        Ok(_) => {
            (format!("`{name}` is an error, and cannot be allowed"), "remove it from the comment".to_owned())
        }
        Err(unknown) => (unknown.message, unknown.help),
    };
    findings.report(Diagnostic::new(&BAD_ALLOW, message).at(comment).help(help));
    None
}

/// Where a property ends: its file, and the offset after its name and value.
fn end(property: &Property) -> (*const Source, usize) {
    (
        Arc::as_ptr(property.key_span.source()),
        property.key_span.range().end.max(property.value_span.range().end),
    )
}

fn by_place(document: &Document) -> Vec<&Property> {
    let mut properties: Vec<&Property> = document.properties.iter().map(|property| &**property).collect();
    properties.sort_by_key(|property| end(property));
    properties
}

/// The property that a comment stands in, or at the end of whose line it stands; else the next one.
fn subject<'a>(comment: &Span, properties: &[&'a Property]) -> Option<&'a Property> {
    let (file, start) = (Arc::as_ptr(comment.source()), comment.range().start);
    let (before, after) =
        properties.split_at(properties.partition_point(|property| end(property) <= (file, start)));
    // In `key=value` text a comment has a line to itself.
    let is_xml = comment.source().text()[..start].ends_with("<!--");
    let holds_comment = |property: &&&Property| {
        let (its_file, end) = end(property);
        let between = comment.source().text().get(end..start).filter(|_| is_xml && its_file == file);
        between
            .is_some_and(|text| !text.contains('\n') || !(text.contains("</property") || text.contains("/>")))
    };
    before.last().filter(holds_comment).or(after.first().filter(|property| end(property).0 == file)).copied()
}
