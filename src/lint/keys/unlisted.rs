//! Settings of queues that are not in the tree: one diagnostic a queue.

use rustc_hash::FxHashSet;

use super::UNLISTED_QUEUE;
use super::address::Tail;
use super::catalog::MANAGED_TEMPLATE;
use super::spelling::Speller;
use crate::conf::{PREFIX, Property};
use crate::diagnostic::{Diagnostic, Findings, Severity, count, unless_meant};
use crate::lint::review::{Review, on_key, quoted};
use crate::queue::{Kind, QueueId};

/// One property of the queue `path`, whose closest ancestor in the tree is `nearest`.
pub struct Setting<'a> {
    pub property: &'a Property,
    pub path: &'a str,
    pub nearest: QueueId,
    pub tail: Tail<'a>,
}

pub fn check(review: &Review, mut settings: Vec<Setting>, speller: &mut Speller, findings: &mut Findings) {
    settings.retain(|setting| !setting.is_wildcard_template());
    settings.sort_by_key(|setting| setting.path);
    let paths: FxHashSet<&str> = settings.iter().map(|setting| setting.path).collect();
    for of_queue in settings.chunk_by(|a, b| a.path == b.path) {
        let shown = of_queue.iter().find(|setting| setting.is("capacity")).unwrap_or(&of_queue[0]);
        let (parent, name) = shown.path.rsplit_once('.').unwrap_or_default();
        let note = |message: &str, help: &str| {
            on_key(&UNLISTED_QUEUE, shown.property, format!("{} {message}", shown.path))
                .severity(Severity::Note)
                .help(help)
        };
        findings.report(if review.scheduler[shown.nearest].kind == Kind::Flexible {
            note(
                "is not listed, so its settings count only once Hadoop creates it",
                "check the name's spelling",
            )
        } else if review.scheduler[shown.nearest].kind == Kind::Managed {
            note(
                "is not listed; if Hadoop creates it, its parent's template wins",
                "set the template instead",
            )
        } else if of_queue.len() == 1
            && shown.is("state")
            && shown.property.value.as_deref() == Some("STOPPED")
        {
            note("is stopped and no longer listed", "remove this key once a refresh has dropped the queue")
        } else if paths.contains(parent) {
            note(
                "does not exist, since its parent does not",
                &format!("list {parent}, or remove these settings"),
            )
        } else {
            missing(review, shown, of_queue.len(), parent, name, speller)
        });
    }
}

fn missing(
    review: &Review,
    shown: &Setting,
    settings: usize,
    parent: &str,
    name: &str,
    speller: &mut Speller,
) -> Diagnostic {
    let scheduler = review.scheduler;
    let siblings = scheduler[shown.nearest].children.iter().map(|&child| scheduler[child].name());
    let near = speller.closest(name, siblings).filter(|_| name.len() > 2);
    let meant = (scheduler.find(name).map(|id| scheduler[id].path.clone()))
        .or_else(|| Some(format!("{}.{}", scheduler[shown.nearest].path, near?)));
    let fix = format!("add {} to {PREFIX}{parent}.queues, or remove its settings", quoted(name));
    let message = format!(
        "{parent} does not list {}, so Hadoop ignores its {}",
        quoted(name),
        count(settings, "setting")
    );
    let diagnostic =
        on_key(&UNLISTED_QUEUE, shown.property, message).help(unless_meant(meant.as_deref(), fix));
    match review.own(shown.nearest, "queues") {
        Some(list) => {
            diagnostic.also(list.span(), format!("the children of {}", scheduler[shown.nearest].path))
        }
        None => diagnostic,
    }
}

impl Setting<'_> {
    fn is(&self, name: &str) -> bool {
        self.tail.key.name == name && self.tail.label.is_empty() && self.tail.template.is_empty()
    }

    /// Only the templates of flexible auto-creation take `*` for a queue's name.
    fn is_wildcard_template(&self) -> bool {
        self.path.ends_with(".*") && !["", MANAGED_TEMPLATE].contains(&self.tail.template)
    }
}
