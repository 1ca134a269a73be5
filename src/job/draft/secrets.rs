//! Keeps environment values out of the source lines that diagnostics quote.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};

/// Copies of sources with their secrets starred out. Offsets and lines stay as they were.
pub struct Concealed<'a> {
    secrets: &'a [Span],
    copies: Vec<(Arc<Source>, Arc<Source>)>,
}

impl<'a> Concealed<'a> {
    pub fn new(secrets: &'a [Span]) -> Self {
        Self { secrets, copies: Vec::new() }
    }

    /// Moves the places of `diagnostic` into the copies.
    pub fn apply(&mut self, diagnostic: &mut Diagnostic) {
        for label in diagnostic.place.iter_mut().chain(&mut diagnostic.related) {
            label.span = self.copy_of(label.span.source()).span(label.span.range());
        }
    }

    fn copy_of(&mut self, source: &Arc<Source>) -> Arc<Source> {
        if let Some((_, copy)) = self.copies.iter().find(|(original, _)| Arc::ptr_eq(original, source)) {
            return Arc::clone(copy);
        }
        let mut bytes = source.text().as_bytes().to_vec();
        for secret in self.secrets.iter().filter(|secret| Arc::ptr_eq(secret.source(), source)) {
            bytes[secret.range()]
                .iter_mut()
                .filter(|byte| !b"\r\n".contains(byte))
                .for_each(|byte| *byte = b'*');
        }
        let copy = Source::new(source.name(), String::from_utf8_lossy(&bytes));
        self.copies.push((Arc::clone(source), Arc::clone(&copy)));
        copy
    }
}
