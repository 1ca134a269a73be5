//! The scheduler's keys as a tree of their dotted parts, so that a queue finds its own without building
//! or hashing whole keys.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::conf::{Conf, PREFIX, Property};

/// The part of a key that a label follows.
pub const LABELS: &str = "accessible-node-labels";

/// Every key under the scheduler's prefix.
pub struct Keys<'a> {
    entries: Vec<Entry<'a>>,
    index: FxHashMap<(Node, &'a str), Node>,
    /// Every label that any key names, and the default partition.
    pub labels: BTreeSet<&'a str>,
    /// Keys in which Hadoop looks for a queue, a label and a setting, and does not find all three.
    pub stray_label_keys: Vec<&'a Property>,
}

/// The start of some keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node(u32);

impl Node {
    /// What no key starts with.
    pub const NONE: Self = Self(0);
    /// The prefix itself, under which the global keys stand.
    pub const TOP: Self = Self(1);
}

/// Where a queue's settings come from, the first winning: its own keys, and templates if it was created.
pub type Scope = SmallVec<[Node; 4]>;

#[derive(Default)]
struct Entry<'a> {
    name: &'a str,
    property: Option<&'a Property>,
    first_child: Node,
    next_sibling: Node,
    /// One bit for the length of each child's name. Most keys are not set, and this says so without hashing.
    lengths: u64,
}

impl<'a> Keys<'a> {
    pub fn new(conf: &'a Conf) -> Self {
        let mut keys = Self {
            entries: vec![Entry::default(), Entry::default()],
            index: FxHashMap::default(),
            labels: BTreeSet::from([""]),
            stray_label_keys: Vec::new(),
        };
        let mut properties: Vec<&Property> = conf.properties().map(|property| &**property).collect();
        // In the order of the file, neighbours mostly belong to one queue, which is then looked up once.
        properties.sort_unstable_by_key(|property| property.key_span.range().start);
        keys.index.reserve(properties.len());
        let mut last = ("", Node::TOP);
        for property in properties {
            let Some(key) = property.key.strip_prefix(PREFIX) else { continue };
            let (owner, name) = key.split_at(key.rfind('.').map_or(0, |dot| dot + 1));
            if owner != last.0 {
                last =
                    (owner, owner.split_terminator('.').fold(Node::TOP, |node, part| keys.add(node, part)));
            }
            let node = keys.add(last.1, name);
            keys.entries[node.0 as usize].property = Some(property);
            if owner.len() > LABELS.len() {
                keys.note_label(key, property);
            }
        }
        keys
    }

    /// What follows `node` by one or more dotted parts.
    pub fn under(&self, node: Node, path: &str) -> Node {
        let mut node = node;
        for part in path.as_bytes().split(|&byte| byte == b'.') {
            if self.entry(node).lengths & length_bit(part.len()) == 0 {
                return Node::NONE;
            }
            let start = part.as_ptr().addr() - path.as_ptr().addr();
            node = self.index.get(&(node, &path[start..start + part.len()])).copied().unwrap_or_default();
        }
        node
    }

    /// The property whose key ends at `node`.
    pub fn property(&self, node: Node) -> Option<&'a Property> {
        self.entry(node).property
    }

    /// The property `name` of the first of `scope` that has it.
    pub fn find(&self, scope: &[Node], name: &str) -> Option<&'a Property> {
        scope.iter().find_map(|&node| self.property(self.under(node, name)))
    }

    /// The parts that follow `node`.
    pub fn children(&self, node: Node) -> impl Iterator<Item = (&'a str, Node)> {
        let present = |node: Node| Some(node).filter(|&node| node != Node::NONE);
        std::iter::successors(present(self.entry(node).first_child), move |&child| {
            present(self.entry(child).next_sibling)
        })
        .map(|child| (self.entry(child).name, child))
    }

    /// Every property whose key goes on after `node`.
    pub fn below(&self, node: Node) -> Vec<&'a Property> {
        let (mut found, mut pending) = (Vec::new(), Scope::from_slice(&[node]));
        while let Some(node) = pending.pop() {
            for (_, child) in self.children(node) {
                found.extend(self.property(child));
                pending.push(child);
            }
        }
        found
    }

    fn entry(&self, node: Node) -> &Entry<'a> {
        &self.entries[node.0 as usize]
    }

    fn add(&mut self, parent: Node, name: &'a str) -> Node {
        *self.index.entry((parent, name)).or_insert_with(|| {
            let node = Node(self.entries.len() as u32);
            let above = &mut self.entries[parent.0 as usize];
            above.lengths |= length_bit(name.len());
            let next_sibling = std::mem::replace(&mut above.first_child, node);
            self.entries.push(Entry { name, next_sibling, ..Entry::default() });
            node
        })
    }

    fn note_label(&mut self, key: &'a str, property: &'a Property) {
        let Some((queue, rest)) = key.split_once("accessible-node-labels.") else { return };
        match rest.split_once('.') {
            Some((label, _)) if !queue.is_empty() => _ = self.labels.insert(label),
            _ => self.stray_label_keys.push(property),
        }
    }
}

fn length_bit(length: usize) -> u64 {
    1 << (length % 64)
}
