//! Hadoop's XML files.
//!
//! `syntax` turns text into events, and refuses all that Hadoop's parser refuses. `loader` makes properties
//! of the events as Hadoop does.

mod dtd;
mod entities;
mod loader;
mod lost;
mod outline;
mod prolog;
mod syntax;
mod tag;
#[cfg(test)]
mod tests;
mod whole;

use std::ops::Range;
use std::sync::Arc;

use super::rules::MALFORMED_XML;
use super::{Fault, over_limit};
use crate::diagnostic::{Diagnostic, Source, Span};

pub(super) use outline::{Element, Outline};
pub(super) use prolog::is_legal;
pub(super) use whole::read;

/// Text that is being read: a file, or what one of its entities stands for.
#[derive(Clone)]
struct Fragment<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    /// For an entity, where the file refers to it.
    reference: Option<Range<usize>>,
}

impl<'a> Fragment<'a> {
    fn whole(source: &'a Arc<Source>) -> Self {
        Self { source, text: source.text(), reference: None }
    }

    /// The `text` that a `reference` in this fragment stands for.
    fn entity(&self, reference: &str, text: &'a str) -> Self {
        Self { source: self.source, text, reference: Some(self.place(reference)) }
    }

    /// Where a slice of the text stands in the file.
    fn place(&self, part: &str) -> Range<usize> {
        self.reference.clone().unwrap_or_else(|| super::range_in(self.text, part))
    }

    fn span(&self, part: &str) -> Span {
        self.source.span(self.place(part))
    }

    fn malformed(&self, part: &str, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Diagnostic::new(&MALFORMED_XML, message).at(&self.span(part)).help(help).into()
    }
}

pub(super) fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}

/// The first character of `text`, as a slice of it.
fn head(text: &str) -> &str {
    &text[..text.ceil_char_boundary(1)]
}
