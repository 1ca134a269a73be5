//! `yarnfit submit`.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::Exit;
use super::args::job::Resolved;
use super::args::yarn::YarnArgs;
use super::fit::Question;
use super::output::{self, Format};
use crate::coordinator::State;
use crate::diagnostic::{Error, Failure, printable};
use crate::fit::{Answer, Now, Verdict};
use crate::job::file::to_toml;
use crate::job::size::parse_time;
use crate::job::{Attachment, Job, Plan};
use crate::launch::client::{Follower, Outcome, Parting};
use crate::launch::{Manifest, Submitted, local, summary};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Run the tasks as processes on this machine, with no Hadoop
    #[arg(long)]
    local: bool,
    /// Return as soon as the job is accepted
    #[arg(long)]
    detach: bool,
    /// Print what would be submitted, with environment values hidden
    #[arg(long)]
    dry_run: bool,
    /// Launch only within the queue's guarantee
    #[arg(long, conflicts_with_all = ["allow_stall", "force"])]
    guaranteed: bool,
    /// Launch only if every container would be granted at once
    #[arg(long, conflicts_with = "force")]
    now: bool,
    /// Also launch a job whose fate depends on where its first containers land
    #[arg(long)]
    allow_stall: bool,
    /// Launch whatever the verdict
    #[arg(long)]
    force: bool,
    /// The time that tasks have between SIGTERM and SIGKILL [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_time, hide_short_help = true)]
    stop_grace: Option<Duration>,
    /// How long the evaluator may go on after training has ended [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = parse_time, hide_short_help = true)]
    evaluator_grace: Option<Duration>,
    /// With json, the tasks' output goes to stderr
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    yarn: YarnArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let job = launchable(args.question.job.resolve()?)?;
    let fit = args.check_fit(&job)?;
    if let Some(fit) = &fit {
        if let Some(why) = args.objection(&fit.answer) {
            return Ok(args.refuse(&job, fit, why)?);
        }
        output::tell(&fit.human());
    }
    let mut manifest = args.manifest(job, fit.as_ref().map(|fit| &fit.answer))?;
    if args.dry_run {
        return Ok(args.rehearse(manifest, fit.map(|fit| fit.json()))?);
    }
    let (follower, job) = args.launch(&mut manifest)?;
    output::tell(&format!("submitted {}\n", job.application()));
    let outcome = match args.detach {
        true => follower.detach(job, &manifest),
        false => follower.follow(job, &manifest, args.format == Format::Json),
    };
    Ok(args.conclude(outcome, &manifest.job))
}

/// The job, if it has all that a launch needs beyond what `fit` does.
fn launchable(Resolved { job, remarks, not_ours }: Resolved) -> Result<Job, Error> {
    if let Some(reason) = not_ours {
        return Err(reason.into());
    }
    if !remarks.is_empty() {
        output::tell(&report::diagnostics::human(&remarks));
    }
    if let Some((role, _)) =
        job.roles.iter().find(|(_, spec)| spec.command.is_empty() && job.command.is_empty())
    {
        let help =
            "give one after --, as in `yarnfit submit -- python3 train.py`, or as `command` in the job file";
        return Err(Failure::new(format!("the job has no command for its {role}"), help).into());
    }
    for attachment in job.files.iter().chain(&job.archives).filter(|attachment| !attachment.is_url()) {
        std::fs::metadata(&attachment.source).map_err(|error| {
            let help = "check the path; one in a job file is relative to that file";
            Failure::new(format!("cannot attach {}: {error}", attachment.source), help)
        })?;
    }
    if let Some(file) = forgotten_file(&job).map(printable) {
        output::tell(&format!(
            "warning: the command names {file}, which the tasks do not get; see --files\n"
        ));
    }
    if let Some(script) = forgotten_script(&job) {
        let message = format!("{script} is here, but would not be in the tasks' working directory");
        return Err(Failure::new(
            message,
            "attach it with --files, or as `files` in the job file, and call it by its name there",
        )
        .into());
    }
    Ok(job)
}

/// A Python script on this machine that a command starts by a relative path, and that no attachment brings.
fn forgotten_script(job: &Job) -> Option<&String> {
    let commands =
        job.roles.values().map(|role| if role.command.is_empty() { &job.command } else { &role.command });
    let mut scripts = commands
        .filter_map(|command| command.iter().find(|word| !word.contains("python") || word.ends_with(".py")));
    scripts.find(|script| {
        let path = Path::new(script);
        let is_attached =
            |attachment: &Attachment| path.strip_prefix(".").unwrap_or(path).starts_with(&attachment.name);
        script.ends_with(".py")
            && path.is_relative()
            && path.is_file()
            && !job.files.iter().chain(&job.archives).any(is_attached)
    })
}

/// A word of a command that is a file here, and will not be one in the tasks' directories.
fn forgotten_file(job: &Job) -> Option<&str> {
    let is_attached = |path: &Path| {
        let path = path.strip_prefix(".").unwrap_or(path);
        job.files.iter().chain(&job.archives).any(|attachment| path.starts_with(&attachment.name))
    };
    let words = job.command.iter().chain(job.roles.values().flat_map(|role| &role.command));
    let mut paths = words.map(Path::new).filter(|path| path.is_relative() && path.is_file());
    paths.find(|path| !is_attached(path))?.to_str()
}

impl Args {
    /// `None` if there is nothing to check against, and the job may go on without.
    fn check_fit(&self, job: &Job) -> Result<Option<report::fit::Report>, Error> {
        if self.local && !self.question.has_settings()? {
            return Ok(None);
        }
        match self.question.ask(job) {
            Err(Error::Failed(failure)) if self.force => {
                output::tell(&format!("warning: the fit is not checked: {}\n", printable(&failure.message)));
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }

    /// Why the job is not to be launched.
    fn objection(&self, answer: &Answer) -> Option<&'static str> {
        Some(match (answer.verdict, answer.now) {
            _ if self.force => return None,
            (Verdict::Never, _) => "it does not fit",
            (Verdict::Unknown, _) => "whether it fits is not known; --force submits it all the same",
            (Verdict::MayStall, _) if !self.allow_stall => {
                "it may stall; --allow-stall submits it all the same"
            }
            (Verdict::Borrows, _) if self.guaranteed => {
                "it needs more than the guarantee, and --guaranteed is given"
            }
            (_, None) if self.now => "--now needs the cluster's usage, from --rm or from a snapshot",
            (_, Some(Now::MayWait | Now::Waits)) if self.now => "it may have to wait, and --now is given",
            _ => return None,
        })
    }

    fn refuse(&self, job: &Job, fit: &report::fit::Report, why: &str) -> Result<Exit, Failure> {
        let mut document = json!({ "application": null, "name": job.name, "state": State::Refused });
        (document["message"], document["tasks"], document["fit"]) = (json!(why), json!([]), fit.json());
        let human = || format!("{}\n{} was not submitted: {why}\n", fit.human(), printable(&job.name));
        self.format.print(human, || document)?;
        Ok(if fit.answer.verdict == Verdict::Unknown { Exit::NoAnswer } else { Exit::No })
    }

    fn manifest(&self, job: Job, answer: Option<&Answer>) -> Result<Manifest, Failure> {
        let plan = answer.map_or_else(|| Plan::unordered(&job), |answer| answer.plan.clone());
        let mut manifest = Manifest::new(job, plan)?;
        manifest.followed = !self.detach;
        let policy = &mut manifest.policy;
        policy.queue = answer.filter(|_| !self.force).map(|answer| answer.queue.clone());
        policy.stop_grace = self.stop_grace.unwrap_or(policy.stop_grace);
        policy.evaluator_grace = self.evaluator_grace.unwrap_or(policy.evaluator_grace);
        Ok(manifest)
    }

    /// Prints the job as a job file, with every default filled in.
    fn rehearse(
        &self,
        Manifest { mut job, plan, .. }: Manifest,
        fit: Option<Value>,
    ) -> Result<Exit, Failure> {
        let variables = job.roles.values_mut().map(|role| &mut role.env).chain([&mut job.env]);
        variables.flat_map(|env| env.0.values_mut()).for_each(|value| "(hidden)".clone_into(value));
        let order: Vec<_> = plan.roles.iter().map(|role| role.role.name()).collect();
        let text = to_toml(&job);
        let table = text.parse::<toml::Table>().ok();
        let asked = printable(&plan.asked().to_string()).into_owned();
        self.format.print(
            || {
                format!(
                    "# Not submitted. It would ask for {asked}, in the order am, {}.\n{text}",
                    order.join(", ")
                )
            },
            || json!({ "application": null, "dry_run": true, "job": table, "order": order, "fit": fit }),
        )?;
        Ok(Exit::Yes)
    }

    /// Signals are taken over between staging, which they may simply cut short, and submitting.
    fn launch(&self, manifest: &mut Manifest) -> Result<(Follower, Box<dyn Submitted>), Error> {
        if self.local {
            let staged = local::stage(manifest)?;
            return Ok((Follower::new()?, staged.submit()?));
        }
        let Question { conf, conf_args, cluster, .. } = &self.question;
        // Standard input has been read, and has no site files beside it.
        let conf = conf.as_deref().filter(|conf| conf.as_os_str() != "-");
        let found = conf_args.find(conf)?.ok_or_else(|| {
            let help = "name the cluster's conf directory with --conf or $HADOOP_CONF_DIR, or use --local";
            Failure::new("there is no Hadoop configuration to submit with", help)
        })?;
        let staged = self.yarn.stage(&found.files, &cluster.trust, manifest)?;
        Ok((Follower::new()?, staged.submit(self.yarn.to_find_again(conf, conf_args))?))
    }

    fn conclude(&self, Outcome { report, parting, advice }: Outcome, job: &Job) -> Exit {
        advice.iter().for_each(|line| output::tell(&format!("{}\n", printable(line))));
        // The job was submitted, so the exit code must tell of it even if nothing can be printed.
        let _ = match (self.format, parting) {
            (Format::Json, _) => output::print_json(&report),
            (Format::Human, Parting::Ended | Parting::Interrupted) => {
                output::print(&summary::summary(&report, job))
            }
            (Format::Human, Parting::Detached) => output::print(&format!("{}\n", report.application)),
            (Format::Human, Parting::CutOff) => Ok(()),
        };
        match parting {
            Parting::Ended if report.status.state != State::Succeeded => Exit::JobFailed,
            Parting::Ended | Parting::Detached => Exit::Yes,
            Parting::Interrupted => Exit::Interrupted,
            Parting::CutOff => Exit::OutcomeUnknown,
        }
    }
}
