//! Mapping rules that are not read, never reached, or do not mean what they seem to.

use rustc_hash::FxHashMap;

use super::review::{Review, quoted};
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, rules};
use crate::queue::placement::{Action, Fallback, MappingRule, Matcher, VARIABLES};
use crate::queue::{Kind, QueueId, Scheduler};

rules! {
    UNUSED_MAPPINGS: Warning "unused-mappings", "Mapping rules are set, but not read",
        "With `mapping-rule-format=json` Hadoop reads only `mapping-rule-json`, or else `mapping-rule-json-file`; \
        without it, only `queue-mappings`. If `yarn.scheduler.queue-placement-rules` is set, it must name the \
        engine that reads them.";
    SHADOWED_MAPPING: Warning "shadowed-mapping", "An earlier mapping rule takes every job that this one matches",
        "Rules are tried in order, and the first that decides wins. In `queue-mappings` a rule that matches always \
        decides, even if its queue does not exist. Put rules for single users and groups before `u:%user:...`.";
    MISREAD_MAPPING: Warning "misread-mapping", "A mapping rule has a wildcard or variable that is plain text",
        "`u:*:queue` matches a user called `*`: every user is `%user`. A variable counts only as a whole part of \
        a path, so `root.team_%user` is one fixed name.";
    NO_DEFAULT_QUEUE: Note "no-default-queue", "Jobs that name no queue are refused",
        "Such a job asks for the queue `default`. With no leaf of that name and no mapping rules, it is refused.";
}

const ENGINES: &str = "yarn.scheduler.queue-placement-rules";

pub fn check(review: &Review, findings: &mut Findings) {
    unused(review, findings);
    let mut deciding: FxHashMap<&Matcher, &MappingRule> = FxHashMap::default();
    for rule in review.scheduler.placement.rules() {
        findings.diagnostics.extend(misread(rule));
        if let Some(earlier) = deciding.get(&Matcher::All).or_else(|| deciding.get(&rule.matcher)) {
            findings.report(
                Diagnostic::new(&SHADOWED_MAPPING, "no job gets as far as this mapping rule")
                    .on(&rule.origin)
                    .also(&earlier.origin.span, "this one takes them first")
                    .help("move it before that rule, or remove it"),
            );
        } else if always_decides(review.scheduler, rule) {
            deciding.insert(&rule.matcher, rule);
        }
    }
}

/// The tree must be one that Hadoop accepts.
pub fn no_default_queue(review: &Review) -> Option<Diagnostic> {
    let scheduler = review.scheduler;
    let is_placed = scheduler.placement.rules().next().is_some()
        || review.global("mapping-rule-json-file").is_some()
        || scheduler.conf.property(ENGINES).is_some();
    let is_default = |id: QueueId| scheduler[id].name() == "default";
    (!is_placed && !scheduler.ids().any(is_default)).then(|| {
        let message = "there is no queue `default`, so a job that names no queue is refused".to_owned();
        let help = format!("to take such jobs, set {PREFIX}queue-mappings to u:%user:QUEUE");
        review.on_queue(&NO_DEFAULT_QUEUE, QueueId::ROOT, &["queues"], message).help(help)
    })
}

fn unused(review: &Review, findings: &mut Findings) {
    let scheduler = review.scheduler;
    let has_json = scheduler.version.has_one_mapping_engine();
    let format = review.global("mapping-rule-format").filter(|_| has_json);
    if format.is_some_and(|format| !["json", "legacy"].contains(&&*format.setting.text)) {
        return;
    }
    let json_format = format.filter(|format| format.setting.text == "json");
    let engines = scheduler.conf.get(ENGINES, &mut Findings::default());
    let is_run = engines.as_ref().is_none_or(|engines| {
        let is_built_in = |name: &str| {
            name == "user-group" || name.ends_with("MappingPlacementRule") || has_json && name == "app-name"
        };
        !engines.known || engines.text.split(',').any(is_built_in)
    });
    let names = ["queue-mappings", "mapping-rule-json", "mapping-rule-json-file"];
    for list in review.named(&names).filter(|list| !list.setting.trimmed().is_empty()) {
        let (cause, help) = match (list.key.name, json_format) {
            ("queue-mappings", Some(_)) => ("the format is json", "write these rules in JSON".to_owned()),
            ("mapping-rule-json" | "mapping-rule-json-file", None) => {
                ("the format is legacy", format!("set {PREFIX}mapping-rule-format to json"))
            }
            ("mapping-rule-json-file", _) if review.global("mapping-rule-json").is_some() => {
                ("`mapping-rule-json` wins", "keep one of the two".to_owned())
            }
            _ if !is_run => ("no engine that reads it is listed", format!("add user-group to {ENGINES}")),
            _ => continue,
        };
        findings.report(
            list.report(&UNUSED_MAPPINGS, format!("Hadoop ignores {}: {cause}", list.name())).help(help),
        );
    }
    if let Some(format) = json_format.filter(|_| names[1..].iter().all(|name| review.global(name).is_none()))
    {
        let warning = format.report(&UNUSED_MAPPINGS, "the format is json, but there are no JSON rules");
        findings.report(warning.help(format!("set {PREFIX}mapping-rule-json, or remove the format")));
    }
}

fn always_decides(scheduler: &Scheduler, rule: &MappingRule) -> bool {
    match &rule.action {
        Action::Reject => true,
        Action::SetDefault(_) => false,
        // 3.3 has an engine for each list, and passes a job on that its rules do not place.
        Action::Place { queue, .. } if !scheduler.version.has_one_mapping_engine() => {
            !queue.contains("_group")
        }
        Action::Place { queue, .. } => {
            rule.fallback != Fallback::Skip
                || scheduler.find(queue).is_some_and(|id| scheduler[id].kind == Kind::Leaf)
        }
    }
}

fn misread(rule: &MappingRule) -> Option<Diagnostic> {
    let report = |message: String| Diagnostic::new(&MISREAD_MAPPING, message).on(&rule.origin);
    if let Matcher::User(name) | Matcher::Group(name) | Matcher::Application(name) = &rule.matcher
        && name.contains('*')
    {
        let message = format!("this rule matches only the very name {}", quoted(name));
        return Some(
            report(message).help("for every user write u:%user:QUEUE; otherwise give each name a rule"),
        );
    }
    let Action::Place { queue, .. } = &rule.action else { return None };
    let part = queue.split('.').find(|part| part.contains('%') && !VARIABLES.contains(part))?;
    let help = format!("a variable is a whole part of the path, and one of {}", VARIABLES.join(", "));
    Some(report(format!("{} is no variable, so it is the plain name of one queue", quoted(part))).help(help))
}
