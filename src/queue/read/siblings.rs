//! Legacy mode's checks of a parent's children, taken together.

use approx::abs_diff_eq;

use super::capacities::{on_label, percent};
use super::{Reader, also};
use crate::diagnostic::{Diagnostic, Origin, Severity};
use crate::queue::capacity::{Reading, units};
use crate::queue::rules::{CHILDREN_ABOVE_PARENT, CHILDREN_SUM, MIXED_CAPACITIES};
use crate::queue::{Global, Kind, Queue, QueueId};
use crate::resource::Resources;
use crate::version::Version;

/// How far Hadoop lets a sum of fractions be off.
const TOLERANCE: f32 = 0.0005;

/// The most siblings that one error points at.
const MOST_PLACES: usize = 12;

/// How a queue states its capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Percent,
    Weight,
    Absolute,
}

impl Style {
    fn name(self) -> &'static str {
        ["a percentage", "a weight", "absolute"][self as usize]
    }
}

/// A capacity that sets the style of a group.
pub type Witness<'q> = (Style, &'q Queue, &'q Reading);

/// A parent with its children, each as often as Hadoop counts it.
struct Family<'q> {
    parent: &'q Queue,
    children: Vec<&'q Queue>,
    /// Whether an error has named the parent's capacity already.
    is_parent_blamed: bool,
}

impl Family<'_> {
    fn labels(&self) -> impl Iterator<Item = &str> {
        self.parent.capacity_labels()
    }

    fn capacities(&self, label: &str) -> impl DoubleEndedIterator<Item = (&Queue, &Reading)> {
        self.children.iter().filter_map(move |&child| Some((child, &child.allotment(label)?.capacity)))
    }

    fn own(&self, label: &str) -> &Reading {
        &self.parent.allotment(label).unwrap_or(&self.parent.capacities[0]).capacity
    }

    /// The children's fractions, added in order in 32-bit floats. `None` if one is in doubt.
    fn sum(&self, label: &str) -> Option<f32> {
        self.capacities(label)
            .try_fold(0.0, |sum, (_, capacity)| (!capacity.doubtful).then(|| sum + capacity.fraction()))
    }

    fn is_parent_in_doubt(&self, label: &str) -> bool {
        self.is_parent_blamed || self.own(label).doubtful
    }

    /// Whether the style of the parent or of a child cannot be trusted.
    fn is_style_in_doubt(&self) -> bool {
        self.labels().any(|label| self.is_parent_in_doubt(label) || self.sum(label).is_none())
    }
}

impl Reader<'_> {
    /// Checks the children of each of `parents`, which come from the top down.
    pub fn siblings(&mut self, queues: &[Queue], global: &Global, parents: impl Iterator<Item = QueueId>) {
        if !global.legacy_mode {
            return;
        }
        let mut blamed: rustc_hash::FxHashSet<&str> = Default::default();
        for parent in parents.map(|id| &queues[id.0]) {
            let children = parent.listed.iter().map(|child| &queues[child.0]).collect();
            let family = Family { parent, children, is_parent_blamed: blamed.contains(parent.path.as_str()) };
            let suspects = match self.version.has_weights() {
                true if parent.kind == Kind::Reservable => continue,
                true => self.family(&family, global),
                false => self.older_family(&family, global),
            };
            blamed.extend(suspects.iter().map(|suspect| suspect.path.as_str()));
        }
    }

    /// Returns the children that an error may be due to.
    fn family<'q>(&mut self, family: &Family<'q>, global: &Global) -> Vec<&'q Queue> {
        let parent = family.parent;
        let style = match style_of(&family.children, parent, self.version) {
            Ok(style) => style,
            Err(clash) => return self.mixed(family, clash),
        };
        let own = match style_of(&[parent], parent, self.version) {
            Ok(own) => own,
            Err(clash) => {
                return if family.is_parent_blamed { Vec::new() } else { self.mixed(family, clash) };
            }
        };
        if (style == Style::Absolute) != (own == Style::Absolute) && parent.parent.is_some() {
            return self.unlike_parent(family, own == Style::Absolute);
        }
        if style == Style::Absolute || own == Style::Absolute {
            family.labels().for_each(|label| self.amounts_within_parent(family, label, global));
        }
        let mut suspects = Vec::new();
        for label in family.labels().filter(|_| style == Style::Percent) {
            let Some(sum) = family.sum(label) else { continue };
            let is_strict =
                own == Style::Percent && !parent.allows_zero_sum && !family.is_parent_in_doubt(label);
            let share = family.own(label).fraction();
            if is_near(sum, 1.0) {
                if is_strict && share <= 0.0 {
                    self.share_of_nothing(family, label);
                }
            } else if !is_near(sum, 0.0) || is_strict && share > TOLERANCE {
                suspects.extend(self.wrong_sum(family, label));
            }
        }
        suspects
    }

    /// 3.3 has no weights, and a child's style is that of its default partition.
    fn older_family<'q>(&mut self, family: &Family<'q>, global: &Global) -> Vec<&'q Queue> {
        let parent = family.parent;
        if parent.name() != "root" && family.children.iter().any(|child| child.absolute != parent.absolute) {
            return self.unlike_parent(family, parent.absolute);
        }
        let has_amounts = !total(family, "", global).is_zero();
        let mut suspects = Vec::new();
        for label in family.labels() {
            self.amounts_within_parent(family, label, global);
            let Some(sum) = family.sum(label).filter(|_| family.sum("").is_some() || label.is_empty()) else {
                continue;
            };
            let (share, in_doubt) = (family.own(label).fraction(), family.is_parent_in_doubt(label));
            let is_off = !has_amounts && !is_near(sum, 1.0);
            if is_off && if in_doubt { sum > 0.0 } else { share > 0.0 } {
                suspects.extend(self.wrong_sum(family, label));
            } else if !in_doubt && share == 0.0 && sum > 0.0 {
                self.share_of_nothing(family, label);
            }
        }
        suspects
    }

    fn mixed<'q>(&mut self, family: &Family<'q>, mut clash: [Witness<'q>; 2]) -> Vec<&'q Queue> {
        let style_of = |child: &Queue| style_of(&[child], family.parent, self.version).ok();
        let count = |style| family.children.iter().filter(|child| style_of(child) == Some(style)).count();
        if count(clash[0].0) < count(clash[1].0) {
            clash.swap(0, 1);
        }
        let [(usual, other, example), (style, queue, capacity)] = clash;
        let suspects =
            family.children.iter().copied().filter(|child| style_of(child) != Some(usual)).collect();
        let whose = if other.path == queue.path {
            "another of its capacities".to_owned()
        } else {
            format!("that of {}", other.path)
        };
        let message =
            format!("the capacity of {} is {}, and {whose} is {}", queue.path, style.name(), usual.name());
        let help = format!(
            "state the capacities under {} in one way, on every label, or set legacy-queue-mode.enabled = false",
            family.parent.path
        );
        let diagnostic = also(
            Diagnostic::new(&MIXED_CAPACITIES, message).help(help),
            example.origin.as_ref(),
            usual.name(),
        );
        self.refuse(&capacity.origin.clone().unwrap_or_else(|| self.capacity_origin(queue, "")), diagnostic);
        suspects
    }

    fn unlike_parent<'q>(&mut self, family: &Family<'q>, is_absolute: bool) -> Vec<&'q Queue> {
        let has_amounts = |child: &Queue| child.capacities[0].capacity.amounts.is_some();
        let odd: Vec<&Queue> =
            family.children.iter().copied().filter(|child| has_amounts(child) != is_absolute).collect();
        if family.is_style_in_doubt() {
            return odd;
        }
        let (path, own) = (&family.parent.path, self.capacity_origin(family.parent, ""));
        let child = odd.first().or(family.children.first());
        let (message, help) = match child {
            None => (
                format!("{path} is absolute and has no listed children"),
                "list a child with an absolute capacity",
            ),
            Some(child) if is_absolute => (
                format!("{path} is absolute, and its child {} is not", child.path),
                "give its children amounts such as [memory=4Gi,vcores=4], or give it a percentage",
            ),
            Some(child) => (
                format!("{} is absolute, and its parent {path} is not", child.path),
                "give the parent amounts too, or give its children percentages",
            ),
        };
        let diagnostic = Diagnostic::new(&MIXED_CAPACITIES, message).help(help);
        match child.filter(|child| !child.created).map(|child| self.capacity_origin(child, "")) {
            Some(child) => self.refuse(&child, diagnostic.also(&own.span, "the parent")),
            None => self.refuse(&own, diagnostic),
        }
        odd
    }

    fn amounts_within_parent(&mut self, family: &Family, label: &str, global: &Global) {
        let (nodes, parent) = (self.cluster(Some(label), global), family.own(label));
        let (Some(own), Some(origin)) = (parent.compared_on(&nodes), &parent.origin) else { return };
        let mut sum = total(family, label, global);
        // The sum takes each type's registered unit, whatever the children wrote.
        for (amount, definition) in sum.iter_mut().zip(&global.basis.definitions).filter(|_| nodes.is_zero())
        {
            *amount = units::in_base(*amount, &definition.units);
        }
        if global.calculator.value.compare(&nodes, own, &sum).is_ge() {
            return;
        }
        let excess = global.types.amounts(&(&sum - own).each_max(&global.types.zero()));
        let (own, sum, path) = (global.types.amounts(own), global.types.amounts(&sum), &family.parent.path);
        let message =
            format!("the children of {path} add up to {sum}{}, more than its {own}", on_label(label));
        let help = format!("take {excess} from the children, or give that to {path}");
        self.refuse(
            origin,
            with_children(Diagnostic::new(&CHILDREN_ABOVE_PARENT, message).help(help), family, label, origin),
        );
    }

    fn wrong_sum<'q>(&mut self, family: &Family<'q>, label: &str) -> Vec<&'q Queue> {
        let of = |child: &Queue| {
            child.allotment(label).map_or(0.0, |allotment| f64::from(allotment.capacity.percent))
        };
        let is_unset = |child: &Queue| {
            child.allotment(label).is_none_or(|allotment| allotment.capacity.origin.is_none())
        };
        let sum = percent(family.children.iter().map(|child| of(child)).sum());
        let (gap, path) = (percent(100.0 - sum), &family.parent.path);
        // The child to change: one that has no capacity yet, else the last that can take the difference.
        let unset = family.children.iter().find(|child| gap > 0.0 && is_unset(child) && child.may_use(label));
        let able = family.children.iter().rfind(|child| of(child) + gap > 0.0 && !is_unset(child));
        let Some(child) = unset.or(able).or(family.children.last()) else { return Vec::new() };
        let change = if gap > 0.0 { format!("add {gap}") } else { format!("take {} away", -gap) };
        let help = match percent(of(child) + gap) {
            _ if family.children.len() > family.parent.children.len() => {
                format!("list each child once in {path}.queues: a name counts each time")
            }
            _ if gap > 0.0 && !child.may_use(label) => {
                format!("{change} to a child that has {label} among its accessible-node-labels")
            }
            fixed if fixed > 0.0 => {
                format!("{change}, for example {} = {fixed}{}", child.path, on_label(label))
            }
            _ => format!("{change}, or write weights such as 3w, which need no sum (from Hadoop 3.4)"),
        };
        let message = format!("the children of {path} add up to {sum}%{}, not 100%", on_label(label));
        let origin = self.capacity_origin(child, label);
        let diagnostic =
            Diagnostic::new(&CHILDREN_SUM, message).at(&origin.span).label(&child.path).help(help);
        let severity = if gap > 0.0 && self.is_partial() { Severity::Warning } else { Severity::Error };
        self.refuse(&origin, with_children(diagnostic.severity(severity), family, label, &origin));
        family.children.iter().copied().filter(|child| of(child) == 0.0).collect()
    }

    fn share_of_nothing(&mut self, family: &Family, label: &str) {
        let (path, origin) = (&family.parent.path, self.capacity_origin(family.parent, label));
        let message =
            format!("{path} has no capacity{}, and its children have shares of it", on_label(label));
        let or_else = if self.version.has_weights() {
            format!(", or set {path}.allow-zero-capacity-sum = true")
        } else {
            String::new()
        };
        let help = format!("give it a capacity, or set its children's to 0{or_else}");
        self.refuse(
            &origin,
            with_children(Diagnostic::new(&CHILDREN_SUM, message).help(help), family, label, &origin),
        );
    }
}

/// The style of `queues` on all of `parent`'s labels together, or two capacities that clash.
pub fn style_of<'q>(
    queues: &[&'q Queue],
    parent: &Queue,
    version: Version,
) -> Result<Style, [Witness<'q>; 2]> {
    let mut seen: [Option<Witness>; 3] = [None; 3];
    for &queue in queues {
        let shared = queue.capacities.iter().filter(|allotment| parent.allotment(&allotment.label).is_some());
        for capacity in shared.map(|allotment| &allotment.capacity).filter(|capacity| !capacity.doubtful) {
            let is_absolute = if version.keeps_vectors_without_memory() {
                capacity.bracketed
            } else {
                capacity.amounts.is_some()
            };
            let marks = [
                (Style::Percent, capacity.percent > 0.0),
                (Style::Weight, capacity.weight.is_some_and(|weight| weight >= 0.0)),
                (Style::Absolute, is_absolute),
            ];
            for (style, _) in marks.into_iter().filter(|&(_, applies)| applies) {
                seen[style as usize].get_or_insert((style, queue, capacity));
            }
            // Hadoop forgets the percentages so far at each absolute queue, so the order of the list matters.
            if is_absolute {
                seen[Style::Percent as usize] = None;
            }
        }
    }
    let mut styles = seen.into_iter().flatten();
    match (styles.next(), styles.next()) {
        (Some(first), Some(second)) if first.1.parent.is_some() => Err([first, second]),
        _ if queues.is_empty() || seen[Style::Weight as usize].is_some() => Ok(Style::Weight),
        (first, _) => Ok(first.map_or(Style::Percent, |(style, ..)| style)),
    }
}

/// NaN is near everything, since Hadoop asks only whether a sum is too far off.
fn is_near(sum: f32, target: f32) -> bool {
    sum.is_nan() || abs_diff_eq!(sum, target, epsilon = TOLERANCE)
}

fn total(family: &Family, label: &str, global: &Global) -> Resources {
    let amounts = family.capacities(label).filter_map(|(_, capacity)| capacity.amounts.as_ref());
    amounts.fold(global.types.zero(), |sum, amounts| &sum + amounts)
}

/// Points at the children's capacities, but for `main`.
fn with_children(diagnostic: Diagnostic, family: &Family, label: &str, main: &Origin) -> Diagnostic {
    let mut places: Vec<(&Queue, &Origin)> = (family.capacities(label))
        .filter_map(|(child, capacity)| {
            Some((child, capacity.origin.as_ref().filter(|origin| origin.key != main.key)?))
        })
        .take(MOST_PLACES)
        .collect();
    places.sort_by_key(|(_, origin)| origin.span.range().start);
    places.dedup_by_key(|(_, origin)| &origin.key);
    places
        .into_iter()
        .fold(diagnostic, |diagnostic, (child, origin)| diagnostic.also(&origin.span, &child.path))
}
