//! `yarnfit status`.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::Exit;
use super::args::yarn::GatewayArgs;
use super::output::{self, Format};
use crate::diagnostic::{Error, Failure, printable};
use crate::launch::yarn::Gateway;
use crate::launch::{Report, summary};
use crate::report::table;
use crate::yarn::rpc::{self, ApplicationId};

/// How many jobs that have ended the table lists.
const RECENT: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The application's id [default: list your jobs]
    #[arg(value_name = "APP")]
    application: Option<ApplicationId>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    gateway: GatewayArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let mut gateway = args.gateway.open()?;
    match args.application {
        Some(job) => {
            let record = gateway.record(job)?;
            print(&record, &gateway.report(&record), args.format)?;
        }
        None => list(&gateway.jobs()?, args.format)?,
    }
    gateway.tidy();
    Ok(Exit::Yes)
}

/// Prints one job.
pub fn print(record: &rpc::Report, report: &Report, format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(&document(record, report));
    }
    let Report { application, name, output, status } = report;
    let mut lines =
        vec![format!("{name} ({application}) in {}: {}, {}", record.queue, status.state, age(record))];
    lines.extend(status.message.clone());
    lines.extend(output.as_ref().map(|output| format!("output: {output}")));
    lines.push(format!("tracking: {}", record.url));
    let text: String = lines.iter().map(|line| format!("{}\n", printable(line))).collect();
    let tasks = if status.tasks.is_empty() {
        String::new()
    } else {
        format!("\n{}", summary::tasks_table(&status.tasks))
    };
    output::print(&(text + &tasks))
}

fn list(records: &[rpc::Report], format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        let jobs: Vec<Value> =
            records.iter().map(|record| document(record, &Gateway::outline(record))).collect();
        return output::print_json(&json!({ "jobs": jobs }));
    }
    if records.is_empty() {
        return output::print("The ResourceManager remembers no job of yours.\n");
    }
    let (ended, live): (Vec<_>, Vec<_>) = records.iter().partition(|record| record.state.is_over());
    let older = ended.len().saturating_sub(RECENT);
    let rows = ended.into_iter().skip(older).chain(live).map(|record| {
        let state = Gateway::outline(record).status.state;
        vec![record.id.to_string(), record.name.clone(), record.queue.clone(), state.to_string(), age(record)]
    });
    let mut text = table::plain(&["application", "name", "queue", "state", "time"], rows);
    if older > 0 {
        text += &format!("and {older} older; --format json lists all\n");
    }
    output::print(&text)
}

fn document(record: &rpc::Report, report: &Report) -> Value {
    let time = |time| humantime::format_rfc3339_seconds(time).to_string();
    let mut document = json!(report);
    document["queue"] = json!(record.queue);
    document["tracking_url"] = json!(record.url);
    document["submitted"] = json!(time(record.started));
    document["finished"] = json!(record.finished.map(time));
    document
}

fn age(record: &rpc::Report) -> String {
    let span = |from: SystemTime, to: SystemTime| {
        humantime::format_duration(Duration::from_secs(to.duration_since(from).unwrap_or_default().as_secs()))
    };
    match record.finished {
        Some(end) => {
            format!("took {}, ended {} ago", span(record.started, end), span(end, SystemTime::now()))
        }
        None => format!("submitted {} ago", span(record.started, SystemTime::now())),
    }
}
