//! Talks to YARN. Wire types become our types here and go no further.

pub mod endpoints;
pub mod rest;
pub mod rpc;
