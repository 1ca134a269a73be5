//! What the coordinator is told, and what it answers.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::job::Role;
use crate::job::spec::{ClusterSpec, TaskId};

/// A container's whole 64-bit number. It is never used twice in one job.
pub type ContainerId = u64;

/// Something that happened.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The scheduler put the job in this queue, named by its path or its leaf. It comes first, and the
    /// coordinator then asks for containers.
    Landed(String),
    /// A container was granted.
    Granted(Container),
    /// A grant turned out to be void before anything ran in it. Another is asked for, at no cost to the job.
    Void(ContainerId),
    /// The scheduler will soon take this container away.
    Preempting(ContainerId),
    /// A container is gone, or could not be started. One that was released is ignored.
    Ended(ContainerId, Ending),
    /// Why containers are not coming, in words.
    Waiting(String),
    /// News from the wrapper of a task.
    Task {
        /// The attempt for which the wrapper was launched. News of an earlier one is ignored.
        attempt: u32,
        /// The task.
        task: TaskId,
        /// What it says.
        news: News,
    },
    /// The job cannot go on, for this reason. It fails with no retry.
    Abort(String),
    /// The user wants the job stopped.
    Stop,
    /// Time has passed.
    Tick,
}

/// A container, as granted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container {
    /// Its number.
    pub id: ContainerId,
    /// The role for which it was asked.
    pub role: Role,
    /// The name or address by which other tasks reach its node.
    pub host: String,
    /// Its name for people: `container_1700000000000_0001_01_000002`.
    pub name: String,
    /// Where its logs are: a URL, or a directory.
    pub logs: String,
}

/// Why a container is gone. The text is the scheduler's own account, and may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Its wrapper exited with this status, or 128 and the number of a signal.
    Exited(i32, String),
    /// It used more memory than it had asked for.
    OverMemory(String),
    /// The scheduler took it for another job.
    Preempted,
    /// Its node was lost, or that node's disks.
    NodeLost,
    /// It could not be started, or its files could not be fetched.
    NotStarted(String),
}

/// What a task's wrapper has to say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum News {
    /// It holds a port, and waits for the cluster spec.
    Ready {
        /// The task's port.
        port: u16,
        /// TensorBoard's port, if one will run beside the task.
        tensorboard: Option<u16>,
    },
    /// The most memory that the task has held so far, in MB.
    Peak(u64),
    /// Someone other than the coordinator is stopping the container.
    Interrupted,
    /// The task is over, and none of its processes is left.
    Exited(Exit),
    /// The connection to the wrapper is gone.
    Disconnected,
}

/// How a task's command ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    /// Its exit status, or 128 and the number of a signal. `None` if it was never started.
    pub code: Option<i32>,
    /// In words, where the status does not say it all: `could not start: command not found: pyhton`.
    pub cause: Option<String>,
    /// The last lines of its stderr.
    pub stderr: Vec<String>,
    /// What it wrote to its working directory, which is thrown away.
    pub lost_files: Vec<String>,
}

/// Something to be done.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Replace all open requests with these counts. Every role of the plan is listed, in its order.
    Ask(Vec<(Role, u32)>),
    /// Start a task's wrapper in a container.
    Launch {
        /// The attempt, from 1.
        attempt: u32,
        /// The task.
        task: TaskId,
        /// Where.
        container: Container,
    },
    /// Every task has an address: all wrappers start their commands.
    Start(ClusterSpec),
    /// All wrappers send SIGTERM to their tasks, and SIGKILL after this long.
    Stop(Duration),
    /// Give a container back, ending whatever runs in it.
    Release(ContainerId),
    /// Tell the user.
    Say(String),
    /// The job is over, and holds no task's container. Nothing follows.
    Finish,
}
