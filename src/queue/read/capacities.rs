//! One queue's capacities, and their checks against each other and against the parent's.

use std::ops::Range;

use super::keys::{LABELS, Node, Scope};
use super::queue::narrowed;
use super::{Reader, also, quoted};
use crate::conf::{Setting, java};
use crate::diagnostic::{Diagnostic, Origin};
use crate::queue::capacity::readers::{self, Unreadable};
use crate::queue::capacity::{self, Allotment, Capacity, Measure, Nominal, Portion, Reading, Taken, units};
use crate::queue::rules::{
    ABOVE_MAXIMUM, BAD_CAPACITY, CAPACITY_RANGE, LABEL_CAPACITY, MIXED_CAPACITIES, WEIGHT_MAXIMUM,
};
use crate::queue::{Global, Kind, Queue};
use crate::resource::Resources;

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
                (_, 1000.0..) => format!(
                    "write a percentage of the parent, or an amount such as [memory={},vcores=4]",
                    reading.percent
                ),
                _ => format!("write a number {range}"),
            };
            self.error(&CAPACITY_RANGE, &origin, message, help);
            (reading.doubtful, reading.percent) = (true, default);
        }
        reading.weight = reading.weight.filter(|&weight| weight >= 0.0);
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
            reading.amounts = readers::amounts(text, &global.types, self.version)?;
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
        self.refuse(origin, diagnostic.help(self.advice(&reading.text, name)));
    }

    /// How to write what was meant so that Hadoop reads it.
    fn advice(&self, text: &str, name: &str) -> String {
        let too_new =
            "weights, and percentages in brackets, need Hadoop 3.4; write a plain percentage".to_owned();
        match capacity::parse(text) {
            Ok(Capacity::Uniform(value)) => match value.measure {
                Measure::Percent => format!("write {}", value.number),
                Measure::Weight | Measure::Absolute("W") if name != "capacity" => {
                    "a maximum cannot be a weight; write a percentage".to_owned()
                }
                Measure::Weight | Measure::Absolute("W") if !self.version.has_weights() => too_new,
                Measure::Weight | Measure::Absolute("W") => {
                    format!("write {}w, with nothing after it", value.number)
                }
                Measure::Absolute(unit) => {
                    format!("an amount goes in brackets: [memory={},vcores=...]", amount(value.number, unit))
                }
            },
            Ok(Capacity::Vector(items)) => {
                let item = |item: &capacity::Item| match item.quantity.measure {
                    Measure::Absolute(unit) => {
                        Some(format!("{}={}", item.name, amount(item.quantity.number, unit)))
                    }
                    _ if !self.version.has_weights() => None,
                    Measure::Percent => Some(format!("{}={}%", item.name, item.quantity.number)),
                    Measure::Weight => Some(format!("{}={}w", item.name, item.quantity.number)),
                };
                let items: Option<Vec<String>> = items.iter().map(item).collect();
                items.map_or(too_new, |items| format!("write [{}], on one line", quoted(&items.join(","))))
            }
            Err(error) => {
                format!("{error}; write a percentage such as 50, or amounts such as [memory=4Gi,vcores=4]")
            }
        }
    }

    /// Checks the maximum in brackets against the parent's and the capacity, and notes the one that holds.
    fn ceiling(&mut self, allotment: &mut Allotment, queue: &Queue, queues: &[Queue], global: &Global) {
        let Allotment { label, capacity, maximum, .. } = &*allotment;
        if capacity.amounts.is_none() && maximum.amounts.is_none() {
            return;
        }
        let total = self.cluster(None, global);
        let exceeds = |a: &Resources, b: &Resources| global.calculator.value.compare(&total, a, b).is_gt();
        let above = queue.parent.and_then(|parent| queues[parent.0].allotment(label)?.ceiling.as_ref());
        let above = above.filter(|above| self.version.has_weights() || exceeds(above, &global.types.zero()));
        let checks_inherited = self.version.has_weights();
        let mut complain = |low: &Reading, what: &str, ceiling: &Resources, own: bool| {
            let (Some(amounts), Some(origin)) = (&low.amounts, &low.origin) else { return };
            if !exceeds(amounts, ceiling) || maximum.doubtful {
                return;
            }
            let mut ancestors = ancestors(queue, queues).filter_map(|above| above.allotment(label));
            let bound = if own {
                Some(maximum)
            } else {
                ancestors.find(|above| above.maximum.amounts.is_some()).map(|above| &above.maximum)
            };
            let whose = if own { "its maximum" } else { "its parent's maximum" };
            let (amounts, ceiling) = (global.types.amounts(amounts), global.types.amounts(ceiling));
            let message = format!(
                "the {what} of {}{} ({amounts}) is above {whose} ({ceiling})",
                queue.path,
                on_label(label)
            );
            let diagnostic = Diagnostic::new(&ABOVE_MAXIMUM, message)
                .help(format!("lower it to at most {ceiling}, or raise {whose}"));
            self.refuse(origin, also(diagnostic, bound.and_then(|bound| bound.origin.as_ref()), whose));
        };
        match (&maximum.amounts, above) {
            (Some(own), _) => {
                above.into_iter().for_each(|above| complain(maximum, "maximum", above, false));
                complain(capacity, "capacity", own, true);
            }
            (None, Some(above)) if checks_inherited => complain(capacity, "capacity", above, false),
            _ => {}
        }
        allotment.ceiling = maximum.amounts.as_ref().or(above).cloned();
    }

    /// 3.3 holds every queue to its maximum; later versions only a reservable one, as they entitle its child.
    pub(super) fn percent_within_maximum(
        &mut self,
        allotment: &mut Allotment,
        queue: &Queue,
        queues: &[Queue],
    ) {
        let Nominal { share, max_share } = allotment.nominal;
        let is_over = match self.version.holds_capacity_to_maximum() {
            true => share > max_share,
            false => {
                queue.kind == Kind::Reservable
                    && allotment.label.is_empty()
                    && max_share < share - ENTITLEMENT_TOLERANCE
            }
        };
        if !is_over {
            return;
        }
        let above = ancestors(queue, queues).filter_map(|above| above.allotment(&allotment.label));
        let lineage: Vec<&Allotment> = std::iter::once(&*allotment).chain(above).collect();
        let is_told =
            lineage.iter().any(|allotment| allotment.maximum.doubtful || allotment.capacity.doubtful);
        let low = lineage.iter().find(|allotment| allotment.maximum.percent < 100.0);
        if let Some(origin) = low.and_then(|low| low.maximum.origin.as_ref()).filter(|_| !is_told) {
            let (share, most) = (percent(f64::from(share) * 100.0), percent(f64::from(max_share) * 100.0));
            let path = origin_path(queue, allotment);
            let message =
                format!("{path} is guaranteed {share}% of the partition, and may have at most {most}%");
            let help =
                format!("raise this maximum, for example to 100, or lower the capacity of {}", queue.path);
            let diagnostic = Diagnostic::new(&ABOVE_MAXIMUM, message).help(help);
            self.refuse(origin, also(diagnostic, allotment.capacity.origin.as_ref(), "the capacity"));
        }
        allotment.maximum.doubtful = true;
    }

    fn is_absolute(&self, capacity: &Reading, is_root: bool, global: &Global) -> bool {
        match (self.version.has_weights(), global.legacy_mode) {
            (false, _) => capacity.amounts.is_some() && !is_root,
            (true, true) => capacity.bracketed,
            (true, false) => {
                let is_amount = |portion| matches!(portion, Portion::Absolute(_));
                capacity.vector.taken != Taken::Nothing && capacity.vector.portions().all(is_amount)
            }
        }
    }

    /// In legacy mode a queue is absolute on all its labels or on none.
    fn labels_alike(&mut self, queue: &mut Queue, parent: &Queue, global: &Global) {
        for index in 1..queue.capacities.len() {
            let (first, Allotment { label, capacity, .. }) =
                (&queue.capacities[0].capacity, &queue.capacities[index]);
            if first.doubtful || capacity.doubtful {
                continue;
            }
            let (label, origin) =
                (quoted(label), self.capacity_origin(queue, &queue.capacities[index].label));
            if self.is_absolute(capacity, false, global) != queue.absolute {
                let (without, with) = if queue.absolute { ("is", "is not") } else { ("is not", "is") };
                let message = format!(
                    "the capacity of {} {without} absolute, and its capacity on {label} {with}",
                    queue.path
                );
                let help = "give it amounts in brackets on every label that it has a key for, or on none";
                let diagnostic = Diagnostic::new(&MIXED_CAPACITIES, message).help(help);
                self.refuse(&origin, also(diagnostic, first.origin.as_ref(), "without a label"));
            } else if queue.absolute
                && self.version.has_weights()
                && !self.has_ratio(parent, &queue.capacities[index].label)
            {
                let message =
                    format!("{} has amounts on {label}, and its parent has no capacity there", queue.path);
                let help = format!("set {}.{LABELS}.{label}.capacity, or remove this key", parent.path);
                self.error(&LABEL_CAPACITY, &origin, message, help);
            } else {
                continue;
            }
            queue.capacities[index].capacity.doubtful = true;
        }
    }

    /// Whether Hadoop has worked out by how much `parent` scales its absolute children on `label`. It throws
    /// a NullPointerException otherwise. A running parent remembers the labels that it had.
    fn has_ratio(&self, parent: &Queue, label: &str) -> bool {
        let old = self.running.map(|running| running.scheduler).filter(|old| old.global.legacy_mode);
        let had_label = || old.and_then(|old| old[old.find(&parent.path)?].allotment(label)).is_some();
        parent.allotment(label).is_some() || had_label()
    }

    /// What the calculation outside legacy mode throws on.
    fn vectors(&mut self, queue: &Queue, parent: &Queue) {
        for Allotment { label, capacity, maximum, .. } in &queue.capacities {
            let is_visited = capacity.vector.taken != Taken::Nothing && parent.allotment(label).is_some();
            let has_weight =
                maximum.vector.taken.portions().iter().any(|portion| matches!(portion, Portion::Weight(_)));
            if let Some(origin) = maximum.origin.as_ref().filter(|_| is_visited && has_weight) {
                let message = format!("the maximum of {} has a weight", queue.path);
                self.error(&WEIGHT_MAXIMUM, origin, message, "write a percentage or an amount in its place");
            }
            let divides = !queue.listed.is_empty() && queue.kind != Kind::Managed;
            if let (Some((name, _)), Some(origin), true) =
                (capacity.vector.strangers.first(), &capacity.origin, divides)
            {
                let message = format!(
                    "`{}` is not a registered resource type, and {} has children to share it",
                    quoted(name),
                    queue.path
                );
                self.error(
                    &BAD_CAPACITY,
                    origin,
                    message,
                    "remove it, or register it in yarn.resource-types and restart",
                );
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

fn ancestors<'q>(queue: &Queue, queues: &'q [Queue]) -> impl Iterator<Item = &'q Queue> {
    let up = |queue: &Queue| queue.parent.map(|parent| &queues[parent.0]);
    std::iter::successors(up(queue), move |queue| up(queue))
}

fn origin_path(queue: &Queue, allotment: &Allotment) -> String {
    format!("{}{}", queue.path, on_label(&allotment.label))
}

/// A whole amount that Hadoop reads as `number` `unit` was meant.
fn amount(number: f64, unit: &str) -> String {
    let binary = format!("{}i", unit.chars().next().unwrap_or('M').to_ascii_uppercase());
    let unit = if units::is_known(unit) { unit } else { &binary };
    match units::convert(1, unit, "Mi").filter(|&size| size > 1 && number.fract() != 0.0) {
        Some(size) => format!("{}", (number * size as f64).round()),
        None => format!("{}{}", number.round(), if units::is_known(unit) { unit } else { "" }),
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
