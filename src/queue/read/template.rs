//! The template of `auto-create-child-queue`, part of which Hadoop checks at load.

use super::capacities::{Seen, nominal};
use super::classes::QUEUE_MANAGER;
use super::keys::{LABELS, Node};
use super::{Reader, also, quoted};
use crate::conf::Setting;
use crate::diagnostic::Diagnostic;
use crate::queue::capacity::Allotment;
use crate::queue::rules::BAD_TEMPLATE;
use crate::queue::{Global, Queue};

/// What stands between a parent's path and the keys of its template.
pub const TEMPLATE: &str = "leaf-queue-template";

impl Reader<'_> {
    pub(super) fn managed_template(&mut self, parent: &Queue, global: &Global) {
        let own = self.keys.under(Node::TOP, &parent.path);
        if let Some(policy) = self.known(&[own], "auto-create-child-queue.management-policy") {
            self.choice(&policy, &policy.text, &QUEUE_MANAGER);
        }
        for mut allotment in self.template_allotments(parent, global) {
            self.template_label(parent, &allotment.label);
            self.template_kind(
                parent,
                &allotment,
                "is not absolute",
                "make the parent absolute, or write a percentage",
            );
            if self.version.holds_capacity_to_maximum() {
                allotment.nominal = nominal(&allotment, Some(parent));
                self.template_within_maximum(parent, &allotment);
            }
        }
    }

    pub fn template_allotments(&mut self, parent: &Queue, global: &Global) -> Vec<Allotment> {
        let template = self.keys.under(self.keys.under(Node::TOP, &parent.path), TEMPLATE);
        let newer = self.version.merges_managed_templates();
        let capacity = Seen { percent: true, weight: newer, amounts: newer, vector: false };
        let maximum = Seen { weight: false, amounts: newer && parent.absolute, ..capacity };
        let labels = self.labels_under(template);
        let read = |label| {
            let scope = self.label_scope(&[template], label);
            self.number(&scope, "maximum-am-resource-percent", Setting::float);
            self.allotment(&scope, label, capacity, maximum, global)
        };
        labels.into_iter().map(read).collect()
    }

    /// Refuses amounts in the template of a `parent` that `is` something else.
    pub fn template_kind(&mut self, parent: &Queue, template: &Allotment, is: &str, help: &str) {
        let own = &parent.capacities[0].capacity;
        if let (Some(origin), Some(_), false) =
            (&template.capacity.origin, &template.capacity.amounts, parent.absolute || own.doubtful)
        {
            let message = format!("the template is absolute, and {} {is}", parent.path);
            let diagnostic = Diagnostic::new(&BAD_TEMPLATE, message).help(help);
            self.refuse(origin, also(diagnostic, own.origin.as_ref(), "the parent's capacity"));
        }
    }

    pub fn template_within_maximum(&mut self, parent: &Queue, template: &Allotment) {
        let above = parent.allotment(&template.label).map(|above| &above.maximum);
        let is_over = template.nominal.share > template.nominal.max_share;
        let is_told = template.maximum.doubtful || above.is_some_and(|above| above.doubtful);
        if let Some(origin) = template.capacity.origin.as_ref().filter(|_| is_over && !is_told) {
            let message =
                format!("a leaf created under {} would be guaranteed more than its maximum", parent.path);
            let help = format!("lower it, or raise {}.{TEMPLATE}.maximum-capacity", parent.path);
            let diagnostic = Diagnostic::new(&BAD_TEMPLATE, message).help(help);
            self.refuse(origin, also(diagnostic, template.maximum.origin.as_ref(), "the maximum"));
        }
    }

    /// A parent that may use every label counts only those that it has a key for.
    fn template_label(&mut self, parent: &Queue, label: &str) {
        let (has_label, fix) = match &parent.labels.value {
            Some(_) => (parent.may_use(label), format!("add it to {}.{LABELS}", parent.path)),
            None => (
                parent.allotment(label).is_some(),
                format!("set {}.{LABELS}.{}.capacity", parent.path, quoted(label)),
            ),
        };
        let path = format!("{}.{TEMPLATE}.{LABELS}.{label}", parent.path);
        if !has_label && let Some(property) = self.keys.below(self.keys.under(Node::TOP, &path)).last() {
            let message =
                format!("the template has the label {}, and {} does not", quoted(label), parent.path);
            let diagnostic = Diagnostic::new(&BAD_TEMPLATE, message)
                .at(&property.key_span)
                .help(format!("{fix}, or remove this key"));
            self.refuse(
                &property.origin(),
                also(diagnostic, parent.labels.origin.as_ref(), "the parent's labels"),
            );
        }
    }
}
