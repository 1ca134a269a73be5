//! What runs in a task's container: a keeper, its child the wrapper, and the wrapper's child the task.
//!
//! The wrapper does the work. The keeper is there so that when either of the two is killed, the other is left
//! to end the task and all that it started. YARN signals the keeper's process group, which the wrapper is not in.

mod environment;
mod hadoop;
mod output;
mod running;
mod workdir;
mod wrapper;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
pub use wrapper::wrap;

pub(super) use self::output::last_lines;
use super::{Ticket, process};
use crate::diagnostic::Failure;

/// The argument on which [`serve`](crate::launch::serve) calls [`wrap`].
pub const WRAPPER_COMMAND: &str = "task-wrapper";

const STOP_SIGNALS: [i32; 3] = [SIGTERM, SIGINT, SIGHUP];

/// Runs a task in the current directory, appending its output to `stdout` and `stderr` in `logs`.
/// Returns the status with which this process should exit.
///
/// This must be all that the process does: every child that it has is killed at the end.
pub fn run(ticket: &Ticket, logs: &Path) -> Result<i32, Failure> {
    keep(ticket, logs).map_err(|error| process::failure("start the task's wrapper", &error))
}

fn keep(ticket: &Ticket, logs: &Path) -> io::Result<i32> {
    process::adopt_orphans();
    let mut wrapper = process::start(process::helper(WRAPPER_COMMAND)?.process_group(0), &(ticket, logs))?;
    let (pid, _lifeline) = (Pid::from_child(&wrapper), wrapper.stdin.take());
    process::on_signals(&STOP_SIGNALS, move |_| _ = kill_process(pid, Signal::TERM))?;
    let status = wrapper.wait()?;
    process::kill_descendants(|_, _| {});
    Ok(process::exit_code(status))
}
