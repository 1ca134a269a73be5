//! Times and sizes of whole processes, printed as rows of a Markdown table. Sizes come from Linux's `/proc`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// A name by which the command line can choose it, and what it does in a scratch directory.
pub type Group = (&'static str, fn(&Path));

/// Runs the groups that the command line names, or all. Under `cargo test` it runs none.
pub fn run(groups: &[Group]) {
    let (flags, names): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|arg| arg.starts_with('-'));
    if !flags.iter().any(|flag| flag == "--bench") {
        return;
    }
    println!("| What | Measured | Target |\n|---|---|---|");
    for (_, group) in groups.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|n| n == name)) {
        group(tempfile::tempdir().unwrap().path());
    }
}

pub fn row(what: impl Display, measured: impl Display, target: &str) {
    println!("| {what} | {measured} | {target} |");
}

/// The executable that `YARNFIT_BENCH_BINARY` names, or the one that Cargo built, cut off from any Hadoop.
pub fn yarnfit<S: AsRef<OsStr>>(args: impl IntoIterator<Item = S>) -> Command {
    let binary = env::var_os("YARNFIT_BENCH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_yarnfit").into());
    let mut command = Command::new(fs::canonicalize(binary).expect("the executable exists"));
    command.args(args).env_clear().envs(env::vars_os().filter(|(name, _)| name == "PATH"));
    command
}

/// How often each command is timed: `YARNFIT_BENCH_ROUNDS`, or 11.
pub fn rounds() -> usize {
    env::var("YARNFIT_BENCH_ROUNDS").map_or(11, |rounds| rounds.parse().expect("a number"))
}

/// A command and the exit codes that mean that it did its work.
pub struct Subject {
    pub command: Command,
    pub exits: &'static [i32],
}

impl Subject {
    pub fn new(mut command: Command, exits: &'static [i32]) -> Self {
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { command, exits }
    }

    /// The wall time of one run, from start to exit.
    pub fn time(&mut self) -> Duration {
        let start = Instant::now();
        let code = self.command.status().unwrap().code();
        let elapsed = start.elapsed();
        self.check(code);
        elapsed
    }

    /// The most resident memory of one run, in MB.
    pub fn memory(&mut self) -> f64 {
        let own = |pid: u32| vec![("", PathBuf::from(format!("/proc/{pid}")))];
        self.watch(own).into_values().next().expect("the process lives long enough to be seen")
    }

    /// Runs once, and gives the most resident memory in MB of any process of each kind. `find` takes the
    /// command's process id, and lists kinds with folders in `/proc`. It is called every millisecond.
    pub fn watch(
        &mut self,
        find: impl Fn(u32) -> Vec<(&'static str, PathBuf)>,
    ) -> BTreeMap<&'static str, f64> {
        let mut child = self.command.spawn().unwrap();
        let mut peaks = BTreeMap::new();
        while child.try_wait().unwrap().is_none() {
            for (kind, process) in find(child.id()) {
                if let Some(megabytes) = high_water_mark(&process) {
                    let peak: &mut f64 = peaks.entry(kind).or_default();
                    *peak = peak.max(megabytes);
                }
            }
            thread::sleep(Duration::from_millis(1));
        }
        self.check(child.wait().unwrap().code());
        peaks
    }

    fn check(&self, code: Option<i32>) {
        assert!(code.is_some_and(|code| self.exits.contains(&code)), "exit {code:?} from {:?}", self.command);
    }
}

/// The median time of each subject. They take turns, so that a busy spell slows all alike, after one round
/// that warms the caches.
pub fn interleaved<const N: usize>(mut subjects: [Subject; N]) -> [Duration; N] {
    let rounds: Vec<_> = (0..=rounds()).map(|_| subjects.each_mut().map(Subject::time)).collect();
    std::array::from_fn(|index| median(rounds[1..].iter().map(|round| round[index]).collect()))
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// The processes whose working directory is below `directory`, by the first of `kinds` in their arguments.
pub fn processes_in(directory: &Path, kinds: &[&'static str]) -> Vec<(&'static str, PathBuf)> {
    let classify = |process: PathBuf| {
        fs::read_link(process.join("cwd")).ok().filter(|cwd| cwd.starts_with(directory))?;
        let arguments = fs::read_to_string(process.join("cmdline")).ok()?;
        let kind = kinds.iter().find(|kind| arguments.split('\0').any(|argument| argument == **kind))?;
        Some((*kind, process))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| classify(entry.path())).collect()
}

fn high_water_mark(process: &Path) -> Option<f64> {
    let status = fs::read_to_string(process.join("status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
