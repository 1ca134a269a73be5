//! What the client tells the master, and the master each task's wrapper. Both hold secrets, so they
//! travel as data: in the container's token file on YARN, and through a pipe on this machine.

use std::fmt;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Report;
use crate::coordinator::{Policy, Status};
use crate::diagnostic::Failure;
use crate::job::spec::TaskId;
use crate::job::{Env, Job, Options, Plan, Role, TensorBoard};

/// All that the master knows of its job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The application's id. The back end fills it in.
    pub application: String,
    /// The tasks' `$YARNFIT_OUTPUT`. The back end fills it in.
    pub output: String,
    /// The job.
    pub job: Job,
    /// How to ask for its containers.
    pub plan: Plan,
    /// Its timeouts, its retries and the queue that it should land in.
    pub policy: Policy,
    /// What opens the master's port.
    pub secret: Secret,
    /// Whether a client is on its way to follow the job, so that early output is kept for it.
    pub followed: bool,
    /// When the job began to wait. The back end sets it again after staging.
    pub submitted: SystemTime,
}

impl Manifest {
    /// A manifest with a fresh secret and the job's own policy.
    pub fn new(job: Job, plan: Plan) -> Result<Self, Failure> {
        Ok(Self {
            application: String::new(),
            output: String::new(),
            policy: Policy::new(&job.options),
            job,
            plan,
            secret: Secret::random()?,
            followed: false,
            submitted: SystemTime::now(),
        })
    }

    /// The report of this job in a given status.
    pub fn report(&self, status: Status) -> Report {
        let output = Some(self.output.clone()).filter(|output| !output.is_empty());
        Report { application: self.application.clone(), name: self.job.name.clone(), output, status }
    }

    /// The ticket for one task on `host`, whose master listens at `master`.
    pub fn ticket(&self, attempt: u32, task: TaskId, host: &str, master: &str) -> Ticket {
        let (mut command, mut env) = (&self.job.command, self.job.env.clone());
        if let Some(role) = self.job.roles.get(&task.role) {
            env.0.extend(role.env.0.clone());
            if !role.command.is_empty() {
                command = &role.command;
            }
        }
        let size = self.job.roles.get(&task.role).map(|role| &role.request.size);
        Ticket {
            application: self.application.clone(),
            attempt,
            task,
            host: host.to_owned(),
            master: master.to_owned(),
            secret: self.secret.clone(),
            command: command.clone(),
            env,
            has_gpus: size.is_some_and(|size| size.get(crate::resource::GPU) > 0),
            tensorboard: match self.job.options.tensorboard {
                Some(TensorBoard::Workers) => task.role == Role::Worker,
                Some(TensorBoard::Job) => task.index == 0 && self.job.roles.keys().next() == Some(&task.role),
                None => false,
            },
            output: self.output.clone(),
            options: self.job.options.clone(),
        }
    }
}

/// All that a task's wrapper knows. The command and its environment come this way, so they never cross the
/// channel to the master.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    /// The application's id.
    pub application: String,
    /// The attempt, from 1.
    pub attempt: u32,
    /// Which task this is.
    pub task: TaskId,
    /// The name by which other tasks reach this node.
    pub host: String,
    /// The master's `host:port`.
    pub master: String,
    /// What opens the master's port.
    pub secret: Secret,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The user's variables.
    pub env: Env,
    /// Whether the task asked for a GPU.
    pub has_gpus: bool,
    /// Whether TensorBoard runs beside it.
    pub tensorboard: bool,
    /// Its `$YARNFIT_OUTPUT`.
    pub output: String,
    /// The job's options.
    pub options: Options,
}

/// The job's secret. `Debug` does not show it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secret(pub(super) [u8; 32]);

impl Secret {
    /// A new secret, from the operating system's generator.
    pub fn random() -> Result<Self, Failure> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| {
            Failure::new(
                format!("cannot make the job's secret: {error}"),
                "check that /dev/urandom can be read",
            )
        })?;
        Ok(Self(bytes))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
