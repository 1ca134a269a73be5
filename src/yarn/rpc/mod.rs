//! YARN's three RPC protocols, as blocking calls.
//!
//! A client has a [`ResourceManager`]; an application master has a [`Scheduler`], and starts each
//! [`Container`] on its node. Every call goes through one function that times out, retries and fails over.

mod client;
mod connection;
mod ids;
mod master;
mod proto;
mod records;
mod settings;

pub use client::{Report, ResourceManager, State, Submission};
pub use connection::Error;
pub use hadoop_native::security::user::{Credentials, Token};
pub use ids::{ApplicationId, ContainerId};
pub use master::{Ask, Completed, Container, Reply, Scheduler};
pub use records::{FinalStatus, LaunchContext, LocalResource};
pub use settings::Settings;
