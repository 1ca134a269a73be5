//! `submit --local`: every behaviour of the launcher that needs no YARN.

mod faults;
mod gate;
mod training;
mod watching;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{self, Ran, Running, wait_until};

/// A directory to submit from, with a temporary directory of its own. Tasks find it as `$DESK`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        fs::create_dir(desk.path("tmp")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `submit --local FLAGS -- COMMAND`, with the flags split at spaces.
    fn submit(&self, flags: &str, command: &[&str]) -> Command {
        let words = ["submit", "--local"].into_iter().chain(flags.split_whitespace());
        let mut submit = common::yarnfit(words.chain(["--"]).chain(command.iter().copied()));
        submit.current_dir(self.path("")).env("TMPDIR", self.path("tmp")).env("DESK", self.path(""));
        submit.env_remove("CUDA_VISIBLE_DEVICES");
        submit
    }

    /// Starts a job whose tasks run a shell script. `$ME` is the task's name, and `await FILE` waits for a
    /// file on the desk.
    fn start(&self, flags: &str, script: &str) -> Running {
        Running::start(&mut self.shell(flags, script))
    }

    fn shell(&self, flags: &str, script: &str) -> Command {
        let prelude =
            r#"ME=$JOB_NAME:$TASK_INDEX; await() { until [ -e "$DESK/$1" ]; do sleep 0.05; done; }"#;
        self.submit(flags, &["sh", "-c", &format!("{prelude}\n{script}")])
    }

    #[track_caller]
    fn run(&self, flags: &str, script: &str) -> Ran {
        self.start(flags, script).finish()
    }

    /// The command lines of the processes that descend from a submission at this desk.
    fn processes(&self) -> Vec<(i32, String)> {
        let mark = format!("DESK={}\0", self.path("").display());
        let read = |process: &Path, name| {
            Some(String::from_utf8_lossy(&fs::read(process.join(name)).ok()?).into_owned())
        };
        let ours = |process: PathBuf| {
            read(&process, "environ").filter(|variables| variables.contains(&mark))?;
            Some((
                process.file_name()?.to_str()?.parse().ok()?,
                read(&process, "cmdline")?.replace('\0', " "),
            ))
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| ours(entry.path())).collect()
    }

    /// Asserts that no process and no temporary file is left.
    #[track_caller]
    fn assert_tidy(&self) {
        assert_eq!(self.processes(), []);
        assert_eq!(fs::read_dir(self.path("tmp")).unwrap().count(), 0);
    }
}

/// The lines that a task printed on the client's stdout, without their tag.
fn lines_of<'a>(ran: &'a Ran, task: &str) -> Vec<&'a str> {
    let tag = format!("[{task}] ");
    ran.stdout.lines().filter_map(|line| line.strip_prefix(&tag)).collect()
}

/// `worker:0 succeeded 0` for each task of a JSON report.
fn task_states(report: &Value) -> Vec<String> {
    let line =
        |task: &Value| format!("{}:{} {} {}", task["role"], task["index"], task["state"], task["exit_code"]);
    report["tasks"].as_array().unwrap().iter().map(|task| line(task).replace('"', "")).collect()
}
