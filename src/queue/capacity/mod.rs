//! Capacities: what was written, and what Hadoop makes of it.
//!
//! [`parse`] reads a capacity as a person would, and keeps the place of every value. It knows nothing of
//! Hadoop's versions, queue modes or registered resource types. What a given Hadoop does with the same text,
//! which may be far less than was meant, is a [`Reading`]; see [`Scheduler::taken`](super::Scheduler::taken).
//!
//! ```
//! use yarnfit::queue::capacity::{Capacity, Measure, parse};
//!
//! let text = "[memory-mb=12Gi, vcores=50%, yarn.io/gpu=2w]";
//! let Capacity::Vector(items) = parse(text)? else { panic!("brackets make a vector") };
//!
//! assert_eq!(items[0].name, "memory-mb");
//! assert_eq!(items[0].quantity.number, 12.0);
//! assert_eq!(items[0].quantity.measure, Measure::Absolute("Gi"));
//! assert_eq!(items[1].quantity.measure, Measure::Percent);
//! assert_eq!(&text[items[2].quantity.range.clone()], "2w");
//! # Ok::<(), yarnfit::queue::capacity::SyntaxError>(())
//! ```

mod grammar;
pub(super) mod readers;
mod reading;
pub(super) mod units;

use std::ops::Range;

pub use grammar::parse;
pub(super) use reading::Nominal;
pub use reading::{Allotment, Portion, Reading, Taken};

/// A capacity as it was written. Ranges are byte offsets in the parsed text.
#[derive(Clone, Debug, PartialEq)]
pub enum Capacity<'a> {
    /// One value for every resource: `50`, `3w`. A bare number is a percentage.
    Uniform(Quantity<'a>),
    /// A value for each named resource, in written order: `[memory=50%,vcores=2w]`. A bare number is an amount.
    Vector(Vec<Item<'a>>),
}

impl<'a> Capacity<'a> {
    /// What it says about the resource `name`, exactly so spelt. Of two items the last counts.
    ///
    /// ```
    /// use yarnfit::queue::capacity::parse;
    ///
    /// assert_eq!(parse("3w")?.get("yarn.io/gpu").map(|gpus| gpus.number), Some(3.0));
    /// assert_eq!(parse("[memory=4096,vcores=4]")?.get("yarn.io/gpu"), None);
    /// # Ok::<(), yarnfit::queue::capacity::SyntaxError>(())
    /// ```
    pub fn get(&self, name: &str) -> Option<&Quantity<'a>> {
        match self {
            Self::Uniform(quantity) => Some(quantity),
            Self::Vector(items) => items.iter().rfind(|item| item.name == name).map(|item| &item.quantity),
        }
    }
}

/// One `name=value` in brackets.
#[derive(Clone, Debug, PartialEq)]
pub struct Item<'a> {
    /// Any resource name, registered or not.
    pub name: &'a str,
    /// Where the name stands.
    pub name_range: Range<usize>,
    /// The value.
    pub quantity: Quantity<'a>,
}

/// A number and what it measures.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity<'a> {
    /// As written, with no unit applied.
    pub number: f64,
    /// What its suffix makes it.
    pub measure: Measure<'a>,
    /// Where it stands, with its suffix.
    pub range: Range<usize>,
}

/// The ways to state a capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure<'a> {
    /// A percentage of the parent.
    Percent,
    /// A weight among siblings.
    Weight,
    /// An amount, with its unit as written, known to Hadoop or not. The unit may be empty.
    Absolute(&'a str),
}

/// Where a text stops being a capacity.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}")]
pub struct SyntaxError {
    /// The character that does not belong; empty at the end of the text.
    pub range: Range<usize>,
    /// What could have stood there.
    pub expected: &'static str,
}
