//! Which files are read, and whose behaviour is predicted.

use std::path::{Path, PathBuf};

use crate::conf::ConfSet;
use crate::diagnostic::{Error, Findings};
use crate::version::Version;

#[derive(clap::Args)]
#[command(next_help_heading = "Configuration")]
pub struct ConfArgs {
    /// Also read this site file
    #[arg(long, value_name = "FILE")]
    pub site: Vec<PathBuf>,
    /// Override a setting
    #[arg(short = 'D', value_name = "KEY=VALUE")]
    pub define: Vec<String>,
    /// Predict this Hadoop version: 3.3, 3.4, 3.5 or a full one such as 3.4.1
    #[arg(long, value_name = "VERSION", env = "YARNFIT_HADOOP")]
    pub hadoop: Option<String>,
}

/// What was found where a CONF was looked for.
pub struct Found {
    /// The files. `files.scheduler` is an empty document unless `has_scheduler`.
    pub files: ConfSet,
    /// Whether there is a scheduler file.
    pub has_scheduler: bool,
    /// Whether the user named the scheduler file itself, not a directory.
    pub named_file: bool,
}

impl ConfArgs {
    /// Reads CONF, or the default conf directory. `None` if no CONF is given and no default exists.
    pub fn find(&self, _conf: Option<&Path>) -> Result<Option<Found>, Error> {
        todo!()
    }

    /// Like `find`, but a scheduler file must be there.
    pub fn load(&self, _conf: Option<&Path>) -> Result<ConfSet, Error> {
        todo!()
    }

    /// Reads OLD. With no site files beside it, it gets those of `new`.
    pub fn load_old(&self, _old: &Path, _new: &ConfSet) -> Result<ConfSet, Error> {
        todo!()
    }

    /// The version from the flag or variable, else from `live` (a release), else from `$HADOOP_HOME`.
    pub fn version(&self, _live: Option<&str>, _findings: &mut Findings) -> Result<Option<Version>, Error> {
        todo!()
    }
}
