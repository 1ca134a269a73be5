//! Takes a key apart: whose setting it is, and which.

use rustc_hash::FxHashMap;

use super::catalog::{self, Key};
use crate::queue::{QueueId, Scheduler};

/// What stands before a label's name in a key.
pub const LABELS: &str = "accessible-node-labels.";

/// What a key of the scheduler's, without its prefix, refers to.
pub enum Address<'a> {
    /// A setting for all queues.
    Global(&'static Key),
    /// A setting of a queue in the tree.
    Queue(QueueId, Tail<'a>),
    /// A setting of the queue `path`, which is not in the tree. `nearest` is its closest ancestor that is.
    Unlisted { path: &'a str, nearest: QueueId, tail: Tail<'a> },
    /// No setting. `rest` is what follows the path of `nearest`, or all of it.
    Unknown { nearest: Option<QueueId>, rest: &'a str },
}

/// What follows a queue's path.
#[derive(Clone, Copy, Debug)]
pub struct Tail<'a> {
    /// One of [`catalog::TEMPLATES`], or empty.
    pub template: &'static str,
    /// Empty for the default partition.
    pub label: &'a str,
    pub key: &'static Key,
}

impl<'a> Tail<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (template, text) = split_template(text);
        let (label, name, keys) = match text.strip_prefix(LABELS) {
            Some(labelled) => {
                labelled.split_once('.').map(|(label, name)| (label, name, catalog::LABELLED))?
            }
            None => ("", text, catalog::QUEUE),
        };
        Some(Self { template, label, key: keys.iter().find(|key| key.matches(name))? })
    }

    /// Splits `text` into a path that is not empty and the longest tail after it.
    pub fn after_path(text: &'a str) -> Option<(&'a str, Self)> {
        text.match_indices('.').find_map(|(dot, _)| Some((&text[..dot], Self::parse(&text[dot + 1..])?)))
    }
}

/// The template that `text` starts with, if any, and the rest.
pub fn split_template(text: &str) -> (&'static str, &str) {
    let split = |template: &&'static str| Some((*template, text.strip_prefix(template)?));
    catalog::TEMPLATES.iter().find_map(split).unwrap_or(("", text))
}

/// A scheduler's queues by path.
pub struct Paths<'a> {
    ids: FxHashMap<&'a str, QueueId>,
    longest: usize,
}

impl<'a> Paths<'a> {
    pub fn of(scheduler: &'a Scheduler) -> Self {
        let ids: FxHashMap<_, _> = scheduler.ids().map(|id| (scheduler[id].path.as_str(), id)).collect();
        Self { longest: ids.keys().map(|path| path.len()).max().unwrap_or(0), ids }
    }

    /// What `key`, given without the prefix, refers to.
    pub fn address<'k>(&self, key: &'k str) -> Address<'k> {
        // A queue may be called `user-settings` or the like, so a shorter path may be the right one.
        let within = &key.as_bytes()[..key.len().min(self.longest + 1)];
        let owners =
            memchr::memrchr_iter(b'.', within).filter_map(|dot| Some((*self.ids.get(&key[..dot])?, dot + 1)));
        let mut nearest = None;
        for (id, start) in owners {
            if let Some(tail) = Tail::parse(&key[start..]) {
                return Address::Queue(id, tail);
            }
            nearest.get_or_insert((id, start));
        }
        let Some((nearest, start)) = nearest else {
            let global = catalog::GLOBAL.iter().find(|global| global.matches(key));
            return global.map_or(Address::Unknown { nearest: None, rest: key }, Address::Global);
        };
        match Tail::after_path(&key[start..]) {
            Some((below, tail)) => Address::Unlisted { path: &key[..start + below.len()], nearest, tail },
            None => Address::Unknown { nearest: Some(nearest), rest: &key[start..] },
        }
    }
}
