//! Settings that name a Java class.

use super::{Reader, quoted};
use crate::conf::Setting;
use crate::diagnostic::{Assumption, closest};
use crate::queue::rules::UNKNOWN_CLASS;

const SCHEDULER: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

/// What a setting may be.
pub struct Choices {
    /// What it chooses, with its article.
    pub what: &'static str,
    /// Hadoop's short names.
    pub words: &'static [&'static str],
    /// The package of Hadoop's classes, in two parts.
    pub package: [&'static str; 2],
    /// Hadoop's classes.
    pub classes: &'static [&'static str],
}

pub const CALCULATOR: Choices = Choices {
    what: "a resource calculator",
    words: &[],
    package: ["org.apache.hadoop.yarn.", "util.resource."],
    classes: &["DominantResourceCalculator", "DefaultResourceCalculator"],
};

pub const LEAF_ORDER: Choices = Choices {
    what: "an ordering policy for a leaf",
    words: &["fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps"],
    package: [SCHEDULER, "policy."],
    classes: &[
        "FifoOrderingPolicy",
        "FairOrderingPolicy",
        "FifoOrderingPolicyWithExclusivePartitions",
        "FifoOrderingPolicyForPendingApps",
    ],
};

pub const PARENT_ORDER: Choices = Choices {
    what: "an ordering policy for a parent",
    words: &["utilization", "priority-utilization"],
    package: ["", ""],
    classes: &[],
};

pub const NODE_SORTER: Choices = Choices {
    what: "a policy that sorts nodes",
    words: &[],
    package: [SCHEDULER, "placement."],
    classes: &["ResourceUsageMultiNodeLookupPolicy"],
};

pub const QUEUE_MANAGER: Choices = Choices {
    what: "a policy that manages created queues",
    words: &[],
    package: [SCHEDULER, "capacity.queuemanagement."],
    classes: &["GuaranteedOrZeroCapacityOverTimePolicy"],
};

pub const MONITOR: Choices = Choices {
    what: "a policy that monitors the scheduler",
    words: &[],
    package: ["org.apache.hadoop.yarn.server.", "resourcemanager."],
    classes: &[
        "monitor.capacity.ProportionalCapacityPreemptionPolicy",
        "monitor.invariants.MetricsInvariantChecker",
        "monitor.invariants.ReservationInvariantsChecker",
        "scheduler.capacity.AutoCreatedQueueDeletionPolicy",
        "scheduler.capacity.QueueConfigurationAutoRefreshPolicy",
        "scheduler.capacity.QueueManagementDynamicEditPolicy",
    ],
};

impl Reader<'_> {
    /// Checks that `setting` is one of `choices`. `class` is its text as Hadoop hands it to the class loader.
    pub(super) fn choice(&mut self, setting: &Setting, class: &str, choices: &Choices) {
        let in_package = choices.package.iter().try_fold(class, |rest, part| rest.strip_prefix(part));
        if choices.words.contains(&setting.trimmed())
            || in_package.is_some_and(|name| choices.classes.contains(&name))
        {
            return;
        }
        if is_sites_class(class) {
            let needs = format!("{class} on the ResourceManager's classpath, as {}", choices.what);
            return self.findings.assume(Assumption::new(&*setting.property.key, needs));
        }
        let message = format!("`{}` is not {}", quoted(class), choices.what);
        self.error(&UNKNOWN_CLASS, &setting.origin(), message, choices.advice(setting.trimmed(), class));
    }
}

impl Choices {
    fn advice(&self, trimmed: &str, class: &str) -> String {
        let name = trimmed.rsplit('.').next().unwrap_or_default();
        let full = |name: &str| format!("{}{name}", self.package.concat());
        match (closest(name, self.words.iter().copied()), closest(name, self.classes.iter().copied())) {
            (_, Some(name)) if trimmed != class && trimmed == full(name) => {
                "remove the white space around it".into()
            }
            (Some(word), _) => format!("write {word}"),
            (_, Some(name)) => format!("write {}", full(name)),
            _ if self.words.is_empty() => format!("write, for example, {}", full(self.classes[0])),
            _ => format!("write one of {}, or remove the key", self.words.join(", ")),
        }
    }
}

/// Whether `text` is a well-formed name of a class that is not Hadoop's, and so may be the site's own.
pub fn is_sites_class(text: &str) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| !c.is_numeric())
            && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    text.contains('.') && text.split('.').all(is_identifier) && !text.starts_with("org.apache.hadoop.")
}
