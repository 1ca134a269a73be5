//! Bytes to text.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::rules::BAD_ENCODING;
use crate::diagnostic::{Diagnostic, Findings, Source};

/// The text of a file: UTF-8, or what its byte-order mark says. Bytes that are not text are an error.
pub fn decode(name: &str, bytes: &[u8], findings: &mut Findings) -> Arc<Source> {
    decode_as(UTF_8, name, bytes, findings).0
}

/// Like [`decode`] with another default. Also gives the encoding that was used.
pub(super) fn decode_as(
    default: &'static Encoding,
    name: &str,
    bytes: &[u8],
    findings: &mut Findings,
) -> (Arc<Source>, &'static Encoding) {
    let (text, encoding, malformed) = default.decode(bytes);
    let source = Source::new(name, text);
    // Java lets stray bytes pass in the older encodings, which only a declaration can ask for.
    if malformed && encoding.output_encoding() == UTF_8 {
        let at = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let diagnostic = Diagnostic::new(&BAD_ENCODING, format!("the file is not valid {}", encoding.name()));
        findings.report(diagnostic.at(&source.span(at..at + 1)).help("save the file as UTF-8"));
    }
    (source, encoding)
}
