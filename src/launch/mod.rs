//! The client, the application master and the task wrapper. YARN and this machine are two back ends of
//! one coordinator.

pub mod yarn;
