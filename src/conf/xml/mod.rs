//! Hadoop's XML files.
//!
//! `syntax` turns text into events and refuses what is not well-formed; `loader` makes properties of the
//! events as Hadoop does.

mod loader;
mod syntax;

use super::{Document, Files, decode};
use crate::diagnostic::Findings;

/// Reads a file and what it includes.
pub(super) fn read(name: &str, bytes: &[u8], files: &dyn Files) -> Document {
    let mut findings = Findings::default();
    let source = decode(name, bytes, &mut findings);
    let mut document = Document { source, properties: Vec::new(), comments: Vec::new(), findings };
    loader::load(&document.source.clone(), &mut document, files, 0);
    document
}
