//! Other tools' job formats, translated into a job.
//!
//! An importer takes the keys that it honours out of a file's settings and says them to a
//! [`Draft`]. Every key that is left over is then accounted for: none is dropped unseen.

mod azkaban;
mod settings;
mod spark;
mod tony;

use std::path::Path;

use crate::conf;
use crate::diagnostic::{Findings, rules};
use crate::job::draft::Draft;

rules! {
    UNSUPPORTED: Error "import-unsupported", "Another launcher's job has a setting that yarnfit does not honour",
        "The setting would change what runs or where, so dropping it would run a different job. Remove it, \
         or run `yarnfit import` on the file without it and carry on from the job file that this prints.";
    AMBIGUOUS: Error "import-ambiguous", "Another launcher's job can be read in two ways",
        "Two keys give one setting different values, or a flag after `--args` could belong to yarnfit or to \
         the script. yarnfit does not guess: remove one of the keys, or move the flag.";
    VARIABLE: Error "import-variable", "A value uses a variable that its file does not define",
        "Azkaban takes `${name}` from other files of the project and from the running flow, and TonY from the \
         machine. yarnfit has only the one file: define the variable in it, or write the value out.";
    IGNORED: Warning "import-ignored", "A setting of another launcher is not taken as that launcher takes it",
        "The setting concerns only the other launcher's own workings, or that launcher ignores it too. The \
         job's containers and commands are the same without it.";
    SPARK: Error "spark-job", "A Spark job is launched by spark-submit",
        "`fit` answers for the driver and the executors of an Azkaban job of `type=spark`, overhead \
         included. Only Spark can launch them.";
}

/// The formats of job files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Our own.
    Toml,
    /// An Azkaban `.job` file, of any dialect.
    Azkaban,
    /// A `tony.xml`.
    Tony,
}

impl Format {
    /// The format that a file's extension names. Failing that, as for a pipe, the one that it looks like.
    pub fn of(path: &Path, bytes: &[u8]) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => Self::Toml,
            Some("job" | "properties") => Self::Azkaban,
            Some("xml") => Self::Tony,
            _ => Self::of_text(conf::decode("", bytes, &mut Findings::default()).text()),
        }
    }

    fn of_text(text: &str) -> Self {
        let is_type = |line: &str| {
            line.split(['=', ':']).next().map(str::trim) == Some("type") && !line.contains(['"', '\''])
        };
        match () {
            () if text.trim_start().starts_with('<') => Self::Tony,
            () if text.lines().any(is_type) => Self::Azkaban,
            () => Self::Toml,
        }
    }

    /// Tells `draft` what the file called `name` says, and what is wrong with it.
    pub fn read(self, name: &str, bytes: &[u8], project: &dyn Project, draft: &mut Draft) {
        let mut findings = Findings::default();
        match self {
            Self::Tony => tony::read(conf::Document::from_xml(name, bytes, &conf::NoFiles), project, draft),
            Self::Azkaban | Self::Toml => {
                let source = conf::decode(name, bytes, &mut findings);
                match findings.diagnostics.pop() {
                    Some(not_text) => {
                        draft.conceal(source.span(0..source.text().len()));
                        draft.report(not_text);
                    }
                    None if self == Self::Toml => crate::job::file::read(&source, draft),
                    None => azkaban::read(&source, project, draft),
                }
            }
        }
    }
}

/// The directory that a job file is in. TonY ships what a directory holds, not the directory.
pub trait Project {
    /// What the directory at `path` holds; `None` if there is no such directory.
    fn list(&self, path: &str) -> Option<Vec<Listed>>;
}

/// One entry of a directory.
#[derive(Clone, Debug)]
pub struct Listed {
    /// Its name there.
    pub name: String,
    /// Whether it is a directory itself.
    pub is_directory: bool,
}
