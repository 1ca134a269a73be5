//! The YARN back end: the client that stages and submits a job, the master's dealings with the scheduler
//! and the nodes, and what `status`, `logs` and `kill` do.

mod backend;
mod binary;
mod chore;
mod client;
mod containers;
mod gateway;
mod heartbeat;
mod logs;
mod reader;
mod words;

pub use backend::master;
pub use binary::NodeBinary;
pub use client::Staged;
pub use containers::task;
pub use gateway::Gateway;
pub use logs::{ContainerLog, LogFile, Logs};
pub use reader::Reader;

/// The argument on which [`serve`](crate::launch::serve) calls [`master`].
pub const MASTER_COMMAND: &str = "yarn-master";
/// The argument on which [`serve`](crate::launch::serve) calls [`task`].
pub const TASK_COMMAND: &str = "yarn-task";
