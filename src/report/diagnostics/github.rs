//! Diagnostics as the workflow commands that GitHub Actions turns into annotations.

use std::fmt::Write;

use super::full_text;
use crate::diagnostic::{Diagnostic, Severity, printable};

/// One command a line.
pub fn github(diagnostics: &[Diagnostic]) -> String {
    let mut text = String::new();
    for diagnostic in diagnostics {
        text.push_str(match diagnostic.severity {
            Severity::Error => "::error ",
            Severity::Warning => "::warning ",
            Severity::Note => "::notice ",
        });
        if let Some(place) = &diagnostic.place {
            let (file, start, end) =
                (property(place.span.source().name()), place.span.start(), place.span.end());
            let _ = write!(text, "file={file},line={},col={},", start.line, start.column);
            if end.line == start.line {
                let _ = write!(text, "endColumn={},", end.column);
            }
        }
        let _ = writeln!(text, "title={}::{}", diagnostic.rule.name, data(&full_text(diagnostic)));
    }
    text
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}

/// Plain lines for the same log. The runner must find no command in them, of the old `##[` form either.
pub(super) fn log(text: &str) -> String {
    text.replace("::", ": :").replace("##[", "## [")
}
