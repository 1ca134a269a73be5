//! `yarnfit fit`.

mod question;
mod suppositions;

pub use question::Question;

use super::Exit;
use super::output::{self, Format};
use crate::diagnostic::Error;
use crate::fit::Verdict;
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Answer for every queue, one row each; exit 0 if the job fits any
    #[arg(long)]
    all_queues: bool,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    question: Question,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let resolved = args.question.job.resolve()?;
    output::tell(&report::diagnostics::human(&resolved.remarks));
    let report = if args.all_queues {
        match args.question.survey(&resolved.job)? {
            Ok(survey) => {
                args.format.print(|| survey.human(), || survey.json())?;
                return Ok(exit(survey.rows.iter().map(|(_, answer)| answer.verdict)));
            }
            Err(broken) => *broken,
        }
    } else {
        args.question.ask(&resolved.job)?
    };
    args.format.print(|| report.human(), || report.json())?;
    Ok(exit([report.answer.verdict]))
}

fn exit(verdicts: impl IntoIterator<Item = Verdict>) -> Exit {
    let verdicts: Vec<Verdict> = verdicts.into_iter().collect();
    let any_yes = verdicts.iter().any(|verdict| verdict.is_yes());
    if !any_yes && verdicts.contains(&Verdict::Unknown) { Exit::NoAnswer } else { Exit::yes_if(any_yes) }
}
