//! `yarnfit diff`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::args::cluster::{ClusterArgs, Situation};
use super::args::conf::ConfArgs;
use super::args::user::UserArgs;
use super::versions::Answers;
use super::{Exit, output};
use crate::conf::{ConfSet, PREFIX, Setting, View};
use crate::diagnostic::{Assumption, Diagnostic, Error, Findings, Severity};
use crate::diff::{JobChange, JobEffect, Question, Verdict};
use crate::load;
use crate::queue::Scheduler;
use crate::report::diff::{Report, in_words};
use crate::resource::Calculator;
use crate::version::Version;

#[derive(clap::Args)]
pub struct Args {
    /// The settings before: a file, a conf directory, - or a ResourceManager's URL
    old: PathBuf,
    /// The settings after: a file, a conf directory or -
    new: PathBuf,
    /// Tell whether this job still fits
    #[arg(long, value_name = "JOB")]
    job: Vec<PathBuf>,
    #[command(flatten)]
    user: UserArgs,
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
    /// For a comment on a pull request
    Markdown,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let jobs = args.job.iter().map(|job| Ok(load::job::read(job)?.job)).collect::<Result<Vec<_>, Error>>()?;
    let (mut old, new) = sides(&args)?;
    if old.calculator_unknown {
        suppose_calculator(&mut old, &new);
    }
    let (user, groups) = if jobs.is_empty() && !args.user.is_given() {
        Default::default()
    } else {
        args.user.resolve(&new, || true)?
    };
    old.assumptions.extend(groups);
    let question = Question {
        old: &old.files,
        old_is_live: old.running,
        new: &new,
        cluster: old.cluster.as_ref(),
        jobs: &jobs,
        user: &user,
    };
    let (mut report, exit) = ask(&question, &old, exit);
    if !report.diff.verdict.old_starts {
        let (_, findings) = Scheduler::start(&old.files, report.diff.version);
        let errors = findings.diagnostics.into_iter().filter(Diagnostic::is_error);
        let marked =
            errors.map(|error| Diagnostic { message: format!("in OLD, {}", error.message), ..error });
        report.diff.findings.diagnostics.extend(marked);
    }
    match args.format {
        Format::Human => output::print(&report.human()),
        Format::Json => output::print_json(&report.json()),
        Format::Markdown => output::print(&report.markdown()),
    }?;
    Ok(exit)
}

/// Answers for the version of the `situation`, or for all. `judge` says what an answer comes to.
pub(super) fn ask(
    question: &Question,
    situation: &Situation,
    judge: fn(Verdict, &[JobChange]) -> Exit,
) -> (Report, Exit) {
    let [.., newest] = Version::ALL;
    let mut diff = question.answer(situation.version.unwrap_or(newest));
    situation.assumptions.iter().for_each(|assumption| diff.findings.assume(assumption.clone()));
    if judge(diff.verdict, &[]) == Exit::Yes {
        // Of a start and a refresh, only the one that was not asked about is refused.
        diff.findings.diagnostics.iter_mut().for_each(|it| it.severity = it.severity.min(Severity::Warning));
    }
    let answers = Answers::ask(situation.version, |version| {
        let (verdict, jobs) = if version == diff.version {
            (diff.verdict, diff.jobs.clone())
        } else {
            question.verdict(version)
        };
        let stops = jobs.iter().any(|job| job.effect == JobEffect::StopsFitting);
        (judge(verdict, &jobs), if stops { "would not fit all the jobs" } else { in_words(verdict) })
    });
    let mut report = Report { diff, has_cluster: question.cluster.is_some(), disagreement: Vec::new() };
    if answers.agree(|&(exit, _)| exit == Exit::Yes) {
        return (report, answers.into_newest().1.0);
    }
    report.disagreement = answers.iter().map(|&(version, (_, words))| (version, words)).collect();
    (report, Exit::NoAnswer)
}

fn exit(verdict: Verdict, jobs: &[JobChange]) -> Exit {
    match jobs.iter().map(|job| job.effect).max() {
        _ if !verdict.refreshes => Exit::No,
        Some(JobEffect::StopsFitting) => Exit::No,
        Some(JobEffect::Unknown) => Exit::NoAnswer,
        Some(JobEffect::Unharmed) | None => Exit::Yes,
    }
}

/// OLD on the cluster of the question, and NEW. A side with no site files gets the other's.
fn sides(args: &Args) -> Result<(Situation, ConfSet), Error> {
    let new = args.conf.load(Some(&args.new))?;
    let mut old = match url(&args.old) {
        Some(url) => args.cluster.running_at(url, Some(&new), &args.conf)?,
        None => args.cluster.situation_of(args.conf.load_old(&args.old, &new)?, &args.conf)?,
    };
    if old.running
        && (!args.cluster.nodes.is_empty() || args.cluster.cluster.is_some() || args.cluster.rm.is_some())
    {
        old.cluster = args.cluster.situation_of(new.clone(), &args.conf)?.cluster;
    }
    if new.has_site_files() || !old.files.has_site_files() {
        return Ok((old, new));
    }
    old.assumptions.push(Assumption::new(new.scheduler.source.name(), "the site settings of OLD"));
    let new = ConfSet { scheduler: new.scheduler, files: new.files, ..old.files.clone() };
    Ok((old, new))
}

/// Takes a ResourceManager that does not tell its calculator to have NEW's.
fn suppose_calculator(old: &mut Situation, new: &ConfSet) {
    let key = format!("{PREFIX}resource-calculator");
    let conf = new.view(View::Start);
    let setting = conf.get(&key, &mut Findings::default());
    let class = setting.as_ref().map_or(Calculator::Memory.class(), Setting::trimmed);
    old.files = old.files.with("NEW", [(&key, class)]);
    old.assumptions.push(Assumption::new(format!("{key} on the ResourceManager"), class));
}

fn url(word: &Path) -> Option<&str> {
    word.to_str().filter(|word| word.starts_with("http://") || word.starts_with("https://"))
}
