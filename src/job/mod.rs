//! A job and its roles, the cluster spec that its tasks get, and the plan by which it asks for containers.

mod attachment;
pub mod draft;
pub mod file;
mod plan;
pub mod size;
pub mod spec;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use attachment::Attachment;
pub use plan::{Plan, Request, RoleRequest};

use crate::diagnostic::rules;
use crate::resource::Amounts;

rules! {
    SYNTAX: Error "job-syntax", "A job file is not valid TOML, or is empty",
        "A job file is TOML. Text needs quotes, as in `memory = \"8g\"`, and a key may stand only once.";
    KEY: Error "job-key", "A job file has a key that yarnfit does not know",
        "A misspelt key would leave the job with a default that nobody meant, so it is refused. In TOML, \
         every key after a `[table]` line belongs to that table: the job's own keys go first.";
    VALUE: Error "job-value", "A value of a job cannot be used",
        "Memory is a size such as `8g`, or a bare number of MB from 64 up. Times are seconds, or `90s`, \
         `10m`, `2h`. No text may hold a NUL character, which no program can be given.";
    ROLES: Error "job-roles", "A job's roles cannot make a training cluster",
        "TensorFlow takes at most one chief and one evaluator. A job needs a chief or a worker, whose exit \
         ends it, and may have up to 100,000 tasks.";
    ATTACHMENT: Error "job-attachment", "A file or archive has no name of its own in the working directory",
        "Each entry of `files` and `archives` appears in a task's working directory under the last part of \
         its path, or under the name after `#`. That name is one path component, and no two may share one.";
    UNUSED: Warning "job-unused", "A setting of a job has no effect",
        "A size for a role that has no instances changes nothing, and neither does a command for the job \
         when every role has its own. Usually the role's count was forgotten.";
    AM_GPU: Note "am-gpu", "The application master asks for a GPU",
        "The application master only coordinates. Its GPU counts against the queue and trains nothing.";
}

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
