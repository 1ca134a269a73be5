//! One file as written.

use std::ops::Range;
use std::sync::Arc;

use super::{MAX_PROPERTIES, over_limit, xml};
use crate::diagnostic::{Findings, Origin, Source, Span};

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
    /// Whether it includes a part that was not read, which may hold what seems to be missing.
    pub is_partial: bool,
    /// Whether it is one of EMR's classifications, which EMR lays over a file of its own.
    pub is_overlay: bool,
}

impl Document {
    /// Reads XML as Hadoop does.
    pub fn from_xml(name: &str, bytes: &[u8], files: &dyn Files) -> Self {
        xml::read(name, bytes, files)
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
        let mut document = Self::new(source.clone(), Findings::default());
        for (key, value) in ranges {
            let part = |range: Range<usize>| (&source.text()[range.clone()], source.span(range));
            document.add(part(key), part(value));
        }
        document
    }

    pub(super) fn new(source: Arc<Source>, findings: Findings) -> Self {
        Self {
            source,
            properties: Vec::new(),
            comments: Vec::new(),
            findings,
            is_partial: false,
            is_overlay: false,
        }
    }

    /// Adds a setting that is not written in XML. As there, an empty value is none. False if it is full.
    pub(super) fn add(&mut self, (key, key_span): (&str, Span), (value, value_span): (&str, Span)) -> bool {
        let has_room = self.properties.len() < MAX_PROPERTIES;
        if has_room {
            let value = (!value.is_empty()).then(|| value.to_owned());
            self.properties.push(Arc::new(Property {
                key: key.into(),
                value,
                is_final: false,
                key_span,
                value_span,
            }));
        } else if !self.findings.has_errors() {
            self.findings.report(*over_limit(&key_span, format!("{MAX_PROPERTIES} properties")));
        }
        has_room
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
