//! Resource vectors, their units, and Hadoop's two ways to compare them.
//!
//! [`Amounts`] is keyed by name: it is what jobs, snapshots and JSON hold. [`Resources`] is indexed by
//! the [`ResourceTypes`] that a site registers: it is what the scheduler computes with.

mod amounts;
mod calculator;
mod vector;

pub use amounts::{Amounts, GPU, MEMORY, VCORES, display_amount, short_name};
pub use calculator::Calculator;
pub use vector::{ResourceTypes, Resources};
