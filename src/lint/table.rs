//! The one table of rules, and the reference page made from it.

use std::fmt::Write;

use crate::diagnostic::{Failure, Rule, closest};
use crate::{conf, import, job, queue};

/// Each module's rules under the heading that they have in the reference.
static SUBJECTS: &[(&str, &[&[&Rule]])] = &[
    ("Files and values", &[conf::RULES]),
    ("Queues", &[queue::RULES]),
    ("Access", &[queue::acl::RULES]),
    ("Placement", &[queue::placement::RULES]),
    ("Allow comments", &[super::allow::RULES]),
    ("Job files", &[job::RULES, import::RULES]),
];

/// Every rule, by subject.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    SUBJECTS.iter().flat_map(|(_, modules)| modules.iter().copied().flatten().copied())
}

/// The rule called `name`.
pub fn rule(name: &str) -> Result<&'static Rule, Failure> {
    rules().find(|rule| rule.name == name).ok_or_else(|| {
        let help = match closest(name, rules().map(|rule| rule.name)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`yarnfit explain` lists the rules".to_owned(),
        };
        Failure::new(format!("there is no rule `{name}`"), help)
    })
}

/// The rule reference, in Markdown.
pub fn reference() -> String {
    let mut page = String::from(
        "# Rules\n\n\
         <!-- Generated from the rule table: `UPDATE_DOCS=1 cargo test --test cli validate::` rewrites it. -->\n\n\
         Every diagnostic names its rule, and `yarnfit explain RULE` prints that rule's entry. The severity given\n\
         here is the usual one. [Validating](validate.md) says what the severities mean and how to allow a rule.\n",
    );
    for (subject, modules) in SUBJECTS {
        let _ = write!(page, "\n## {subject}\n");
        for Rule { name, severity, summary, explanation } in modules.iter().copied().flatten() {
            let summary = summary.trim_end_matches('.');
            let _ = write!(page, "\n### `{name}`\n\n{summary} ({severity}).\n\n{explanation}\n");
        }
    }
    page
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn names_are_unique_and_plain() {
        let mut seen = BTreeSet::new();
        for Rule { name, .. } in rules() {
            assert!(seen.insert(name), "two rules are called {name}");
            assert!(name.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'-')), "{name}");
        }
    }
}
