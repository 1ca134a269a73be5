//! Finds the key that was meant.
//!
//! Only what follows the prefix and the queue's path is compared: whole keys all look alike.

use rustc_hash::FxHashMap;

use super::address::{LABELS, Tail, split_template};
use super::catalog::{self, Key};
use crate::diagnostic::closest;

/// How many words are compared in one run. A file with more mistakes than that gets fewer suggestions.
const MAX_COMPARISONS: usize = 20_000;
/// A longer name is no misspelling of ours.
const LONGEST_NAME: usize = 200;

#[derive(Default)]
pub struct Speller<'a> {
    comparisons: usize,
    tails: FxHashMap<&'a str, Option<String>>,
}

impl<'a> Speller<'a> {
    /// The candidate that `word` is most likely a misspelling of.
    pub fn closest<'c>(
        &mut self,
        word: &str,
        candidates: impl ExactSizeIterator<Item = &'c str>,
    ) -> Option<&'c str> {
        self.comparisons += candidates.len();
        (self.comparisons <= MAX_COMPARISONS && word.len() <= LONGEST_NAME)
            .then(|| closest(word, candidates))?
    }

    /// The global key that `name` was meant to be.
    pub fn global(&mut self, name: &str) -> Option<&'static str> {
        self.among(name, catalog::GLOBAL)
    }

    /// What `rest`, which follows a queue's path and is no setting, was meant to be.
    pub fn tail(&mut self, rest: &'a str) -> Option<String> {
        if !self.tails.contains_key(rest) {
            let meant = self.structure(rest).or_else(|| self.last_part(rest));
            self.tails.insert(rest, meant);
        }
        self.tails[rest].clone()
    }

    /// The setting that `rest` is but for its punctuation, its case or one misspelt word before a dot. Such
    /// a key would otherwise pass for that of a queue: `root.a.maximum.capacity`.
    pub fn structure(&mut self, rest: &str) -> Option<String> {
        let letters = |text: &str| text.replace(['.', '-', '_'], "").to_ascii_lowercase();
        let (word, after) = rest.split_once('.').filter(|(word, _)| word.len() > "user".len())?;
        let words =
            ["accessible-node-labels", "leaf-queue-template", "auto-queue-creation-v2", "user-settings"];
        let respelt = self.closest(word, words.into_iter()).map(|word| format!("{word}.{after}"));
        respelt.filter(|respelt| Tail::parse(respelt).is_some()).or_else(|| {
            let mut alike = catalog::QUEUE.iter().filter(|key| key.name.starts_with(word));
            alike.find(|key| letters(key.name) == letters(rest)).map(|key| key.name.to_owned())
        })
    }

    /// `rest` with the name at its end respelt. What stands before that may be a template, a label or a path.
    fn last_part(&mut self, rest: &str) -> Option<String> {
        let (_, name) = split_template(rest);
        let (name, keys) = match name.strip_prefix(LABELS) {
            Some(labelled) => (labelled.split_once('.')?.1, catalog::LABELLED),
            None => (name, catalog::QUEUE),
        };
        let mut ends = std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1)).take(8);
        ends.find_map(|end| Some(format!("{}{}", &rest[..rest.len() - end.len()], self.among(end, keys)?)))
    }

    fn among(&mut self, name: &str, keys: &'static [Key]) -> Option<&'static str> {
        let other = catalog::OTHER_NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        let other = other.map(|(_, ours)| *ours).filter(|ours| keys.iter().any(|key| key.name == *ours));
        other.or_else(|| {
            self.closest(name, keys.iter().map(|key| key.name)).filter(|meant| !meant.contains('*'))
        })
    }
}
