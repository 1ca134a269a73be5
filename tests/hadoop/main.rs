//! Tests against real Hadoop. They need a JDK and Maven, so each is ignored unless asked for:
//! `cargo test --test hadoop -- --ignored`.

#[path = "../common/mod.rs"]
pub mod common;

pub mod daemons;

mod agreement;
mod faults;
mod formats;
mod launch;
mod live;
mod security;
mod training;
