//! Drives the real executable. Nothing here needs Java.

#[path = "../common/mod.rs"]
pub mod common;

mod conf;
mod diff;
mod docs;
mod fit;
mod help;
mod import;
mod job;
mod live;
mod local;
mod recorded;
mod reference;
mod set;
mod show;
mod validate;
