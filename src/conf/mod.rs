//! Hadoop configuration with positions.
//!
//! A [`Document`] is one file as written, a [`ConfSet`] is the files of a conf directory, and a [`Conf`]
//! is what the ResourceManager sees once it has laid them over each other.

mod decode;
mod document;
pub mod java;
mod layers;
pub mod properties;
mod rules;
mod setting;
mod variables;
mod xml;

use std::borrow::Cow;

pub use decode::decode;
pub use document::{Document, Files, NoFiles, Property, Referenced};
pub use layers::{Conf, ConfSet, View};
#[allow(unused_imports)]
pub(crate) use rules::RULES;
pub use setting::Setting;

/// The start of every key of the CapacityScheduler.
pub const PREFIX: &str = "yarn.scheduler.capacity.";

/// As much of a user's text as a message quotes.
fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}
