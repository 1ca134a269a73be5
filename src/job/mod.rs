//! A job and its roles, the cluster spec that its tasks get, and the plan by which it asks for containers.

mod plan;
pub mod size;
pub mod spec;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use plan::{Plan, Request, RoleRequest};

use crate::diagnostic::rules;
use crate::resource::Amounts;

rules! {}

/// The most tasks that one job may have.
pub const MAX_TASKS: u32 = 100_000;

/// A job with every default filled in. Every job format is translated into this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The application's name.
    pub name: String,
    /// The queue asked for. Placement rules may choose another.
    pub queue: String,
    /// The program and its arguments, for roles without their own. No shell reads them.
    pub command: Vec<String>,
    /// Files and directories that appear in each task's working directory.
    pub files: Vec<Attachment>,
    /// Archives that are unpacked there.
    pub archives: Vec<Attachment>,
    /// Variables for every task.
    pub env: Env,
    /// The application master's container.
    pub am: Request,
    /// Only roles that have instances.
    pub roles: BTreeMap<Role, RoleSpec>,
    /// How it is launched.
    pub options: Options,
}

impl Default for Job {
    /// One worker of the default size in the queue `default`, with no command.
    fn default() -> Self {
        Self {
            name: "job".to_owned(),
            queue: "default".to_owned(),
            command: Vec::new(),
            files: Vec::new(),
            archives: Vec::new(),
            env: Env::default(),
            am: Request { size: Amounts::new(512, 1), label: None },
            roles: BTreeMap::from([(Role::Worker, RoleSpec::default())]),
            options: Options::default(),
        }
    }
}

impl Job {
    /// How many instances a role has.
    pub fn instances(&self, role: Role) -> u32 {
        self.roles.get(&role).map_or(0, |spec| spec.instances)
    }
}

/// What a task is to TensorFlow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Coordinates the others; at most one.
    Chief,
    /// Trains.
    Worker,
    /// A parameter server.
    Ps,
    /// Evaluates checkpoints; at most one.
    Evaluator,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 4] = [Self::Chief, Self::Worker, Self::Ps, Self::Evaluator];

    /// Its name in `TF_CONFIG` and in job files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chief => "chief",
            Self::Worker => "worker",
            Self::Ps => "ps",
            Self::Evaluator => "evaluator",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The tasks of one role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoleSpec {
    /// At least 1.
    pub instances: u32,
    /// Each one's container.
    pub request: Request,
    /// Replaces the job's command, unless it is empty.
    pub command: Vec<String>,
    /// Laid over the job's variables.
    pub env: Env,
}

impl Default for RoleSpec {
    fn default() -> Self {
        let request = Request { size: Amounts::new(2048, 1), label: None };
        Self { instances: 1, request, command: Vec::new(), env: Env::default() }
    }
}

/// A file, directory or archive for the tasks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// A local path, already resolved against the job file's directory, or a URL such as `hdfs:///data/x`.
    pub source: String,
    /// Its name in the working directory: one path component.
    pub name: String,
}

/// Environment variables. Values may be secrets, so `Debug` shows only the names.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Env(pub BTreeMap<String, String>);

impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// How a job is launched. `None` leaves the choice to the launcher.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// How long a part of the job may hold containers while it waits for the rest.
    pub allocation_timeout: Option<Duration>,
    /// How long the job may wait to be granted, in all.
    pub wait_timeout: Option<Duration>,
    /// How long the job may run.
    pub run_timeout: Option<Duration>,
    /// How often all tasks are restarted after a failure.
    pub retries: u32,
    /// The application's priority in its queue.
    pub priority: Option<i32>,
    /// The application's tags.
    pub tags: Vec<String>,
    /// The lasting place that tasks get as `$YARNFIT_OUTPUT`.
    pub output: Option<String>,
    /// Whether and where TensorBoard runs.
    pub tensorboard: Option<TensorBoard>,
    /// The interpreter for a command that starts with a `.py` file, and for TensorBoard.
    pub python: Option<String>,
    /// Names in the working directory that go on `PYTHONPATH`.
    pub python_path: Vec<String>,
    /// `rpc_layer` in `TF_CONFIG`.
    pub protocol: Option<String>,
    /// The first and last port that tasks and the application master may bind.
    pub port_range: Option<(u16, u16)>,
    /// Whether the launcher logs each of its steps.
    pub debug: bool,
}

/// Where TensorBoard runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TensorBoard {
    /// One beside each worker.
    Workers,
    /// One for the job, beside its first task.
    Job,
}
