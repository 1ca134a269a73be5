//! What every check looks at: the scheduler, and each of its settings sorted by what it means.

use std::ops::Range;
use std::sync::Arc;

use super::keys::address::{Address, Paths, Tail};
use super::keys::catalog::{Key, MANAGED_TEMPLATE};
use crate::conf::{PREFIX, Property, Setting, View, java};
use crate::diagnostic::{Diagnostic, Findings, Origin, Rule, Severity, Span};
use crate::queue::{Kind, QueueId, Scheduler};
use crate::version::Version;

/// How many further places a diagnostic that speaks for many settings points at.
pub const MAX_OTHERS: usize = 3;

pub struct Review<'a> {
    pub scheduler: &'a Scheduler,
    pub paths: Paths<'a>,
    /// The settings in force that the scheduler knows: the global ones, then each queue's, by name.
    pub entries: Vec<Entry<'a>>,
    /// Each queue's part of `entries`.
    by_queue: Vec<Range<usize>>,
    /// Properties that are no setting of an existing queue. One that lacks the prefix has no address.
    pub strays: Vec<(&'a Property, Option<Address<'a>>)>,
    /// Properties that are empty or that another overrides.
    pub losers: Vec<&'a Property>,
}

impl<'a> Review<'a> {
    /// Sorts the settings of `scheduler`. What reading them finds, such as an unknown variable, goes to `findings`.
    pub fn new(scheduler: &'a Scheduler, findings: &mut Findings) -> Self {
        let (entries, by_queue, strays, losers) = Default::default();
        let mut review = Self { scheduler, paths: Paths::of(scheduler), entries, by_queue, strays, losers };
        let layers = scheduler.files.layers(View::Start);
        review.entries.reserve(scheduler.files.scheduler.properties.len());
        for document in layers {
            let is_scheduler_file = Arc::ptr_eq(document, &scheduler.files.scheduler);
            for property in &document.properties {
                match property.key.strip_prefix(PREFIX) {
                    Some(key) => review.add(property, key, findings),
                    None if is_scheduler_file => review.strays.push((property, None)),
                    None => {}
                }
            }
        }
        review.entries.sort_by(|a, b| a.queue.cmp(&b.queue).then_with(|| a.order().cmp(&b.order())));
        review.by_queue = vec![0..0; scheduler.queues.len()];
        for (index, entry) in review.entries.iter().enumerate() {
            if let Some(range) = entry.queue.map(|id| &mut review.by_queue[id.0]) {
                *range = if range.start == range.end { index } else { range.start }..index + 1;
            }
        }
        review
    }

    fn add(&mut self, property: &'a Arc<Property>, key: &'a str, findings: &mut Findings) {
        let conf = &self.scheduler.conf;
        let winner = conf.property(&property.key);
        let is_in_force = winner.is_some_and(|winner| Arc::ptr_eq(winner, property));
        let (queue, Tail { template, label, key }) = match self.paths.address(key) {
            _ if winner.is_some() && !is_in_force => return self.losers.push(property),
            Address::Global(key) => (None, Tail { template: "", label: "", key }),
            Address::Queue(id, tail) => (Some(id), tail),
            stray => return self.strays.push((property, Some(stray))),
        };
        if is_in_force {
            self.entries.push(Entry { setting: conf.read(property, findings), queue, template, label, key });
        } else {
            self.losers.push(property);
        }
    }

    /// The entries with one of `names` whose value is known, templates' and labels' too.
    pub fn named<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Entry<'a>> {
        let version = self.scheduler.version;
        self.entries.iter().filter(move |entry| {
            names.contains(&entry.key.name) && entry.setting.known && entry.is_read_by(version)
        })
    }

    /// All of one queue's entries.
    pub fn of(&self, queue: QueueId) -> &[Entry<'a>] {
        &self.entries[self.by_queue[queue.0].clone()]
    }

    /// A queue's own setting for the default partition.
    pub fn own(&self, queue: QueueId, name: &str) -> Option<&Entry<'a>> {
        self.labelled(queue, "", name)
    }

    /// A queue's own setting for one partition.
    pub fn labelled(&self, queue: QueueId, label: &str, name: &str) -> Option<&Entry<'a>> {
        let entries = self.of(queue);
        entries.binary_search_by_key(&(name, label, ""), Entry::order).ok().map(|index| &entries[index])
    }

    /// A setting for all queues.
    pub fn global(&self, name: &str) -> Option<&Entry<'a>> {
        self.entries.iter().take_while(|entry| entry.queue.is_none()).find(|entry| entry.key.name == name)
    }

    /// The queues that run jobs and that the file lists.
    pub fn leaves(&self) -> impl Iterator<Item = QueueId> {
        self.scheduler
            .ids()
            .filter(|&id| self.scheduler[id].kind == Kind::Leaf && !self.scheduler[id].created)
    }

    /// Whether the tree is all there: no include went unread, and no variable hides a part of it.
    pub fn is_whole(&self) -> bool {
        let shapes_tree = |entry: &Entry| entry.key.name == "queues" || entry.key.name.ends_with("capacity");
        self.scheduler.files.scheduler.findings.assumptions.is_empty()
            && self.entries.iter().all(|entry| entry.setting.known || !shapes_tree(entry))
    }

    /// Whether the site files are known and leave the switch `key` off.
    pub fn is_off(&self, key: &str) -> bool {
        let switch = self.scheduler.conf.get(key, &mut Findings::default());
        self.scheduler.files.site_is_known()
            && switch.is_none_or(|switch| switch.known && switch.boolean() != Some(true))
    }

    /// A diagnostic on the first of `names` that `queue` sets, or else on the list that names the queue.
    pub fn on_queue(
        &self,
        rule: &'static Rule,
        queue: QueueId,
        names: &[&str],
        message: String,
    ) -> Diagnostic {
        let listed = || self.own(self.scheduler[queue].parent?, "queues");
        match names.iter().find_map(|name| self.own(queue, name)).or_else(listed) {
            Some(entry) => entry.report(rule, message),
            None => Diagnostic::new(rule, message),
        }
    }
}

/// A setting in force.
pub struct Entry<'a> {
    pub setting: Setting<'a>,
    /// `None` for a global setting.
    pub queue: Option<QueueId>,
    /// The template that it is part of, or empty.
    pub template: &'static str,
    /// Empty for the default partition.
    pub label: &'a str,
    pub key: &'static Key,
}

impl Entry<'_> {
    /// A diagnostic on the value.
    pub fn report(&self, rule: &'static Rule, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(rule, message).on(&self.setting.origin())
    }

    /// The key without the prefix.
    pub fn name(&self) -> &str {
        &self.setting.property.key[PREFIX.len()..]
    }

    /// The value as written, for a message.
    pub fn quoted(&self) -> String {
        quoted(written(self.setting.property))
    }

    /// Where the value stands.
    pub fn span(&self) -> &Span {
        &self.setting.property.value_span
    }

    /// The value, if it is a number.
    pub fn number(&self) -> Option<f32> {
        java::parse_float(self.setting.trimmed())
    }

    /// The queue whose own setting this is: not a global one, nor part of a template.
    pub fn owner(&self) -> Option<QueueId> {
        self.queue.filter(|_| self.template.is_empty())
    }

    fn order(&self) -> (&str, &str, &str) {
        (self.key.name, self.label, self.template)
    }

    /// Whether `version` has this key. All recent keys came together with flexible auto-creation.
    pub fn is_read_by(&self, version: Version) -> bool {
        version.has_flexible_creation()
            || !self.key.is_recent && ["", MANAGED_TEMPLATE].contains(&self.template)
    }
}

/// Makes one diagnostic stand for `others` too, and points at the first few.
pub fn likewise<'a>(first: Diagnostic, others: impl IntoIterator<Item = &'a Entry<'a>>) -> Diagnostic {
    others.into_iter().take(MAX_OTHERS).fold(first, |first, other| first.also(other.span(), "likewise"))
}

/// Points at a second setting, if there is one.
pub fn beside(diagnostic: Diagnostic, other: Option<&Origin>, words: &str) -> Diagnostic {
    other.iter().fold(diagnostic, |diagnostic, other| diagnostic.also(&other.span, words))
}

/// A note if `is_harmless`, else a warning.
pub fn note_if(is_harmless: bool) -> Severity {
    if is_harmless { Severity::Note } else { Severity::Warning }
}

/// A diagnostic on a property's name.
pub fn on_key(rule: &'static Rule, property: &Property, message: String) -> Diagnostic {
    Diagnostic::new(rule, message).key(&*property.key).at(&property.key_span)
}

/// A property's value before variables are expanded, since they may draw on a site file's secrets.
pub fn written(property: &Property) -> &str {
    java::trim(property.value.as_deref().unwrap_or_default())
}

/// `text` in backticks, cut to fit in a message.
pub fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(80);
    format!("`{}{}`", &text[..end], if end < text.len() { "..." } else { "" })
}
