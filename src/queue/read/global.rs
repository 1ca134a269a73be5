//! The settings that hold for all queues.

use super::classes::{CALCULATOR, NODE_SORTER, is_sites_class};
use super::keys::Node;
use super::outline::Outline;
use super::site::{self, Definition, TYPES};
use super::{Reader, also, quoted};
use crate::conf::{Conf, PREFIX, Setting, View};
use crate::diagnostic::{Assumption, Diagnostic, Origin};
use crate::queue::rules::{MEMORY_CALCULATOR, NODE_SORTING};
use crate::queue::{Global, Kind, Queue, Sourced};
use crate::resource::{Calculator, ResourceTypes};

const TOP: &[Node] = &[Node::TOP];
const SWITCHES: [&str; 6] = [
    "lazy-preemption-enabled",
    "multi-node-placement-enabled",
    "per-node-heartbeat.multiple-assignments-enabled",
    "rack-locality-full-reset",
    "reservations-continue-look-all-nodes",
    "user-metrics.enable",
];
const SORTING: &str = "multi-node-sorting.policy";
const MAX_PRIORITY: &str = "yarn.cluster.max-application-priority";

/// What the site fixes at start, and the defaults of every queue.
#[derive(Clone, Debug)]
pub struct Basis {
    /// The registered types.
    pub definitions: Vec<Definition>,
    /// The largest container that a queue may allow, by type.
    pub largest: Vec<Sourced<i64>>,
    /// The setting that keeps the configuration somewhere other than the file.
    pub store: Option<Origin>,
    /// Whether the monitor that preempts containers runs.
    pub preempts: bool,
    pub defaults: Defaults,
}

/// What a queue has unless it says otherwise.
#[derive(Clone, Debug)]
pub struct Defaults {
    pub user_limit_factor: Sourced<f32>,
    pub minimum_user_limit_percent: Sourced<f32>,
    pub am_share: Sourced<f32>,
    pub max_parallel_apps: Sourced<i32>,
    pub creation_depth: Sourced<i32>,
}

impl Default for Defaults {
    fn default() -> Self {
        Self {
            user_limit_factor: Sourced::default_of(1.0),
            minimum_user_limit_percent: Sourced::default_of(100.0),
            am_share: Sourced::default_of(0.1),
            max_parallel_apps: Sourced::default_of(i32::MAX),
            creation_depth: Sourced::default_of(2),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn global(&mut self, outlines: &[Outline]) -> Global {
        let mut global = match self.running {
            Some(running) => self.kept(&running.scheduler.global),
            None => self.fixed_at_start(),
        };
        let mode = self.version.has_weights().then(|| self.get(TOP, "legacy-queue-mode.enabled")).flatten();
        global.legacy_mode = mode.and_then(|mode| mode.boolean()).unwrap_or(true);
        global.basis.defaults = self.defaults(outlines);

        self.allocation_ranges(self.site_is_known());
        global.basis.largest = self.largest_container(&global.types);
        if !self.site_is_known() {
            // What the site is assumed to have, it has in every view.
            let assumed = global.basis.largest.iter_mut().zip(&global.basis.definitions);
            for (largest, definition) in assumed.filter(|(largest, _)| largest.origin.is_none()) {
                *largest = definition.maximum.clone();
            }
        }
        if self.running.is_some() {
            global.maximum_allocation = global.basis.largest.iter().map(|largest| largest.value).collect();
        }

        for name in ["maximum-container-assignments", "maximum-offswitch-assignments"] {
            self.number(&[self.keys.under(Node::TOP, "per-node-heartbeat")], name, Setting::int);
        }
        if outlines.iter().any(|outline| self.keys.find(&[outline.own], SORTING).is_none()) {
            self.selected_sorting(TOP);
        }
        if let Some(running) = self.running {
            global.basis.preempts = self.monitors(self.conf, running.scheduler.global.basis.preempts);
        }
        // A switch can fail only by its variables.
        SWITCHES.iter().for_each(|name| _ = self.get(TOP, name));
        global
    }

    /// Reads the two global limits on applications, and complains of them only if Hadoop reads them too.
    pub(super) fn application_limits(&mut self, queues: &[Queue], global: &mut Global) {
        let always = self.version.always_reads_application_limits();
        let is_read = queues
            .iter()
            .any(|queue| queue.kind == Kind::Leaf && (always || queue.maximum_applications.value < 0));
        let each = self.global_number("global-queue-max-application", Setting::int, is_read);
        global.queue_maximum_applications = each.unwrap_or(Sourced::default_of(-1));
        let is_read = is_read && (always || global.queue_maximum_applications.value <= 0);
        let all = self.global_number("maximum-applications", Setting::int, is_read);
        global.maximum_applications = all.unwrap_or(Sourced::default_of(10_000));
    }

    /// Checks the policy for sorting nodes that `scope` selects, if any.
    pub(super) fn selected_sorting(&mut self, scope: &[Node]) {
        if let Some(name) = self.known(scope, SORTING).filter(|name| !name.text.is_empty()) {
            self.sorting_class(name.trimmed(), &name, false);
        }
    }

    fn fixed_at_start(&mut self) -> Global {
        let (site, registry) = (self.files.view(View::Site), site::registry(self.files));
        // These two views live only here, so they get a reader of their own.
        let mut reader = Reader::new(self.files, self.conf, self.keys, self.version);
        let global = reader.site(&site, &registry);
        self.blamed.extend(reader.blamed);
        self.findings.extend(reader.findings);
        self.asynchronous_scheduling();
        self.sorting_policies();
        global
    }

    fn site(&mut self, site: &'a Conf, registry: &'a Conf) -> Global {
        let mut definitions = self.definitions(registry);
        let mut calculator = self.calculator();
        let mut listed = registry.property(TYPES).map(|list| list.origin());
        if !self.site_is_known() {
            // With the memory-only calculator spelt out, no site could register a type.
            if listed.is_none() && (calculator.value == Calculator::Dominant || calculator.origin.is_none()) {
                listed = self.assume_types(&mut definitions);
            }
            self.assume_sizes(&mut definitions);
        }
        if let Some(listed) =
            listed.filter(|_| definitions.len() > 2 && calculator.value == Calculator::Memory)
        {
            self.uncounted_type(&definitions[2].name, &listed, &calculator);
            calculator.value = Calculator::Dominant;
        }
        if let Some(priority) = self.site_setting(site, MAX_PRIORITY) {
            self.typed(&priority, Setting::int);
        }
        self.unmodelled(site);
        self.attempts_and_heartbeats(site);
        self.zero_step(registry, &definitions[0], &calculator);
        let mut switch = |key| self.site_setting(site, key).and_then(|setting| setting.boolean());
        let (acls, labels) = (switch("yarn.acl.enable"), switch("yarn.node-labels.enabled"));
        Global {
            types: ResourceTypes::new(definitions.iter().map(|definition| &definition.name)),
            calculator,
            legacy_mode: true,
            minimum_allocation: site::each(&definitions, |definition| definition.minimum),
            maximum_allocation: site::each(&definitions, |definition| definition.maximum.value),
            acls_enabled: acls.unwrap_or(false),
            labels_enabled: labels
                .unwrap_or_else(|| !self.site_is_known() && self.assume_labels("yarn.node-labels.enabled")),
            maximum_applications: Sourced::default_of(10_000),
            queue_maximum_applications: Sourced::default_of(-1),
            basis: Basis {
                definitions,
                largest: Vec::new(),
                store: self.store(site),
                preempts: self.monitors(site, false),
                defaults: Defaults::default(),
            },
        }
    }

    /// A refresh keeps the types, the calculator and the site's switches.
    fn kept(&mut self, old: &Global) -> Global {
        let mut global = old.clone();
        if !self.site_is_known() {
            let definitions = &mut global.basis.definitions;
            if self.files.resource_types.is_none() && old.calculator.value == Calculator::Dominant {
                self.assume_types(definitions);
            }
            self.assume_sizes(definitions);
            global.types = ResourceTypes::new(definitions.iter().map(|definition| &definition.name));
            global.minimum_allocation = site::each(definitions, |definition| definition.minimum);
        }
        global
    }

    fn calculator(&mut self) -> Sourced<Calculator> {
        let Some(setting) = self.get(TOP, "resource-calculator") else {
            return Sourced::default_of(Calculator::Memory);
        };
        if setting.known {
            self.choice(&setting, setting.trimmed(), &CALCULATOR);
        }
        let value = if setting.trimmed() == Calculator::Memory.class() {
            Calculator::Memory
        } else {
            Calculator::Dominant
        };
        if is_sites_class(setting.trimmed()) {
            let needs = "a calculator that compares as DominantResourceCalculator does";
            self.findings.assume(Assumption::new(&*setting.property.key, needs));
        }
        Sourced { value, origin: Some(setting.origin()) }
    }

    fn uncounted_type(&mut self, name: &str, listed: &Origin, calculator: &Sourced<Calculator>) {
        let (key, class) = (format!("{PREFIX}resource-calculator"), Calculator::Dominant.class());
        if !self.site_is_known() && calculator.origin.is_none() {
            return self.needs_site(&key, class.to_owned(), listed, true);
        }
        let message = format!("the site registers {name}, and the calculator counts only memory");
        let diagnostic = Diagnostic::new(&MEMORY_CALCULATOR, message).help(format!("set {key} = {class}"));
        match &calculator.origin {
            Some(origin) => self.refuse(origin, also(diagnostic, Some(listed), "registered here")),
            None => self.refuse(&Origin { key: key.into(), span: listed.span.clone() }, diagnostic),
        }
    }

    fn defaults(&mut self, outlines: &[Outline]) -> Defaults {
        let has_leaf = outlines.iter().any(|outline| outline.kind == Kind::Leaf);
        if has_leaf {
            self.number(TOP, "node-locality-delay", Setting::int);
            self.number(TOP, "rack-locality-additional-delay", Setting::int);
        }
        if has_leaf
            && self.version.rechecks_on_refresh()
            && let Some(priority) = self.site_setting(self.conf, MAX_PRIORITY)
        {
            self.typed(&priority, Setting::int);
        }
        let (user_limits, flexible) =
            (self.version.has_global_user_limits(), self.version.has_flexible_creation());
        let mut user_limit =
            |name| user_limits.then(|| self.global_number(name, Setting::float, has_leaf)).flatten();
        let (factor, percent) = (user_limit("user-limit-factor"), user_limit("minimum-user-limit-percent"));
        let is_inherited =
            outlines.iter().any(|outline| self.keys.find(&[outline.own], "max-parallel-apps").is_none());
        let parallel = self.global_number("max-parallel-apps", Setting::int, is_inherited);
        let depth = self.global_number("auto-queue-creation-v2.maximum-queue-depth", Setting::int, flexible);
        let built_in = Defaults::default();
        Defaults {
            user_limit_factor: factor.unwrap_or(built_in.user_limit_factor),
            minimum_user_limit_percent: percent.unwrap_or(built_in.minimum_user_limit_percent),
            am_share: self
                .number(TOP, "maximum-am-resource-percent", Setting::float)
                .unwrap_or(built_in.am_share),
            max_parallel_apps: parallel.unwrap_or(built_in.max_parallel_apps),
            creation_depth: depth.unwrap_or(built_in.creation_depth),
        }
    }

    /// A global number. If Hadoop does not read it while it loads the file, a bad one is no error.
    fn global_number<T>(
        &mut self,
        name: &str,
        read: super::Typed<'a, T>,
        is_read: bool,
    ) -> Option<Sourced<T>> {
        match is_read {
            true => self.number(TOP, name, read),
            false => Reader::new(self.files, self.conf, self.keys, self.version).number(TOP, name, read),
        }
    }

    fn asynchronous_scheduling(&mut self) {
        let scope = &[self.keys.under(Node::TOP, "schedule-asynchronously")];
        let switch = self.get(scope, "enable").and_then(|setting| setting.boolean());
        let is_on = switch.unwrap_or(self.version.schedules_asynchronously());
        if is_on || self.version.reads_idle_async_settings() {
            self.number(scope, "scheduling-interval-ms", Setting::long);
            self.number(scope, "maximum-threads", Setting::int);
        }
        if is_on {
            self.number(scope, "maximum-pending-backlogs", Setting::int);
        }
    }

    fn sorting_policies(&mut self) {
        let policies = self.keys.under(Node::TOP, SORTING);
        let Some(list) = self.known(&[policies], "names") else { return };
        for name in site::trimmed_list(&list).into_iter().filter(|name| !name.is_empty()) {
            self.sorting_class(name, &list, name == "default");
            let interval =
                self.number(&[self.keys.under(policies, name)], "sorting-interval.ms", Setting::long);
            if let Some(Sourced { value: value @ ..0, origin: Some(origin) }) = interval {
                let message = format!("the sorting interval of {} is {value}, below 0", quoted(name));
                self.error(&NODE_SORTING, &origin, message, "set it to 1000, the default");
            }
        }
    }

    fn sorting_class(&mut self, name: &str, named_by: &Setting, is_built_in: bool) {
        let policy = self.keys.under(self.keys.under(Node::TOP, SORTING), name);
        match self.get(&[policy], "class") {
            Some(class) if class.known => self.choice(&class, class.trimmed(), &NODE_SORTER),
            None if !is_built_in => {
                let (name, package) = (quoted(name), NODE_SORTER.package.concat());
                let help =
                    format!("set {PREFIX}{SORTING}.{name}.class = {package}{}", NODE_SORTER.classes[0]);
                self.error(
                    &NODE_SORTING,
                    &named_by.origin(),
                    format!("the sorting policy `{name}` has no class"),
                    help,
                );
            }
            _ => {}
        }
    }
}
