//! The engine that checks and runs all mapping rules from Hadoop 3.4.

use super::target::{self, Fault};
use super::{Action, Choice, DEFAULT, Fallback, MappingRule, Matcher, Submission, VARIABLES, refusal};
use crate::conf::java;
use crate::queue::{Kind, Refusal, Scheduler};

/// Whether Hadoop loads a rule that places in `queue`.
pub(super) fn check(scheduler: &Scheduler, queue: &str) -> Result<(), Fault> {
    let parts = java::split(queue, '.');
    let literal = parts.iter().position(|part| VARIABLES.contains(part));
    let prefix = &parts[..literal.unwrap_or(parts.len())];
    if queue.is_empty() || parts.is_empty() || prefix.contains(&"") {
        return Err(Fault::EmptyPart);
    }
    if prefix.is_empty() {
        return Ok(());
    }
    if literal.is_none() {
        let (parent, leaf) = target::split(queue);
        return usable(scheduler, &target::join(parent, leaf), true).map(drop);
    }
    let path = from_root(scheduler, &prefix.join("."))?;
    match scheduler.find(&path) {
        Some(id) if scheduler[id].kind == Kind::Leaf => Err(Fault::NotParent(id)),
        Some(_) => Ok(()),
        None => creatable(scheduler, &path, false),
    }
}

/// The queue that the first deciding rule chooses.
pub(super) fn choose<'a>(
    scheduler: &Scheduler,
    rules: &'a [MappingRule],
    job: Submission,
) -> Result<Option<Choice<'a>>, Refusal> {
    let mut variables = Variables { scheduler, job, default: format!("root.{DEFAULT}") };
    for rule in rules {
        if !variables.matches(&rule.matcher) {
            continue;
        }
        let placed = match &rule.action {
            Action::Reject => {
                return Err(refusal("a mapping rule rejects this job".to_owned(), &rule.origin));
            }
            Action::SetDefault(queue) => {
                variables.default = variables.in_text(queue);
                continue;
            }
            Action::Place { queue, create } => variables.resolve(queue, *create),
        };
        let placed = match (placed, rule.fallback) {
            (Err(_), Fallback::Skip) => continue,
            (Err(_), Fallback::Default) => variables.resolve("%default", false),
            (placed, _) => placed,
        };
        let path = placed.map_err(|fault| {
            let (cause, _) = fault.explain(scheduler, true);
            refusal(format!("a mapping rule rejects this job, because {cause}"), &rule.origin)
        })?;
        let (parent, leaf) = target::split(&path);
        return Ok(Some(Choice { parent: parent.map(str::to_owned), leaf: leaf.to_owned(), rule }));
    }
    Ok(None)
}

/// The full path of a leaf that exists or, with `create`, that could be created.
fn usable(scheduler: &Scheduler, queue: &str, create: bool) -> Result<String, Fault> {
    let path = from_root(scheduler, queue)?;
    match scheduler.find(&path) {
        Some(id) => target::leaf(scheduler, id).map(|_| path),
        None => {
            creatable(scheduler, &path, true)?;
            if create { Ok(path) } else { Err(Fault::CreationOff(path)) }
        }
    }
}

/// A rule's path may start at any queue whose short name is its own.
fn from_root(scheduler: &Scheduler, queue: &str) -> Result<String, Fault> {
    let queue = queue.trim_end_matches('.');
    let (first, rest) = queue.split_at(queue.find('.').unwrap_or(queue.len()));
    Ok(format!("{}{rest}", scheduler[target::find(scheduler, first)?].path))
}

/// Whether the parent of `path` creates queues or, with `two_levels`, can itself be created.
fn creatable(scheduler: &Scheduler, path: &str, two_levels: bool) -> Result<(), Fault> {
    let mut ancestors = path.rmatch_indices('.').map(|(dot, _)| scheduler.find(&path[..dot])).enumerate();
    let nearest = ancestors.find_map(|(missing, id)| Some((missing, id?)));
    let (missing, id) = nearest.ok_or_else(|| Fault::NotFound(path.to_owned()))?;
    match (scheduler[id].kind, missing) {
        (Kind::Managed | Kind::Flexible, 0) => Ok(()),
        (Kind::Flexible, 1) if two_levels => Ok(()),
        (Kind::Leaf, _) => Err(Fault::NotParent(id)),
        _ => Err(Fault::NotCreated(id, path.to_owned())),
    }
}

struct Variables<'a> {
    scheduler: &'a Scheduler,
    job: Submission<'a>,
    default: String,
}

impl Variables<'_> {
    fn matches(&self, matcher: &Matcher) -> bool {
        match matcher {
            Matcher::All => true,
            Matcher::User(name) => self.in_text(name) == self.job.user.name,
            Matcher::Group(name) => self.job.user.groups.contains(&self.in_text(name)),
            Matcher::Application(name) => self.in_text(name) == self.job.application,
        }
    }

    fn resolve(&self, queue: &str, create: bool) -> Result<String, Fault> {
        let path = self.in_path(queue);
        let (parent, leaf) = target::split(&path);
        let path = target::join(parent, leaf);
        if path.split('.').any(str::is_empty) {
            return Err(Fault::EmptyPart);
        }
        usable(self.scheduler, &path, create)
    }

    /// Replaces the parts that are variables.
    fn in_path(&self, queue: &str) -> String {
        let mut path = String::new();
        for part in java::split(queue, '.') {
            let value = match (part, &self.job.user.groups[..]) {
                ("%secondary_group", [_, others @ ..]) => {
                    let has_queue = |group: &String| self.scheduler.find(&format!("{path}{group}")).is_some();
                    Some(others.iter().map(|group| without_dots(group)).find(has_queue).unwrap_or_default())
                }
                _ => self.value(part),
            };
            path.extend([value.as_deref().unwrap_or(part), "."]);
        }
        path.pop();
        path
    }

    /// Replaces variables wherever they stand.
    fn in_text(&self, text: &str) -> String {
        VARIABLES.into_iter().fold(text.to_owned(), |text, name| {
            let value = text.contains(name).then(|| self.value(name)).flatten();
            value.map(|value| text.replace(name, &value)).unwrap_or(text)
        })
    }

    /// `None` leaves the name as it stands.
    fn value(&self, name: &str) -> Option<String> {
        let Submission { queue, application, user } = self.job;
        match name {
            "%user" => Some(without_dots(&user.name)),
            "%primary_group" => user.groups.first().map(|group| without_dots(group)),
            "%secondary_group" => (user.groups.len() == 1).then(String::new),
            "%application" => Some(application.to_owned()),
            "%specified" => Some(if queue == DEFAULT { "" } else { queue }.to_owned()),
            "%default" => Some(self.default.clone()),
            _ => None,
        }
    }
}

fn without_dots(name: &str) -> String {
    name.replace('.', "_dot_")
}
