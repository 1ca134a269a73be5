//! Diagnostics as a SARIF 2.1.0 log, for code scanning.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use super::full_text;
use crate::diagnostic::{Diagnostic, Rule, Severity, Span};

/// A log of one run. `properties` are facts about the run, such as the Hadoop version.
pub fn sarif(diagnostics: &[Diagnostic], properties: Value) -> impl Serialize {
    let rules: BTreeMap<_, _> =
        diagnostics.iter().map(|diagnostic| (diagnostic.rule.name, diagnostic.rule)).collect();
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().map(descriptor).collect::<Vec<_>>(),
    });
    let tool = json!({ "driver": driver });
    let run = Run { tool, column_kind: "unicodeCodePoints", results: diagnostics, properties };
    Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary },
        "help": { "text": rule.explanation, "markdown": rule.explanation },
        "defaultConfiguration": { "level": rule.severity },
    })
}

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'a str,
    #[serde(serialize_with = "results")]
    results: &'a [Diagnostic],
    properties: Value,
}

fn results<S: Serializer>(diagnostics: &[Diagnostic], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(diagnostics.iter().map(|diagnostic| Outcome {
        rule_id: diagnostic.rule.name,
        level: diagnostic.severity,
        // In a message, brackets can make a link and braces a placeholder.
        message: Message {
            text: full_text(diagnostic).replace("](", "] (").replace('{', "{{").replace('}', "}}"),
        },
        locations: diagnostic.place.iter().map(|label| Location::of(0, &label.span)).collect(),
        related_locations:
            (1..).zip(&diagnostic.related).map(|(id, label)| Location::of(id, &label.span)).collect(),
    }))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    rule_id: &'static str,
    level: Severity,
    message: Message,
    locations: Vec<Location>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_locations: Vec<Location>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    id: usize,
    physical_location: Physical,
}

impl Location {
    fn of(id: usize, span: &Span) -> Self {
        let (start, end) = (span.start(), span.end());
        let region = Region {
            start_line: start.line,
            start_column: start.column,
            end_line: end.line,
            end_column: end.column,
        };
        let artifact_location = Artifact { uri: uri(span.source().name()) };
        Self { id, physical_location: Physical { artifact_location, region } }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Physical {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

/// A path as a URI reference. A relative one stays relative, so that it names a file of the repository.
fn uri(path: &str) -> String {
    let encoded: String = byte_serialize(path.trim_start_matches("./").as_bytes()).collect();
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    [scheme, &encoded.replace("%2F", "/").replace('+', "%20")].concat()
}
