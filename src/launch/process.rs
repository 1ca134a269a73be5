//! Starts helpers of our own, and keeps track of all that descends from this process.
//!
//! On Linux no descendant can get away, not even one that starts a session of its own. Elsewhere there is
//! no `/proc` to find them in, and only a task's process group is ended.

use std::io::{self, BufRead, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustc_hash::FxHashMap;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};
use serde::Serialize;
use serde::de::DeserializeOwned;
use signal_hook::iterator::Signals;

use crate::diagnostic::Failure;

/// This executable, with an argument that [`serve`](super::serve) knows.
pub fn helper(subcommand: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(subcommand).stdin(Stdio::piped());
    Ok(command)
}

/// Starts a [`helper`] and hands it its brief, which no process list shows. Its stdin stays open, so that it
/// can tell when we are gone.
pub fn start(command: &mut Command, brief: &impl Serialize) -> io::Result<Child> {
    let line = serde_json::to_string(brief)? + "\n";
    let mut child = command.spawn()?;
    // A helper that has died already is reported by whoever waits for it.
    let _ = child.stdin.as_mut().map(|stdin| stdin.write_all(line.as_bytes()));
    Ok(child)
}

/// In a helper: reads what [`start`] handed over.
pub fn read_brief<T: DeserializeOwned>() -> Result<T, Failure> {
    let mut line = String::new();
    let brief = io::stdin().lock().read_line(&mut line).ok().and_then(|_| serde_json::from_str(&line).ok());
    brief.ok_or_else(|| Failure::new("this subcommand is only for yarnfit's own use", "run yarnfit submit"))
}

/// Calls `react`, on a thread of its own, with each of `signals` that arrives.
pub fn on_signals(signals: &[i32], react: impl FnMut(i32) + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new(signals)?;
    thread::Builder::new().spawn(move || signals.forever().for_each(react))?;
    Ok(())
}

/// Makes this process the parent of every descendant whose own parent dies.
pub fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(getpid()));
}

/// Has the kernel kill a child if this thread dies, for when no process of ours is left to do it.
pub fn die_with_us(command: &mut Command) -> &mut Command {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the setting is cleared by fork, so only the child can make it")]
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
    }
    command
}

/// Collects the children that have exited. Returns whether any is left.
pub fn reap(mut exited: impl FnMut(Pid, ExitStatus)) -> bool {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some((pid, status))) => exited(pid, ExitStatus::from_raw(status.as_raw())),
            Ok(None) => return true,
            Err(_) => return false,
        }
    }
}

/// Kills every descendant and waits until all are gone. One that is stuck in the kernel is given up on.
pub fn kill_descendants(mut exited: impl FnMut(Pid, ExitStatus)) {
    let began = Instant::now();
    while reap(&mut exited) && began.elapsed() < Duration::from_secs(5) {
        for process in descendants() {
            let _ = kill_process(process.pid, Signal::KILL);
        }
        thread::sleep(began.elapsed() / 4 + Duration::from_millis(1));
    }
}

/// The status as a shell gives it: 128 and the number of the signal for a process that was killed.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// A process that descends from this one.
pub struct Descendant {
    pub pid: Pid,
    pub group: Pid,
}

/// Every descendant, parents first.
pub fn descendants() -> Vec<Descendant> {
    let mut children: FxHashMap<Pid, Vec<Descendant>> = FxHashMap::default();
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    for (parent, process) in entries.filter_map(|entry| read_stat(entry.file_name().to_str()?)) {
        children.entry(parent).or_default().push(process);
    }
    let mut found = children.remove(&getpid()).unwrap_or_default();
    let mut next = 0;
    while let Some(process) = found.get(next) {
        found.extend(children.remove(&process.pid).unwrap_or_default());
        next += 1;
    }
    found
}

/// A process and its parent.
fn read_stat(name: &str) -> Option<(Pid, Descendant)> {
    let number = |text: &str| Pid::from_raw(text.parse().ok().filter(|&number| number > 0)?);
    let pid = number(name)?;
    let stat = fs::read(format!("/proc/{name}/stat")).ok()?;
    // The program's name comes first, in parentheses, and may hold anything.
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(1);
    Some((number(fields.next()?)?, Descendant { pid, group: number(fields.next()?)? }))
}

/// The value of a field of `/proc/PROCESS/status`, without its unit.
pub fn status_field(process: impl std::fmt::Display, name: &str) -> Option<String> {
    let status = fs::read(format!("/proc/{process}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    line.split_whitespace().next().map(str::to_owned)
}

/// In MB: what all descendants hold now, or the most that one of them has ever held if that is more.
pub fn memory_of_descendants() -> u64 {
    let processes = descendants();
    let kilobytes = |name| {
        processes.iter().filter_map(move |process| status_field(process.pid, name)?.parse::<u64>().ok())
    };
    kilobytes("VmRSS").sum::<u64>().max(kilobytes("VmHWM").max().unwrap_or(0)).div_ceil(1024)
}

/// In MB: the most that one descendant held, of those that have been reaped. No sampling can miss this.
pub fn memory_of_the_reaped() -> u64 {
    #[expect(unsafe_code, reason = "neither std nor rustix has getrusage")]
    // SAFETY: the struct is plain numbers, and the call writes to nothing else.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let units_per_megabyte = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    u64::try_from(usage.ru_maxrss).unwrap_or(0).div_ceil(units_per_megabyte)
}

/// The operating system refused one of the calls that rarely fail.
pub fn failure(operation: &str, error: &io::Error) -> Failure {
    let help = "check this machine's limits on processes, memory and open files";
    Failure::new(format!("cannot {operation}: {error}"), help)
}
