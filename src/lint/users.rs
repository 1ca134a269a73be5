//! Limits on users, applications and containers that are out of range or surprising.

use super::review::{Entry, MAX_OTHERS, Review, note_if};
use crate::conf::PREFIX;
use crate::diagnostic::{Diagnostic, Findings, Severity, count, rules};
use crate::queue::{Configured, QueueId};
use crate::resource::{GPU, MEMORY, display_amount, short_name};

rules! {
    ODD_LIMIT: Warning "odd-limit", "A user limit is outside the range that makes sense",
        "Hadoop tests neither `user-limit-factor` nor `minimum-user-limit-percent`. A factor is a multiple of the \
        queue's guarantee; at 0 or below, a user gets next to nothing. From 3.4, -1 lifts the limit. The minimum \
        is a percentage, from 1 to 100. A minimum below 1 and a user weight of 0 are notes.";
    AM_FRACTION: Warning "am-fraction", "`maximum-am-resource-percent` is not a fraction",
        "In spite of its name the setting is a fraction, with no range test: `10` means 1000%. Application masters \
        can then fill the queue and wait for ever for their tasks. At 0 or below, one application runs at a time.";
    UNREACHABLE_MAXIMUM: Note "unreachable-maximum", "One user cannot reach a queue's maximum",
        "A user stops near the queue's guarantee times `user-limit-factor`, which is 1 by default, however idle the \
        cluster is. Only several users together reach a higher maximum. One note stands for all such queues.";
    SMALL_ALLOCATION: Warning "small-allocation", "A queue's maximum allocation refuses more than it seems to",
        "In `maximum-allocation`, `memory=4096` means bytes: write `memory-mb=4096` or `memory=4G`. A resource that \
        is left out is 0, not inherited, so every request for it is refused. When the key is set, \
        `maximum-allocation-mb` and `maximum-allocation-vcores` are ignored.";
}

pub fn check(review: &Review, findings: &mut Findings) {
    let limits = ["user-limit-factor", "minimum-user-limit-percent", "user-settings.*.weight"];
    findings.diagnostics.extend(review.named(&limits).filter_map(|entry| odd_limit(review, entry)));
    findings.diagnostics.extend(review.named(&["maximum-am-resource-percent"]).filter_map(am_fraction));
    let allocations = ["maximum-allocation", "maximum-allocation-mb", "maximum-allocation-vcores"];
    findings
        .diagnostics
        .extend(review.named(&allocations).filter_map(|entry| small_allocation(review, entry)));
}

fn odd_limit(review: &Review, entry: &Entry) -> Option<Diagnostic> {
    let (number, value, version) = (entry.number()?, entry.quoted(), review.scheduler.version);
    let (message, help) = match entry.key.name {
        "user-limit-factor" if number == -1.0 && version.can_lift_user_limit() => return None,
        "user-limit-factor" if number == -1.0 => (
            format!("on Hadoop {version} a factor of -1 does not lift the user limit, but makes it negative"),
            "write a large factor, such as 100",
        ),
        "user-limit-factor" if number <= 0.0 || number.is_nan() => (
            format!("a factor of {value} leaves each user next to nothing"),
            "write 1 or more; from 3.4, -1 lifts the limit",
        ),
        "minimum-user-limit-percent" if !(0.0..=100.0).contains(&number) => {
            (format!("{value} is not a percentage"), "write a number from 1 to 100")
        }
        "minimum-user-limit-percent" if number > 0.0 && number < 1.0 => {
            let message = format!("{value} means {number}%: this setting is a percentage, not a fraction");
            let help = format!("for {0}%, write {0}", (number * 100.0).round());
            return Some(entry.report(&ODD_LIMIT, message).severity(Severity::Note).help(help));
        }
        "user-settings.*.weight" if number == 0.0 => {
            let note = entry
                .report(&ODD_LIMIT, "a weight of 0 leaves this user next to nothing")
                .severity(Severity::Note);
            return Some(note.help("to keep a user out, use the queue's ACL"));
        }
        _ => return None,
    };
    Some(entry.report(&ODD_LIMIT, message).help(help))
}

fn am_fraction(entry: &Entry) -> Option<Diagnostic> {
    let number = entry.number()?;
    if number > 1.0 {
        let message =
            format!("{} lets application masters take {:.0}% of a queue", entry.quoted(), number * 100.0);
        let meant = number.min(100.0);
        Some(
            entry
                .report(&AM_FRACTION, message)
                .help(format!("it is a fraction: for {meant}%, write {}", meant / 100.0)),
        )
    } else {
        (number <= 0.0).then(|| {
            let message = format!(
                "{} leaves no room for application masters, so one application runs at a time",
                entry.quoted()
            );
            entry
                .report(&AM_FRACTION, message)
                .severity(note_if(number == 0.0))
                .help("write a fraction such as 0.1")
        })
    }
}

fn small_allocation(review: &Review, entry: &Entry) -> Option<Diagnostic> {
    let (scheduler, id) = (review.scheduler, entry.owner()?);
    let is_list = entry.key.name == "maximum-allocation";
    if let Some(list) = review.own(id, "maximum-allocation").filter(|_| !is_list) {
        let message = format!("Hadoop ignores `{}` beside `maximum-allocation`", entry.key.name);
        return Some(
            entry
                .report(&SMALL_ALLOCATION, message)
                .also(list.span(), "in force")
                .help("keep one of the two"),
        );
    }
    let (global, path) = (&scheduler.global, &scheduler[id].path);
    let (allowed, least) = (
        global.types.amounts(&scheduler[id].maximum_allocation.value),
        global.types.amounts(&global.minimum_allocation),
    );
    let is_listed = |name: &str| {
        let mut listed =
            entry.setting.text.split(',').filter_map(|item| Some(item.split_once('=')?.0.trim()));
        listed.any(|listed| {
            name == listed || name == MEMORY && listed == "memory" || name == GPU && listed == "gpu"
        })
    };
    let (message, help) = global.types.names().iter().find_map(|name| {
        let (amount, smallest) =
            (display_amount(name, allowed.get(name)), display_amount(name, least.get(name)));
        if is_list && !is_listed(name) {
            let message = format!("{name} is left out, so {path} refuses every container that asks for it");
            Some((message, format!("add {name}=N, or {name}=0 if that is meant")))
        } else if allowed.get(name) < least.get(name)
            && (is_list || entry.key.name.ends_with("-mb") == (name == MEMORY))
        {
            let message = format!(
                "{path} limits a container's {} to {amount}, but the smallest has {smallest}",
                short_name(name)
            );
            let in_bytes = is_list && name == MEMORY;
            Some((
                message,
                if in_bytes {
                    "`memory=4096` means bytes: write memory-mb=4096 or memory=4G"
                } else {
                    "raise it"
                }
                .to_owned(),
            ))
        } else {
            None
        }
    })?;
    Some(entry.report(&SMALL_ALLOCATION, message).help(help))
}

/// One note for all leaves whose maximum is well above what one user gets, in the default partition.
pub fn unreachable_maximum(review: &Review, figures: &[Configured]) -> Option<Diagnostic> {
    const KEYS: &[&str] = &["user-limit-factor", "maximum-capacity", "capacity"];
    let scheduler = review.scheduler;
    let reach = |id: QueueId| Some((id, Reach::of(&figures[id.0], scheduler[id].user_limit_factor.value)?));
    let leaves: Vec<_> = review.leaves().filter_map(reach).collect();
    let ((first, reach), others) = leaves.split_first()?;
    let (path, (user, maximum)) = (&scheduler[*first].path, reach.words());
    let mut message = format!("one user of {path} stops near {user}, though its maximum is {maximum}");
    if !others.is_empty() {
        message += &format!("; likewise in {}", count(others.len(), "more queue"));
    }
    let help = format!(
        "to let one user reach it, set {PREFIX}{path}.user-limit-factor to {}",
        reach.needed_factor()
    );
    let mut note = review.on_queue(&UNREACHABLE_MAXIMUM, *first, KEYS, message).help(help);
    for (id, reach) in others.iter().take(MAX_OTHERS) {
        if let Some(entry) = KEYS.iter().find_map(|name| review.own(*id, name)) {
            let (user, maximum) = reach.words();
            note = note.also(entry.span(), format!("{}: {user} of {maximum}", scheduler[*id].path));
        }
    }
    Some(note)
}

/// A leaf's guarantee and maximum, both in MB or both as fractions of the partition.
struct Reach {
    guarantee: f32,
    maximum: f32,
    is_absolute: bool,
    factor: f32,
}

impl Reach {
    /// `None` unless the maximum is well above what one user gets.
    fn of(figures: &Configured, factor: f32) -> Option<Self> {
        let (guarantee, maximum, is_absolute) = match (&figures.min, &figures.max) {
            (Some(min), Some(max)) => (min.memory() as f32, max.memory() as f32, true),
            _ => (figures.share, figures.max_share.min(1.0), false),
        };
        let user = guarantee * factor;
        (user > 0.0 && user * 1.25 < maximum).then_some(Self { guarantee, maximum, is_absolute, factor })
    }

    /// What one user gets, and the maximum.
    fn words(&self) -> (String, String) {
        let show = |amount: f32| {
            if self.is_absolute { display_amount(MEMORY, amount as i64) } else { percent(amount) }
        };
        (show(self.guarantee * self.factor), show(self.maximum))
    }

    fn needed_factor(&self) -> f32 {
        // The allowance keeps float noise from making 2 into 3.
        (self.maximum / self.guarantee - 1e-4).ceil()
    }
}

/// A fraction as a percentage with two decimals at most, unless it is tiny.
pub fn percent(fraction: f32) -> String {
    let scale = if fraction.abs() < 0.001 { 1e5 } else { 1e2 };
    format!("{}%", (f64::from(fraction) * 100.0 * scale).round() / scale)
}
