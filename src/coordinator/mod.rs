//! The application master's decisions, as a state machine.

mod event;
mod policy;
mod status;

pub use event::{Action, Container, ContainerId, Ending, Event, Exit, News};
pub use policy::{MAX_INTERRUPTIONS, Policy};
pub use status::{Fault, State, Status, TaskState, TaskStatus};
