//! Users' weights, which a queue shares with its parent until it has one of its own.

use std::sync::Arc;

use super::keys::Node;
use super::{Reader, also, quoted};
use crate::conf::Setting;
use crate::diagnostic::Diagnostic;
use crate::queue::rules::USER_WEIGHT;
use crate::queue::{MAX_CELLS, Queue, Sourced};

impl Reader<'_> {
    pub(super) fn user_weights(&mut self, queue: &mut Queue, node: Node) {
        for property in self.keys.below(self.keys.under(node, "user-settings")) {
            let rest = property.key.split_once(".user-settings.").map_or("", |(_, rest)| rest);
            // Hadoop searches the key for its pattern, so whatever follows `weight` is let through.
            let Some((user, tail)) = rest.split_once(".weight") else { continue };
            let is_seen = match self.version.indexes_keys() {
                true => user.ends_with(|c: char| !c.is_ascii_whitespace()),
                false => !user.is_empty() && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
            };
            if is_seen && (Arc::strong_count(&queue.user_weights) == 1 || self.may_pass_over_weights(queue)) {
                let setting = self.conf.read(property, &mut self.findings);
                let Some(weight) = self.typed(&setting, Setting::float) else { continue };
                Arc::make_mut(&mut queue.user_weights).insert([user, tail].concat(), weight);
            }
        }
    }

    pub(super) fn weights_within_limit(&mut self, leaf: &Queue) {
        let percent = &leaf.minimum_user_limit_percent;
        let most = 100.0 / if percent.value > 100.0 { 100.0 } else { percent.value };
        if leaf.user_weights.is_empty()
            || !self.weighed.insert((Arc::as_ptr(&leaf.user_weights).addr(), most.to_bits()))
            || !self.may_pass_over_weights(leaf)
        {
            return;
        }
        for (user, Sourced { value, origin }) in leaf.user_weights.iter() {
            let Some(origin) = origin.as_ref().filter(|_| *value < 0.0 || *value > most) else { continue };
            let message =
                format!("the weight of {} is {value}, and {} allows 0 to {most}", quoted(user), leaf.path);
            let help = match *value > 0.0 {
                true => format!(
                    "lower it, or set {}.minimum-user-limit-percent to {} or less",
                    leaf.path,
                    (100.0 / value).floor()
                ),
                false => "write a weight above 0, and keep minimum-user-limit-percent above 0".to_owned(),
            };
            let diagnostic = Diagnostic::new(&USER_WEIGHT, message).help(help);
            self.refuse(origin, also(diagnostic, percent.origin.as_ref(), "the most is 100 divided by this"));
        }
    }

    /// Counts one pass over the queue's weights, and says whether that is within our limit.
    fn may_pass_over_weights(&mut self, queue: &Queue) -> bool {
        let was_within = self.weighings <= MAX_CELLS;
        self.weighings += queue.user_weights.len();
        if was_within && self.weighings > MAX_CELLS {
            let what = format!("there are more than {MAX_CELLS} pairs of a queue and a user's weight");
            self.too_large(&self.missing(queue, "user-settings"), what);
        }
        self.weighings <= MAX_CELLS
    }
}
