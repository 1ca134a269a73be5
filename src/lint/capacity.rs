//! Capacities that Hadoop takes otherwise than they are written.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::review::{Review, likewise, note_if, quoted};
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, rules};
use crate::queue::capacity::{self, Capacity, Item, Measure, Quantity};
use crate::queue::{Portion, QueueId, Reading, Scheduler, Taken};
use crate::resource::{Calculator, GPU, MEMORY, VCORES, display_amount};

rules! {
    MISREAD_CAPACITY: Warning "misread-capacity", "Hadoop takes a capacity otherwise than it is written",
        "In brackets, only `Ki`, `Mi`, `Gi` and `Ti` are binary: `12G` is 11444 MB, `4096m` is 0, and an item with \
        a unit such as `GB` is dropped or loses its unit. `gpu` is no name for `yarn.io/gpu`, and a vector without \
        memory can be lost whole. Legacy queue mode takes no `%` or `w` in brackets and no blank around them; it \
        ignores a bracketed maximum on a percentage queue, and a percentage maximum on an absolute one. Outside \
        that mode, a number must be plain digits, with no line break before it.";
    UNCOUNTED_RESOURCE: Note "uncounted-resource", "A capacity names a resource that the calculator does not count",
        "The default calculator looks at memory alone, so no queue is held to its vcores. This is a warning for \
        GPUs and other resources. `DominantResourceCalculator` counts them all.";
}

pub fn check(review: &Review, findings: &mut Findings) {
    let scheduler = review.scheduler;
    for id in scheduler.ids().skip(1) {
        for allotment in &scheduler[id].capacities {
            let (capacity, maximum) = scheduler.taken(id, allotment);
            for (reading, taken, is_maximum) in
                [(&allotment.capacity, capacity, false), (&allotment.maximum, maximum, true)]
            {
                findings.diagnostics.extend(Value { scheduler, id, reading, taken, is_maximum }.misread());
            }
        }
    }
    findings.diagnostics.extend(uncounted(review));
}

/// One capacity or maximum.
struct Value<'a> {
    scheduler: &'a Scheduler,
    id: QueueId,
    reading: &'a Reading,
    taken: Taken,
    is_maximum: bool,
}

/// What is wrong with a part of a value, and the fix.
type Fault = (Range<usize>, String, String);

impl Value<'_> {
    fn misread(&self) -> Option<Diagnostic> {
        let origin = self.reading.origin.as_ref().filter(|_| !self.reading.text.contains("${"))?;
        let (part, message, help) = match (capacity::parse(&self.reading.text), &self.taken) {
            _ if self.is_maximum
                && ["-1", "100"].contains(&self.reading.text.trim().trim_end_matches(".0")) =>
            {
                None
            }
            (Ok(Capacity::Uniform(written)), Taken::Uniform(taken)) if is_as_meant(&written, taken) => None,
            // Java's other ways to write a number, such as `5e1` and `50f`.
            (_, Taken::Uniform(Portion::Percent(_))) if !self.reading.text.contains('[') => None,
            (Ok(Capacity::Vector(items)), _) => self.misread_vector(&items),
            _ => Some(self.misread_whole()),
        }?;
        Some(Diagnostic::new(&MISREAD_CAPACITY, message).on(origin).at(&self.reading.span(part)?).help(help))
    }

    fn misread_vector(&self, items: &[Item]) -> Option<Fault> {
        let mut names = FxHashSet::default();
        if let Some(item) = items.iter().find(|item| !names.insert(resource(item))) {
            let message = format!("{} is named twice, and only one value counts", quoted(item.name));
            return Some((item.name_range.clone(), message, "keep one of the two".to_owned()));
        }
        let is_absolute = |item: &Item| matches!(item.quantity.measure, Measure::Absolute(_));
        let has_memory = items.iter().any(|item| resource(item) == MEMORY && item.quantity.number > 0.0);
        let portions = match &self.taken {
            Taken::Each(portions) => Some(portions),
            _ if items.iter().all(|item| item.quantity.number == 0.0) => return None,
            _ => None,
        };
        let taken = |item: &Item| portions?.get(self.scheduler.global.types.index(resource(item))?);
        let mut misread = items.iter().filter(|item| match taken(item) {
            Some(taken) => !is_as_meant(&item.quantity, taken),
            None => item.quantity.number != 0.0,
        });
        // A fault of the memory can cost the other items too.
        let item = misread.clone().find(|item| resource(item) == MEMORY).or_else(|| misread.next())?;
        let is_odd = |unit: &str| !unit.is_empty() && !unit.ends_with('i');
        let has_odd_unit = matches!(item.quantity.measure, Measure::Absolute(unit) if is_odd(unit));
        if portions.is_some() && has_memory
            || !self.is_ignored() && has_odd_unit && items.iter().all(is_absolute)
        {
            Some(self.misread_item(item, taken(item)))
        } else if !has_memory && !self.is_ignored() {
            let message = format!("without memory, Hadoop takes {} as {}", self.quoted(), self.outcome());
            Some((self.whole(), message, "add memory=N, in MB".to_owned()))
        } else {
            Some(self.misread_whole())
        }
    }

    fn misread_item(&self, item: &Item, taken: Option<&Portion>) -> Fault {
        let part = item.name_range.start..item.quantity.range.end;
        let (written, name, number) =
            (quoted(&self.reading.text[part.clone()]), resource(item), item.quantity.number);
        if self.scheduler.global.types.index(name).is_none() {
            let help = match name.to_lowercase().trim_end_matches('s') {
                "gpu" => format!("write {GPU}, and list that in yarn.resource-types"),
                "cpu" | "core" | "vcore" => format!("write {VCORES}"),
                "mem" | "memory" => "write memory".to_owned(),
                _ => "check its spelling, or add it to yarn.resource-types".to_owned(),
            };
            return (
                part,
                format!("no resource is called {}, so Hadoop drops {written}", quoted(name)),
                help,
            );
        }
        let outcome = match taken {
            Some(Portion::Absolute(amount)) if *amount > 0.0 => display_amount(name, *amount as i64),
            Some(Portion::Absolute(_)) | None => "0".to_owned(),
            Some(portion) => portion.to_string(),
        };
        let meant = if name == MEMORY { meant(&item.quantity) } else { number };
        (
            part,
            format!("Hadoop takes {written} as {outcome}"),
            format!("write {}={}, with no unit", item.name, meant.round()),
        )
    }

    fn misread_whole(&self) -> Fault {
        let (text, path) = (&self.reading.text, &self.scheduler[self.id].path);
        let is_legacy = self.scheduler.global.legacy_mode;
        let new_mode = format!("or set {PREFIX}legacy-queue-mode.enabled to false (from 3.4)");
        if self.is_ignored() {
            let (kind, fitting) = match self.scheduler[self.id].absolute {
                true => ("an absolute capacity", "[memory=N,vcores=N]"),
                false => ("no absolute capacity", "a percentage"),
            };
            let message = format!("{path} has {kind}, so Hadoop ignores the maximum {}", self.quoted());
            return (self.whole(), message, format!("write it as {fitting}, {new_mode}"));
        }
        let help = match () {
            () if text.trim() != text => "remove the blanks and line breaks around the value".to_owned(),
            () if is_legacy && (text.contains('%') || text.contains("w,") || text.contains("w]")) => {
                format!("write a plain percentage or weight, {new_mode}")
            }
            () if text.contains('[') => "write [memory=N,vcores=N], with memory in MB".to_owned(),
            () => "write plain digits, such as 50 or 12.5".to_owned(),
        };
        (self.whole(), format!("Hadoop takes {} as {}", self.quoted(), self.outcome()), help)
    }

    /// Whether this is a maximum of another kind than its queue's capacity, in legacy mode.
    fn is_ignored(&self) -> bool {
        let is_other_kind = self.reading.text.contains('[') != self.scheduler[self.id].absolute;
        self.is_maximum && self.scheduler.global.legacy_mode && is_other_kind
    }

    fn outcome(&self) -> String {
        match &self.taken {
            Taken::Nothing if self.is_maximum => "no limit".to_owned(),
            taken if taken.portions().iter().all(|portion| portion.number() == 0.0) => {
                "nothing at all".to_owned()
            }
            taken => taken.to_string(),
        }
    }

    fn whole(&self) -> Range<usize> {
        0..self.reading.text.len()
    }

    fn quoted(&self) -> String {
        quoted(&self.reading.text)
    }
}

/// The resource that an item names.
pub fn resource<'a>(item: &'a Item) -> &'a str {
    if item.name == "memory" { MEMORY } else { item.name }
}

/// The number that a person means: a unit is binary, however it is spelt, and sizes are in MB.
fn meant(written: &Quantity) -> f64 {
    let Measure::Absolute(unit) = &written.measure else { return written.number };
    let power = unit.to_lowercase().chars().next().and_then(|letter| "kmgtp".find(letter));
    written.number * power.map_or(1.0, |power| 1024_f64.powi(power as i32 - 1))
}

fn is_as_meant(written: &Quantity, taken: &Portion) -> bool {
    let is_close = |taken: f64| approx::relative_eq!(meant(written), taken, max_relative = 1e-6);
    match (&written.measure, *taken) {
        (Measure::Percent, Portion::Percent(taken))
        | (Measure::Weight, Portion::Weight(taken))
        | (Measure::Absolute(_), Portion::Absolute(taken)) => is_close(taken),
        _ => false,
    }
}

/// One diagnostic for all capacities that name more than memory under the default calculator.
fn uncounted(review: &Review) -> Option<Diagnostic> {
    let global = &review.scheduler.global;
    if global.calculator.value != Calculator::Memory {
        return None;
    }
    let naming = |name: &'static str| {
        review.named(&["capacity", "maximum-capacity"]).filter(move |entry| entry.setting.text.contains(name))
    };
    let name = [GPU, VCORES].into_iter().find(|name| naming(name).next().is_some())?;
    let mut entries = naming(name);
    let message = format!("the default calculator counts only memory, so no queue is held to its {name}");
    let help = format!("set {PREFIX}resource-calculator to {}", Calculator::Dominant.class());
    let first =
        entries.next()?.report(&UNCOUNTED_RESOURCE, message).severity(note_if(name == VCORES)).help(help);
    Some(likewise(first, entries))
}
