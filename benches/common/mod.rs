//! What the benchmarks share.
#![allow(missing_docs)]

pub mod inputs;
pub mod measure;
