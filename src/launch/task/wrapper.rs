//! The wrapper's life: hold a port, call the master, wait for the other tasks, run the command, report.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGCHLD, SIGTERM};

use super::STOP_SIGNALS;
use super::running::Running;
use crate::coordinator::{Exit, News};
use crate::diagnostic::Failure;
use crate::job::spec::ClusterSpec;
use crate::launch::channel::{Link, Order, Request, Sender};
use crate::launch::port::{self, Port};
use crate::launch::{Ticket, process};

/// The status of a wrapper that was stopped before its command began.
const NOT_BEGUN: i32 = 128 + SIGTERM;
/// How often a master that is too busy to answer is called.
const CALLS: usize = 6;
/// How long the wrapper may take over its last words, and the master over reading them.
const PARTING_TIME: Duration = Duration::from_secs(5);

/// What the wrapper's other threads tell its first.
pub(super) enum Wake {
    Called(io::Result<Sender>),
    Order(Order),
    /// The link to the master is closed or broken.
    MasterGone,
    /// Someone sent a signal to stop.
    Signalled,
    KeeperGone,
    ChildExited,
}

/// Runs the wrapper, in the process that [`run`](super::run) starts for it. Returns its exit status.
pub fn wrap() -> Result<i32, Failure> {
    let (ticket, logs): (Ticket, PathBuf) = process::read_brief()?;
    process::adopt_orphans();
    let wakes = watch(&ticket).map_err(|error| process::failure("start the wrapper's threads", &error))?;
    let Ok(Wake::Called(called)) = wakes.recv() else { return Ok(NOT_BEGUN) };
    let master = called.map_err(|error| {
        let help = "let the nodes reach each other, and name the ports that are open with --port-range";
        Failure::new(format!("cannot reach the application master at {}: {error}", ticket.master), help)
    })?;
    let (exit, master_is_gone) = match take_part(&ticket, &logs, &master, &wakes) {
        Ok(Some(ended)) => ended,
        Ok(None) => return Ok(NOT_BEGUN),
        Err(exit) => (exit, false),
    };
    let code = exit.code.unwrap_or(1);
    master.tell(&Request::News(News::Exited(exit)));
    master.close();
    // The master must have read this before it hears that the container has ended.
    while !master_is_gone && !matches!(wakes.recv_timeout(PARTING_TIME), Ok(Wake::MasterGone) | Err(_)) {}
    Ok(code)
}

/// How the command ended and whether the master is gone, or `None` if the attempt ended before it began.
fn take_part(
    ticket: &Ticket,
    logs: &Path,
    master: &Sender,
    wakes: &Receiver<Wake>,
) -> Result<Option<(Exit, bool)>, Exit> {
    let hold = || {
        port::hold(&ticket.host, ticket.options.port_range)
            .map_err(|error| not_started(None, format!("it needs a port on {}: {error}", ticket.host)))
    };
    let port = hold()?;
    let board: Option<Port> = ticket.tensorboard.then(hold).transpose()?;
    let tensorboard = board.as_ref().map(|port| port.number);
    master.tell(&Request::News(News::Ready { port: port.number, tensorboard }));
    let Ok(Wake::Order(Order::Start(spec))) = wakes.recv() else { return Ok(None) };
    let spec = ClusterSpec::from_json(&spec).map_err(|error| not_started(None, error))?;
    Ok(Some(Running::start(ticket, &spec, tensorboard, logs, master)?.supervise(wakes)))
}

pub(super) fn not_started(code: Option<i32>, why: impl std::fmt::Display) -> Exit {
    Exit { code, cause: Some(format!("could not start: {why}")), ..Exit::default() }
}

/// Starts the threads that listen to signals, the keeper and the master.
fn watch(ticket: &Ticket) -> io::Result<Receiver<Wake>> {
    let (waker, wakes) = mpsc::channel();
    let wake = move |wake| _ = waker.send(wake);
    let (on_signal, on_keeper) = (wake.clone(), wake.clone());
    process::on_signals(&[&STOP_SIGNALS[..], &[SIGCHLD]].concat(), move |signal| {
        on_signal(if signal == SIGCHLD { Wake::ChildExited } else { Wake::Signalled });
    })?;
    thread::Builder::new().spawn(move || {
        let _ = io::stdin().read(&mut [0]);
        on_keeper(Wake::KeeperGone);
        // The first thread may be stuck sending to a master that does not read.
        thread::sleep(PARTING_TIME);
        process::kill_descendants(|_, _| {});
        std::process::exit(NOT_BEGUN);
    })?;
    let ticket = ticket.clone();
    thread::Builder::new().spawn(move || match call(&ticket) {
        Err(error) => wake(Wake::Called(Err(error))),
        Ok(mut link) => {
            wake(Wake::Called(Ok(link.sender())));
            while let Ok(order) = link.receive() {
                wake(Wake::Order(order));
            }
            wake(Wake::MasterGone);
        }
    })?;
    Ok(wakes)
}

fn call(ticket: &Ticket) -> io::Result<Link> {
    let hello = Request::Wrap { attempt: ticket.attempt, task: ticket.task };
    let open = || Link::open(&ticket.master, &ticket.secret, &hello);
    let mut result = open();
    for _ in 1..CALLS {
        result = result.or_else(|error| match error.kind() {
            io::ErrorKind::ConnectionRefused | io::ErrorKind::PermissionDenied => Err(error),
            _ => {
                thread::sleep(Duration::from_millis(fastrand::u64(100..1000)));
                open()
            }
        });
    }
    result
}
