//! The names of queues, and the queues that Hadoop is to create.

use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::catalog::{MANAGED_TEMPLATE, PARENT_TEMPLATE};
use super::review::{Entry, Review, beside, quoted};
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, rules};
use crate::queue::{Kind, QueueId, Refusal};

rules! {
    ODD_QUEUE_NAME: Warning "odd-queue-name", "A name in `queues` is repeated, or holds a dot or a blank",
        "`queues` is split at commas alone. A repeated name is counted twice in its parent's sum. A dot does not \
        nest a queue, but makes a name that placement rules and short names get wrong.";
    AMBIGUOUS_NAME: Note "ambiguous-name", "Two queues have the same short name",
        "Jobs and placement rules must then name either queue by its full path.";
    AUTO_CREATION: Warning "auto-creation", "A parent cannot create usable queues",
        "Hadoop only stores the templates of `auto-queue-creation-v2`, and finds a bad value when it first creates a \
        queue. In legacy queue mode it cannot create one beside percentages. Under `auto-create-child-queue`, listed \
        children make every refresh fail, and without a template capacity the new leaves get nothing.";
}

/// How many trial creations are made, since each copies the tree.
const MAX_TRIALS: usize = 24;

pub fn check(review: &Review, findings: &mut Findings) {
    for list in review.named(&["queues"]) {
        odd_names(list, findings);
    }
    let scheduler = review.scheduler;
    let mut first_called: FxHashMap<&str, (QueueId, usize)> = FxHashMap::default();
    for id in scheduler.ids() {
        let (first, times) = first_called.entry(scheduler[id].name()).or_insert((id, 0));
        *times += usize::from(scheduler[*first].path != scheduler[id].path);
        if *times == 1 {
            *times += 1;
            let (a, b) = (&scheduler[*first].path, &scheduler[id].path);
            let message = format!("{a} and {b} have the same short name, so it finds neither");
            findings.report(
                review
                    .on_queue(&AMBIGUOUS_NAME, id, &[], message)
                    .help("submit to them by full path, or rename one"),
            );
        }
        if scheduler[id].kind == Kind::Managed {
            findings.diagnostics.extend(managed(review, id));
        }
    }
}

fn odd_names(list: &Entry, findings: &mut Findings) {
    let text = &*list.setting.text;
    let mut seen = FxHashSet::default();
    let mut start = 0;
    for piece in text.split(',') {
        let (name, at) = (piece.trim(), start + piece.len() - piece.trim_start().len());
        start += piece.len() + 1;
        let (problem, help) = match () {
            () if name.is_empty() => continue,
            () if !seen.insert(name) => ("is listed twice", "list it once"),
            () if name.contains(char::is_whitespace) => {
                ("is one queue with a blank in its name", "separate names with commas")
            }
            () if name.contains('.') => {
                ("is one queue with a dot in its name", "list each level in its own parent's `queues`")
            }
            () if name.contains(['"', '\'', ';']) => {
                ("is one queue's name, punctuation and all", "separate names with commas, and use no quotes")
            }
            () => continue,
        };
        let warning = list.report(&ODD_QUEUE_NAME, format!("{} {problem}", quoted(name)));
        return findings.report(warning.at(&list.span().within(text, at..at + name.len())).help(help));
    }
}

fn managed(review: &Review, id: QueueId) -> Option<Diagnostic> {
    let queue = &review.scheduler[id];
    let is_capacity = |entry: &Entry| entry.template == MANAGED_TEMPLATE && entry.key.name == "capacity";
    let switch = "auto-create-child-queue.enabled";
    if queue.children.iter().any(|&child| !review.scheduler[child].created) {
        let message =
            format!("{} creates its own leaves; with listed children too, every refresh fails", queue.path);
        let help = "move the listed children to another parent, or use auto-queue-creation-v2";
        Some(review.on_queue(&AUTO_CREATION, id, &["queues"], message).help(help))
    } else if !review.of(id).iter().any(is_capacity) {
        let message =
            format!("the template of {} has no capacity, so the leaves that it creates get none", queue.path);
        let help = format!("set {PREFIX}{}.{MANAGED_TEMPLATE}capacity", queue.path);
        Some(review.on_queue(&AUTO_CREATION, id, &[switch], message).help(help))
    } else {
        None
    }
}

fn failed_trial(review: &Review, parent: QueueId, Refusal { message, origin, .. }: &Refusal) -> Diagnostic {
    let cause = message.split_once(": ").map_or(&**message, |(_, cause)| cause);
    let message =
        format!("Hadoop will fail to create a queue under {}: {cause}", review.scheduler[parent].path);
    let warning = review.on_queue(&AUTO_CREATION, parent, &["auto-queue-creation-v2.enabled"], message);
    match origin {
        Some(template) if template.key.contains("template.") => {
            warning.on(template).help("correct the template")
        }
        _ => beside(warning, origin.as_ref(), "the cause")
            .help("change that setting, or switch auto-creation off"),
    }
}

/// Creates, in thought,, a queue under each flexible parent. The tree must be one that Hadoop accepts.
pub fn try_creating(review: &Review, findings: &mut Findings) {
    let scheduler = review.scheduler;
    let trial = |id: QueueId| {
        let makes_parents = review.of(id).iter().any(|entry| entry.template == PARENT_TEMPLATE);
        (id, format!("{}.{}NEW", scheduler[id].path, if makes_parents { "NEW." } else { "" }))
    };
    let trials: Vec<_> =
        scheduler.ids().filter(|&id| scheduler[id].kind == Kind::Flexible).map(trial).collect();
    // All at once, and in halves only where that fails.
    let mut pending = vec![trials.as_slice()];
    for _ in 0..MAX_TRIALS {
        let Some(trials) = pending.pop().filter(|trials| !trials.is_empty()) else { return };
        let paths: Vec<&str> = trials.iter().map(|(_, path)| path.as_str()).collect();
        match (scheduler.with_created(&paths), trials) {
            (Err(refusal), [(id, _)]) if refusal.certain => {
                findings.report(failed_trial(review, *id, &refusal));
            }
            (Err(_), [_, _, ..]) => {
                let (first, second) = trials.split_at(trials.len() / 2);
                pending.extend([second, first]);
            }
            _ => {}
        }
    }
}
