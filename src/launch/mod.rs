//! The client, the application master and the task wrapper. YARN and this machine are two back ends of
//! one coordinator.

mod backend;
mod manifest;
pub mod master;
pub mod task;
pub mod yarn;

pub use backend::{Backend, Report, Submitted, Whereabouts};
pub use manifest::{Manifest, Secret, Ticket};
