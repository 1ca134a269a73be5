//! Hadoop configuration with positions.
//!
//! A [`Document`] is one file as written, a [`ConfSet`] is the files of a conf directory, and a [`Conf`]
//! is what the ResourceManager sees once it has laid them over each other.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Findings, Origin, Source, Span, rules};

rules! {}

/// The start of every key of the CapacityScheduler.
pub const PREFIX: &str = "yarn.scheduler.capacity.";

/// One property as written.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name.
    pub key: Arc<str>,
    /// Untrimmed and unexpanded. `None` if Hadoop drops the property for lack of a value.
    pub value: Option<String>,
    /// Whether it blocks later values.
    pub is_final: bool,
    /// Where the name stands.
    pub key_span: Span,
    /// Where the value stands, or would.
    pub value_span: Span,
}

impl Property {
    /// The key with the place of its value.
    pub fn origin(&self) -> Origin {
        Origin { key: self.key.clone(), span: self.value_span.clone() }
    }
}

/// One file, with what it includes expanded in place.
#[derive(Clone, Debug)]
pub struct Document {
    /// Its text.
    pub source: Arc<Source>,
    /// Every property in order, duplicates and empty ones too.
    pub properties: Vec<Arc<Property>>,
    /// The text of each comment, without its delimiters.
    pub comments: Vec<Span>,
    /// What was wrong with the file as a file. With an error, `properties` may be incomplete.
    pub findings: Findings,
}

impl Document {
    /// Reads XML as Hadoop does.
    pub fn from_xml(_name: &str, _bytes: &[u8], _files: &dyn Files) -> Self {
        todo!()
    }

    /// Settings that stand in no file. Their text is one `key=value` a line.
    pub fn from_pairs<K: AsRef<str>, V: AsRef<str>>(
        name: &str,
        pairs: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let mut text = String::new();
        let mut ranges = Vec::new();
        for (key, value) in pairs {
            let (start, middle) = (text.len(), text.len() + key.as_ref().len());
            text.extend([key.as_ref(), "=", value.as_ref(), "\n"]);
            ranges.push((start..middle, middle + 1..text.len() - 1));
        }
        let source = Source::new(name, text);
        let property = |(key, value)| {
            let (key_span, value_span): (Span, Span) = (source.span(key), source.span(value));
            let value = Some(value_span.text().to_owned()).filter(|value| !value.is_empty());
            Arc::new(Property { key: key_span.text().into(), value, is_final: false, key_span, value_span })
        };
        let properties = ranges.into_iter().map(property).collect();
        Self { source, properties, comments: Vec::new(), findings: Findings::default() }
    }
}

/// The other files of a conf directory: includes and rule files.
pub trait Files: std::fmt::Debug + Send + Sync {
    /// The file that a configuration names as `reference`.
    fn read(&self, reference: &str) -> Referenced;
}

/// What became of a reference to another file.
#[derive(Debug)]
pub enum Referenced {
    /// It is in the conf directory.
    Found {
        /// What messages call it.
        name: String,
        /// Its content.
        bytes: Vec<u8>,
    },
    /// It would be in the conf directory, and is not there.
    Missing,
    /// It is a URL or lies outside the conf directory: only the ResourceManager's machine knows.
    Elsewhere,
}

/// [`Files`] for a configuration that has no directory.
#[derive(Debug)]
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _reference: &str) -> Referenced {
        Referenced::Elsewhere
    }
}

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
    pub fn layers(&self, _view: View) -> Vec<&Arc<Document>> {
        todo!()
    }

    /// The settings in force in a view. The documents' own findings are not repeated here.
    pub fn view(&self, _view: View) -> Conf {
        todo!()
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
    pub fn get(&self, _key: &str, _findings: &mut Findings) -> Option<Setting<'_>> {
        todo!()
    }
}

/// A value that was read.
///
/// The typed readers report a value that Hadoop cannot parse, and give `None` for it. They give `None`
/// in silence for a value that is not `known`.
#[derive(Clone, Debug)]
pub struct Setting<'a> {
    /// The property that it came from.
    pub property: &'a Property,
    /// Expanded, and not trimmed.
    pub text: Cow<'a, str>,
    /// False if the true text cannot be known here: say nothing that depends on it.
    pub known: bool,
}

impl Setting<'_> {
    /// The key with the place of its value.
    pub fn origin(&self) -> Origin {
        self.property.origin()
    }

    /// The text as Java's `trim` leaves it.
    pub fn trimmed(&self) -> &str {
        java::trim(&self.text)
    }

    /// Hadoop's `getInt`.
    pub fn int(&self, _findings: &mut Findings) -> Option<i32> {
        todo!()
    }

    /// Hadoop's `getLong`.
    pub fn long(&self, _findings: &mut Findings) -> Option<i64> {
        todo!()
    }

    /// Hadoop's `getFloat`.
    pub fn float(&self, _findings: &mut Findings) -> Option<f32> {
        todo!()
    }

    /// Hadoop's `getBoolean`: anything but `true` or `false` is `None`, with no complaint.
    pub fn boolean(&self) -> Option<bool> {
        todo!()
    }
}

/// Java's readers of text.
pub mod java {
    /// `String.trim`.
    pub fn trim(text: &str) -> &str {
        text.trim_matches(|c| c <= ' ')
    }

    /// `Float.parseFloat`.
    pub fn parse_float(_text: &str) -> Option<f32> {
        todo!()
    }

    /// `Long.parseLong`: plain decimal, not trimmed.
    pub fn parse_long(_text: &str) -> Option<i64> {
        todo!()
    }

    /// `String.split` on one character: empty pieces at the end are dropped.
    pub fn split(_text: &str, _separator: char) -> Vec<&str> {
        todo!()
    }
}
