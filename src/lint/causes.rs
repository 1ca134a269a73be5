//! Ties an error to the slip that brought it about, so that the first fix offered is the right one.

use super::keys::address::Address;
use super::review::{Review, quoted};
use crate::conf::{PREFIX, Property};
use crate::diagnostic::{Diagnostic, closest};
use crate::queue::QueueId;

/// Each error is compared with every ignored key, so only this many are.
const MAX_EXPLAINED: usize = 20;

const SUM: &str = "children-sum";
const TARGET: &str = "bad-mapping-target";
const UNLISTED: &str = "unlisted-queue";
/// The rules that report a key which Hadoop ignores.
const IGNORED: [&str; 4] = [UNLISTED, "unknown-key", "missing-root", "missing-prefix"];

/// Rewrites the errors that follow from a slip. An error goes only where another stands for it.
pub fn explain(review: &Review, diagnostics: &mut Vec<Diagnostic>) {
    let sums = diagnostics.iter().filter_map(|it| Some((it, summed(review, it)?.0))).take(MAX_EXPLAINED);
    let slips: Vec<_> = sums.filter_map(|(error, child)| Slip::in_list(review, error, child)).collect();
    for slip in slips {
        if diagnostics.iter().any(|it| slip.is_its_sum(review, it)) {
            diagnostics.retain(|it| !slip.is_its_sum(review, it) && !slip.accounts_for(review, it));
            diagnostics.push(slip.error);
        }
    }
    let errors = diagnostics.iter().enumerate().filter(|(_, it)| it.is_error()).take(MAX_EXPLAINED);
    let explained = errors.filter_map(|(index, error)| {
        let cause = cause(review, error, diagnostics)?;
        let help = format!("Hadoop ignores {}, so first: {}", quoted(key(cause)), cause.help.as_ref()?);
        Some((index, error.clone().also(&cause.place.as_ref()?.span, "the likely cause").help(help)))
    });
    for (index, error) in explained.collect::<Vec<_>>() {
        diagnostics[index] = error;
    }
}

/// A listed name that has no settings, and was meant for names that have some and are not listed.
struct Slip {
    parent: QueueId,
    /// The start of the keys of each queue that was meant.
    meant: Vec<String>,
    error: Diagnostic,
}

impl Slip {
    fn in_list(review: &Review, sum: &Diagnostic, child: QueueId) -> Option<Self> {
        let (name, parent) = (review.scheduler[child].name(), review.scheduler[child].parent?);
        let list = review.own(parent, "queues").filter(|_| review.of(child).is_empty())?;
        let path = &review.scheduler[parent].path;
        let mut names: Vec<_> = unlisted(review).filter(|it| it.1 == path).map(|it| it.2).collect();
        names.dedup();
        let is_separator = |c: char| c.is_whitespace() || [';', ':', '|', '"', '\''].contains(&c);
        let mut meant: Vec<_> = name.split(is_separator).filter(|part| !part.is_empty()).collect();
        if meant.is_empty() || !meant.iter().all(|part| names.contains(part)) {
            meant = vec![closest(name, names)?];
        }
        let (text, written, fixed) = (&*list.setting.text, quoted(name), quoted(&meant.join(",")));
        let at = text.split(',').take_while(|it| it.trim() != name).map(|it| it.len() + 1).sum::<usize>();
        let at = at + text.get(at..)?.find(name)?;
        let error =
            list.report(sum.rule, format!("{}: {written} is listed, but has no settings", sum.message));
        let error = error.at(&list.span().within(text, at..at + name.len()));
        Some(Self {
            parent,
            meant: meant.iter().map(|name| format!("{path}.{name}.")).collect(),
            error: error.help(format!("write {fixed} in place of {written}, as the other keys have it")),
        })
    }

    fn is_its_sum(&self, review: &Review, diagnostic: &Diagnostic) -> bool {
        summed(review, diagnostic)
            .is_some_and(|(child, _)| review.scheduler[child].parent == Some(self.parent))
    }

    fn accounts_for(&self, review: &Review, diagnostic: &Diagnostic) -> bool {
        let is_lost = |key: &str| self.meant.iter().any(|start| key.starts_with(start));
        match diagnostic.rule.name {
            UNLISTED => is_lost(key(diagnostic)),
            "odd-queue-name" => diagnostic.key == self.error.key,
            TARGET => of_target(review, diagnostic).any(|(property, ..)| is_lost(short(&property.key))),
            _ => false,
        }
    }
}

/// The warning on an ignored key that `error` most likely follows from.
fn cause<'d>(review: &Review, error: &Diagnostic, all: &'d [Diagnostic]) -> Option<&'d Diagnostic> {
    let ignored = || all.iter().filter(|it| IGNORED.contains(&it.rule.name));
    let on_queue = |parent: &str, name: &str| {
        let start = format!("{parent}.{name}.");
        ignored().find(|it| it.rule.name == UNLISTED && key(it).starts_with(&start))
    };
    if error.rule.name == TARGET {
        let (_, parent, name) = of_target(review, error).next()?;
        let list = format!("{parent}.queues");
        return ignored().find(|it| is_misspelling(key(it), &list)).or_else(|| on_queue(parent, name));
    }
    let (child, label) = summed(review, error)?;
    let parent = &review.scheduler[review.scheduler[child].parent?];
    let capacity = |&child: &QueueId| review.labelled(child, label, "capacity");
    if parent.children.iter().filter_map(|child| capacity(child)?.number()).sum::<f32>() >= 100.0 {
        return None;
    }
    let end = key(error).strip_prefix(&parent.path)?;
    let is_meant = |it: &str| {
        is_misspelling(it, key(error)) || format!(".{it}").to_lowercase().ends_with(&end.to_lowercase())
    };
    ignored().find(|it| capacity(&child).is_none() && is_meant(key(it))).or_else(|| {
        let setting = end.get(1 + review.scheduler[child].name().len()..)?;
        let has_capacity =
            |key: &str, name: &str| key.strip_suffix(setting).is_some_and(|it| it.ends_with(name));
        let (.., name) = unlisted(review).find(|it| it.1 == parent.path && has_capacity(&it.0.key, it.2))?;
        on_queue(&parent.path, name)
    })
}

/// The child and the label that an error about a sum of capacities is laid on.
fn summed<'a>(review: &Review, diagnostic: &'a Diagnostic) -> Option<(QueueId, &'a str)> {
    let error = Some(diagnostic).filter(|it| it.is_error() && it.rule.name == SUM)?;
    match review.paths.address(key(error)) {
        Address::Queue(child, tail) if tail.key.name == "capacity" => Some((child, tail.label)),
        _ => None,
    }
}

/// Each setting of a queue that is not in the tree, with the path of the queue's parent and its name.
fn unlisted<'a>(review: &'a Review) -> impl Iterator<Item = (&'a Property, &'a str, &'a str)> {
    review.strays.iter().filter_map(|(property, address)| match address {
        Some(Address::Unlisted { path, .. }) => {
            path.rsplit_once('.').map(|(parent, name)| (*property, parent, name))
        }
        _ => None,
    })
}

/// Those of them whose queue is the one that a refused mapping ends with.
fn of_target<'a>(
    review: &'a Review,
    error: &'a Diagnostic,
) -> impl Iterator<Item = (&'a Property, &'a str, &'a str)> {
    let target = error.place.as_ref().and_then(|place| place.span.text().rsplit([':', '.']).next());
    unlisted(review).filter(move |&(.., name)| Some(name) == target.map(str::trim))
}

/// Whether two keys differ only by a slip in their last part.
fn is_misspelling(written: &str, meant: &str) -> bool {
    let parts = written.rsplit_once('.').zip(meant.rsplit_once('.'));
    parts.is_some_and(|(written, meant)| written.0 == meant.0 && closest(written.1, [meant.1]).is_some())
}

fn key(diagnostic: &Diagnostic) -> &str {
    short(diagnostic.key.as_deref().unwrap_or_default())
}

fn short(key: &str) -> &str {
    key.strip_prefix(PREFIX).unwrap_or(key)
}
