//! Hadoop configuration with positions.
//!
//! A [`Document`] is one file as written, a [`ConfSet`] is the files of a conf directory, and a [`Conf`]
//! is what the ResourceManager sees once it has laid them over each other.

mod decode;
mod document;
pub mod edit;
pub mod java;
mod layers;
mod numbers;
pub mod properties;
mod rules;
pub(crate) mod secrets;
mod setting;
mod shape;
#[cfg(test)]
mod tests;
mod variables;
mod xml;

use std::borrow::Cow;
use std::ops::Range;

use crate::diagnostic::{Diagnostic, Span};

pub use decode::decode;
pub use document::{Document, Files, NoFiles, Property, Referenced};
pub use layers::{Conf, ConfSet, View};
pub(crate) use rules::RULES;
pub use setting::Setting;

/// The start of every key of the CapacityScheduler.
pub const PREFIX: &str = "yarn.scheduler.capacity.";

/// The most properties that a file may hold, with all that it includes.
const MAX_PROPERTIES: usize = 500_000;

/// What stops the reading of a file.
type Fault = Box<Diagnostic>;

/// `what` completes "the file has more than".
fn over_limit(span: &Span, what: String) -> Fault {
    let diagnostic = Diagnostic::new(&rules::OVER_LIMIT, format!("the file has more than {what}"));
    diagnostic.at(span).help("check that it is a Hadoop configuration, and write it more plainly").into()
}

/// Where `part`, which is a slice of `whole`, stands in it.
fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr()).min(whole.len());
    start..(start + part.len()).min(whole.len())
}

/// As much of a user's text as a message quotes.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

/// The fix for a number or a capacity that holds a character from outside ASCII, which may not show.
pub(crate) fn retype(text: &str) -> Option<String> {
    let odd = text.chars().find(|c| !c.is_ascii())?;
    let name = if matches!(odd, '\u{a0}' | '\u{202f}') { "a non-breaking space," } else { "the character" };
    Some(format!("retype the value: it holds {name} U+{:04X}", u32::from(odd)))
}
