//! What shows only once the shares are worked out, mostly on a cluster's nodes.

use std::collections::BTreeSet;

use super::labels::is_given;
use super::review::{Review, note_if, quoted};
use super::shares::ByLabel;
use super::users::percent;
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, Rule, closest, rules};
use crate::queue::{Configured, Limits, Partition, QueueId};
use crate::resource::{MEMORY, VCORES, display_amount, short_name};

rules! {
    NO_APPLICATIONS: Warning "no-applications", "A queue takes no applications",
        "Unless a leaf has its own `maximum-applications`, it gets its share of the global one, rounded down. One \
        user gets `minimum-user-limit-percent` times `user-limit-factor` of that, rounded down again. At 0, every \
        submission is refused. This is a note where the limit or the capacity is written as 0.";
    ROUNDED_SHARE: Warning "rounded-share", "A share is rounded down by a whole GPU, or to nothing",
        "Hadoop multiplies in 32-bit floats and rounds down, so 70% of 10 GPUs is 6. It needs a cluster to show.";
    BELOW_ONE_CONTAINER: Warning "below-one-container", "A queue's maximum is smaller than the smallest container",
        "No container fits under it. It needs a cluster to show.";
    OVERSUBSCRIBED: Warning "oversubscribed", "The absolute capacities add up to more than the cluster has",
        "No queue can then count on the capacity that is written. It needs a cluster to show.";
    UNKNOWN_LABEL: Warning "unknown-label", "No node has a label on which queues have capacity",
        "Hadoop does not compare the file's labels with the cluster's, and case counts. It needs a cluster to show.";
}

/// Finds leaves that take no applications. With no nodes, only percentages and weights in legacy mode tell.
pub fn applications(review: &Review, limits: &Limits, findings: &mut Findings) {
    let scheduler = review.scheduler;
    for id in review.leaves() {
        let queue = &scheduler[id];
        let has_own = queue.maximum_applications.value >= 0;
        let has_shares = !limits.total.is_zero()
            || scheduler.global.legacy_mode && !scheduler.lineage(id).any(|id| scheduler[id].absolute);
        let capacity = review.own(id, "capacity");
        if !(has_own || has_shares && capacity.is_some()) || !queue.running.value {
            continue;
        }
        let (names, message, is_meant): (&[_], _, _) = match limits.application_limits(id) {
            (0, _) if has_own => (&["maximum-applications"], "takes no applications".to_owned(), true),
            (0, _) => {
                let (share, all) = (limits.of(id, 0).share, scheduler.global.maximum_applications.value);
                (
                    &["capacity"],
                    format!("takes no applications: {} of {all} rounds down to 0", percent(share)),
                    share == 0.0,
                )
            }
            (all, 0) if queue.user_limit_factor.value > 0.0 => (
                &["minimum-user-limit-percent", "user-limit-factor", "capacity"],
                format!("takes no applications: one user's part of {all} rounds down to 0"),
                false,
            ),
            _ => continue,
        };
        let warning = review.on_queue(&NO_APPLICATIONS, id, names, format!("{} {message}", queue.path));
        let help = format!("to let it take some, set {PREFIX}{}.maximum-applications higher", queue.path);
        findings.report(warning.severity(note_if(is_meant)).help(help));
    }
}

/// The checks that need nodes.
pub fn on_nodes(review: &Review, limits: &Limits, configured: &ByLabel, findings: &mut Findings) {
    let carried = || limits.partitions.iter().filter(|partition| partition.nodes > 0);
    unknown_labels(review, &carried().map(|partition| partition.label.as_str()).collect(), findings);
    for partition in carried() {
        let figures = configured.get(&partition.label);
        findings.diagnostics.extend(figures.and_then(|figures| oversubscribed(review, partition, figures)));
        for id in review.leaves() {
            findings.diagnostics.extend(
                below_one_container(review, partition, id).or_else(|| rounded(review, partition, id)),
            );
        }
    }
}

fn unknown_labels(review: &Review, carried: &BTreeSet<&str>, findings: &mut Findings) {
    let mut seen = carried.clone();
    for capacity in review.named(&["capacity"]).filter(|entry| !entry.label.is_empty() && is_given(entry)) {
        if seen.insert(capacity.label) {
            let help = match closest(capacity.label, carried.iter().copied()) {
                Some(meant) => format!("did you mean {}?", quoted(meant)),
                None => "give it to nodes with `yarn rmadmin -replaceLabelsOnNode`, or remove these settings"
                    .to_owned(),
            };
            findings.report(
                capacity
                    .report(&UNKNOWN_LABEL, format!("no node has the label {}", quoted(capacity.label)))
                    .help(help),
            );
        }
    }
}

fn oversubscribed(review: &Review, partition: &Partition, figures: &[Configured]) -> Option<Diagnostic> {
    let global = &review.scheduler.global;
    let minimums =
        review.scheduler[QueueId::ROOT].children.iter().filter_map(|child| figures[child.0].min.as_ref());
    let sum = minimums.fold(global.types.zero(), |sum, min| sum.zip_with(min, i64::saturating_add));
    let index = global.calculator.value.first_over(&sum, &partition.total)?;
    let name = &global.types.names()[index];
    let (asked, held) = (display_amount(name, sum[index]), display_amount(name, partition.total[index]));
    let message = format!(
        "the guarantees of {} under root add up to {asked}, but {} have {held}",
        short_name(name),
        nodes(partition)
    );
    Some(
        review
            .on_queue(&OVERSUBSCRIBED, QueueId::ROOT, &["queues"], message)
            .help("lower their capacities, or add nodes"),
    )
}

fn below_one_container(review: &Review, partition: &Partition, id: QueueId) -> Option<Diagnostic> {
    let (global, limits) = (&review.scheduler.global, &partition.queues[id.0]);
    let index = global
        .calculator
        .value
        .first_over(&global.minimum_allocation, &limits.max)
        .filter(|_| !limits.max.is_zero())?;
    let name = &global.types.names()[index];
    let (most, least) =
        (display_amount(name, limits.max[index]), display_amount(name, global.minimum_allocation[index]));
    let problem = format!(
        "has its {} limited to {most} on {}, but the smallest container has {least}",
        short_name(name),
        nodes(partition)
    );
    Some(
        on_share(review, &BELOW_ONE_CONTAINER, id, partition, "maximum-capacity", &problem)?
            .help("raise its maximum, or its parent's"),
    )
}

fn rounded(review: &Review, partition: &Partition, id: QueueId) -> Option<Diagnostic> {
    let (global, limits) = (&review.scheduler.global, &partition.queues[id.0]);
    review
        .labelled(id, &partition.label, "capacity")
        .filter(|capacity| !capacity.setting.text.contains('['))?;
    let counted = global.calculator.value.counted(&partition.total);
    counted.iter().zip(global.types.names()).enumerate().find_map(|(index, (&total, name))| {
        let (exact, given) = (f64::from(limits.share) * total as f64, limits.min[index]);
        let loses_one = ![MEMORY, VCORES].contains(&name.as_str())
            && approx::abs_diff_eq!(exact, given as f64 + 1.0, epsilon = 0.001);
        (loses_one || exact > 0.0 && exact < 1.0 && given == 0).then_some(())?;
        let (total, given) = (display_amount(name, total), display_amount(name, given));
        let problem = format!(
            "gets {} of the {}, and Hadoop rounds that down to {given} of {total}",
            percent(limits.share),
            short_name(name)
        );
        let warning = on_share(review, &ROUNDED_SHARE, id, partition, "capacity", &problem)?;
        Some(
            warning
                .severity(note_if(!loses_one))
                .help("give it a little more, or write the capacities as absolute values"),
        )
    })
}

/// A diagnostic on a queue's setting `name` for a partition, or else on its capacity there.
fn on_share(
    review: &Review,
    rule: &'static Rule,
    id: QueueId,
    partition: &Partition,
    name: &str,
    problem: &str,
) -> Option<Diagnostic> {
    let entry = [name, "capacity"].iter().find_map(|name| review.labelled(id, &partition.label, name))?;
    Some(entry.report(rule, format!("{} {problem}", review.scheduler[id].path)))
}

fn nodes(partition: &Partition) -> String {
    match partition.label.as_str() {
        "" => "the nodes with no label".to_owned(),
        label => format!("the nodes labelled {}", quoted(label)),
    }
}
