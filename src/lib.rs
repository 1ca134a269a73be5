//! Check YARN capacity-scheduler files, tell whether a job fits a queue, and launch it with no JVM.

// Each module uses only the ones listed before it; blank lines keep rustfmt from sorting them.
// Down to `report` there are no sockets, files, clock, environment or printing.
pub mod diagnostic;

pub mod version;

pub mod resource;

pub mod conf;

pub mod cluster;

pub mod queue;

pub mod job;

pub mod import;

pub mod lint;

pub mod fit;

pub mod diff;
pub mod remedy;

pub mod coordinator;

pub mod report;

pub mod load;

pub mod yarn;

pub mod stage;

pub mod launch;

#[doc(hidden)]
pub mod cli;
