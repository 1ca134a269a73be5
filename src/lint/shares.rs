//! Capacities and maximums that are read as written, but do not make sense together.

use std::collections::BTreeMap;

use super::capacity::resource;
use super::review::{Review, beside, note_if};
use super::users::percent;
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, Severity, rules};
use crate::queue::capacity::{self, Capacity};
use crate::queue::{Allotment, Configured, Kind, Portion, QueueId, Taken};
use crate::resource::display_amount;

rules! {
    ODD_MAXIMUM: Warning "odd-maximum", "A maximum is below the guarantee, above 100%, or 0 by accident",
        "From 3.4, Hadoop does not compare a percentage with its maximum. In legacy queue mode a maximum above 100 \
        is kept, a maximum of 0 shuts the queue, and a resource that a bracketed maximum leaves out is limited to \
        0. Outside that mode, 0 means the parent's maximum. A maximum is a share of the parent's maximum and a \
        capacity of the parent's guarantee, so it is a note where the first only looks smaller.";
    NO_CAPACITY: Warning "no-capacity", "A listed queue has no capacity",
        "In legacy queue mode it is guaranteed nothing, and by default takes no applications. Outside that mode its \
        maximum is 0 too. Write 0 where that is meant. This is a note if the queue has capacity on a label.";
    UNEVEN_SHARES: Warning "uneven-shares", "The children's capacities do not add up to their parent's",
        "Outside legacy queue mode Hadoop checks no sums. Above 100%, the last children get what is left; below, \
        the rest is guaranteed to nobody unless a sibling has a weight. Absolute capacities are scaled down to fit.";
}

/// Each partition's figures as far as the settings alone give them, by queue.
pub type ByLabel = BTreeMap<String, Vec<Configured>>;

pub fn check(review: &Review, configured: &ByLabel, findings: &mut Findings) {
    let scheduler = review.scheduler;
    for id in scheduler.ids() {
        for allotment in &scheduler[id].capacities {
            let Some(figures) = configured.get(&allotment.label) else {
                continue;
            };
            if id != QueueId::ROOT {
                findings.diagnostics.extend(odd_maximum(review, id, allotment, &figures[id.0]));
            }
            if !scheduler.global.legacy_mode {
                findings.diagnostics.extend(uneven(review, id, &allotment.label, figures));
            }
        }
        findings.diagnostics.extend(no_capacity(review, id));
    }
}

fn odd_maximum(
    review: &Review,
    id: QueueId,
    allotment: &Allotment,
    figures: &Configured,
) -> Option<Diagnostic> {
    let scheduler = review.scheduler;
    let entry = review.labelled(id, &allotment.label, "maximum-capacity")?;
    let (path, is_legacy) = (&scheduler[id].path, scheduler.global.legacy_mode);
    let (capacity, maximum) = scheduler.taken(id, allotment);
    let report = |message: String, help: &str| entry.report(&ODD_MAXIMUM, message).help(help);
    let beside_capacity = |warning| beside(warning, allotment.capacity.origin.as_ref(), "its capacity");
    let Some(number) = entry.number().filter(|_| maximum != Taken::Nothing) else {
        let name = left_out(review, allotment).filter(|_| is_legacy && matches!(maximum, Taken::Each(_)))?;
        let message = format!("this maximum leaves out {name}, so {path} may hold none");
        return Some(report(message, &format!("add {name}=N, or {name}=0 if that is meant")));
    };
    Some(if number == -1.0 || number == 100.0 {
        return None;
    } else if number <= 0.0 && !is_legacy {
        report(
            format!("a maximum of 0 does not shut {path}, but lifts its limit"),
            "to shut it, set its state to STOPPED",
        )
    } else if number > 100.0 {
        report(format!("the maximum of {path} is above 100% of its parent's"), "write at most 100")
    } else if figures.share > figures.max_share * 1.0001 {
        let (share, most) = (percent(figures.share), percent(figures.max_share.max(0.0)));
        let message = format!("{path} is guaranteed {share} of its partition, but may hold only {most}");
        beside_capacity(report(message, "raise the maximum, or lower the capacity"))
    } else if number <= 0.0 {
        report(format!("a maximum of {number} lets {path} hold nothing"), "for no limit, write 100")
            .severity(Severity::Note)
    } else if matches!(capacity, Taken::Uniform(Portion::Percent(capacity)) if capacity as f32 > number) {
        let message = format!(
            "this is a share of the parent's maximum, so {path} may hold {}",
            percent(figures.max_share)
        );
        beside_capacity(
            report(message, "check that this is meant: it only looks smaller than the capacity")
                .severity(Severity::Note),
        )
    } else {
        return None;
    })
}

/// A resource that the calculator counts and a bracketed maximum does not name.
fn left_out<'a>(review: &Review<'a>, allotment: &Allotment) -> Option<&'a String> {
    let global = &review.scheduler.global;
    let Ok(Capacity::Vector(items)) = capacity::parse(&allotment.maximum.text) else { return None };
    let counted = global.calculator.value.counted(&global.minimum_allocation).len();
    global
        .types
        .names()
        .iter()
        .take(counted)
        .skip(1)
        .find(|name| items.iter().all(|item| resource(item) != *name))
}

fn no_capacity(review: &Review, id: QueueId) -> Option<Diagnostic> {
    let queue = &review.scheduler[id];
    if queue.created || review.own(id, "capacity").is_some() {
        return None;
    }
    let list = review.own(queue.parent?, "queues")?;
    let is_for_labels =
        review.of(id).iter().any(|entry| entry.key.name == "capacity" && !entry.label.is_empty());
    let outcome =
        if review.scheduler.global.legacy_mode { "is guaranteed nothing" } else { "can hold nothing" };
    let warning = list.report(&NO_CAPACITY, format!("{} has no capacity, so it {outcome}", queue.path));
    Some(
        warning
            .severity(note_if(is_for_labels))
            .help(format!("set {PREFIX}{}.capacity, to 0 if that is meant", queue.path)),
    )
}

fn uneven(review: &Review, parent: QueueId, label: &str, figures: &[Configured]) -> Option<Diagnostic> {
    let scheduler = review.scheduler;
    let (queue, list) = (&scheduler[parent], review.own(parent, "queues")?);
    let capacity = |&child: &QueueId| Some(scheduler.taken(child, scheduler[child].allotment(label)?).0);
    let capacities: Vec<Taken> = queue.children.iter().filter_map(capacity).collect();
    let children = format!(
        "the children of {}{}{label}",
        queue.path,
        if label.is_empty() { "" } else { " on the label " }
    );
    scheduler.global.types.names().iter().enumerate().find_map(|(index, name)| {
        let (mut percent, mut absolute, mut takes_rest) = (0.0, 0.0, queue.kind != Kind::Parent);
        for capacity in &capacities {
            match capacity.get(index) {
                Some(Portion::Percent(share)) => percent += share,
                Some(Portion::Absolute(amount)) => absolute += amount,
                Some(Portion::Weight(_)) => takes_rest = true,
                None => {}
            }
        }
        let held =
            figures[parent.0].min.as_ref().map(|min| min[index]).filter(|&held| absolute > held as f64);
        let (message, help) = if let Some(held) = held {
            let (asked, held) = (display_amount(name, absolute as i64), display_amount(name, held));
            (
                format!("{children} ask for {asked} of {name}, but it has {held}"),
                "lower theirs, or raise the parent's",
            )
        } else if percent > 100.05 || percent > 0.0 && percent < 99.95 && !takes_rest {
            (
                format!("{children} add up to {}% of {name}, not 100%", (percent * 100.0).round() / 100.0),
                "make the percentages add up to 100",
            )
        } else {
            return None;
        };
        Some(list.report(&UNEVEN_SHARES, message).help(help))
    })
}
