//! Ambari's text: one `key=value` a line.
//!
//! It is not a Java properties file. Nothing is escaped, and a blank after `=` counts: ` admins` is the
//! ACL of a group, and `admins` that of a user.

use crate::conf::rules::MALFORMED_SETTINGS;
use crate::conf::{Document, range_in};
use crate::diagnostic::Diagnostic;

/// Fills a document from its text.
pub fn read(mut document: Document) -> Document {
    let source = document.source.clone();
    let span = |part| source.span(range_in(source.text(), part));
    for line in source.text().split(['\n', '\r']).map(str::trim_start).filter(|line| !line.is_empty()) {
        if let Some(comment) = line.strip_prefix(['#', '!']) {
            document.comments.push(span(comment));
            continue;
        }
        let Some((key, value)) = line.split_once('=').filter(|(key, _)| !key.is_empty()) else {
            let diagnostic = Diagnostic::new(&MALFORMED_SETTINGS, "this line is not `key=value`");
            let help = "write Hadoop's XML, JSON, or one `key=value` a line; a comment starts with `#`";
            document.findings.report(diagnostic.at(&span(&line[..0])).help(help));
            break;
        };
        // In `key = value` the second blank answers the first.
        let value = value.strip_prefix([' ', '\t']).filter(|_| key.ends_with([' ', '\t'])).unwrap_or(value);
        // Blanks at the end of a line cannot be seen, but a value of blanks alone is the ACL of nobody.
        let value = Some(value.trim_end()).filter(|value| !value.is_empty()).unwrap_or(value);
        let key = key.trim_end();
        if !document.add((key, span(key)), (value, span(value))) {
            break;
        }
    }
    document
}
