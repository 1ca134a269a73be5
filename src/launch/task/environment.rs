//! The command line and the variables that a task gets.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use super::hadoop;
use crate::job::Role;
use crate::job::spec::{ClusterSpec, SpecError, split_address};
use crate::launch::Ticket;

/// What is laid over the wrapper's own environment.
pub type Variables = BTreeMap<String, OsString>;

/// The task's command, with an interpreter before it if it starts with a Python file.
pub fn command_line(ticket: &Ticket) -> Vec<String> {
    let is_script = ticket.command.first().is_some_and(|program| program.ends_with(".py"));
    let python = is_script.then(|| ticket.options.python.clone().unwrap_or_else(|| "python3".to_owned()));
    python.into_iter().chain(ticket.command.iter().cloned()).collect()
}

/// The command that shows the job's output on `port`.
pub fn tensorboard_line(ticket: &Ticket, port: u16) -> Vec<String> {
    let program = match &ticket.options.python {
        Some(python) => vec![python.as_str(), "-m", "tensorboard.main"],
        None => vec!["tensorboard"],
    };
    let flags =
        [format!("--logdir={}", ticket.output), format!("--host={}", ticket.host), format!("--port={port}")];
    program.into_iter().map(str::to_owned).chain(flags).collect()
}

/// Ours, and then the user's, which win.
pub fn variables(ticket: &Ticket, spec: &ClusterSpec) -> Result<Variables, SpecError> {
    let ours = frameworks(ticket, spec)?.into_iter().map(|(name, value)| (name, value.into()));
    let mut variables: Variables = (ours.chain(hadoop::variables(|name| lookup(ticket, name))))
        .map(|(name, value)| (name.to_owned(), value))
        .collect();
    variables.extend(ticket.env.0.iter().map(|(name, value)| (name.clone(), value.into())));
    if !ticket.options.python_path.is_empty() {
        let here = env::current_dir().unwrap_or_default();
        let first = ticket.options.python_path.iter().map(|name| here.join(name).into_os_string());
        let entries: Vec<_> = first.chain(lookup(ticket, "PYTHONPATH")).collect();
        variables.insert("PYTHONPATH".to_owned(), entries.join(":".as_ref()));
    }
    Ok(variables)
}

/// The user's value of a variable, or else the node's. An empty one counts as none.
fn lookup(ticket: &Ticket, name: &str) -> Option<OsString> {
    let value = ticket.env.0.get(name).map(OsString::from).or_else(|| env::var_os(name));
    value.filter(|value| !value.is_empty())
}

fn frameworks(ticket: &Ticket, spec: &ClusterSpec) -> Result<Vec<(&'static str, String)>, SpecError> {
    let task = ticket.task;
    let chiefs = spec.instances(Role::Chief);
    let world = (chiefs + spec.instances(Role::Worker)).to_string();
    let mut variables = vec![
        ("YARNFIT_APPLICATION", ticket.application.clone()),
        ("YARNFIT_ATTEMPT", ticket.attempt.to_string()),
        ("YARNFIT_OUTPUT", ticket.output.clone()),
        // Python holds back what it prints to a pipe.
        ("PYTHONUNBUFFERED", "1".to_owned()),
        ("TF_CONFIG", spec.tf_config(task, ticket.options.protocol.as_deref())?),
        // Lets TensorFlow bind the port that the wrapper holds for it.
        ("TF_GRPC_REUSE_PORT", "true".to_owned()),
        // For scripts that were written for TonY.
        ("CLUSTER_SPEC", spec.seen_by(task).to_json()?),
        ("JOB_NAME", task.role.to_string()),
        ("TASK_INDEX", task.index.to_string()),
        ("TASK_NUM", world.clone()),
    ];
    // A task would otherwise take the memory of every GPU that it can see. Granted ones are YARN's to number.
    if !ticket.has_gpus {
        variables.push(("CUDA_VISIBLE_DEVICES", String::new()));
    }
    let rank = match task.role {
        Role::Chief => Some(0),
        Role::Worker => Some(chiefs + task.index),
        Role::Ps | Role::Evaluator => None,
    };
    let first = spec.chief().and_then(|chief| spec.address(chief));
    if let (Some(rank), Some(address), Some((host, port))) = (rank, first, first.and_then(split_address)) {
        variables.extend([
            ("MASTER_ADDR", host.to_owned()),
            ("MASTER_PORT", port.to_string()),
            ("RANK", rank.to_string()),
            ("LOCAL_RANK", "0".to_owned()),
            ("WORLD_SIZE", world.clone()),
            ("WORLD", world),
            ("INIT_METHOD", format!("tcp://{address}")),
        ]);
    }
    Ok(variables)
}
