//! Talks to YARN. Wire types become our types here and go no further.

pub mod endpoints;
mod location;
pub mod rest;
pub mod rpc;

pub use location::Location;
