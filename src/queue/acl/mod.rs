//! Who may submit to a queue.

mod list;
mod priority;

pub use list::Acl;
pub use priority::PriorityAcl;

use super::{QueueId, Refusal, Scheduler, Sourced, User};
use crate::conf::Setting;
use crate::diagnostic::{Findings, Origin, rules};

rules! {
    BAD_PRIORITY_ACL: Error "bad-priority-acl", "A priority ACL cannot be read",
    "`acl_application_max_priority` is a list of entries such as \
     `[user=alice,bob group=ml max_priority=5 default_priority=1]`. Hadoop refuses an entry with any other \
     key, with a priority that is not a whole number, with no `max_priority`, or with neither `user` nor \
     `group`. Only blanks separate the pairs: a comma or a line break becomes part of the value.";
}

const SWITCH: &str = "yarn.acl.enable";

/// One queue's own ACLs.
#[derive(Clone, Debug)]
pub struct Access {
    /// `acl_submit_applications`.
    pub submit: Sourced<Acl>,
    /// `acl_administer_queue`, whose users may submit too.
    pub administer: Sourced<Acl>,
    /// `acl_application_max_priority`, which only a leaf has.
    pub priorities: Sourced<Vec<PriorityAcl>>,
    /// One of these whose text only the ResourceManager's machine knows. It is taken to name nobody.
    pub unknown: Option<Origin>,
}

impl Default for Access {
    /// The ACLs of a queue below root that sets none.
    fn default() -> Self {
        Self {
            submit: Sourced::default_of(Acl::default()),
            administer: Sourced::default_of(Acl::default()),
            priorities: Sourced::default_of(Vec::new()),
            unknown: None,
        }
    }
}

impl Access {
    /// Reads a queue's ACLs. `setting` looks up one of the queue's keys, such as `acl_administer_queue`.
    pub(super) fn read<'a>(
        setting: impl Fn(&str, &mut Findings) -> Option<Setting<'a>>,
        is_root: bool,
        is_leaf: bool,
        findings: &mut Findings,
    ) -> Self {
        let mut unknown = None;
        let mut acl = |key| match setting(key, findings) {
            None => Sourced::default_of(Acl { everyone: is_root, ..Acl::default() }),
            Some(found) if found.known => {
                Sourced { value: Acl::parse(&found.text), origin: Some(found.origin()) }
            }
            Some(found) => {
                unknown = Some(found.origin());
                Sourced { value: Acl::default(), origin: unknown.clone() }
            }
        };
        let (submit, administer) = (acl("acl_submit_applications"), acl("acl_administer_queue"));
        let found = if is_leaf { setting("acl_application_max_priority", findings) } else { None };
        let value =
            found.iter().filter(|found| found.known).flat_map(|found| priority::parse(found, findings));
        let priorities = Sourced { value: value.collect(), origin: found.as_ref().map(Setting::origin) };
        Self { submit, administer, priorities, unknown }
    }
}

impl Scheduler {
    /// Whether the priority ACL and the queue ACLs let `user` submit to `leaf` at priority 0.
    pub fn may_submit(&self, leaf: QueueId, user: &User) -> Result<(), Refusal> {
        self.may_submit_at(leaf, user, 0)
    }

    /// The same for a job of a given priority.
    pub fn may_submit_at(&self, leaf: QueueId, user: &User, priority: i32) -> Result<(), Refusal> {
        let check = || self.check_priority(leaf, user, priority).and_then(|()| self.check_queue(leaf, user));
        if self.global.acls_enabled {
            return check();
        }
        if self.files.site_is_known() || self.conf.property(SWITCH).is_some() {
            return Ok(());
        }
        check().map_err(|refusal| Refusal {
            message: format!(
                "{}, if the site sets {SWITCH}; give its yarn-site.xml with --site",
                refusal.message
            ),
            certain: false,
            ..refusal
        })
    }

    fn check_queue(&self, leaf: QueueId, user: &User) -> Result<(), Refusal> {
        if self.deciding_acls(leaf).any(|acl| acl.value.allows(user)) {
            return Ok(());
        }
        let unknown = self.lineage(leaf).find_map(|id| self[id].access.unknown.clone());
        let path = &self[leaf].path;
        let message = match unknown {
            Some(_) => format!("an ACL of {path} needs the ResourceManager's environment; give it with -D"),
            None => format!("{} may not submit to {path}, which admits {}", user.name, self.admitted(leaf)),
        };
        let nearest = self.deciding_acls(leaf).find_map(|acl| acl.origin.clone());
        Err(Refusal { limit: "acl", message, certain: unknown.is_none(), origin: unknown.or(nearest) })
    }

    /// All whom the queue ACLs let submit to `leaf`: everyone if ACLs are off.
    pub fn submitters(&self, leaf: QueueId) -> Acl {
        if !self.global.acls_enabled {
            return Acl { everyone: true, ..Acl::default() };
        }
        self.admitted(leaf)
    }

    /// Whether no variable hides a part of [`Scheduler::submitters`].
    pub(crate) fn knows_submitters(&self, leaf: QueueId) -> bool {
        !self.global.acls_enabled || self.lineage(leaf).all(|id| self[id].access.unknown.is_none())
    }

    fn admitted(&self, leaf: QueueId) -> Acl {
        Acl::union(self.deciding_acls(leaf).map(|acl| &acl.value))
    }

    /// Any one of these is enough. The leaf's come first.
    fn deciding_acls(&self, leaf: QueueId) -> impl Iterator<Item = &Sourced<Acl>> {
        self.lineage(leaf)
            .filter(|&id| !self[id].created || self.version.checks_template_acls())
            .flat_map(|id| [&self[id].access.submit, &self[id].access.administer])
    }

    fn check_priority(&self, leaf: QueueId, user: &User, asked: i32) -> Result<(), Refusal> {
        let Sourced { value: entries, origin } = &self[leaf].access.priorities;
        // Hadoop registers priority ACLs only at a start or a refresh, so a new queue has none.
        if entries.is_empty() || self[leaf].created {
            return Ok(());
        }
        let unheard = &mut Findings::default();
        let cap =
            self.conf.get("yarn.cluster.max-application-priority", unheard).and_then(|cap| cap.int(unheard));
        let own = entries.iter().filter(|entry| entry.who.allows(user)).map(|entry| entry.max_priority).max();
        let (name, path) = (&user.name, &self[leaf].path);
        let message = match own {
            Some(most) if asked.min(cap.unwrap_or(0)) <= most => return Ok(()),
            Some(most) => {
                format!("{name} may use priorities up to {most} in {path}, and the job has {asked}")
            }
            None => format!("the priority ACL of {path} does not name {name}, so it refuses even priority 0"),
        };
        Err(Refusal { limit: "priority-acl", message, origin: origin.clone(), certain: true })
    }
}
