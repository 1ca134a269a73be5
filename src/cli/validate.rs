//! `yarnfit validate`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::args::cluster::{ClusterArgs, Situation};
use super::args::conf::ConfArgs;
use super::versions::Answers;
use super::{Exit, output};
use crate::cluster::Cluster;
use crate::conf::ConfSet;
use crate::diagnostic::{Diagnostic, Error, Failure, Findings, Rule, Severity};
use crate::lint;
use crate::queue::Scheduler;
use crate::report::diagnostics::{Outcome, Validation};
use crate::version::Version;

#[derive(clap::Args)]
pub struct Args {
    /// A scheduler file, a conf directory, or - for standard input [default: Hadoop's conf directory]
    #[arg(value_name = "CONF")]
    confs: Vec<PathBuf>,
    /// Ask instead whether a ResourceManager that runs OLD will refresh to CONF
    #[arg(long, value_name = "OLD")]
    from: Option<PathBuf>,
    /// Exit 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// Leave out the warnings and notes of this rule
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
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
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let allowed = args.allow.iter().map(|name| allowable(name)).collect::<Result<Vec<_>, _>>()?;
    let mut confs: Vec<_> = args.confs.iter().map(|conf| Some(conf.as_path())).collect();
    if confs.is_empty() {
        confs.push(None);
    }
    let mut validation = Validation { strict: args.strict, ..Validation::default() };
    for conf in confs {
        let (outcome, mut findings) = judge(&args, conf)?;
        lint::allow(&allowed, &mut findings);
        validation.add(outcome, findings);
    }
    match args.format {
        Format::Human => output::print(&validation.human()),
        Format::Json => output::print_json(&validation.json()),
        Format::Sarif => output::print_json(&validation.sarif()),
        Format::Github => output::print(&validation.github()),
    }?;
    Ok(validation.passes().map_or(Exit::NoAnswer, Exit::yes_if))
}

fn allowable(name: &str) -> Result<&'static Rule, Failure> {
    let rule = lint::rule(name)?;
    if rule.severity == Severity::Error {
        let message = format!("`{name}` is an error, and cannot be allowed");
        return Err(Failure::new(message, format!("`yarnfit explain {name}` says how to fix it")));
    }
    Ok(rule)
}

/// One version's answer on one CONF.
struct Answer {
    findings: Findings,
    /// After a refresh: whether a restart would take the files.
    restarts: Option<bool>,
    /// Whether the errors are OLD's, so that there is nothing to refresh.
    old_is_refused: bool,
}

/// Judges one CONF for each version that might be meant.
fn judge(args: &Args, conf: Option<&Path>) -> Result<(Outcome, Findings), Error> {
    let Situation { files, version, cluster, assumptions, .. } =
        args.cluster.situation_of(args.conf.load(conf)?, &args.conf)?;
    let old = args.from.as_deref().map(|old| args.conf.load_old(old, &files)).transpose()?;
    let [.., newest] = Version::ALL;
    let answers = Answers::ask(version, |asked| {
        answer(&files, old.as_ref(), cluster.as_ref(), asked, asked == version.unwrap_or(newest))
    });

    let agree = answers.agree(|answer| answer.findings.has_errors());
    let verdicts =
        answers.iter().map(|(version, answer)| (*version, !answer.findings.has_errors())).collect();
    let disputed = if agree { Vec::new() } else { disputed_errors(&answers) };
    let (version, Answer { mut findings, restarts, old_is_refused }) = answers.into_newest();
    if old_is_refused && agree {
        return Err(findings.diagnostics.into());
    }
    if !agree {
        findings.diagnostics.retain(|diagnostic| !diagnostic.is_error());
        findings.diagnostics.splice(..0, disputed);
    }
    assumptions.into_iter().for_each(|assumption| findings.assume(assumption));
    let conf =
        conf.map_or_else(|| files.scheduler.source.name().to_owned(), |conf| conf.display().to_string());
    Ok((Outcome { conf, version, verdicts, restarts, refresh: old.is_some() }, findings))
}

const NO_OLD: &str = "nothing starts on the --from file: ";

/// Asks one version. Warnings and notes are looked for only in the answer that is `printed`.
fn answer(
    files: &ConfSet,
    old: Option<&ConfSet>,
    cluster: Option<&Cluster>,
    version: Version,
    printed: bool,
) -> Answer {
    let plain = |findings| Answer { findings, restarts: None, old_is_refused: false };
    match old.map(|old| Scheduler::start(old, version)) {
        None if printed => plain(lint::validate(files, version, cluster)),
        None => plain(Scheduler::start(files, version).1),
        Some((_, mut findings)) if findings.has_errors() => {
            findings.diagnostics.retain(Diagnostic::is_error);
            findings.diagnostics.iter_mut().for_each(|error| error.message.insert_str(0, NO_OLD));
            Answer { old_is_refused: true, ..plain(findings) }
        }
        Some((running, _)) if printed => {
            let refresh = lint::validate_refresh(&running, files, cluster);
            Answer { restarts: Some(refresh.restarts), ..plain(refresh.findings) }
        }
        Some((running, _)) => plain(running.refresh(files, cluster.unwrap_or(&Cluster::default())).1),
    }
}

/// The errors of versions that disagree, each once, with the versions that give it.
fn disputed_errors(answers: &Answers<Answer>) -> Vec<Diagnostic> {
    let mut errors: Vec<(&Diagnostic, Vec<String>)> = Vec::new();
    let mut seen = rustc_hash::FxHashMap::default();
    for (version, answer) in answers.iter() {
        for error in answer.findings.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
            let index = *seen.entry((&error.message, &error.key)).or_insert(errors.len());
            match errors.get_mut(index) {
                Some((_, versions)) => versions.push(version.to_string()),
                None => errors.push((error, vec![version.to_string()])),
            }
        }
    }
    let with_versions = |(error, versions): (&Diagnostic, Vec<String>)| Diagnostic {
        message: format!("{} (on {} only)", error.message, versions.join(" and ")),
        ..error.clone()
    };
    errors.into_iter().map(with_versions).collect()
}
