//! `yarnfit show`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::args::cluster::{ClusterArgs, Network, Situation};
use super::args::conf::ConfArgs;
use super::versions::Answers;
use super::{Exit, output};
use crate::diagnostic::{Assumption, Diagnostic, Error, Failure, Findings, closest};
use crate::queue::{QueueId, Scheduler};
use crate::report::diagnostics::{Outcome, Validation};
use crate::report::show::Overview;

#[derive(clap::Args)]
pub struct Args {
    /// A scheduler file, a conf directory, or - for standard input [default: Hadoop's conf directory]
    #[arg(value_name = "CONF")]
    path: Option<PathBuf>,
    /// Say where each figure of this queue comes from; in a picture, draw only its part of the tree
    #[arg(long)]
    queue: Option<String>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    conf: ConfArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// For people
    #[default]
    Human,
    /// Exactly one JSON document
    Json,
    /// A picture
    Svg,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let situation = args.cluster.situation(&args.conf, args.path.as_deref(), Network::OnRequest)?;
    let answers = Answers::ask(situation.version, |version| Scheduler::start(&situation.files, version));
    if !situation.running && answers.iter().any(|(_, (_, findings))| findings.has_errors()) {
        return refuse(&situation, &answers, args.format);
    }
    let (_, (scheduler, mut findings)) = answers.into_newest();
    situation.assumptions.into_iter().for_each(|assumption| findings.assume(assumption));
    if situation.calculator_unknown {
        let needs = "as taken here, or the limits on one user and on AMs differ";
        findings.assume(Assumption::new("yarn.scheduler.capacity.resource-calculator", needs));
    }
    let queue = args.queue.map(|name| find(&scheduler, &name)).transpose()?;
    let overview = Overview::new(&scheduler, situation.cluster.as_ref(), findings.assumptions);
    match (args.format, queue) {
        (Format::Human, None) => output::print(&overview.human()),
        (Format::Human, Some(queue)) => output::print(&overview.human_queue(queue)),
        (Format::Json, _) => output::print_json(&overview.json(queue)),
        (Format::Svg, _) => output::print(&overview.svg(queue.unwrap_or(QueueId::ROOT))),
    }?;
    Ok(Exit::Yes)
}

/// Prints the errors of the newest version that refuses the file, and which versions do.
fn refuse(
    situation: &Situation,
    answers: &Answers<(Scheduler, Findings)>,
    format: Format,
) -> Result<Exit, Error> {
    let mut validation = Validation::default();
    if let Some((version, (_, findings))) =
        answers.iter().filter(|(_, (_, findings))| findings.has_errors()).last()
    {
        let verdicts =
            answers.iter().map(|(version, (_, findings))| (*version, !findings.has_errors())).collect();
        let conf = situation.files.scheduler.source.name().to_owned();
        let mut errors = findings.clone();
        errors.diagnostics.retain(Diagnostic::is_error);
        validation.add(Outcome { conf, version: *version, verdicts, refresh: false, restarts: None }, errors);
    }
    match format {
        Format::Human => output::print(&validation.human())?,
        Format::Json => output::print_json(&validation.json())?,
        Format::Svg => output::tell(&validation.human()),
    }
    Ok(validation.passes().map_or(Exit::NoAnswer, Exit::yes_if))
}

fn find(scheduler: &Scheduler, name: &str) -> Result<QueueId, Failure> {
    scheduler.find(name).ok_or_else(|| {
        let namesakes: Vec<_> = scheduler
            .queues
            .iter()
            .filter(|queue| queue.name() == name)
            .map(|queue| &*queue.path)
            .take(5)
            .collect();
        if !namesakes.is_empty() {
            let help = format!("give a full path, such as {}", namesakes.join(" or "));
            return Failure::new(format!("several queues are named `{name}`"), help);
        }
        let help = match closest(name, scheduler.queues.iter().flat_map(|queue| [&queue.path, queue.name()]))
        {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "without --queue, `show` lists them all".to_owned(),
        };
        Failure::new(format!("there is no queue `{name}`"), help)
    })
}
