//! Where jobs that name no queue land, before and after.

use rustc_hash::FxHashSet;

use super::Change;
use crate::queue::placement::{MappingRule, Matcher};
use crate::queue::{Scheduler, User};

/// These stand for a name that no rule has, and show in paths that are made of it.
const ANY_USER: &str = "USER";
const ANY_GROUP: &str = "GROUP";
const ANY_NAME: &str = "NAME";

/// Tries a job for each user, group and job name that a rule has on either side, and one for anyone else.
pub(super) fn compare(old: &Scheduler, new: &Scheduler, queues_differ: bool) -> Vec<Change> {
    if !queues_differ && old.placement.rules().map(meaning).eq(new.placement.rules().map(meaning)) {
        return Vec::new();
    }
    let mut seen = FxHashSet::from_iter([&Matcher::All]);
    let named = new.placement.rules().chain(old.placement.rules()).map(|rule| &rule.matcher);
    let matchers = named.filter(|&matcher| seen.insert(matcher)).chain([&Matcher::All]);
    let change = |matcher| {
        let (subject, user, group, name) = match matcher {
            &Matcher::All => ("anyone else".into(), ANY_USER, ANY_GROUP, ANY_NAME),
            Matcher::User(user) => (format!("user {user}"), &**user, ANY_GROUP, ANY_NAME),
            Matcher::Group(group) => (format!("group {group}"), ANY_USER, &**group, ANY_NAME),
            Matcher::Application(name) => (format!("jobs named {name}"), ANY_USER, ANY_GROUP, &**name),
        };
        let user = User { name: user.into(), groups: vec![group.into()] };
        let (old, new) = (landing(old, name, &user), landing(new, name, &user));
        (old != new).then_some(Change { queue: None, subject, old, new })
    };
    matchers.filter_map(change).collect()
}

/// Adds the one who asks, whom a user's rule and a group's may both match, unless a row tells of that move.
pub(super) fn add_asker(changes: &mut Vec<Change>, old: &Scheduler, new: &Scheduler, user: &User) {
    if user.groups.is_empty() {
        return;
    }
    let (old, new) = (landing(old, ANY_NAME, user), landing(new, ANY_NAME, user));
    if old != new && !changes.iter().any(|change| change.old == old && change.new == new) {
        let subject = format!("user {} in {}", user.name, user.groups.join(", "));
        changes.insert(0, Change { queue: None, subject, old, new });
    }
}

fn meaning(rule: &MappingRule) -> impl PartialEq {
    (&rule.matcher, &rule.action, rule.fallback)
}

fn landing(scheduler: &Scheduler, name: &str, user: &User) -> String {
    match scheduler.place("default", name, user) {
        Ok((tree, leaf)) => tree[leaf].path.clone(),
        Err(refusal) if refusal.certain => "refused".into(),
        Err(_) => "not known".into(),
    }
}
