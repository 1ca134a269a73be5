//! Keys that Hadoop never reads: misspelt, misplaced, or of a queue that does not exist.

pub mod address;
pub mod catalog;
mod spelling;
mod unlisted;

use rustc_hash::FxHashSet;

use self::address::{Address, Paths, Tail};
use self::spelling::Speller;
use super::review::{Review, note_if, on_key, quoted};
use crate::conf::{PREFIX, Property, View};
use crate::diagnostic::{Diagnostic, Findings, closest, rules};
use crate::queue::QueueId;

rules! {
    UNKNOWN_KEY: Warning "unknown-key", "The scheduler has no such key",
        "Hadoop looks up the keys that it knows, and says nothing of the rest. Its spelling is mixed \
        (`disable_preemption` but `user-limit-factor`, `.enable` beside `.enabled`), and case counts. Some keys \
        exist only for a queue and some only for the whole scheduler.";
    MISSING_ROOT: Warning "missing-root", "A queue's path does not start with `root.`",
        "A queue's keys are `yarn.scheduler.capacity.root.PATH.KEY`. Without `root.` the key is never read.";
    MISSING_PREFIX: Warning "missing-prefix", "A key does not start with `yarn.scheduler.capacity.`",
        "The key ends like one of the scheduler's, but its start is missing or misspelt, so it is never read.";
    FOREIGN_KEY: Note "foreign-key", "The scheduler file sets a key that is not the scheduler's",
        "Only the scheduler reads this file. The rest of the ResourceManager, the NodeManagers and clients take \
        their settings from the site files. A key that a `${...}` refers to is not reported. This is a warning \
        for the switches of ACLs and node labels, which queues depend on.";
    UNLISTED_QUEUE: Warning "unlisted-queue", "Settings for a queue that its parent does not list",
        "A queue exists only if its parent's `queues` names it; until then its keys are ignored. This is a note \
        under a parent that creates queues, and for a removed queue of which only `state=STOPPED` remains, as a \
        refresh may require.";
    NEWER_KEY: Warning "newer-key", "This version of Hadoop does not have the key yet",
        "Hadoop 3.4 added flexible auto-creation, JSON placement rules, `legacy-queue-mode.enabled`, \
        `allow-zero-capacity-sum` and the global user limits. 3.3 ignores their keys.";
}

pub fn check(review: &Review, findings: &mut Findings) {
    let mut speller = Speller::default();
    let mut unlisted = Vec::new();
    let mut foreign = Vec::new();
    for (property, address) in &review.strays {
        match *address {
            Some(Address::Unknown { nearest: None, rest }) => {
                findings.report(pathless(review, &mut speller, property, rest));
            }
            Some(Address::Unknown { nearest: Some(id), rest }) => {
                findings.report(unknown(review, property, id, rest, speller.tail(rest)));
            }
            Some(Address::Unlisted { path, nearest, tail }) => {
                let rest = &property.key[PREFIX.len() + review.scheduler[nearest].path.len() + 1..];
                match speller.structure(rest) {
                    None => unlisted.push(unlisted::Setting { property, path, nearest, tail }),
                    meant => findings.report(unknown(review, property, nearest, rest, meant)),
                }
            }
            Some(_) => {}
            None => foreign.push(*property),
        }
    }
    if review.is_whole() {
        unlisted::check(review, unlisted, &mut speller, findings);
    }
    check_foreign(review, &foreign, &mut speller, findings);
    check_version(review, findings);
}

/// A key that has a queue's path, then `rest`, which is no setting.
fn unknown(
    review: &Review,
    property: &Property,
    id: QueueId,
    rest: &str,
    meant: Option<String>,
) -> Diagnostic {
    let path = &review.scheduler[id].path;
    let (message, help) = match meant {
        _ if catalog::GLOBAL.iter().any(|key| key.matches(rest)) => (
            format!("{} is a setting of the whole scheduler, so Hadoop ignores it on {path}", quoted(rest)),
            format!("write {PREFIX}{rest}"),
        ),
        meant => (
            format!("a queue has no setting {}, so Hadoop ignores it on {path}", quoted(rest)),
            meant.map_or_else(
                || "remove the property".to_owned(),
                |meant| format!("did you mean {PREFIX}{path}.{meant}?"),
            ),
        ),
    };
    on_key(&UNKNOWN_KEY, property, message).help(help)
}

/// A key that has the prefix, then `rest`, which is neither a global setting nor starts with `root.`.
fn pathless(review: &Review, speller: &mut Speller, property: &Property, rest: &str) -> Diagnostic {
    let ignored = |help: String| {
        let message = format!("the scheduler has no setting {}, so Hadoop ignores it", quoted(rest));
        on_key(&UNKNOWN_KEY, property, message).help(help)
    };
    let rootless = |path: &str, meant: &str| {
        let message =
            format!("the path {} does not start with `root`, so Hadoop ignores this key", quoted(path));
        on_key(&MISSING_ROOT, property, message).help(format!("write {PREFIX}{meant}{}", &rest[path.len()..]))
    };
    let queue_key = Tail::after_path(rest);
    if let Some((path, id)) = queue_key.and_then(|(path, _)| Some((path, meant_queue(review, path)?))) {
        rootless(path, &review.scheduler[id].path)
    } else if Tail::parse(rest).is_some() {
        ignored(format!("it is a queue's setting: write {PREFIX}root.{rest}, or another queue's path"))
    } else if let Some(meant) = speller.global(rest) {
        ignored(format!("did you mean {PREFIX}{meant}?"))
    } else if let Some((path, _)) = queue_key {
        let below_root = path.split_once('.').filter(|(first, _)| closest(first, ["root"]).is_some());
        rootless(path, &format!("root.{}", below_root.map_or(path, |(_, rest)| rest)))
    } else {
        ignored("remove the property".to_owned())
    }
}

/// The queue that `path` names but for a missing or misspelt start.
fn meant_queue(review: &Review, path: &str) -> Option<QueueId> {
    let find = |name: &str| review.scheduler.find(name);
    find(&format!("root.{path}"))
        .or_else(|| find(path.rsplit('.').next()?))
        .or_else(|| find(&path.to_lowercase()))
}

/// Keys of the scheduler file that lack the prefix.
fn check_foreign(review: &Review, foreign: &[&Property], speller: &mut Speller, findings: &mut Findings) {
    /// The scheduler reads these from its own file too.
    const SHARED: [&str; 6] = [
        "yarn.scheduler.minimum-allocation-",
        "yarn.scheduler.maximum-allocation-",
        "yarn.scheduler.queue-placement-rules",
        "yarn.resource-types",
        "yarn.resourcemanager.monitor.capacity.",
        "yarn.webservice.mutation-api.version",
    ];
    if foreign.is_empty() {
        return;
    }
    let values = review.scheduler.conf.properties().filter_map(|property| property.value.as_deref());
    let variables: FxHashSet<&str> = values
        .flat_map(|value| value.split("${").skip(1))
        .filter_map(|rest| rest.split('}').next())
        .collect();
    let site = review.scheduler.files.view(View::Site);
    for property in foreign {
        let key = &*property.key;
        if variables.contains(key) || SHARED.iter().any(|start| key.starts_with(start)) {
            continue;
        }
        if let Some(meant) = prefixed(&review.paths, key, speller) {
            let message = format!("this key does not start with `{PREFIX}`, so Hadoop ignores it");
            findings
                .report(on_key(&MISSING_PREFIX, property, message).help(format!("write {PREFIX}{meant}")));
            continue;
        }
        let is_lost_switch = ["yarn.acl.enable", "yarn.node-labels.enabled"].contains(&key)
            && site.property(key).is_none_or(|in_site| in_site.value != property.value);
        let message =
            format!("{} is not a setting of the scheduler, which alone reads this file", quoted(key));
        findings.report(
            on_key(&FOREIGN_KEY, property, message)
                .severity(note_if(!is_lost_switch))
                .help("move it to the site file that it belongs in, such as yarn-site.xml"),
        );
    }
}

/// The end of `key` that is a setting once the right prefix stands before it.
fn prefixed<'k>(paths: &Paths, key: &'k str, speller: &mut Speller) -> Option<&'k str> {
    let starts = std::iter::once(0).chain(key.match_indices('.').map(|(dot, _)| dot + 1));
    starts.take(6).map(|start| key.split_at(start)).find_map(|(start, rest)| {
        let is_meant = match paths.address(rest) {
            Address::Queue(..) | Address::Unlisted { .. } => true,
            Address::Global(_) if PREFIX.starts_with(start) || PREFIX.ends_with(start) => true,
            Address::Global(_) | Address::Unknown { .. } => {
                speller.closest(start, [PREFIX].into_iter()).is_some()
            }
        };
        is_meant.then_some(rest)
    })
}

fn check_version(review: &Review, findings: &mut Findings) {
    let version = review.scheduler.version;
    for entry in review.entries.iter().filter(|entry| !entry.is_read_by(version)) {
        let message = format!("Hadoop {version} ignores {}, which came with 3.4", entry.name());
        let help = match entry.queue {
            None if entry.key.name.contains("user-limit") => "set it on each leaf queue",
            _ => "remove it, or upgrade the ResourceManager",
        };
        findings.report(on_key(&NEWER_KEY, entry.setting.property, message).help(help));
    }
}
