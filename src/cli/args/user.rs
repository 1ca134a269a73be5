//! Whom a job is tried for.

use crate::conf::{ConfSet, View};
use crate::diagnostic::{Assumption, Failure};
use crate::queue::User;
use crate::yarn::rpc::Settings;

#[derive(clap::Args)]
pub struct UserArgs {
    /// Ask for this user [default: the caller]
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// The user's groups, the primary one first [default: as this machine knows them]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    groups: Option<Vec<String>>,
}

impl UserArgs {
    /// Whether the command line says who asks.
    pub fn is_given(&self) -> bool {
        self.user.is_some() || self.groups.is_some()
    }

    /// The user, by default the one that Hadoop would take the caller for. Groups that are not given are looked up only if they `matter`, and are then an assumption.
    pub fn resolve(
        &self,
        files: &ConfSet,
        matter: impl FnOnce() -> bool,
    ) -> Result<(User, Option<Assumption>), Failure> {
        let caller =
            || Some(Settings::read(&files.view(View::Client)).user()).filter(|name| !name.is_empty());
        let unknown = || Failure::new("cannot tell who is asking", "name the user with --user");
        let name = self.user.clone().or_else(caller).ok_or_else(unknown)?;
        if self.groups.is_some() || !matter() {
            let given =
                self.groups.iter().flatten().map(|group| group.trim()).filter(|group| !group.is_empty());
            return Ok((User { name, groups: given.map(Into::into).collect() }, None));
        }
        let groups = local_groups(&name);
        let needs = if groups.is_empty() { "none".to_owned() } else { groups.join(",") };
        let key = format!("the groups of {name} on the ResourceManager");
        Ok((User { name, groups }, Some(Assumption::new(key, needs + "; give them with --groups"))))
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
