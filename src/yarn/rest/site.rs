//! The site settings that decide an answer.

use std::collections::BTreeMap;
use std::thread;

use super::joined;
use super::manager::{Manager, SiteValue};
use super::replies::{Labels, Resource};
use super::tree::Tree;
use crate::conf::{Conf, ConfSet, View};
use crate::diagnostic::{Assumption, Failure, Findings};
use crate::load::snapshot::Settings;
use crate::resource::{Amounts, MEMORY, VCORES};

/// The key that says where the scheduler's settings are kept.
pub(crate) const STORE: &str = "yarn.scheduler.configuration.store.class";
const ACLS: &str = "yarn.acl.enable";
const LABELS: &str = "yarn.node-labels.enabled";
const TYPES: &str = "yarn.resource-types";

/// The keys that are asked for by name. With those of the resource types, a snapshot holds no others.
const KEYS: [&str; 14] = [
    ACLS,
    LABELS,
    STORE,
    TYPES,
    "yarn.cluster.max-application-priority",
    "yarn.node-labels.exclusive-enforced-partitions",
    "yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation",
    "yarn.resourcemanager.node-labels.am.default-node-label-expression",
    "yarn.scheduler.maximum-allocation-mb",
    "yarn.scheduler.maximum-allocation-vcores",
    "yarn.scheduler.minimum-allocation-mb",
    "yarn.scheduler.minimum-allocation-vcores",
    "yarn.scheduler.queue-placement-rules",
    "yarn.scheduler.queue-placement-rules.app-name",
];

pub(super) struct Site {
    pub values: BTreeMap<String, String>,
    /// The largest container that the site allows, once the resources are added.
    pub maximum: Amounts,
    /// This machine's site files.
    local: Option<Conf>,
    assumptions: Vec<Assumption>,
}

impl Site {
    /// Asks for each of the [`KEYS`]. If they are withheld, the local files stand in.
    pub fn ask(manager: &Manager, local: Option<&ConfSet>) -> Result<Self, Failure> {
        let local = local.filter(|files| files.site_is_known()).map(|files| files.view(View::Site));
        let mut site =
            Self { values: BTreeMap::new(), maximum: Amounts::default(), local, assumptions: Vec::new() };
        // Every ResourceManager has a value for the ACL switch, so a 404 for it is not Hadoop's own.
        if site.add(manager, &KEYS)? && site.values.contains_key(ACLS) {
            return Ok(site);
        }
        KEYS.iter().for_each(|key| site.add_local(key));
        let needs = if site.local.is_some() {
            "the settings of the local copy"
        } else {
            site.values.insert(ACLS.to_owned(), "true".to_owned());
            "ACLs on, and otherwise Hadoop's defaults"
        };
        site.assumptions.push(Assumption::new("the ResourceManager's yarn-site.xml", needs));
        Ok(site)
    }

    /// Adds the resource types and the bounds of a container. Hadoop 3.3 does not report `minimum`.
    pub fn add_resources(
        &mut self,
        manager: &Manager,
        tree: &Tree,
        minimum: Option<Amounts>,
    ) -> Result<(), Failure> {
        let any = tree.queues().find_map(|queue| queue.partitions().first());
        let types = any.map_or(&[][..], |partition| partition.effective_max_resource.types());
        let others: Vec<&str> = types.iter().skip(2).map(|it| &*it.name).collect();
        match minimum {
            Some(minimum) => {
                minimum.iter().for_each(|(name, amount)| self.set_bound("minimum", name, amount))
            }
            None => self.add_minimums(manager, &others)?,
        }
        for (name, amount) in largest_container(tree).iter() {
            let site =
                self.values.get(&bound_key("maximum", name)).and_then(|value| value.trim().parse().ok());
            let amount = amount.max(site.unwrap_or(0));
            self.maximum.set(name, amount);
            if amount < i64::MAX {
                self.set_bound("maximum", name, amount);
            }
        }
        for with_units in types.iter().skip(2).filter(|it| !it.units.is_empty()) {
            self.values.insert(format!("{TYPES}.{}.units", with_units.name), with_units.units.clone());
        }
        self.values.insert(TYPES.to_owned(), others.join(","));
        Ok(())
    }

    /// A cluster that has labels has them turned on, whatever we were shown.
    pub fn add_labels(&mut self, labels: &Labels) {
        if !labels.node_label_info.is_empty() {
            self.values.insert(LABELS.to_owned(), "true".to_owned());
        }
    }

    /// The site's part of the settings.
    pub fn into_settings(mut self) -> Settings {
        self.values.retain(|_, value| !value.is_empty());
        Settings { site: self.values, assumptions: self.assumptions, ..Settings::default() }
    }

    /// `/conf` shows these only if they are in yarn-site.xml, and not in resource-types.xml.
    fn add_minimums(&mut self, manager: &Manager, others: &[&str]) -> Result<(), Failure> {
        let names = [MEMORY, VCORES].iter().chain(others);
        let keys: Vec<String> = names.map(|name| format!("{TYPES}.{name}.minimum-allocation")).collect();
        keys.iter().for_each(|key| self.add_local(key));
        self.add(manager, &keys)?;
        if !others.is_empty() && !self.values.contains_key(TYPES) && self.local.is_none() {
            self.assumptions
                .push(Assumption::new("the ResourceManager's resource-types.xml", "no minimum-allocation"));
        }
        Ok(())
    }

    /// Whether all were shown.
    fn add(&mut self, manager: &Manager, keys: &[impl AsRef<str> + Sync]) -> Result<bool, Failure> {
        let answers: Vec<_> = thread::scope(|scope| {
            let asking: Vec<_> =
                keys.iter().map(|key| scope.spawn(|| manager.site_value(key.as_ref()))).collect();
            asking.into_iter().map(joined).collect()
        });
        let mut shown = true;
        for (key, answer) in keys.iter().zip(answers) {
            match answer? {
                SiteValue::Set(value) => drop(self.values.insert(key.as_ref().to_owned(), value)),
                SiteValue::Unset => {}
                SiteValue::Withheld => shown = false,
            }
        }
        Ok(shown)
    }

    fn add_local(&mut self, key: &str) {
        if let Some(setting) = self.local.as_ref().and_then(|conf| conf.get(key, &mut Findings::default())) {
            self.values.entry(key.to_owned()).or_insert_with(|| setting.text.into_owned());
        }
    }

    fn set_bound(&mut self, bound: &str, name: &str, amount: i64) {
        self.values.insert(bound_key(bound, name), amount.to_string());
    }
}

fn bound_key(bound: &str, name: &str) -> String {
    match name {
        MEMORY => format!("yarn.scheduler.{bound}-allocation-mb"),
        VCORES => format!("yarn.scheduler.{bound}-allocation-vcores"),
        _ => format!("{TYPES}.{name}.{bound}-allocation"),
    }
}

/// No queue may allow more than the site does.
fn largest_container(tree: &Tree) -> Amounts {
    let mut largest = Amounts::default();
    for allowed in tree.queues().filter_map(|queue| queue.maximum_allocation.as_ref()).map(Resource::amounts)
    {
        allowed.iter().for_each(|(name, amount)| largest.set(name, largest.get(name).max(amount)));
    }
    largest
}
