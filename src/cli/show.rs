//! `yarnfit show`.

use std::path::PathBuf;

use super::Exit;
use super::args::cluster::{ClusterArgs, Network};
use super::args::conf::ConfArgs;
use super::output::{self, Format};
use super::versions::Answers;
use crate::diagnostic::Error;
use crate::queue::Scheduler;

/// Show what each queue really gets
#[derive(clap::Args)]
pub struct Args {
    /// A scheduler file, a Hadoop conf directory, or - for standard input
    #[arg(value_name = "CONF")]
    path: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    conf: ConfArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let situation = args.cluster.situation(&args.conf, args.path.as_deref(), Network::OnRequest)?;
    let answers = Answers::ask(situation.version, |version| Scheduler::start(&situation.files, version));
    let (version, (scheduler, findings)) = answers.into_newest();
    if findings.has_errors() && !situation.running {
        output::fail(&findings.diagnostics.into(), args.format == Format::Json);
        return Ok(Exit::No);
    }
    let limits = scheduler.limits(&situation.cluster.unwrap_or_default());
    let types = &scheduler.global.types;
    let mut rows = Vec::new();
    for partition in &limits.partitions {
        for (queue, effective) in scheduler.queues.iter().zip(&partition.queues) {
            let (min, max) = (types.amounts(&effective.min), types.amounts(&effective.max));
            rows.push(
                serde_json::json!({"path": queue.path, "partition": partition.label, "min": min, "max": max}),
            );
        }
    }
    output::print_json(&serde_json::json!({"hadoop": version, "queues": rows}))?;
    Ok(Exit::Yes)
}
