//! A task from the start of its command until none of its processes is left.

use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::SIGKILL;
use signal_hook::low_level::signal_name;

use super::environment::{self, Variables};
use super::output::Capture;
use super::workdir::Listing;
use super::wrapper::{Wake, not_started};
use crate::coordinator::{Exit, News};
use crate::job::spec::ClusterSpec;
use crate::launch::channel::{Order, Request, Sender};
use crate::launch::{Ticket, process};

/// The time between SIGTERM and SIGKILL for a task whose master is gone.
const ORPHAN_GRACE: Duration = Duration::from_secs(2);
/// The same when the signal came from outside. YARN allows much less, and then kills the keeper.
const OUTSIDE_GRACE: Duration = Duration::from_secs(10);
/// How long what the command left in the background, such as a `tee`, may outlast it.
const STRAGGLER_GRACE: Duration = Duration::from_millis(100);
/// The time between two looks at the task's memory.
const SAMPLING: Duration = Duration::from_secs(2);
/// The time before the first. Each look reads all of `/proc`, which would slow many tasks that start together.
const FIRST_SAMPLE: Duration = Duration::from_secs(10);

pub struct Running<'a> {
    master: &'a Sender,
    /// The command's process, which leads the task's process group.
    leader: Pid,
    tensorboard: Option<Pid>,
    status: Option<ExitStatus>,
    capture: Capture,
    workdir: Listing,

    next_sample: Instant,
    peak_memory: u64,
    /// When all that is left is killed. It is set once the task has been told to stop, or is over.
    deadline: Option<Instant>,
}

impl<'a> Running<'a> {
    pub fn start(
        ticket: &Ticket,
        spec: &ClusterSpec,
        tensorboard_port: Option<u16>,
        logs: &Path,
        master: &'a Sender,
    ) -> Result<Self, Exit> {
        let variables = environment::variables(ticket, spec).map_err(|error| not_started(None, error))?;
        let (capture, stdout, stderr) = Capture::start(logs, master)
            .map_err(|error| not_started(None, format!("its logs in {}: {error}", logs.display())))?;
        let workdir = Listing::now();
        let words = environment::command_line(ticket);
        let task = spawn(&words, &variables, stdout.into(), stderr.into())
            .map_err(|error| refusal(&words, &error))?;
        let tensorboard = tensorboard_port.and_then(|port| {
            let words = environment::tensorboard_line(ticket, port);
            let started = File::create(logs.join("tensorboard"))
                .and_then(|log| spawn(&words, &variables, log.try_clone()?.into(), log.into()));
            let note = |error| {
                Request::Note(format!("TensorBoard {}", refusal(&words, &error).cause.unwrap_or_default()))
            };
            started.map_err(|error| master.tell(&note(error))).ok()
        });
        Ok(Self {
            master,
            leader: Pid::from_child(&task),
            tensorboard: tensorboard.as_ref().map(Pid::from_child),
            status: None,
            capture,
            workdir,
            next_sample: Instant::now() + FIRST_SAMPLE,
            peak_memory: 0,
            deadline: None,
        })
    }

    /// Waits for the end of the task. Returns how it ended, and whether the master is gone.
    pub fn supervise(mut self, wakes: &Receiver<Wake>) -> (Exit, bool) {
        let mut master_is_gone = false;
        while self.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let until = self.deadline.map_or(self.next_sample, |deadline| deadline.min(self.next_sample));
            match wakes.recv_timeout(until.saturating_duration_since(Instant::now())) {
                Ok(Wake::ChildExited) => self.reap(),
                Ok(Wake::Order(Order::Stop(grace))) => self.terminate(grace),
                Ok(Wake::Signalled) => self.interrupt(OUTSIDE_GRACE),
                Ok(Wake::KeeperGone) => self.interrupt(Duration::ZERO),
                Ok(Wake::MasterGone) => {
                    master_is_gone = true;
                    self.terminate(ORPHAN_GRACE);
                }
                Ok(Wake::Called(_) | Wake::Order(Order::Start(_))) => {}
                Err(_) => self.sample_memory(),
            }
        }
        (self.finish(), master_is_gone)
    }

    fn reap(&mut self) {
        let any_is_left = process::reap(|pid, status| {
            if pid == self.leader {
                self.status = Some(status);
            } else if self.tensorboard.take_if(|board| *board == pid).is_some() && self.deadline.is_none() {
                let code = process::exit_code(status);
                let note =
                    format!("TensorBoard exited with status {code}; see the log file named tensorboard");
                self.master.tell(&Request::Note(note));
            }
        });
        if !any_is_left {
            self.deadline = Some(Instant::now());
        } else if self.status.is_some() {
            // After SIGTERM the deadline stands: a shell dies at once, while its child still checkpoints.
            self.deadline.get_or_insert(Instant::now() + STRAGGLER_GRACE);
            let _ = self.tensorboard.map(|board| kill_process_group(board, Signal::KILL));
        }
    }

    fn interrupt(&mut self, grace: Duration) {
        if self.deadline.is_none() {
            self.master.tell(&Request::News(News::Interrupted));
        }
        self.terminate(grace);
    }

    /// Sends SIGTERM, once, to every process of the task.
    fn terminate(&mut self, grace: Duration) {
        if self.deadline.is_none() {
            let _ = kill_process_group(self.leader, Signal::TERM);
            for stray in process::descendants().iter().filter(|process| process.group != self.leader) {
                let _ = kill_process(stray.pid, Signal::TERM);
            }
        }
        let deadline = Instant::now() + grace.min(Duration::from_hours(24));
        self.deadline = Some(self.deadline.map_or(deadline, |earlier| earlier.min(deadline)));
    }

    fn sample_memory(&mut self) {
        let began = Instant::now();
        self.record_memory(process::memory_of_descendants());
        // On a crowded machine, spend at most a fiftieth of the time on looking.
        self.next_sample = Instant::now() + SAMPLING.max(began.elapsed() * 50);
    }

    fn record_memory(&mut self, megabytes: u64) {
        if megabytes > self.peak_memory {
            self.peak_memory = megabytes;
            self.master.tell(&Request::News(News::Peak(megabytes)));
        }
    }

    fn finish(mut self) -> Exit {
        let _ = kill_process_group(self.leader, Signal::KILL);
        process::kill_descendants(|pid, status| {
            self.status = self.status.or((pid == self.leader).then_some(status))
        });
        self.record_memory(process::memory_of_the_reaped());
        let status = self.status.unwrap_or(ExitStatus::from_raw(SIGKILL));
        let cause = status.signal().map(|signal| {
            let name = signal_name(signal).map_or(format!("signal {signal}"), str::to_owned);
            let hint = if signal == SIGKILL { ", which the kernel sends when memory runs out" } else { "" };
            format!("was killed by {name}{hint}")
        });
        let (stderr, lost_files) = (self.capture.finish(), self.workdir.added());
        Exit { code: Some(process::exit_code(status)), cause, stderr, lost_files }
    }
}

/// Starts a program in a process group of its own.
fn spawn(words: &[String], variables: &Variables, stdout: Stdio, stderr: Stdio) -> io::Result<Child> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
    let mut command = Command::new(program);
    command.args(arguments).envs(variables).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    process::die_with_us(command.process_group(0)).spawn()
}

/// Why a program did not start, with the status that a shell would give.
fn refusal(words: &[String], error: &io::Error) -> Exit {
    let program = words.first().map_or("", String::as_str);
    match (error.kind(), Path::new(program).is_file(), program.contains('/')) {
        (io::ErrorKind::NotFound, false, _) => {
            not_started(Some(127), format!("command not found: {program}"))
        }
        (io::ErrorKind::NotFound, true, false) => {
            not_started(Some(127), format!("command not found: {program}; write ./{program} for the file"))
        }
        (io::ErrorKind::NotFound, true, true) => not_started(
            Some(127),
            format!("the interpreter of {program} was not found; check its first line, and its line endings"),
        ),
        _ => not_started(Some(126), format!("{program} cannot run on that node: {error}")),
    }
}
