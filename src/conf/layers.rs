//! How the files of a conf directory are laid over each other.

use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Files, NoFiles, Property, Setting, secrets, variables};
use crate::diagnostic::Findings;

/// A scheduler file and the site files beside it.
#[derive(Clone, Debug)]
pub struct ConfSet {
    /// The scheduler's settings.
    pub scheduler: Arc<Document>,
    /// `core-site.xml`.
    pub core_site: Option<Arc<Document>>,
    /// `hdfs-site.xml`.
    pub hdfs_site: Option<Arc<Document>>,
    /// `yarn-site.xml`.
    pub yarn_site: Option<Arc<Document>>,
    /// `resource-types.xml`.
    pub resource_types: Option<Arc<Document>>,
    /// Further site files, which come after `yarn-site.xml`.
    pub sites: Vec<Arc<Document>>,
    /// Settings that win over every file, even over `final`.
    pub overrides: Vec<Arc<Document>>,
    /// Where rule files are found.
    pub files: Arc<dyn Files>,
}

impl ConfSet {
    /// A lone scheduler file.
    pub fn new(scheduler: Document) -> Self {
        Self {
            scheduler: Arc::new(scheduler),
            core_site: None,
            hdfs_site: None,
            yarn_site: None,
            resource_types: None,
            sites: Vec::new(),
            overrides: Vec::new(),
            files: Arc::new(NoFiles),
        }
    }

    /// Whether a site setting that no file gives has its default. Otherwise it is unknown.
    pub fn site_is_known(&self) -> bool {
        self.yarn_site.is_some() || !self.sites.is_empty()
    }

    /// Whether any site file stands beside the scheduler file.
    pub fn has_site_files(&self) -> bool {
        [&self.core_site, &self.hdfs_site, &self.yarn_site, &self.resource_types]
            .iter()
            .any(|site| site.is_some())
    }

    /// The same files with some settings overridden.
    pub fn with<K: AsRef<str>, V: AsRef<str>>(
        &self,
        name: &str,
        pairs: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let mut changed = self.clone();
        changed.overrides.push(Arc::new(Document::from_pairs(name, pairs)));
        changed
    }

    /// The files that count in a view, later ones winning.
    pub fn layers(&self, view: View) -> Vec<&Arc<Document>> {
        let Self { core_site, hdfs_site, resource_types, .. } = self;
        let (before, after): (&[_], _) = match view {
            View::Start | View::Site => (&[resource_types, core_site], &None),
            View::Refresh => (&[], resource_types),
            View::Client => (&[resource_types, core_site, hdfs_site], &None),
        };
        let scheduler = matches!(view, View::Start | View::Refresh).then_some(&self.scheduler);
        let sites = before.iter().copied().flatten().chain(&self.yarn_site).chain(&self.sites);
        sites.chain(after).chain(scheduler).chain(&self.overrides).collect()
    }

    /// The settings in force in a view. The documents' own findings are not repeated here.
    pub fn view(&self, view: View) -> Conf {
        let layers = self.layers(view);
        let (files, overrides) = layers.split_at(layers.len() - self.overrides.len());
        let mut conf = Conf { site_is_known: self.site_is_known(), ..Conf::default() };
        conf.winners.reserve(layers.iter().map(|layer| layer.properties.len()).sum());
        files.iter().flat_map(|file| &file.properties).for_each(|property| conf.lay(property));
        for property in overrides.iter().flat_map(|layer| &layer.properties) {
            conf.winners.insert(property.key.clone(), property.clone());
            conf.overridden.insert(property.key.clone());
        }
        if matches!(view, View::Start | View::Refresh) {
            conf.withheld = secrets::withheld(self, &conf);
        }
        conf
    }
}

/// Who reads the files, and when. Each lays them over each other in its own order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// The scheduler at start.
    Start,
    /// The scheduler at `yarn rmadmin -refreshQueues`.
    Refresh,
    /// The ResourceManager outside the scheduler: the start without the scheduler file.
    Site,
    /// A client: the site files, `hdfs-site.xml` too.
    Client,
}

/// The settings in force.
#[derive(Clone, Debug, Default)]
pub struct Conf {
    winners: FxHashMap<Arc<str>, Arc<Property>>,
    /// Keys that a `final` property with no value has frozen at an earlier value.
    frozen: FxHashSet<Arc<str>>,
    pub(super) overridden: FxHashSet<Arc<str>>,
    /// Keys that no variable may stand for, since they may hold a secret.
    pub(super) withheld: FxHashSet<Arc<str>>,
    pub(super) site_is_known: bool,
    /// How much variables may add to a value, once that has been needed.
    pub(super) allowance: OnceLock<usize>,
}

impl Conf {
    /// The property that gives `key` its value, unexpanded.
    pub fn property(&self, key: &str) -> Option<&Arc<Property>> {
        self.winners.get(key).filter(|property| property.value.is_some())
    }

    /// Every property that gives its key a value, in no order.
    pub fn properties(&self) -> impl Iterator<Item = &Arc<Property>> {
        self.winners.values().filter(|property| property.value.is_some())
    }

    /// Reads a key as Hadoop does, expanding `${...}`. A value that nests too deep is reported, and one
    /// that needs the ResourceManager's environment is assumed; both give a setting that is not `known`.
    pub fn get(&self, key: &str, findings: &mut Findings) -> Option<Setting<'_>> {
        Some(self.read(self.property(key)?, findings))
    }

    /// Like [`Conf::get`], for a property that is already in hand.
    pub fn read<'a>(&self, property: &'a Property, findings: &mut Findings) -> Setting<'a> {
        variables::expand(self, property, findings)
    }

    /// Lays one more property over the earlier ones.
    fn lay(&mut self, property: &Arc<Property>) {
        if property.value.is_none() && !property.is_final {
            return;
        }
        match self.winners.entry(property.key.clone()) {
            Entry::Vacant(entry) => drop(entry.insert(property.clone())),
            Entry::Occupied(entry) if entry.get().is_final || self.frozen.contains(entry.key()) => {}
            Entry::Occupied(_) if property.value.is_none() => drop(self.frozen.insert(property.key.clone())),
            Entry::Occupied(mut entry) => drop(entry.insert(property.clone())),
        }
    }
}
