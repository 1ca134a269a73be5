//! One queue's capacities, held against each other and against its parent's.

use super::capacities::{ENTITLEMENT_TOLERANCE, on_label, percent};
use super::keys::LABELS;
use super::{Reader, also, quoted};
use crate::diagnostic::Diagnostic;
use crate::queue::capacity::{Allotment, Nominal, Portion, Reading, Taken};
use crate::queue::rules::{ABOVE_MAXIMUM, BAD_CAPACITY, LABEL_CAPACITY, MIXED_CAPACITIES, WEIGHT_MAXIMUM};
use crate::queue::{Global, Kind, Queue};

impl Reader<'_> {
    /// Checks the amounts in brackets against the maximums, and notes the maximum that holds.
    pub fn ceiling(&mut self, allotment: &mut Allotment, queue: &Queue, queues: &[Queue], global: &Global) {
        let Allotment { label, capacity, maximum, .. } = &*allotment;
        if capacity.amounts.is_none() && maximum.amounts.is_none() {
            return;
        }
        // A maximum passes down through the queues that have amounts.
        let mut bounded = ancestors(queue, queues)
            .map_while(|above| above.allotment(label).filter(|above| above.ceiling.is_some()));
        let above = bounded.find(|above| above.maximum.amounts.is_some()).map(|above| &above.maximum);
        let is_positive = |above: &&Reading| {
            let (total, zero) = (self.cluster(None, global), global.types.zero());
            above
                .amounts
                .iter()
                .all(|amounts| global.calculator.value.compare(&total, amounts, &zero).is_gt())
        };
        let above = above.filter(|above| self.version.has_weights() || is_positive(above));
        let subject = |what| format!("the {what} of {}{}", queue.path, on_label(label));
        if maximum.amounts.is_some() {
            above.inspect(|above| {
                self.within(maximum, above, || subject("maximum"), "its parent's maximum", global)
            });
            self.within(capacity, maximum, || subject("capacity"), "its maximum", global);
        } else if let Some(above) = above.filter(|_| self.version.has_weights() && !maximum.doubtful) {
            self.within(capacity, above, || subject("capacity"), "its parent's maximum", global);
        }
        allotment.ceiling =
            maximum.amounts.as_ref().or(above.and_then(|above| above.amounts.as_ref())).cloned();
    }

    fn within(
        &mut self,
        low: &Reading,
        high: &Reading,
        subject: impl Fn() -> String,
        bound: &str,
        global: &Global,
    ) {
        let total = self.cluster(None, global);
        let (Some(a), Some(b), Some(origin)) =
            (low.compared_on(&total), high.compared_on(&total), &low.origin)
        else {
            return;
        };
        if global.calculator.value.compare(&total, a, b).is_gt() {
            let left_out = global.calculator.value.first_over(a, b).filter(|&resource| b[resource] == 0);
            let (a, b) = (global.types.amounts(a), global.types.amounts(b));
            let help = match left_out.map(|resource| &global.types.names()[resource]) {
                Some(name) => format!(
                    "add {name}={} or more to {bound}: a resource that it leaves out is 0",
                    a.get(name)
                ),
                None => format!("lower it to at most {b}, or raise {bound}"),
            };
            let diagnostic =
                Diagnostic::new(&ABOVE_MAXIMUM, format!("{} ({a}) is above {bound} ({b})", subject()))
                    .help(help);
            self.refuse(origin, also(diagnostic, high.origin.as_ref(), bound));
        }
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
        let low = lineage.iter().find(|allotment| !(100.0..).contains(&allotment.maximum.percent));
        if let Some(origin) = low.and_then(|low| low.maximum.origin.as_ref()).filter(|_| !is_told) {
            let (share, most) = (percent(f64::from(share) * 100.0), percent(f64::from(max_share) * 100.0));
            let path = format!("{}{}", queue.path, on_label(&allotment.label));
            let message =
                format!("{path} is guaranteed {share}% of the partition, and may have at most {most}%");
            let help =
                format!("raise this maximum, for example to 100, or lower the capacity of {}", queue.path);
            let diagnostic = Diagnostic::new(&ABOVE_MAXIMUM, message).help(help);
            self.refuse(origin, also(diagnostic, allotment.capacity.origin.as_ref(), "the capacity"));
        }
        allotment.maximum.doubtful = true;
    }

    /// In legacy mode a queue is absolute on all its labels or on none.
    pub(super) fn labels_alike(&mut self, queue: &mut Queue, parent: &Queue, global: &Global) {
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
    pub(super) fn vectors(&mut self, queue: &Queue, parent: &Queue) {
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
}

fn ancestors<'q>(queue: &Queue, queues: &'q [Queue]) -> impl Iterator<Item = &'q Queue> {
    let up = |queue: &Queue| queue.parent.map(|parent| &queues[parent.0]);
    std::iter::successors(up(queue), move |queue| up(queue))
}
