//! Flags that several subcommands share, each resolved once into a settled form.

pub mod cluster;
pub mod conf;
pub mod job;
pub mod user;
pub mod yarn;
