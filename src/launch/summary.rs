//! A job's report, for people.

use std::collections::BTreeMap;

use super::Report;
use super::client::tagged;
use crate::coordinator::{Fault, TaskStatus};
use crate::diagnostic::{count, printable};
use crate::job::{Job, Role};
use crate::report::table;
use crate::resource::{MEMORY, display_amount};

/// How many tasks' lost files are named.
const MAX_LOSSES: usize = 5;

/// How a job ended: each role's memory beside what it asked for, what was lost, and the first failure.
pub fn summary(report: &Report, job: &Job) -> String {
    let status = &report.status;
    let mut text = String::new();
    if status.tasks.iter().any(|task| task.host.is_some()) {
        text += &format!("\n{}\n", roles_table(&status.tasks, job));
    }
    text += &losses(&status.tasks);
    if let Some(fault) = &status.failure {
        text += &failure(fault, &status.tasks);
    }
    if let Some(output) = &report.output {
        text += &format!("output: {}\n", printable(output));
    }
    text + &headline(report)
}

/// `mnist (application_1_0001) failed: worker:1 on n2 exited with status 1`.
pub fn headline(report: &Report) -> String {
    let status = &report.status;
    let verb = if status.state.is_final() { "" } else { "is " };
    let attempt = if status.attempt > 1 { format!(" in attempt {}", status.attempt) } else { String::new() };
    let why = status.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
    let line = format!("{} ({}) {verb}{}{attempt}{why}", report.name, report.application, status.state);
    printable(&line).into_owned() + "\n"
}

/// One row for each task.
pub fn tasks_table(tasks: &[TaskStatus]) -> String {
    let rows = tasks.iter().map(|task| {
        let code = task.exit_code.map(|code| code.to_string()).unwrap_or_default();
        let host = task.host.clone().unwrap_or_default();
        vec![task.id.to_string(), task.state.to_string(), code, host, memory(task.peak_memory_mb)]
    });
    table::plain(&["task", "state", "exit code", "host", "peak memory"], rows)
}

fn roles_table(tasks: &[TaskStatus], job: &Job) -> String {
    let row = |role: Role, asked: i64| {
        let tasks = tasks.iter().filter(|task| task.id.role == role);
        let mut states: BTreeMap<String, usize> = BTreeMap::new();
        tasks.clone().for_each(|task| *states.entry(task.state.to_string()).or_default() += 1);
        let states: Vec<_> = states.iter().map(|(state, number)| format!("{number} {state}")).collect();
        let peak = tasks.filter_map(|task| task.peak_memory_mb).max();
        vec![role.to_string(), states.join(", "), memory(peak), display_amount(MEMORY, asked)]
    };
    let rows = job.roles.iter().map(|(&role, spec)| row(role, spec.request.size.get(MEMORY)));
    table::plain(&["role", "tasks", "peak memory", "asked for"], rows)
}

fn memory(megabytes: Option<u64>) -> String {
    megabytes.map_or_else(|| "-".to_owned(), |megabytes| format!("{megabytes} MB"))
}

fn losses(tasks: &[TaskStatus]) -> String {
    let mut losers = tasks.iter().filter(|task| !task.lost_files.is_empty());
    let line = |task: &TaskStatus| format!("  {}: {}\n", task.id, printable(&task.lost_files.join(", ")));
    let named: String = losers.by_ref().take(MAX_LOSSES).map(line).collect();
    if named.is_empty() {
        return named;
    }
    let rest = Some(losers.count()).filter(|&rest| rest > 0);
    let rest =
        rest.map(|rest| format!("  and the files of {}\n", count(rest, "more task"))).unwrap_or_default();
    // A program that takes an HDFS URL for a path makes a folder of its scheme.
    let advice = match named.contains("hdfs:") {
        true => "$YARNFIT_OUTPUT is a URL: write to it with tf.io.gfile or hdfs dfs",
        false => "Write to $YARNFIT_OUTPUT to keep them",
    };
    format!("These files were lost with the working directories. {advice}.\n{named}{rest}\n")
}

fn failure(fault: &Fault, tasks: &[TaskStatus]) -> String {
    let mut text = String::new();
    if !fault.stderr.is_empty() {
        text += &format!("The last lines of the stderr of {}, which failed first:\n", fault.task);
        text += &(tagged(fault.task, &fault.stderr.join("\n")) + "\n");
    }
    if let Some(logs) = tasks.iter().find(|task| task.id == fault.task).and_then(|task| task.logs.as_ref()) {
        text += &format!("logs of {}: {}\n", fault.task, printable(logs));
    }
    text
}
