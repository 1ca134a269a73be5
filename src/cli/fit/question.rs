//! The question that `fit` answers and `submit` asks first.

use std::path::PathBuf;

use super::suppositions::Suppositions;
use crate::cli::args::cluster::{ClusterArgs, Network};
use crate::cli::args::conf::ConfArgs;
use crate::cli::args::job::JobArgs;
use crate::cli::args::user::UserArgs;
use crate::diagnostic::Error;
use crate::job::Job;
use crate::queue::User;
use crate::report::fit::{Report, Survey};

#[derive(clap::Args)]
pub struct Question {
    #[command(flatten)]
    pub job: JobArgs,
    #[command(flatten)]
    user: UserArgs,
    /// A scheduler file, a conf directory, or - for standard input [default: Hadoop's conf directory]
    #[arg(long, value_name = "CONF", help_heading = "Configuration")]
    pub conf: Option<PathBuf>,
    #[command(flatten)]
    pub conf_args: ConfArgs,
    #[command(flatten)]
    pub cluster: ClusterArgs,
}

impl Question {
    /// Whether there are settings anywhere to check a job against.
    pub fn has_settings(&self) -> Result<bool, Error> {
        let named = self.conf.is_some() || self.cluster.rm.is_some() || self.cluster.cluster.is_some();
        Ok(named || self.conf_args.find(None)?.is_some())
    }

    /// The answer for the job's own queue.
    pub fn ask(&self, job: &Job) -> Result<Report, Error> {
        let (suppositions, user) = self.prepare(job)?;
        Ok(suppositions.report(job, &user))
    }

    /// The answer for every queue, or the one report on settings that no ResourceManager starts on.
    pub(super) fn survey(&self, job: &Job) -> Result<Result<Survey, Box<Report>>, Error> {
        let (suppositions, user) = self.prepare(job)?;
        Ok(suppositions.survey(job, &user).ok_or_else(|| Box::new(suppositions.report(job, &user))))
    }

    fn prepare(&self, job: &Job) -> Result<(Suppositions, User), Error> {
        let situation =
            self.cluster.situation(&self.conf_args, self.conf.as_deref(), Network::FromSiteFiles)?;
        let files = situation.files.clone();
        let mut suppositions = Suppositions::of(situation);
        let (user, assumption) = self.user.resolve(&files, || suppositions.read_groups(job))?;
        assumption.into_iter().for_each(|assumption| suppositions.assume(assumption));
        Ok((suppositions, user))
    }
}
