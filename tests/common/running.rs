//! A command that is still running, and what it has printed so far; and waiting for other things.

use std::io::{Read, Seek};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use super::Ran;

/// How long anything may take. It is only reached when a test fails.
const PATIENCE: Duration = Duration::from_secs(240);

/// It is killed when dropped.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        Self { child: command.spawn().expect("the command starts"), stdout, stderr }
    }

    /// Waits until stdout or stderr holds `text`, and gives the rest of that line.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let rest = |output: &str| Some(output.split_once(text)?.1.split_once('\n')?.0.to_owned());
        let ran = self.watch(|ran| rest(&ran.stdout).or_else(|| rest(&ran.stderr)).is_some()).says(text);
        rest(&ran.stdout).or_else(|| rest(&ran.stderr)).unwrap_or_default()
    }

    /// The first application id that it prints.
    #[track_caller]
    pub fn application(&mut self) -> String {
        let rest = self.wait_for("application_");
        format!("application_{}", rest.split(|c: char| !c.is_ascii_digit() && c != '_').next().unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Waits for its end.
    #[track_caller]
    pub fn finish(mut self) -> Ran {
        self.watch(|_| false)
    }

    /// What it has printed when `enough` says so, or when it ends.
    #[track_caller]
    fn watch(&mut self, enough: impl Fn(&Ran) -> bool) -> Ran {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let status = self.child.try_wait().unwrap();
            let code = status.and_then(|status| status.code());
            let ran = Ran { code, stdout: text(&mut self.stdout), stderr: text(&mut self.stderr) };
            if status.is_some() || enough(&ran) {
                return ran;
            }
            assert!(Instant::now() < deadline, "gave up waiting\n{}\n{}", ran.stdout, ran.stderr);
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn text(file: &mut NamedTempFile) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Asks `probe` until it gives a value.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Waits until `condition` holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    eventually(what, || condition().then_some(()));
}
