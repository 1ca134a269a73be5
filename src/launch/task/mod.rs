//! The wrapper of one task.

use std::path::Path;

use super::Ticket;
use crate::diagnostic::Failure;

/// Runs a task in the current directory, appending its output to `stdout` and `stderr` in `logs`.
/// Returns the status with which this process should exit.
pub fn run(_ticket: &Ticket, _logs: &Path) -> Result<i32, Failure> {
    todo!()
}
