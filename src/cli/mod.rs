//! The command line. Each subcommand has one file; `args` holds the flags that several share.

mod args;
mod diff;
mod explain;
mod fit;
mod import;
mod kill;
mod logs;
mod output;
mod reference;
mod set;
mod show;
mod snapshot;
mod status;
mod submit;
mod validate;
mod versions;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::Error;

/// Runs the program on its arguments, the program's name first.
pub fn run(words: impl IntoIterator<Item = OsString>) -> Exit {
    let words = args::job::respell(words.into_iter().collect());
    let json = output::wants_json(&words);
    match Cli::try_parse_from(words) {
        Ok(cli) => cli.command.run().unwrap_or_else(|error| output::fail(&error, json)),
        Err(error) => output::usage(&error, json),
    }
}

const EXIT_CODES: &str = "Exit codes:
  0    yes, or done
  1    no: a file that Hadoop refuses, a job that does not fit
  2    no answer, and nothing was submitted
  3    the job ran, and failed or was killed
  4    the job was submitted, and may still be running
  130  submit was interrupted, and stopped the job";

/// Check YARN capacity-scheduler files, tell whether a job fits a queue, and launch it with no JVM
#[derive(Parser)]
#[command(name = "yarnfit", version, max_term_width = 100, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
// Only the flags of the subcommand that runs are built.
#[command(defer = true)]
enum Command {
    /// Tell whether the ResourceManager will start on a scheduler file, and all that is wrong with it
    Validate(validate::Args),
    /// Show what each queue really gets: its guarantee, its maximum, and what one user may hold
    Show(show::Args),
    /// Show what a change of scheduler settings does: who gains, who loses, which jobs stop fitting
    Diff(diff::Args),
    /// Change settings in a scheduler file and nothing else, and show what that does
    Set(set::Args),
    /// Tell whether every container of a job would be granted, which limit binds, and what would fit
    Fit(fit::Args),
    /// Check that a job fits, launch it, and follow it to its end
    Submit(submit::Args),
    /// Show where a job and its tasks stand, or list your jobs
    Status(status::Args),
    /// Print what a job's tasks have printed, during the job or after it
    Logs(logs::Args),
    /// Stop a job, giving its tasks time to checkpoint, and wait for that
    Kill(kill::Args),
    /// Print the live cluster as a file for --cluster
    Snapshot(snapshot::Args),
    /// Print another launcher's job as a job file
    Import(import::Args),
    /// Explain a rule that a diagnostic names, or list them all
    Explain(explain::Args),
    #[command(flatten)]
    Reference(reference::Command),
}

impl Command {
    fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Validate(args) => validate::run(args),
            Self::Show(args) => show::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Set(args) => set::run(args),
            Self::Fit(args) => fit::run(args),
            Self::Submit(args) => submit::run(args),
            Self::Status(args) => status::run(args),
            Self::Logs(args) => logs::run(args),
            Self::Kill(args) => kill::run(args),
            Self::Snapshot(args) => snapshot::run(args),
            Self::Import(args) => import::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Reference(command) => reference::run(command),
        }
    }
}

/// How the program ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The answer is yes, or the request was served.
    Yes = 0,
    /// The answer is no.
    No = 1,
    /// There is no answer, and nothing was submitted.
    NoAnswer = 2,
    /// The job ran, and failed or was killed.
    JobFailed = 3,
    /// The job was submitted, and may still be running.
    OutcomeUnknown = 4,
    /// `submit` was interrupted, and stopped the job.
    Interrupted = 130,
}

impl Exit {
    fn yes_if(answer: bool) -> Self {
        if answer { Self::Yes } else { Self::No }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_two_flags_clash() {
        super::Cli::command().debug_assert();
    }
}
