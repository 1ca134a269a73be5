//! Which queues there are, before any of their settings is read.

use nom::Offset;
use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::{Node, Scope};
use super::{Reader, quoted};
use crate::conf::{PREFIX, Setting, java};
use crate::diagnostic::{Diagnostic, Origin, Severity, Span};
use crate::queue::rules::{BAD_QUEUE_NAME, NO_QUEUES, RESERVABLE_PARENT};
use crate::queue::{Kind, MAX_CELLS, MAX_DEPTH, MAX_PATH_BYTES, MAX_QUEUES, QueueId};

/// A queue's place in the tree, and where its settings stand.
pub struct Outline {
    pub path: String,
    /// Where its name starts in the path. A listed name may have dots.
    pub name_start: usize,
    pub parent: Option<QueueId>,
    pub kind: Kind,
    /// Its children as listed: Hadoop counts a name as often as it is there.
    pub listed: Vec<QueueId>,
    /// Where its parent lists it.
    pub listing: Option<Span>,
    /// Its own keys.
    pub own: Node,
    /// The templates that it is created from.
    pub templates: Scope,
    /// The keys that say which labels it has capacities for.
    pub labelled: Node,
    pub created: bool,
}

impl Outline {
    pub fn new(parent: Option<(QueueId, &str)>, name: &str, own: Node) -> Self {
        let path = parent.map_or_else(|| name.to_owned(), |(_, path)| [path, name].join("."));
        Self {
            name_start: path.len() - name.len(),
            path,
            parent: parent.map(|(id, _)| id),
            kind: Kind::Leaf,
            listed: Vec::new(),
            listing: None,
            own,
            templates: Scope::new(),
            labelled: own,
            created: false,
        }
    }
}

/// A name in a `queues` setting that is yet to be visited.
struct Pending {
    outline: Outline,
    depth: usize,
    /// Its positions in the list.
    positions: smallvec::SmallVec<[usize; 2]>,
}

impl<'a> Reader<'a> {
    /// Every queue, depth first in listed order. Past one of our limits, only root.
    pub(super) fn outline(&mut self) -> Vec<Outline> {
        let root = || Outline::new(None, "root", self.keys.under(Node::TOP, "root"));
        let mut pending = vec![Pending { outline: root(), depth: 0, positions: Default::default() }];
        let alone = Outline { kind: Kind::Parent, ..root() };
        let (mut outlines, mut names) = (Vec::<Outline>::new(), 1);
        while let Some(Pending { mut outline, depth, positions }) = pending.pop() {
            let id = QueueId(outlines.len());
            if let Some(parent) = outline.parent {
                positions.iter().for_each(|&position| outlines[parent.0].listed[position] = id);
            }
            let list = self.get(&[outline.own], "queues");
            let has_children = list.as_ref().is_some_and(|list| !list.text.trim_matches(',').is_empty());
            outline.kind = self.kind(&outline, has_children);
            if outline.kind == Kind::Reservable {
                pending.push(self.reservation_child(&mut outline, id, depth));
            } else if let Some(list) = list.filter(|list| list.known && has_children) {
                names += list.text.split(',').count();
                if !self.is_within_limits(&outline, &list, depth, names) {
                    return vec![alone];
                }
                pending.extend(self.listed_children(&mut outline, id, &list, depth).into_iter().rev());
            }
            outlines.push(outline);
        }
        self.colliding_names(&outlines);
        outlines
    }

    fn kind(&mut self, outline: &Outline, has_children: bool) -> Kind {
        let own = &[outline.own];
        let managed = self.is_on(own, "auto-create-child-queue.enabled");
        let newer = self.version.has_flexible_creation();
        let flexible = newer && self.is_on(own, "auto-queue-creation-v2.enabled");
        let is_parent = has_children || newer && (managed || flexible);
        let reservable = self.get(own, "reservable").filter(|setting| setting.boolean() == Some(true));
        match reservable {
            _ if outline.parent.is_none() && !is_parent => {
                self.no_queues(outline);
                return Kind::Parent;
            }
            Some(_) if !is_parent => return Kind::Reservable,
            Some(setting) => {
                let message = format!("{} is a parent, and only a leaf can be reservable", outline.path);
                self.error(
                    &RESERVABLE_PARENT,
                    &setting.origin(),
                    message,
                    "remove this key, or move it to a leaf",
                );
            }
            None => {}
        }
        match (managed, flexible, has_children) {
            (true, ..) => Kind::Managed,
            (_, true, _) => Kind::Flexible,
            (_, _, true) => Kind::Parent,
            _ => Kind::Leaf,
        }
    }

    fn no_queues(&mut self, root: &Outline) {
        let key = format!("{PREFIX}root.queues");
        let span = match self.keys.find(&[root.own], "queues") {
            Some(property) => property.value_span.clone(),
            None => self.files.scheduler.source.span(0..0),
        };
        let help = if self.files.scheduler.is_overlay {
            format!(
                "yarnfit lacks EMR's own file, so this JSON needs the whole queue tree: add {key} and each queue's capacity"
            )
        } else {
            format!("list at least one, for example {key} = default")
        };
        let diagnostic = Diagnostic::new(&NO_QUEUES, "root has no child queues")
            .help(help)
            .severity(if self.is_partial() { Severity::Warning } else { Severity::Error });
        self.refuse(&Origin { key: key.into(), span }, diagnostic);
    }

    fn reservation_child(&self, plan: &mut Outline, id: QueueId, depth: usize) -> Pending {
        let name = format!("{}-default", &plan.path[plan.name_start..]);
        let own = self.keys.under(plan.own, &name);
        let child = Outline::new(Some((id, &plan.path)), &name, own);
        plan.listed.push(id);
        let outline = Outline { listing: plan.listing.clone(), created: true, ..child };
        Pending { outline, depth: depth + 1, positions: [0].into_iter().collect() }
    }

    fn is_within_limits(&mut self, parent: &Outline, list: &Setting, depth: usize, names: usize) -> bool {
        let longest = list.text.split(',').map(|name| java::trim(name).len()).max().unwrap_or(0);
        let passed = if depth >= MAX_DEPTH {
            format!("is more than {MAX_DEPTH} levels deep")
        } else if names > MAX_QUEUES {
            format!("has more than {MAX_QUEUES} queues")
        } else if parent.path.len() + 1 + longest > MAX_PATH_BYTES {
            format!("has a path of more than {MAX_PATH_BYTES} bytes")
        } else if names.saturating_mul(self.keys.labels.len()) > MAX_CELLS {
            format!("has more than {MAX_CELLS} pairs of a queue and a partition")
        } else {
            return true;
        };
        self.too_large(&list.origin(), format!("the queue tree {passed}"));
        false
    }

    fn listed_children(
        &mut self,
        parent: &mut Outline,
        id: QueueId,
        list: &Setting,
        depth: usize,
    ) -> Vec<Pending> {
        let (mut children, mut seen) = (Vec::<Pending>::new(), FxHashMap::default());
        let is_verbatim = list.property.value_span.text() == list.text;
        for piece in list.text.split(',').filter(|piece| !piece.is_empty()) {
            let name = java::trim(piece);
            let whole = &list.property.value_span;
            let start = whole.range().start + list.text.offset(name);
            let listing =
                if is_verbatim { whole.source().span(start..start + name.len()) } else { whole.clone() };
            if name.split('.').all(|part| java::trim(part).is_empty()) {
                let message = format!("the list of {}'s children has an empty name", parent.path);
                let help = "remove the comma that has only white space after it, or the key if there are no children";
                self.refuse(
                    &list.origin(),
                    Diagnostic::new(&BAD_QUEUE_NAME, message).at(&listing).help(help),
                );
                continue;
            }
            if !self.version.indexes_keys() && !is_regular_expression(name) {
                let message =
                    format!("Hadoop 3.3 uses `{}` as a regular expression, and it is none", quoted(name));
                let help = "rename the queue, with letters, digits, `-` and `_`";
                self.refuse(
                    &list.origin(),
                    Diagnostic::new(&BAD_QUEUE_NAME, message).at(&listing).help(help),
                );
            }
            let index = *seen.entry(name).or_insert(children.len());
            if index == children.len() {
                let child = Outline::new(Some((id, &parent.path)), name, self.keys.under(parent.own, name));
                let outline = Outline { listing: Some(listing), ..child };
                children.push(Pending { outline, depth: depth + 1, positions: Default::default() });
            }
            children[index].positions.push(parent.listed.len());
            parent.listed.push(id);
        }
        children
    }

    /// Hadoop names a queue's metrics by the parts of its path, trimmed and with empty ones left out.
    fn colliding_names(&mut self, outlines: &[Outline]) {
        let is_odd = |outline: &&Outline| outline.path[outline.name_start..].contains('.');
        if !outlines.iter().any(|outline| is_odd(&outline)) {
            return;
        }
        let (mut paths, mut metrics) = (FxHashSet::default(), FxHashSet::default());
        for outline in outlines.iter().filter(|outline| paths.insert(&outline.path)) {
            let parts: Vec<&str> =
                outline.path.split('.').map(str::trim).filter(|part| !part.is_empty()).collect();
            if let (false, Some(parent), Some(span)) =
                (metrics.insert(parts), outline.parent, &outline.listing)
            {
                let key = format!("{PREFIX}{}.queues", outlines[parent.0].path).into();
                let message =
                    format!("`{}` differs from another queue only by its dots", quoted(&outline.path));
                self.error(
                    &BAD_QUEUE_NAME,
                    &Origin { key, span: span.clone() },
                    message,
                    "remove the stray dot",
                );
            }
        }
    }
}

/// Whether Java compiles `name`, standing between two escaped dots, as a pattern.
fn is_regular_expression(name: &str) -> bool {
    let (mut open, mut quantifiers, mut chars) = (0usize, 0, name.chars());
    while let Some(c) = chars.next() {
        let is_valid = match c {
            '(' => {
                open += 1;
                !chars.as_str().starts_with(['*', '+']) && !chars.as_str().starts_with("?)")
            }
            ')' => open.checked_sub(1).map(|left| open = left).is_some(),
            '|' => !chars.as_str().starts_with(['*', '+', '?']),
            '[' => {
                let mut class: Vec<char> = chars.next().into_iter().collect();
                let is_closed = chars.by_ref().inspect(|&c| class.push(c)).any(|c| c == ']');
                is_closed
                    && class
                        .windows(3)
                        .all(|range| range[1] != '-' || range[2] == ']' || range[0] <= range[2])
            }
            '{' => {
                let (times, rest) = chars.as_str().split_once('}').unwrap_or_default();
                chars = rest.chars();
                times.parse::<u16>().is_ok()
            }
            '\\' => chars.next().is_none_or(|c| {
                !c.is_ascii_alphanumeric() || "123456789abdefhnrstvwzABDGHQRSVWXZ".contains(c)
            }),
            '*' => quantifiers == 0,
            '+' | '?' => quantifiers < 2,
            _ => true,
        };
        quantifiers = if matches!(c, '*' | '+' | '?' | '{') { quantifiers + 1 } else { 0 };
        if !is_valid {
            return false;
        }
    }
    open == 0
}
