//! The one table of rules, and the reference page made from it.

use std::fmt::Write;

use super::{
    access, allow, capacity, figures, ignored, keys, labels, placement, refresh, shares, tree, users, values,
};
use crate::diagnostic::{Failure, Rule, closest};
use crate::{cluster, conf, import, job, queue};

/// Rules under the heading that they have in the reference: those of the readers, then those of this module.
type Subject = (&'static str, Vec<&'static Rule>, Vec<&'static Rule>);

fn subjects() -> [Subject; 9] {
    [
        ("Files and values", conf::RULES.to_vec(), [values::RULES, allow::RULES].concat()),
        ("Keys", Vec::new(), [keys::RULES, ignored::RULES].concat()),
        ("Queues", queue::RULES.to_vec(), [tree::RULES, labels::RULES, users::RULES].concat()),
        ("Capacities", Vec::new(), [capacity::RULES, shares::RULES, figures::RULES].concat()),
        ("Access", queue::acl::RULES.to_vec(), access::RULES.to_vec()),
        ("Placement", queue::placement::RULES.to_vec(), placement::RULES.to_vec()),
        ("Refresh", Vec::new(), refresh::RULES.to_vec()),
        ("Clusters", cluster::RULES.to_vec(), Vec::new()),
        ("Jobs", [job::RULES, import::RULES].concat(), Vec::new()),
    ]
}

/// Every rule, by subject.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    subjects().into_iter().flat_map(|(_, readers, own)| readers.into_iter().chain(own))
}

/// The rules that this module checks, on top of what loading the files finds.
pub fn own_rules() -> impl Iterator<Item = &'static Rule> {
    subjects().into_iter().flat_map(|(_, _, own)| own)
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
         <!-- Generated from the rule table: `UPDATE_DOCS=1 cargo test --test cli` rewrites it. -->\n\n\
         Every diagnostic names its rule, and `yarnfit explain RULE` prints that rule's entry. The severity given\n\
         here is the usual one. [Validating](validate.md) says what the severities mean and how to allow a rule.\n",
    );
    for (subject, readers, own) in subjects() {
        let _ = write!(page, "\n## {subject}\n");
        for Rule { name, severity, summary, explanation } in readers.into_iter().chain(own) {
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
