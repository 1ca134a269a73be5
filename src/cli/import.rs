//! `yarnfit import`.

use std::path::Path;

use super::Exit;
use super::args::job::{JobArgs, Resolved};
use super::output::{self, Format};
use crate::diagnostic::{Error, Failure, Severity, printable};
use crate::job::file::to_toml;
use crate::report;

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// With json, the same keys and values as one JSON document
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    job: JobArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    // Paths stay as they were written, so that the result can be kept where the original is.
    let Resolved { job, mut remarks, not_ours } = args.job.resolve_from(Path::new(""))?;
    remarks.extend(not_ours.map(|reason| reason.severity(Severity::Warning)));
    if !remarks.is_empty() {
        output::tell(&report::diagnostics::human(&remarks));
    }
    let mut text = to_toml(&job);
    let has_paths = job.files.iter().chain(&job.archives).any(|attachment| !attachment.is_url());
    if let Some(file) = args.job.file.filter(|_| has_paths) {
        text.insert_str(
            0,
            &format!(
                "# Paths are relative to this file: keep it beside {}\n",
                printable(&file.to_string_lossy())
            ),
        );
    }
    match args.format {
        Format::Human => output::print(&text)?,
        Format::Json => {
            let unreadable =
                |error| Failure::new(format!("cannot turn the job into JSON: {error}"), "leave out --format");
            output::print_json(&text.parse::<toml::Table>().map_err(unreadable)?)?;
        }
    }
    Ok(Exit::Yes)
}
