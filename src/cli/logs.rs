//! `yarnfit logs`.

use std::io::{self, Read, Write};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::Exit;
use super::args::yarn::GatewayArgs;
use super::output::{self, Format};
use crate::diagnostic::{Error, Failure, printable};
use crate::job::spec::TaskId;
use crate::launch::client::tagged;
use crate::launch::summary;
use crate::launch::yarn::{ContainerLog, Gateway, Reader};
use crate::yarn::rpc::ApplicationId;

/// How much of each file's end a JSON document holds, in bytes.
const MOST_JSON_BYTES: u64 = 1 << 20;
/// The shortest and the longest pause of `--follow`. It grows while nothing is printed.
const PAUSES: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(3));

#[derive(clap::Args)]
pub struct Args {
    /// The application's id
    #[arg(value_name = "APP")]
    application: ApplicationId,
    /// Go on until the job ends. Ctrl-C does not stop the job
    #[arg(short, long)]
    follow: bool,
    /// Only this task, such as worker:0; `am` is the application master
    #[arg(long, value_name = "TASK", value_parser = parse_subject)]
    task: Option<Subject>,
    /// With json, the last MiB of each file; what --follow prints then goes to stderr
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    gateway: GatewayArgs,
}

/// A task, or with `None` the application master.
#[derive(Clone, Copy)]
struct Subject(Option<TaskId>);

fn parse_subject(text: &str) -> Result<Subject, String> {
    if text == "am" { Ok(Subject(None)) } else { text.parse().map(|task| Subject(Some(task))) }
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let mut gateway = args.gateway.open()?;
    let mut reader = Reader::new(args.application, args.task.map(|Subject(task)| task));
    if args.follow || args.format == Format::Human {
        args.stream(&mut gateway, &mut reader)?;
    }
    if args.format == Format::Json {
        let record = gateway.record(args.application)?;
        reader.discover(&gateway.logs, &record)?;
        let logs: Vec<Value> = reader.containers().map(|log| document(&gateway, log)).collect();
        let state = Gateway::outline(&record).status.state;
        output::print_json(&json!({ "application": args.application, "state": state, "logs": logs }))?;
    }
    gateway.tidy();
    Ok(Exit::Yes)
}

impl Args {
    fn stream(&self, gateway: &mut Gateway, reader: &mut Reader) -> Result<(), Failure> {
        let mut out: Box<dyn Write> =
            if self.format == Format::Json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
        let (mut pause, mut has_warned) = (PAUSES.0, false);
        loop {
            // The state is read first, so that a job that is over has nothing more to print afterwards.
            let record = gateway.record(self.application)?;
            let is_last = record.state.is_over() || !self.follow;
            let found = reader.discover(&gateway.logs, &record);
            pause = PAUSES.1.min(pause * 5 / 4);
            let printed = reader.read(&gateway.logs, is_last, &mut |log, text| {
                pause = PAUSES.0;
                out.write_all(tagged(log.label(), text).as_bytes())
            });
            match printed {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
                Err(error) => {
                    return Err(Failure::new(
                        format!("cannot print the logs: {error}"),
                        "check where they go",
                    ));
                }
                Ok(()) if is_last => {
                    found.and_then(|()| reader.check_whole())?;
                    if self.follow || reader.containers().next().is_none() {
                        output::tell(&summary::headline(&Gateway::outline(&record)));
                    }
                    return Ok(());
                }
                Ok(()) => {}
            }
            if let Err(failure) = found
                && !std::mem::replace(&mut has_warned, true)
            {
                output::tell(&format!("warning: {}; still trying\n", printable(&failure.message)));
            }
            gateway.be_patient();
            thread::sleep(pause);
        }
    }
}

/// A file that is nowhere to be had is null.
fn document(gateway: &Gateway, log: &ContainerLog) -> Value {
    let mut document = json!({
        "role": log.task.map_or("am", |task| task.role.name()),
        "index": log.task.map_or(0, |task| task.index),
        "attempt": log.attempt,
        "container": log.container,
    });
    for name in ["stdout", "stderr"] {
        let (mut bytes, file) = (Vec::new(), gateway.logs.tail(log, name, Some(MOST_JSON_BYTES)));
        let skipped = file.and_then(|mut file| file.bytes.read_to_end(&mut bytes).ok().map(|_| file.start));
        document[name] = json!(skipped.map(|_| String::from_utf8_lossy(&bytes)));
        document[format!("{name}_skipped_bytes")] = json!(skipped);
    }
    document
}
