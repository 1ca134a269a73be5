//! Small jobs made of shell lines, and the traces that a job leaves on this machine.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use tempfile::NamedTempFile;

use super::{Cluster, Running};

impl Cluster {
    /// `yarnfit submit FLAGS -- bash -c SCRIPT`. `flags` are split at spaces.
    pub fn submission(&self, flags: &str, script: &str) -> Command {
        let mut command = self.yarnfit(["submit"]);
        command.args(flags.split_whitespace()).args(["--", "bash", "-c", script]);
        command
    }

    /// Starts [`submission`](Self::submission).
    pub fn submit(&self, flags: &str, script: &str) -> Running {
        Running::start(&mut self.submission(flags, script))
    }

    /// Submits a job with `--detach`, and gives its id.
    #[track_caller]
    pub fn detach(&self, flags: &str, script: &str) -> String {
        self.submit(&format!("--detach {flags}"), script).finish().exits(0).stdout.trim().to_owned()
    }

    /// The names in a folder of HDFS.
    pub fn hdfs_names(&self, path: &str) -> Vec<String> {
        self.hdfs_list(path).iter().map(|entry| entry["pathSuffix"].as_str().unwrap().to_owned()).collect()
    }

    /// The command lines of the processes in an application's containers, by their ids.
    pub fn processes(&self, application: &str) -> BTreeMap<i32, String> {
        let inside = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).filter(|process| {
            let directory = fs::read_link(process.join("cwd")).unwrap_or_default();
            directory.starts_with(&self.dir) && directory.to_string_lossy().contains(application)
        });
        let describe = |process: std::path::PathBuf| {
            let line = String::from_utf8_lossy(&fs::read(process.join("cmdline")).ok()?).replace('\0', " ");
            Some((process.file_name()?.to_str()?.parse().ok()?, line))
        };
        inside.filter_map(describe).collect()
    }
}

/// Holds tasks until the test opens it, or ends.
pub struct Gate(NamedTempFile);

impl Gate {
    pub fn closed() -> Self {
        Self(NamedTempFile::new().unwrap())
    }

    /// A shell line that says `held ROLE:INDEX` and waits at the gate.
    pub fn hold(&self) -> String {
        format!(
            "echo held $JOB_NAME:$TASK_INDEX; while [ -e {} ]; do sleep 0.1; done",
            self.0.path().display()
        )
    }

    pub fn open(self) {}
}
