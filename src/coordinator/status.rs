//! Where a job and its tasks stand.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::job::spec::TaskId;

/// Where a job stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// In a word.
    pub state: State,
    /// What the job waits for, or why it failed or was killed.
    pub message: Option<String>,
    /// The attempt to which `tasks` belong, from 1.
    pub attempt: u32,
    /// The task that failed first in that attempt.
    pub failure: Option<Fault>,
    /// By role and index.
    pub tasks: Vec<TaskStatus>,
}

/// The state of a job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It waits for containers.
    #[default]
    Pending,
    /// Its tasks run.
    Running,
    /// It ended well.
    Succeeded,
    /// A task failed, or the job could not get or keep its containers.
    Failed,
    /// Someone stopped it.
    Killed,
    /// It was never submitted.
    Refused,
}

impl State {
    /// Whether the job is over.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Pending | Self::Running)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The failure of one task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// Which.
    #[serde(flatten)]
    pub task: TaskId,
    /// Where.
    pub host: String,
    /// What it did, to follow its name: `exited with status 1`.
    pub cause: String,
    /// The last lines of its stderr.
    pub stderr: Vec<String>,
}

/// `worker:1 on n2 exited with status 1`.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {} {}", self.task, self.host, self.cause)
    }
}

/// Where one task stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskStatus {
    /// Which.
    #[serde(flatten)]
    pub id: TaskId,
    /// In a word.
    pub state: TaskState,
    /// Its command's exit status, or 128 and the number of a signal.
    pub exit_code: Option<i32>,
    /// Its node.
    pub host: Option<String>,
    /// Its container's name.
    pub container: Option<String>,
    /// Where its logs are: a URL, or a directory.
    pub logs: Option<String>,
    /// The URL of the TensorBoard beside it.
    pub tensorboard: Option<String>,
    /// The most memory that its processes held together, in MB.
    pub peak_memory_mb: Option<u64>,
    /// What it wrote to its working directory, which was thrown away.
    pub lost_files: Vec<String>,
}

impl TaskStatus {
    /// A task that has no container yet.
    pub fn new(id: TaskId) -> Self {
        Self {
            id,
            state: TaskState::Waiting,
            exit_code: None,
            host: None,
            container: None,
            logs: None,
            tensorboard: None,
            peak_memory_mb: None,
            lost_files: Vec::new(),
        }
    }
}

/// The state of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskState {
    /// It has no container.
    Waiting,
    /// Its node fetches the files and starts its wrapper.
    Starting,
    /// It holds a port, and waits for the other tasks.
    Ready,
    /// Its command runs.
    Running,
    /// Its command exited with status 0.
    Succeeded,
    /// Its command failed, or its container was taken away.
    Failed,
    /// It was stopped because the attempt was over.
    Stopped,
}

impl fmt::Display for TaskState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
