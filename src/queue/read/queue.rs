//! One queue's settings, with what it inherits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::classes::{LEAF_ORDER, PARENT_ORDER};
use super::global::Defaults;
use super::keys::{LABELS, Node, Scope};
use super::outline::Outline;
use super::{Reader, also, quoted};
use crate::conf::{Setting, java};
use crate::diagnostic::{Diagnostic, Findings, Label, Origin, closest, unless_meant};
use crate::queue::acl::Access;
use crate::queue::rules::{BAD_PARALLEL_APPS, BAD_STATE, LABEL_ACCESS, LIFETIME};
use crate::queue::{Global, Kind, MAX_PATH_BYTES, Queue, Sourced};

impl<'a> Reader<'a> {
    /// Reads a queue whose ancestors are among `queues`.
    pub fn queue(&mut self, outline: Outline, queues: &[Queue], global: &Global) -> Queue {
        let parent = outline.parent.map(|parent| &queues[parent.0]);
        let creator = parent.map(|parent| parent.kind).filter(|_| outline.created);
        let is_isolated = creator == Some(Kind::Managed) && !self.version.merges_managed_templates();
        let (own, templates, labelled) = (outline.own, outline.templates.clone(), outline.labelled);
        let mut scope = templates.clone();
        match creator {
            _ if is_isolated => {}
            Some(Kind::Managed) => scope.push(own),
            _ => scope.insert(0, own),
        }
        let defaults = if is_isolated { &Defaults::default() } else { &global.basis.defaults };

        let mut queue = inheriting(outline, parent, global, defaults);
        self.labels(&mut queue, &scope, parent);
        self.state(&mut queue, &scope, parent);
        self.maximum_allocation(&mut queue, &scope, global);
        self.lifetimes(&mut queue, &scope);
        self.parallel_apps(&mut queue, &scope);
        // A template's user weights never reach a queue, since Hadoop looks for them in an index made at load.
        self.user_weights(&mut queue, if is_isolated { scope[0] } else { own });
        self.number(&scope, "priority", Setting::int);
        self.selected_sorting(&scope);
        if global.basis.preempts {
            self.get(&scope, "disable_preemption");
        }
        match (creator, queue.kind) {
            (Some(Kind::Flexible), Kind::Leaf) => self.created_shares(&mut queue, own, &templates),
            _ => self.shares(&mut queue, &scope),
        }
        self.capacities(&mut queue, &scope, labelled, queues, global);
        match queue.kind {
            Kind::Leaf => self.leaf(&mut queue, &scope, parent),
            _ => self.parent(&mut queue, &scope, global),
        }
        let has_templates = !templates.is_empty();
        queue.access = self.access(&queue, &scope, if has_templates { &templates } else { &scope });
        queue
    }

    fn shares(&mut self, queue: &mut Queue, scope: &[Node]) {
        self.set(&mut queue.am_share, scope, "maximum-am-resource-percent", Setting::float);
        if matches!(queue.kind, Kind::Leaf | Kind::Reservable) {
            self.set(&mut queue.user_limit_factor, scope, "user-limit-factor", Setting::float);
        }
    }

    /// Hadoop writes its own defaults over a created leaf's keys, and then keeps templates from those keys.
    fn created_shares(&mut self, leaf: &mut Queue, own: Node, templates: &[Node]) {
        let mut templated = |name, default| {
            let scope = if self.keys.find(&[own], name).is_none() { templates } else { &[] };
            self.number(scope, name, Setting::float).unwrap_or(Sourced::default_of(default))
        };
        leaf.user_limit_factor = templated("user-limit-factor", -1.0);
        leaf.am_share = templated("maximum-am-resource-percent", 1.0);
    }

    fn leaf(&mut self, queue: &mut Queue, scope: &[Node], parent: Option<&Queue>) {
        if let Some(policy) = self.known(scope, "ordering-policy") {
            self.choice(&policy, &policy.text, &LEAF_ORDER);
        }
        self.number(scope, "default-application-priority", Setting::int);
        let is_percent_known = self.leaf_limits(queue, scope);
        if is_percent_known {
            self.weights_within_limit(queue);
        }
        self.default_label_access(queue);
        if let Some(plan) = parent.filter(|parent| parent.kind == Kind::Reservable) {
            queue.user_limit_factor = plan.user_limit_factor.clone();
            queue.minimum_user_limit_percent = plan.minimum_user_limit_percent.clone();
        }
    }

    fn parent(&mut self, queue: &mut Queue, scope: &[Node], global: &Global) {
        if let Some(policy) = self.known(scope, "ordering-policy") {
            self.choice(&policy, policy.trimmed(), &PARENT_ORDER);
        }
        if self.version.has_flexible_creation() {
            self.number(scope, "auto-queue-creation-v2.maximum-queue-depth", Setting::int);
            queue.allows_zero_sum = self.is_on(scope, "allow-zero-capacity-sum");
        }
        match queue.kind {
            Kind::Reservable => _ = self.leaf_limits(queue, scope),
            Kind::Managed => self.managed_template(queue, global),
            _ => {}
        }
    }

    /// Returns whether the minimum user limit is the one that Hadoop has.
    fn leaf_limits(&mut self, queue: &mut Queue, scope: &[Node]) -> bool {
        self.set(&mut queue.maximum_applications, scope, "maximum-applications", Setting::int);
        let percent = match self.version.takes_fractional_user_percent() {
            true => Setting::float,
            false => |setting: &Setting, findings: &mut Findings| {
                setting.int(findings).map(|percent| percent as f32)
            },
        };
        let name = "minimum-user-limit-percent";
        self.set(&mut queue.minimum_user_limit_percent, scope, name, percent)
            || self.keys.find(scope, name).is_none()
    }

    /// Replaces `value` if the key gives a number, and says whether it did.
    fn set<T>(
        &mut self,
        value: &mut Sourced<T>,
        scope: &[Node],
        name: &str,
        read: super::Typed<'a, T>,
    ) -> bool {
        self.number(scope, name, read).map(|number| *value = number).is_some()
    }

    /// `open` holds the two ACLs that a created queue takes from its templates alone.
    fn access(&mut self, queue: &Queue, scope: &[Node], open: &[Node]) -> Access {
        let (conf, keys) = (self.conf, self.keys);
        let setting = |name: &str, findings: &mut Findings| {
            let scope = if name == "acl_application_max_priority" { scope } else { open };
            keys.find(scope, name).map(|property| conf.read(property, findings))
        };
        Access::read(setting, queue.parent.is_none(), queue.kind == Kind::Leaf, &mut self.findings)
    }

    fn labels(&mut self, queue: &mut Queue, scope: &[Node], parent: Option<&Queue>) {
        let list = self.get(scope, LABELS);
        if let Some((list, parent)) = list.zip(parent) {
            let names = list.text.split(',').map(java::trim).filter(|name| !name.is_empty());
            let names: BTreeSet<String> = names.map(str::to_owned).collect();
            let value = (list.known && !names.contains("*")).then(|| Arc::new(names));
            queue.labels = Sourced { value, origin: Some(list.origin()) };
            if list.known {
                self.labels_within_parent(queue, &list, parent);
            }
            // Hadoop compares the two sets as text, so `*` holds only `*`.
            let has_all = match (&queue.labels.value, &parent.labels.value) {
                (Some(own), Some(above)) => own.is_superset(above),
                (None, Some(above)) => above.is_empty(),
                (own, None) => own.is_none(),
            };
            if !has_all {
                queue.default_label = Sourced::default_of(String::new());
            }
        }
        if let Some(label) = self.known(scope, "default-node-label-expression") {
            if label.trimmed().len() > MAX_PATH_BYTES {
                return self.too_large(
                    &label.origin(),
                    format!("the default label has more than {MAX_PATH_BYTES} bytes"),
                );
            }
            queue.default_label = Sourced { value: label.trimmed().to_owned(), origin: Some(label.origin()) };
        }
    }

    fn labels_within_parent(&mut self, queue: &Queue, list: &Setting, parent: &Queue) {
        let Some(allowed) = &parent.labels.value else { return };
        let extra = match &queue.labels.value {
            Some(labels) => labels.iter().filter(|label| !allowed.contains(*label)).cloned().collect(),
            None => vec!["*".to_owned()],
        };
        if !extra.is_empty() {
            let meant = extra.first().filter(|_| queue.labels.value.is_some());
            let meant = meant.and_then(|label| closest(label, allowed.iter().map(String::as_str)));
            let extra = quoted(&extra.join(","));
            let message = format!("{} may use `{extra}`, and its parent may not", queue.path);
            let help = format!("remove `{extra}` here, or add it to {}.{LABELS}", parent.path);
            let diagnostic = Diagnostic::new(&LABEL_ACCESS, message).help(unless_meant(meant, help));
            self.refuse(
                &list.origin(),
                also(diagnostic, parent.labels.origin.as_ref(), "the parent's labels"),
            );
        }
    }

    fn default_label_access(&mut self, leaf: &Queue) {
        let Some(origin) = &leaf.default_label.origin else { return };
        if let Some(label) =
            leaf.default_label.value.split("&&").map(java::trim).find(|label| !leaf.may_use(label))
        {
            let allowed = leaf.labels.value.iter().flat_map(|labels| labels.iter());
            let meant = closest(label, allowed.map(String::as_str));
            let label = quoted(label);
            let message = format!("the default label of {} is `{label}`, which it may not use", leaf.path);
            let help = format!("add {label} to {}.{LABELS}, or remove this key", leaf.path);
            let diagnostic = Diagnostic::new(&LABEL_ACCESS, message).help(unless_meant(meant, help));
            self.refuse(origin, also(diagnostic, leaf.labels.origin.as_ref(), "the labels that it may use"));
        }
    }

    fn state(&mut self, queue: &mut Queue, scope: &[Node], parent: Option<&Queue>) {
        let Some(state) = self.known(scope, "state") else { return };
        let running = match state.text.to_uppercase().as_str() {
            "RUNNING" => true,
            "STOPPED" => false,
            other => {
                let is_padded = matches!(java::trim(other), "RUNNING" | "STOPPED");
                let help =
                    if is_padded { "remove the white space around it" } else { "write RUNNING or STOPPED" };
                let message = format!("`{}` is not a state that a queue can be given", quoted(&state.text));
                return self.error(&BAD_STATE, &state.origin(), message, help);
            }
        };
        if let Some(parent) = parent.filter(|parent| running && !parent.running.value) {
            self.running_under_stopped(queue, &state.origin(), parent);
        }
        queue.running = Sourced { value: running, origin: Some(state.origin()) };
    }

    /// All that run under one stopped queue share an error.
    fn running_under_stopped(&mut self, queue: &Queue, state: &Origin, parent: &Queue) {
        let Some(stop) = &parent.running.origin else { return };
        let next = self.findings.diagnostics.len();
        let index = *self.stops.entry(stop.key.clone()).or_insert(next);
        if let Some(error) = self.findings.diagnostics.get_mut(index) {
            return error
                .related
                .push(Label { span: state.span.clone(), text: format!("{} too", queue.path) });
        }
        let message = format!("{} is RUNNING under {}, which is stopped", queue.path, parent.path);
        let diagnostic = Diagnostic::new(&BAD_STATE, message).on(state).also(&stop.span, "stopped here");
        self.findings.report(diagnostic.help("set it to STOPPED too, or remove this key"));
    }

    fn lifetimes(&mut self, queue: &mut Queue, scope: &[Node]) {
        const MAXIMUM: &str = "maximum-application-lifetime";
        match self.number(scope, MAXIMUM, Setting::long) {
            Some(maximum) if maximum.value >= 0 => queue.maximum_lifetime = maximum,
            None if self.keys.find(scope, MAXIMUM).is_some() => {
                queue.maximum_lifetime = Sourced::default_of(-1)
            }
            _ => {}
        }
        let default = self.number(scope, "default-application-lifetime", Setting::long);
        let Some(Sourced { value, origin: Some(origin) }) = default else { return };
        let maximum = &queue.maximum_lifetime;
        if maximum.value > 0
            && value > maximum.value
            && (queue.parent.is_some() || self.version.checks_root_lifetime())
        {
            let message = format!(
                "the default lifetime of {} is {value} s, above its maximum of {} s",
                queue.path, maximum.value
            );
            let help = format!("lower it to {}, or raise {}.{MAXIMUM}", maximum.value, queue.path);
            let diagnostic = Diagnostic::new(&LIFETIME, message).help(help);
            self.refuse(&origin, also(diagnostic, maximum.origin.as_ref(), "the maximum"));
        }
    }

    fn parallel_apps(&mut self, queue: &mut Queue, scope: &[Node]) {
        let Some(setting) = self.known(scope, "max-parallel-apps") else { return };
        match java::parse_long(&setting.text).and_then(|number| number.try_into().ok()) {
            Some(value) => queue.max_parallel_apps = Sourced { value, origin: Some(setting.origin()) },
            None => {
                let message = format!("`{}` is not a plain whole number", quoted(&setting.text));
                self.error(
                    &BAD_PARALLEL_APPS,
                    &setting.origin(),
                    message,
                    "write digits only, with no white space around them",
                );
            }
        }
    }
}

/// The queue as it is with no keys of its own.
fn inheriting(outline: Outline, parent: Option<&Queue>, global: &Global, defaults: &Defaults) -> Queue {
    let Outline { path, name_start, parent: parent_id, kind, listed, listing, created, .. } = outline;
    // Ids were given in listed order, so a name that is listed again has a lower one than the last.
    let mut children = listed.clone();
    children.sort_unstable();
    children.dedup();
    let largest = || Sourced::default_of(global.basis.largest.iter().map(|largest| largest.value).collect());
    Queue {
        path,
        parent: parent_id,
        children,
        kind,
        created,
        running: parent.map_or(Sourced::default_of(true), |parent| parent.running.clone()),
        absolute: false,
        capacities: Vec::new(),
        labels: parent.map_or(Sourced::default_of(None), |parent| parent.labels.clone()),
        default_label: parent
            .map_or(Sourced::default_of(String::new()), |parent| parent.default_label.clone()),
        maximum_allocation: parent.map_or_else(largest, |parent| parent.maximum_allocation.clone()),
        user_limit_factor: defaults.user_limit_factor.clone(),
        minimum_user_limit_percent: defaults.minimum_user_limit_percent.clone(),
        user_weights: parent.map_or_else(Arc::default, |parent| parent.user_weights.clone()),
        am_share: defaults.am_share.clone(),
        am_share_by_label: BTreeMap::new(),
        maximum_applications: Sourced::default_of(-1),
        max_parallel_apps: defaults.max_parallel_apps.clone(),
        access: Access::default(),
        name_start,
        listed,
        listing,
        allows_zero_sum: false,
        maximum_lifetime: parent.map_or(Sourced::default_of(-1), |parent| parent.maximum_lifetime.clone()),
        allocation_origins: Default::default(),
    }
}

/// `name` under each of `scope`.
pub(super) fn narrowed(reader: &Reader, scope: &[Node], name: &str) -> Scope {
    scope.iter().map(|&node| reader.keys.under(node, name)).collect()
}
