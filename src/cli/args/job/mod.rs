//! A job from a file, from flags, or from both.

mod flags;
mod hops;

use std::path::{Path, PathBuf};

pub use hops::respell;

use crate::diagnostic::{Error, Origin, Span};
use crate::job::draft::Draft;
pub use crate::job::draft::Resolved;
use crate::load;

#[derive(clap::Args)]
#[command(next_help_heading = "Job")]
pub struct JobArgs {
    /// A .toml job file, an Azkaban .job file or a tony.xml. Flags override it, and are enough alone
    #[arg(value_name = "JOB", help_heading = None::<&str>)]
    pub file: Option<PathBuf>,
    /// The program that each task runs, and its arguments. No shell reads them
    #[arg(value_name = "COMMAND", last = true, help_heading = None::<&str>)]
    command: Vec<String>,
    #[command(flatten)]
    flags: flags::Flags,
    #[command(flatten)]
    hops: hops::HopsArgs,
}

impl JobArgs {
    /// Reads JOB and lays the flags and `-- COMMAND` over it.
    pub fn resolve(&self) -> Result<Resolved, Error> {
        self.resolve_from(self.file.as_deref().map_or(Path::new(""), load::job::directory))
    }

    /// The same, with `prefix` before the file's relative paths.
    pub fn resolve_from(&self, prefix: &Path) -> Result<Resolved, Error> {
        let mut draft = match &self.file {
            Some(file) => load::job::draft(file, prefix)?,
            None => self.hops.defaults(),
        };
        draft.begin_flags();
        self.hops.apply(&self.flags, &self.command, &mut draft);
        self.flags.apply(&mut draft);
        if !self.hops.has_main() {
            self.set_command(&mut draft);
        }
        draft.finish()
    }

    fn set_command(&self, draft: &mut Draft) {
        if let Some(program) = self.command.first() {
            draft.set_command(None, self.command.clone(), &typed("COMMAND", program));
        }
    }
}

/// The place of a value on the command line.
fn typed(flag: &str, shown: &str) -> Origin {
    Origin { key: flag.into(), span: Span::detached(flag, shown) }
}
