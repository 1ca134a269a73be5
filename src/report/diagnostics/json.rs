//! Diagnostics as JSON.

use serde::{Serialize, Serializer};

use crate::diagnostic::{Diagnostic, Label, Severity};

/// Diagnostics as a JSON array.
pub fn json(diagnostics: &[Diagnostic]) -> serde_json::Value {
    serde_json::json!(Json(diagnostics))
}

/// Serializes as [`json`] does, one diagnostic at a time.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(pub &'a [Diagnostic]);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|diagnostic| Entry {
            rule: diagnostic.rule.name,
            severity: diagnostic.severity,
            message: &diagnostic.message,
            help: diagnostic.help.as_deref(),
            key: diagnostic.key.as_deref(),
            place: diagnostic.place.as_ref().map(Place::of).unwrap_or_default(),
            related: diagnostic.related.iter().map(Place::of).collect(),
        }))
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    help: Option<&'a str>,
    key: Option<&'a str>,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Place<'a>>,
}

#[derive(Default, Serialize)]
struct Place<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    #[serde(skip_serializing_if = "str::is_empty")]
    label: &'a str,
}

impl<'a> Place<'a> {
    fn of(Label { span, text }: &'a Label) -> Self {
        let start = span.start();
        Self {
            file: Some(span.source().name()),
            line: Some(start.line),
            column: Some(start.column),
            label: text,
        }
    }
}
