//! Queues that Hadoop creates when a job is placed in one that does not exist.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::read::Reader;
use super::read::keys::{Keys, LABELS, Node, Scope};
use super::read::outline::Outline;
use super::read::siblings::{Style, style_of};
use super::read::template::TEMPLATE;
use super::{Allotment, Kind, MAX_DEPTH, MAX_PATH_BYTES, Queue, QueueId, Refusal, Scheduler, Sourced, Taken};
use crate::conf::Setting;
use crate::diagnostic::{Origin, printable};

const FLEXIBLE: &str = "auto-queue-creation-v2";

/// Why a queue cannot be created, and the setting behind it.
type Objection = (String, Option<Origin>);

impl Scheduler {
    /// The tree once Hadoop has created the leaves `paths` (full paths) and any missing parents from their
    /// templates. Existing queues keep their ids. Refused as Hadoop refuses such a creation.
    ///
    /// Under `auto-create-child-queue`, leaves get their template's capacity in this order while it lasts.
    pub fn with_created(&self, paths: &[&str]) -> Result<Scheduler, Refusal> {
        let keys = Keys::new(&self.conf);
        let reader = Reader::new(&self.files, &self.conf, &keys, self.version);
        let mut creator = Creator { old: self, tree: self.clone(), added: FxHashMap::default(), reader };
        for path in paths {
            creator.leaf(path).map_err(|(why, origin)| Refusal {
                limit: "queue",
                message: format!("{} cannot be created: {why}", printable(path)),
                origin,
                certain: true,
            })?;
        }
        Ok(Scheduler { names: Arc::default(), ..creator.tree })
    }
}

struct Creator<'a> {
    old: &'a Scheduler,
    tree: Scheduler,
    added: FxHashMap<String, QueueId>,
    reader: Reader<'a>,
}

impl Creator<'_> {
    fn leaf(&mut self, path: &str) -> Result<(), Objection> {
        if self.existing(path).is_some() {
            return Ok(());
        }
        if path.len() > MAX_PATH_BYTES
            || path.split('.').count() > MAX_DEPTH
            || path.split('.').any(str::is_empty)
        {
            return Err(("its path has an empty part or is too long".to_owned(), None));
        }
        let nearest = path.rmatch_indices('.').find_map(|(dot, _)| Some((self.existing(&path[..dot])?, dot)));
        let (mut parent, dot) = nearest.ok_or(("its path does not start with root".to_owned(), None))?;
        let names: Vec<&str> = path[dot + 1..].split('.').collect();
        match self.tree[parent].kind {
            // 3.3 lets such a leaf's name have dots.
            Kind::Managed => return self.managed(parent, &path[dot + 1..]),
            Kind::Flexible => self.within_depth(parent, names.len())?,
            _ => return Err((format!("{} does not create queues", self.tree[parent].path), None)),
        }
        for (index, name) in names.iter().enumerate() {
            parent = self.flexible(
                parent,
                name,
                if index + 1 == names.len() { Kind::Leaf } else { Kind::Flexible },
            )?;
        }
        Ok(())
    }

    fn managed(&mut self, parent: QueueId, name: &str) -> Result<(), Objection> {
        let own = self.node(parent);
        self.within_count(parent, &[own], "auto-create-child-queue.max-queues")?;
        let template = self.reader.keys.under(own, TEMPLATE);
        let id = self.add(parent, name, Kind::Leaf, Scope::from_slice(&[template]), template)?;
        let (global, maximum) = (&self.tree.global, &self.tree[id].capacities[0].maximum);
        let is_lost =
            !global.legacy_mode && maximum.origin.is_some() && maximum.vector.taken == Taken::Nothing;
        if is_lost || !(0.0..=100.0).contains(&maximum.percent) {
            return Err((
                "the template's maximum-capacity must be from 0 to 100".to_owned(),
                maximum.origin.clone(),
            ));
        }
        let is_unlike = self.tree[parent].absolute && !self.tree[id].absolute;
        if is_unlike && global.legacy_mode && self.tree.version.merges_managed_templates() {
            self.forget_percentages(parent, id);
        }
        self.within_capacity(parent, id)
    }

    /// Under an absolute parent Hadoop works a template's percentages out from amounts, even if it has none.
    fn forget_percentages(&mut self, parent: QueueId, leaf: QueueId) {
        let mut capacities = std::mem::take(&mut self.tree.queues[leaf.0].capacities);
        for Allotment { label, capacity, maximum, .. } in &mut capacities {
            let whole = self.tree[parent].allotment(label).and_then(|above| above.ceiling.as_ref());
            let fraction = |whole| {
                self.tree.global.calculator.value.ratio(maximum.amounts.as_ref().unwrap_or(whole), whole)
            };
            (capacity.percent, maximum.percent) = (0.0, whole.map_or(0.0, fraction) * 100.0);
        }
        self.tree.queues[leaf.0].capacities = capacities;
    }

    fn within_capacity(&mut self, parent: QueueId, leaf: QueueId) -> Result<(), Objection> {
        let (own, leaf) = (self.node(parent), &self.tree[leaf].capacities[0]);
        let switch = self.reader.get(&[own], "auto-create-child-queue.fail-on-exceeding-parent-capacity");
        let Some(switch) = switch.filter(|switch| switch.boolean() == Some(true)) else { return Ok(()) };
        // Hadoop adds shares of the cluster. Amounts have none until there are nodes, so they go by memory.
        let whole = &self.tree[parent].capacities[0];
        let (part, whole) = match leaf.capacity.amounts.as_ref().zip(whole.capacity.amounts.as_ref()) {
            Some((part, whole)) => (self.tree.global.calculator.value.ratio(part, whole), 1.0),
            None if whole.nominal.share > 0.0 => (leaf.nominal.share, whole.nominal.share),
            None => (leaf.capacity.fraction(), 1.0),
        };
        match self.tree[parent].listed.iter().map(|_| part).sum::<f32>() > whole {
            true => Err((
                format!("its siblings have taken all of {}'s capacity", self.tree[parent].path),
                Some(switch.origin()),
            )),
            false => Ok(()),
        }
    }

    fn flexible(&mut self, parent: QueueId, name: &str, kind: Kind) -> Result<QueueId, Objection> {
        let mut scope = Scope::from_slice(&[self.node(parent)]);
        if let Some(grandparent) = self.tree[parent].parent.filter(|_| self.tree[parent].created) {
            scope.extend(self.templates(grandparent, Kind::Flexible));
        }
        self.within_count(parent, &scope, "auto-queue-creation-v2.max-queues")?;
        self.all_weighted(parent, "its siblings' capacities must be weights")?;
        let templates = self.templates(parent, kind);
        let labelled = self.reader.keys.under(self.reader.keys.under(scope[0], FLEXIBLE), "template");
        let id = self.add(parent, name, kind, templates, labelled)?;
        // Whatever its template says, Hadoop gives a created queue a weight.
        for allotment in &mut self.tree.queues[id.0].capacities {
            allotment.capacity.weight.get_or_insert(1.0);
        }
        self.all_weighted(parent, "its template's capacity must be a weight")?;
        Ok(id)
    }

    /// Adds a queue. If `labelled` has keys for labels, those are the queue's labels.
    fn add(
        &mut self,
        parent: QueueId,
        name: &str,
        kind: Kind,
        templates: Scope,
        labelled: Node,
    ) -> Result<QueueId, Objection> {
        let keys = self.reader.keys;
        let own = keys.under(self.node(parent), name);
        let labelled =
            if keys.children(keys.under(labelled, LABELS)).next().is_some() { labelled } else { own };
        let outline = Outline {
            kind,
            templates,
            labelled,
            created: true,
            ..Outline::new(Some((parent, &self.tree[parent].path)), name, own)
        };
        let queue = self.reader.queue(outline, &self.tree.queues, &self.tree.global);
        self.sound()?;
        let id = QueueId(self.tree.queues.len());
        self.added.insert(queue.path.clone(), id);
        self.tree.queues.push(queue);
        self.tree.queues[parent.0].children.push(id);
        self.tree.queues[parent.0].listed.push(id);
        Ok(id)
    }

    /// The templates for a child of `parent`: those for its kind before the common ones, and within each
    /// the parent's own before those whose path ends in more and more `*`.
    fn templates(&mut self, parent: QueueId, kind: Kind) -> Scope {
        let (depth, keys) = (self.depth(parent).value, self.reader.keys);
        let mut parts: Vec<&str> = self.tree[parent].path.split('.').collect();
        let mut owners = vec![self.node(parent)];
        for index in (1..parts.len()).rev().take(depth.try_into().unwrap_or(0)) {
            parts[index] = "*";
            owners.push(keys.under(Node::TOP, &parts.join(".")));
        }
        let names = [if kind == Kind::Leaf { "leaf-template" } else { "parent-template" }, "template"];
        let each = |name| owners.iter().map(move |&owner| keys.under(keys.under(owner, FLEXIBLE), name));
        names.into_iter().flat_map(each).collect()
    }

    fn within_depth(&mut self, parent: QueueId, new_levels: usize) -> Result<(), Objection> {
        let listed = self.tree.lineage(parent).enumerate().find(|&(_, id)| !self.tree[id].created);
        let (created_levels, listed) = listed.unwrap_or((0, QueueId::ROOT));
        let (levels, Sourced { value: most, origin }) = (created_levels + new_levels, self.depth(listed));
        match levels as i64 > most.into() {
            true => Err((
                format!(
                    "it would be {levels} levels under {}, and maximum-queue-depth is {most}",
                    self.tree[listed].path
                ),
                origin,
            )),
            false => Ok(()),
        }
    }

    fn within_count(&mut self, parent: QueueId, scope: &[Node], name: &str) -> Result<(), Objection> {
        let most = self.reader.number(scope, name, Setting::int).unwrap_or(Sourced::default_of(1000));
        self.sound()?;
        match self.tree[parent].listed.len() as i64 >= most.value.into() {
            true => Err((
                format!(
                    "{} has as many children as max-queues allows ({})",
                    self.tree[parent].path, most.value
                ),
                most.origin,
            )),
            false => Ok(()),
        }
    }

    fn all_weighted(&self, parent: QueueId, what: &str) -> Result<(), Objection> {
        let children: Vec<&Queue> = self.tree[parent].listed.iter().map(|&child| &self.tree[child]).collect();
        let origin = match style_of(&children, &self.tree[parent], self.tree.version) {
            _ if !self.tree.global.legacy_mode => return Ok(()),
            Ok(Style::Weight) => return Ok(()),
            _ => children.last().and_then(|child| child.capacities[0].capacity.origin.clone()),
        };
        Err((format!("in legacy queue mode {what}"), origin))
    }

    /// Objects with the first setting that Hadoop would have thrown on.
    fn sound(&self) -> Result<(), Objection> {
        let Some(error) = self.reader.findings.diagnostics.iter().find(|found| found.is_error()) else {
            return Ok(());
        };
        let origin = error.key.as_deref().zip(error.place.as_ref());
        Err((
            error.message.clone(),
            origin.map(|(key, place)| Origin { key: key.into(), span: place.span.clone() }),
        ))
    }

    fn depth(&mut self, parent: QueueId) -> Sourced<i32> {
        let own = self.reader.number(
            &[self.node(parent)],
            "auto-queue-creation-v2.maximum-queue-depth",
            Setting::int,
        );
        own.unwrap_or_else(|| self.tree.global.basis.defaults.creation_depth.clone())
    }

    fn existing(&self, path: &str) -> Option<QueueId> {
        self.old.find(path).filter(|&id| self.old[id].path == path).or_else(|| self.added.get(path).copied())
    }

    fn node(&self, queue: QueueId) -> Node {
        self.reader.keys.under(Node::TOP, &self.tree[queue].path)
    }
}
