//! With no `yarn-site.xml`, the site's settings are unknown, not default: assume those that a job needs.

use std::sync::Arc;

use crate::conf::Document;
use crate::diagnostic::Assumption;
use crate::job::{Job, Request};
use crate::queue::Scheduler;
use crate::resource::{Amounts, Calculator, MEMORY, ResourceTypes, VCORES};

const RESOURCE_TYPES: &str = "yarn.resource-types";
const LABELS: &str = "yarn.node-labels.enabled";
const ACLS: &str = "yarn.acl.enable";
const MINIMUM_MB: &str = "yarn.scheduler.minimum-allocation-mb";
const MAXIMUMS: [(&str, &str); 2] =
    [(MEMORY, "yarn.scheduler.maximum-allocation-mb"), (VCORES, "yarn.scheduler.maximum-allocation-vcores")];

/// What the site must have for `job`, and the scheduler on such a site if it differs from this one.
pub fn assume(scheduler: &Scheduler, job: &Job) -> (Option<Scheduler>, Vec<Assumption>) {
    if scheduler.files.site_is_known() {
        return (None, Vec::new());
    }
    let global = &scheduler.global;
    let is_open = |key: &str| scheduler.conf.property(key).is_none();
    let requests: Vec<&Request> = job.roles.values().map(|spec| &spec.request).chain([&job.am]).collect();
    // Each entry is a key, the value that this scheduler and job need, and whether the job raised it.
    let mut settings: Vec<(&str, String, bool)> = Vec::new();

    // The memory-only calculator refuses to start beside a third resource type.
    let asked = requests.iter().flat_map(|request| request.size.iter()).filter(|&(_, amount)| amount > 0);
    let asked = asked.map(|(name, _)| name).filter(|_| global.calculator.value == Calculator::Dominant);
    let types = ResourceTypes::new(global.types.names().iter().map(String::as_str).chain(asked));
    settings.push((RESOURCE_TYPES, types.names()[2..].join(","), types != global.types));

    let step = global.types.amounts(&global.minimum_allocation);
    let allowed: Amounts = global.types.amounts(&global.maximum_allocation);
    for (name, key) in MAXIMUMS {
        let largest = requests.iter().map(|request| request.size.get(name)).max().unwrap_or(0);
        let largest = largest.cast_unsigned().next_multiple_of(step.get(name).max(1).cast_unsigned());
        let largest = largest.min(i32::MAX as u64).cast_signed();
        settings.push((key, largest.max(allowed.get(name)).to_string(), largest > allowed.get(name)));
    }
    let labelled =
        requests.iter().any(|request| request.label.as_ref().is_some_and(|label| !label.is_empty()));
    settings.push((
        LABELS,
        (labelled || global.labels_enabled).to_string(),
        labelled && !global.labels_enabled,
    ));
    settings.retain(|&(key, ..)| is_open(key));

    let raised = settings.iter().filter(|(.., raised)| *raised);
    let mut assumptions: Vec<Assumption> = raised
        .map(|(key, value, _)| match MAXIMUMS.iter().any(|(_, maximum)| maximum == key) {
            true => Assumption::new(*key, format!("at least {value}")),
            false => Assumption::new(*key, value),
        })
        .collect();
    let assumed = (!assumptions.is_empty()).then(|| {
        let mut files = scheduler.files.clone();
        let site = Document::from_pairs(
            "the assumed yarn-site.xml",
            settings.iter().map(|(key, value, _)| (key, value)),
        );
        files.sites.push(Arc::new(site));
        Scheduler::start(&files, scheduler.version).0
    });

    if is_open(MINIMUM_MB) {
        assumptions.push(Assumption::new(MINIMUM_MB, step.get(MEMORY).to_string()));
    }
    let root = &scheduler.queues[0].access;
    let can_refuse = !root.submit.value.everyone && !root.administer.value.everyone
        || scheduler.queues.iter().any(|queue| !queue.access.priorities.value.is_empty());
    if is_open(ACLS) && can_refuse {
        assumptions.push(Assumption::new(ACLS, "false, or ACLs that admit this user"));
    }
    (assumed, assumptions)
}
