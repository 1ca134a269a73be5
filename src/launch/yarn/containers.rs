//! What goes into a container, and how the process there reads it back.
//!
//! YARN's launch script escapes nothing and stays on the node's disk. So its command is a constant, and all
//! else is a secret key in the container's token file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Failure;
use crate::job::Env;
use crate::launch::{Manifest, Ticket};
use crate::stage::{BINARY, Layout, Payload, is_special_to_yarn};
use crate::yarn::Location;
use crate::yarn::rpc::{Credentials, LaunchContext, LocalResource, Settings, Token};

const KEY: &str = "yarnfit";
/// The variables from which a node learns that it should start Docker, and how.
const RUNTIME_PREFIX: &str = "YARN_CONTAINER_RUNTIME_";

/// All that the client tells the master.
#[derive(Serialize, Deserialize)]
pub struct Briefing {
    pub manifest: Manifest,
    pub payload: Payload,
    pub settings: Settings,
    /// The ResourceManagers' addresses for masters.
    pub schedulers: Vec<String>,
    /// `http` or `https`, for the nodes' web servers.
    pub web_scheme: String,
    pub user: String,
    /// Where the user's staging area is.
    pub home: Location,
}

/// All that the master tells a task's wrapper.
#[derive(Serialize, Deserialize)]
struct Assignment {
    ticket: Ticket,
    layout: Layout,
}

impl Briefing {
    /// How the master is started. Of the job's files it needs only the binary.
    pub fn launch(&self, tokens: Vec<Token>) -> Result<LaunchContext, Failure> {
        let mut files = self.payload.files.clone();
        files.retain(|name, _| name == BINARY);
        context(super::MASTER_COMMAND, self, &self.manifest.job.env, files, tokens)
    }
}

/// How a task's wrapper is started.
pub fn task_launch(ticket: Ticket, payload: &Payload, tokens: Vec<Token>) -> Result<LaunchContext, Failure> {
    let assignment = Assignment { ticket, layout: payload.layout.clone() };
    context(super::TASK_COMMAND, &assignment, &assignment.ticket.env, payload.files.clone(), tokens)
}

/// Runs the task of the container that this process is in. Returns the status to exit with.
pub fn task() -> Result<i32, Failure> {
    let (Assignment { ticket, layout }, _) = receive()?;
    layout.install(Path::new(".")).map_err(|error| {
        Failure::new(format!("cannot put the job's files in place: {error}"), "check the node's local disks")
    })?;
    crate::launch::task::run(&ticket, &log_directory()?)
}

fn context(
    subcommand: &str,
    data: &impl Serialize,
    env: &Env,
    files: BTreeMap<String, LocalResource>,
    tokens: Vec<Token>,
) -> Result<LaunchContext, Failure> {
    let data = serde_json::to_vec(data).map_err(|error| {
        Failure::new(format!("cannot encode the job: {error}"), "check this machine's clock")
    })?;
    let mut credentials = Credentials::from(tokens);
    credentials.add_secret_key(KEY, data);
    let command = format!("{BINARY} {subcommand} 1>><LOG_DIR>/stdout 2>><LOG_DIR>/stderr");
    Ok(LaunchContext { command, env: runtime_variables(env)?, files, credentials })
}

/// The only variables that go in a launch script.
pub fn runtime_variables(env: &Env) -> Result<BTreeMap<String, String>, Failure> {
    let chosen = env.0.iter().filter(|(name, _)| name.starts_with(RUNTIME_PREFIX));
    let checked = chosen.map(|(name, value)| {
        if value.contains(is_special_to_yarn)
            || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        {
            let help = "leave out quotes, $, backticks, backslashes, braces, < and line breaks";
            return Err(Failure::new(
                format!("YARN's launch script would misread the variable {name}"),
                help,
            ));
        }
        Ok((name.clone(), value.clone()))
    });
    checked.collect()
}

/// What was sent to the container that this process is in, and the container's tokens.
pub fn receive<T: DeserializeOwned>() -> Result<(T, Vec<Token>), Failure> {
    let path = variable("HADOOP_TOKEN_FILE_LOCATION")?;
    let unusable = |cause: String| {
        let help = "--node-binary must be the same version of yarnfit as the one that submits";
        Failure::new(format!("cannot read the job from {path}: {cause}"), help)
    };
    let credentials =
        Credentials::read_token_file(Path::new(&path)).map_err(|error| unusable(error.to_string()))?;
    // Serde's own message may quote a value.
    let data = serde_json::from_slice(credentials.secret_key(KEY).unwrap_or_default())
        .map_err(|error| unusable(format!("it is not understood at byte {}", error.column())))?;
    Ok((data, credentials.tokens().to_vec()))
}

/// A variable that the NodeManager sets.
pub fn variable(name: &str) -> Result<String, Failure> {
    std::env::var(name)
        .map_err(|_| Failure::new(format!("{name} is not set"), "only YARN runs this subcommand"))
}

/// Where the container's `stdout` and `stderr` are. With several log disks that is not always the first.
pub fn log_directory() -> Result<PathBuf, Failure> {
    let all = variable("LOG_DIRS")?;
    let chosen = all.split(',').find(|directory| Path::new(directory).join("stdout").exists());
    Ok(chosen.or(all.split(',').next()).unwrap_or_default().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn env(name: &str, value: &str) -> Env {
        Env([(name.to_owned(), value.to_owned()), ("PASSWORD".to_owned(), "$(x)".to_owned())].into())
    }

    #[test]
    fn only_the_runtime_variables_go_in_a_launch_script() {
        let name = "YARN_CONTAINER_RUNTIME_DOCKER_MOUNTS";
        let chosen = runtime_variables(&env(name, "/a b:/a:ro,/c:/c:rw")).unwrap();
        assert_eq!(chosen.keys().collect::<Vec<_>>(), [name]);
    }

    #[test]
    fn one_that_the_script_would_misread_is_refused_and_not_shown() {
        for value in ["$(hidden)", "hidden\"", "{{hidden}}", "hidden\n"] {
            let failure = runtime_variables(&env("YARN_CONTAINER_RUNTIME_TYPE", value)).unwrap_err();
            assert!(!failure.message.contains("hidden"));
        }
        assert!(runtime_variables(&env("YARN_CONTAINER_RUNTIME_A;b", "c")).is_err());
    }
}
