//! The question that `fit` answers and `submit` asks first.

use std::path::PathBuf;

use super::suppositions::Suppositions;
use crate::cli::args::cluster::{ClusterArgs, Network};
use crate::cli::args::conf::ConfArgs;
use crate::cli::args::job::JobArgs;
use crate::diagnostic::{Assumption, Error, Failure};
use crate::job::Job;
use crate::queue::User;
use crate::report::fit::{Report, Survey};

#[derive(clap::Args)]
pub struct Question {
    #[command(flatten)]
    pub job: JobArgs,
    /// Ask for this user [default: the caller]
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// The user's groups, the primary one first [default: as this machine knows them]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    groups: Option<Vec<String>>,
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
        let unknown = || Failure::new("cannot tell who is asking", "name the user with --user");
        let name = match &self.user {
            Some(name) => name.clone(),
            None => {
                uzers::get_current_username().and_then(|name| name.into_string().ok()).ok_or_else(unknown)?
            }
        };
        let mut suppositions = Suppositions::of(situation);
        let groups = match &self.groups {
            Some(groups) => {
                groups.iter().map(|group| group.trim().to_owned()).filter(|group| !group.is_empty()).collect()
            }
            None if suppositions.read_groups(job) => {
                let groups = local_groups(&name);
                let needs = if groups.is_empty() { "none".to_owned() } else { groups.join(",") };
                suppositions.assume(Assumption::new(
                    format!("the groups of {name} on the ResourceManager"),
                    needs + "; give them with --groups",
                ));
                groups
            }
            None => Vec::new(),
        };
        Ok((suppositions, User { name, groups }))
    }
}

/// A user's groups on this machine, the primary one first, as Hadoop's default mapping lists them.
fn local_groups(name: &str) -> Vec<String> {
    let Some(user) = uzers::get_user_by_name(name) else { return Vec::new() };
    let mut groups = user.groups().unwrap_or_default();
    groups.sort_by_key(|group| group.gid() != user.primary_group_id());
    groups.dedup_by_key(|group| group.gid());
    groups.iter().map(|group| group.name().to_string_lossy().into_owned()).collect()
}
