//! The colon forms: `u:alice:queue`, `name:queue` and `workflow:queue:priority`.

use super::{Action, BAD_MAPPING, Fallback, MappingRule, Matcher, part_of};
use crate::conf::{Setting, java};
use crate::diagnostic::{Diagnostic, Findings, Origin};

/// Reads `queue-mappings`.
pub(super) fn user_rules(setting: &Setting, findings: &mut Findings) -> Vec<MappingRule> {
    entries(setting, "u:USER:QUEUE or g:GROUP:QUEUE", findings, |fields, origin| match *fields {
        ["u", "%user", queue] => Some(rule(Matcher::All, queue, origin)),
        ["u", user, queue] => Some(rule(Matcher::User(user.to_owned()), queue, origin)),
        ["g", group, queue] => Some(rule(Matcher::Group(group.to_owned()), queue, origin)),
        _ => None,
    })
}

/// Reads the mappings by application name.
pub(super) fn application_rules(setting: &Setting, findings: &mut Findings) -> Vec<MappingRule> {
    entries(setting, "NAME:QUEUE", findings, |fields, origin| match *fields {
        [name, queue] => Some(rule(Matcher::Application(name.to_owned()), queue, origin)),
        _ => None,
    })
}

/// Checks `workflow-priority-mappings`. They change only a tagged job's priority, so nothing is kept.
pub(super) fn check_workflows(setting: &Setting, findings: &mut Findings) {
    entries(setting, "ID:QUEUE:PRIORITY with a whole number", findings, |fields, _| match *fields {
        [_, _, priority] => i32::try_from(java::parse_long(priority)?).ok(),
        _ => None,
    });
}

fn rule(matcher: Matcher, queue: &str, origin: &Origin) -> MappingRule {
    let action = Action::Place { queue: queue.to_owned(), create: true };
    MappingRule { matcher, action, fallback: Fallback::Default, origin: origin.clone() }
}

/// What `read` makes of each entry's fields. An entry that it cannot read is reported as not being `form`.
fn entries<T>(
    setting: &Setting,
    form: &str,
    findings: &mut Findings,
    read: impl Fn(&[&str], &Origin) -> Option<T>,
) -> Vec<T> {
    let mut items = Vec::new();
    for entry in pieces(&setting.text, &[',', '\n']) {
        let origin = part_of(setting, entry);
        match read(&pieces(entry, &[':']).collect::<Vec<_>>(), &origin) {
            Some(item) => items.push(item),
            None => findings.report(
                Diagnostic::new(&BAD_MAPPING, format!("`{entry}` is not a mapping"))
                    .on(&origin)
                    .help(format!("write {form}, and a comma between mappings")),
            ),
        }
    }
    items
}

fn pieces<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    text.split(separators).map(java::trim).filter(|piece| !piece.is_empty())
}
