//! The launcher starts the program that called it once more for each master and task.

use std::ffi::OsString;
use std::io::{self, Write};

use super::{local, task, yarn};
use crate::diagnostic::printable;

/// The exit status of a master or wrapper that could not do its work.
const FAILED: i32 = 2;

/// If this process was started as a job's master or as a task's wrapper, does that work and exits.
/// Otherwise returns at once. A program that launches jobs calls this first in `main`.
pub fn serve() {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).take(2).collect();
    // Each gets its brief as data, never as arguments.
    let [part] = &arguments[..] else { return };
    let result = match part.to_str() {
        Some(local::MASTER_COMMAND) => local::master(),
        Some(local::CONTAINER_COMMAND) => local::container(),
        Some(task::WRAPPER_COMMAND) => task::wrap(),
        Some(yarn::MASTER_COMMAND) => yarn::master(),
        Some(yarn::TASK_COMMAND) => yarn::task(),
        _ => return,
    };
    std::process::exit(result.unwrap_or_else(|failure| {
        let _ = writeln!(
            io::stderr(),
            "error: {}\n  = help: {}",
            printable(&failure.message),
            printable(&failure.help)
        );
        FAILED
    }))
}
