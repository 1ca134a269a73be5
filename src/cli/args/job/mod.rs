//! A job from a file, from flags, or from both.

use std::ffi::OsString;

use crate::diagnostic::{Diagnostic, Error};
use crate::job::Job;

#[derive(clap::Args)]
#[command(next_help_heading = "Job")]
pub struct JobArgs {}

/// A job with what its file had to say.
pub struct Resolved {
    /// The job.
    pub job: Job,
    /// Warnings and notes about it.
    pub remarks: Vec<Diagnostic>,
    /// Why `submit` cannot launch it although `fit` can answer for it.
    pub not_ours: Option<Diagnostic>,
}

impl JobArgs {
    /// Reads JOB and lays the flags and `-- COMMAND` over it.
    pub fn resolve(&self) -> Result<Resolved, Error> {
        todo!()
    }
}

/// Rewrites the spellings that only hops-tensorflow had, where the parser cannot take them as they are.
pub fn respell(words: Vec<OsString>) -> Vec<OsString> {
    words
}
