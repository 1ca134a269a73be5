//! The client, the application master and the task wrapper. YARN and this machine are two back ends of
//! one coordinator.

mod backend;
mod channel;
pub mod client;
pub mod local;
mod manifest;
pub mod master;
mod port;
mod process;
mod serve;
pub mod summary;
pub mod task;
pub mod yarn;

pub use backend::{Backend, Report, Submitted, Whereabouts};
pub use manifest::{Manifest, Secret, Ticket};
pub use serve::serve;
