//! EMR's classifications, and the JSON form of `/ws/v1/cluster/scheduler-conf`.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::conf::rules::{MALFORMED_SETTINGS, NOT_CAPACITY_SCHEDULER};
use crate::conf::{ConfSet, Document, Fault, java, range_in};
use crate::diagnostic::{Assumption, Diagnostic, Source, Span};

/// The deepest that lists of classifications may nest.
const MAX_DEPTH: usize = 8;

/// The classification of each file that we read, in the order of `Reader::documents`.
const CLASSIFICATIONS: [&str; 5] =
    ["capacity-scheduler", "core-site", "hdfs-site", "yarn-site", "resource-types"];

/// Reads the text of an empty document.
pub fn read(mut blank: Document) -> ConfSet {
    let source = blank.source.clone();
    let mut reader = Reader { source: &source, documents: Default::default() };
    let result = reader.parse(source.text()).and_then(|whole| reader.walk(whole, 0));
    let [scheduler, sites @ ..] = reader.documents;
    let [core_site, hdfs_site, yarn_site, resource_types] = sites.map(|site| site.map(Arc::new));
    match (result, scheduler) {
        (Err(fault), _) => blank.findings.report(*fault),
        (Ok(()), None) => {
            let message = "this JSON has no `capacity-scheduler` classification and no `property` list";
            let help = "give EMR's configurations, or the reply of /ws/v1/cluster/scheduler-conf";
            blank
                .findings
                .report(Diagnostic::new(&NOT_CAPACITY_SCHEDULER, message).at(&source.span(0..0)).help(help));
        }
        (Ok(()), Some(scheduler)) => {
            blank.properties = scheduler.properties;
            blank.is_overlay = scheduler.is_overlay;
            blank.findings.extend(scheduler.findings);
        }
    }
    ConfSet { core_site, hdfs_site, yarn_site, resource_types, ..ConfSet::new(blank) }
}

/// An object of either shape. EMR's API spells its fields with capitals, and its console without.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Object<'a> {
    #[serde(alias = "Classification")]
    classification: Option<String>,
    #[serde(borrow, alias = "Properties", alias = "ConfigurationProperties")]
    properties: Option<&'a RawValue>,
    /// What holds the objects that matter.
    #[serde(
        borrow,
        alias = "Configurations",
        alias = "Cluster",
        alias = "configuration",
        alias = "property"
    )]
    configurations: Option<&'a RawValue>,
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    #[serde(borrow)]
    value: Option<&'a RawValue>,
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    documents: [Option<Document>; CLASSIFICATIONS.len()],
}

impl<'a> Reader<'a> {
    fn walk(&mut self, raw: &'a RawValue, depth: usize) -> Result<(), Fault> {
        if depth > MAX_DEPTH {
            return Err(
                self.malformed(raw.get(), format!("the JSON nests more than {MAX_DEPTH} levels deep"))
            );
        }
        if raw.get().starts_with('[') {
            let items: Vec<&RawValue> = self.parse(raw.get())?;
            return items.into_iter().try_for_each(|item| self.walk(item, depth + 1));
        }
        match self.parse(raw.get())? {
            Object { classification: Some(name), properties, .. } => self.classification(&name, properties),
            Object { configurations: Some(inner), .. } => self.walk(inner, depth + 1),
            Object { name: Some(name), value: Some(value), .. } => self.add(0, name, value),
            _ => Ok(()),
        }
    }

    fn classification(&mut self, name: &str, properties: Option<&'a RawValue>) -> Result<(), Fault> {
        let Some(index) = CLASSIFICATIONS.iter().position(|known| *known == name) else { return Ok(()) };
        // EMR lays a classification over files of its own, which differ by release and instance type.
        let assumption =
            Assumption::new(format!("EMR's own {name}.xml"), "no setting that changes the answer");
        self.document(index).findings.assume(assumption);
        self.document(index).is_overlay = true;
        let Some(properties) = properties else { return Ok(()) };
        let Members(members) = self.parse(properties.get())?;
        members.into_iter().try_for_each(|(key, value)| self.add(index, key, value))
    }

    fn add(&mut self, index: usize, key: &'a RawValue, value: &'a RawValue) -> Result<(), Fault> {
        let ((key, key_span), (value, value_span)) = (self.scalar(key)?, self.scalar(value)?);
        self.document(index).add((java::trim(&key), key_span), (&value, value_span));
        Ok(())
    }

    fn document(&mut self, index: usize) -> &mut Document {
        self.documents[index].get_or_insert_with(|| Document::new(self.source.clone(), Default::default()))
    }

    /// A string, or a number or truth value as it is written.
    fn scalar(&self, raw: &'a RawValue) -> Result<(Cow<'a, str>, Span), Fault> {
        let written = raw.get();
        match written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inside) if inside.contains('\\') => {
                Ok((self.parse::<String>(written)?.into(), self.span(inside)))
            }
            Some(inside) => Ok((inside.into(), self.span(inside))),
            None if written == "null" => Ok(("".into(), self.span(written))),
            None if written.starts_with(['[', '{']) => {
                Err(self.malformed(written, "a setting must be a string".into()))
            }
            None => Ok((written.into(), self.span(written))),
        }
    }

    fn parse<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, Fault> {
        serde_json::from_str(part).map_err(|error| {
            let line: usize =
                part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = part.floor_char_boundary(line + error.column().saturating_sub(1));
            if part[..at].trim_end().ends_with(',') && part[at..].starts_with(['}', ']']) {
                let fault = self.malformed(&part[at..], "JSON allows no comma after the last item".into());
                return fault.help("remove the comma before this bracket").into();
            }
            // serde's words for a wrong type quote the value, which may be a secret.
            let cause = if error.is_data() {
                "this is not the kind of value that belongs here".into()
            } else {
                error.to_string()
            };
            let cause = cause.split(" at line ").next().unwrap_or_default();
            self.malformed(&part[at..], format!("the JSON cannot be read: {cause}"))
        })
    }

    fn malformed(&self, rest: &str, message: String) -> Fault {
        let help = r#"write [{"Classification": "capacity-scheduler", "Properties": {"KEY": "VALUE"}}]"#;
        Diagnostic::new(&MALFORMED_SETTINGS, message).at(&self.span(&rest[..0])).help(help).into()
    }

    fn span(&self, part: &str) -> Span {
        self.source.span(range_in(self.source.text(), part))
    }
}

/// The members of an object in order, duplicates too, as they are written.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
