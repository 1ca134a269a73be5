//! One queue's capacities, as each of Hadoop's readers takes them.

use std::ops::Range;

use super::advice::advice;
use super::keys::{LABELS, Node, Scope};
use super::queue::narrowed;
use super::{Reader, quoted};
use crate::conf::{Setting, java};
use crate::diagnostic::{Diagnostic, Origin};
use crate::queue::capacity::readers::{self, Unreadable};
use crate::queue::capacity::{Allotment, Nominal, Portion, Reading, Taken};
use crate::queue::rules::{BAD_CAPACITY, CAPACITY_RANGE};
use crate::queue::{Global, Kind, Queue};

/// Hadoop's tolerance when it entitles a created leaf.
pub const ENTITLEMENT_TOLERANCE: f32 = 0.001;

/// Which of Hadoop's readers see a setting.
#[derive(Clone, Copy)]
pub struct Seen {
    pub percent: bool,
    pub weight: bool,
    pub amounts: bool,
    pub vector: bool,
}

impl<'a> Reader<'a> {
    /// Reads the queue's allotments: one for the default partition and one for each label under `labelled`.
    pub(super) fn capacities(
        &mut self,
        queue: &mut Queue,
        scope: &[Node],
        labelled: Node,
        queues: &[Queue],
        global: &Global,
    ) {
        let parent = queue.parent.map(|parent| &queues[parent.0]);
        let creator = parent.map(|parent| parent.kind).filter(|_| queue.created);
        let (is_root, newer) = (parent.is_none(), self.version.has_weights());
        let is_fixed = creator == Some(Kind::Reservable);
        let amounts = creator != Some(Kind::Managed) || self.version.merges_managed_templates();
        let labels = if is_root && self.version.indexes_keys() {
            self.keys.labels.iter().copied().collect()
        } else {
            self.labels_under(labelled)
        };
        queue.capacities.reserve_exact(labels.len());
        for label in labels {
            let scope = self.label_scope(scope, label);
            let vector = newer && !is_root;
            let capacity =
                Seen { percent: !is_root && !is_fixed, weight: newer && !is_fixed, amounts, vector };
            let maximum =
                Seen { percent: !is_fixed && (!is_root || label.is_empty()), weight: false, amounts, vector };
            let mut allotment = self.allotment(&scope, label, capacity, maximum, global);
            settle(&mut allotment, queue, creator);
            allotment.nominal = nominal(&allotment, parent);
            if let Some(share) = (!label.is_empty())
                .then(|| self.number(&scope, "maximum-am-resource-percent", Setting::float))
                .flatten()
            {
                queue.am_share_by_label.insert(label.to_owned(), share);
            }
            self.ceiling(&mut allotment, queue, queues, global);
            self.percent_within_maximum(&mut allotment, queue, queues);
            queue.capacities.push(allotment);
        }
        queue.absolute = self.is_absolute(&queue.capacities[0].capacity, is_root, global);
        match (parent, global.legacy_mode) {
            (Some(parent), true) => self.labels_alike(queue, parent, global),
            (Some(parent), false) => self.vectors(queue, parent),
            (None, _) => {}
        }
    }

    /// The default partition, and the labels that have keys under `node`, in order.
    pub(super) fn labels_under(&mut self, node: Node) -> smallvec::SmallVec<[&'a str; 4]> {
        let mut labels = smallvec::smallvec![""];
        let keys = self.keys;
        for (label, node) in keys.children(keys.under(node, LABELS)) {
            if let Some(property) = keys.property(node) {
                self.stray_label_key(property);
            }
            if !label.is_empty() && keys.children(node).next().is_some() {
                labels.push(label);
            }
        }
        labels.sort_unstable();
        labels
    }

    pub(super) fn label_scope(&self, scope: &[Node], label: &str) -> Scope {
        if label.is_empty() { scope.into() } else { narrowed(self, &narrowed(self, scope, LABELS), label) }
    }

    pub(super) fn allotment(
        &mut self,
        scope: &[Node],
        label: &str,
        capacity: Seen,
        maximum: Seen,
        global: &Global,
    ) -> Allotment {
        let mut allotment = Allotment::unset(label);
        self.reading(&mut allotment.capacity, scope, "capacity", capacity, true, global);
        self.reading(&mut allotment.maximum, scope, "maximum-capacity", maximum, !label.is_empty(), global);
        allotment
    }

    /// Only the maximum in the default partition is not `strict`: it has no range, and -1 means 100.
    fn reading(
        &mut self,
        reading: &mut Reading,
        scope: &[Node],
        name: &str,
        seen: Seen,
        strict: bool,
        global: &Global,
    ) {
        let Some(setting) = self.get(scope, name) else { return };
        let (origin, default) = (setting.origin(), reading.percent);
        (reading.origin, reading.text) = (Some(origin.clone()), setting.text.into_owned());
        if !setting.known {
            reading.doubtful = true;
        } else if let Err(Unreadable(range)) = self.run_readers(reading, seen, strict, global) {
            reading.doubtful = true;
            self.unreadable(reading, &origin, range, name);
        } else if let Some(range) = out_of_range(reading, strict) {
            let message = format!("{name} is {}, and must be {range}", quoted(java::trim(&reading.text)));
            let help = match (name, reading.percent) {
                ("maximum-capacity", -1.0) => {
                    "write 100: -1 stands for no limit only without a label".to_owned()
                }
                (_, 1e3..1e9) => format!(
                    "write a percentage of the parent, or an amount such as [memory={},vcores=4]",
                    reading.percent
                ),
                _ => format!("write a number {range}"),
            };
            self.error(&CAPACITY_RANGE, &origin, message, help);
            (reading.doubtful, reading.percent) = (true, default);
        }
        reading.weight = reading.weight.filter(|&weight| weight >= 0.0 || weight.is_nan());
        if !strict && reading.percent == -1.0 {
            reading.percent = 100.0;
        }
    }

    fn run_readers(
        &self,
        reading: &mut Reading,
        seen: Seen,
        strict: bool,
        global: &Global,
    ) -> Result<(), Unreadable> {
        let text = &reading.text;
        reading.bracketed = readers::is_bracketed(text);
        if seen.percent {
            reading.percent = readers::percent(text, strict, self.version)?.unwrap_or(reading.percent);
        }
        if seen.weight {
            reading.weight = readers::weight(text)?;
        }
        if seen.amounts {
            (reading.amounts, reading.in_base_units) = readers::amounts(text, &global.types, self.version)?;
        }
        if seen.vector {
            reading.vector = readers::vector(text, &global.types, self.version)?;
        }
        Ok(())
    }

    fn unreadable(&mut self, reading: &Reading, origin: &Origin, range: Range<usize>, name: &str) {
        let part = quoted(&reading.text[range.clone()]);
        let message = format!("Hadoop {} cannot read `{part}` in a {name}", self.version);
        let diagnostic =
            Diagnostic::new(&BAD_CAPACITY, message).at(&origin.span.within(&reading.text, range));
        self.refuse(origin, diagnostic.help(advice(&reading.text, name, self.version)));
    }

    pub(super) fn is_absolute(&self, capacity: &Reading, is_root: bool, global: &Global) -> bool {
        match (self.version.has_weights(), global.legacy_mode) {
            (false, _) => capacity.amounts.is_some() && !is_root,
            (true, true) => capacity.bracketed,
            (true, false) => {
                let is_amount = |portion| matches!(portion, Portion::Absolute(_));
                capacity.vector.taken != Taken::Nothing && capacity.vector.portions().all(is_amount)
            }
        }
    }

    /// The queue's capacity on `label`, or the key that would give it.
    pub fn capacity_origin(&self, queue: &Queue, label: &str) -> Origin {
        let name =
            || if label.is_empty() { "capacity".to_owned() } else { format!("{LABELS}.{label}.capacity") };
        let origin = queue.allotment(label).and_then(|allotment| allotment.capacity.origin.clone());
        origin.unwrap_or_else(|| self.missing(queue, &name()))
    }
}

/// Applies what Hadoop puts in place of the settings of special queues.
fn settle(allotment: &mut Allotment, queue: &Queue, creator: Option<Kind>) {
    let Allotment { capacity, maximum, label, .. } = allotment;
    if queue.parent.is_none() || creator == Some(Kind::Reservable) && label.is_empty() {
        capacity.percent = 100.0;
    }
    if queue.parent.is_none() {
        (capacity.vector.taken, maximum.vector.taken) = (Taken::percent(100.0), Taken::percent(100.0));
    } else if queue.kind == Kind::Reservable || creator == Some(Kind::Reservable) {
        for reading in [&mut *capacity, maximum] {
            reading.vector =
                readers::Vector { taken: Taken::percent(reading.fraction() * 100.0), strangers: Vec::new() };
        }
    } else if creator == Some(Kind::Flexible) && capacity.vector.taken == Taken::Nothing {
        (capacity.vector.taken, maximum.vector.taken) =
            (Taken::Uniform(Portion::Weight(1.0)), Taken::percent(100.0));
    } else if creator == Some(Kind::Managed) && capacity.origin.is_none() {
        capacity.vector.taken = Taken::percent(0.0);
    }
    // The same weight for every resource is a weight in legacy mode too.
    if let Some(Portion::Weight(weight)) = capacity.vector.taken.get(0)
        && capacity.vector.portions().all(|portion| portion == Portion::Weight(weight))
    {
        capacity.weight = Some(weight as f32);
    }
}

pub(super) fn nominal(allotment: &Allotment, parent: Option<&Queue>) -> Nominal {
    let above = match parent {
        Some(parent) => parent.allotment(&allotment.label).map(|above| above.nominal).unwrap_or_default(),
        None => Nominal { share: 1.0, max_share: 1.0 },
    };
    above.times(allotment.capacity.fraction(), allotment.maximum.fraction())
}

fn out_of_range(reading: &Reading, strict: bool) -> Option<&'static str> {
    // Written so that NaN passes, as it does in Hadoop.
    match (reading.weight.map(f64::from), reading.percent) {
        (Some(weight), _) if weight < -1e-6 && (weight + 1.0).abs() > 1e-6 || weight > 10_000.0 => {
            Some("from 0w to 10000w")
        }
        (_, percent) if strict && !percent.is_nan() && !(0.0..=100.0).contains(&percent) => {
            Some("from 0 to 100")
        }
        _ => None,
    }
}

/// ` on gpu`, or nothing for the default partition.
pub fn on_label(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!(" on {}", quoted(label)) }
}

/// A percentage without the noise of 32-bit floats.
pub fn percent(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
