//! Hadoop's access control list: users, one blank, groups.

use std::collections::BTreeSet;
use std::fmt;

use crate::conf::java;
use crate::queue::User;

/// Some users and groups, or everyone. The default is nobody.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Acl {
    /// Whether it is `*`. The two sets are then empty.
    pub everyone: bool,
    /// The users that it names.
    pub users: BTreeSet<String>,
    /// The groups that it names.
    pub groups: BTreeSet<String>,
}

impl Acl {
    /// Reads the text as Hadoop does: the first blank ends the users, so `bob, alice` names a group alice.
    pub fn parse(text: &str) -> Self {
        let (users, groups) = text.split_once(' ').unwrap_or((text, ""));
        if java::trim(users) == "*" || java::trim(groups) == "*" {
            return Self { everyone: true, ..Self::default() };
        }
        let names = |list: &str| {
            list.split([',', '\n'])
                .map(java::trim)
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect()
        };
        Self { everyone: false, users: names(users), groups: names(groups) }
    }

    /// Whether it names the user or one of the user's groups.
    pub fn allows(&self, user: &User) -> bool {
        self.everyone
            || self.users.contains(&user.name)
            || user.groups.iter().any(|it| self.groups.contains(it))
    }

    pub(super) fn union<'a>(acls: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for acl in acls {
            if acl.everyone {
                return acl.clone();
            }
            all.users.extend(acl.users.iter().cloned());
            all.groups.extend(acl.groups.iter().cloned());
        }
        all
    }
}

/// `everyone`, `nobody`, or `alice, bob, group ml`.
impl fmt::Display for Acl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups = self.groups.iter().map(|group| format!("group {group}"));
        let names: Vec<String> = self.users.iter().cloned().chain(groups).collect();
        match (self.everyone, names.is_empty()) {
            (true, _) => f.write_str("everyone"),
            (false, true) => f.write_str("nobody"),
            (false, false) => f.write_str(&names.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_blank_parts_users_from_groups() {
        for (text, meaning) in [
            ("bob,alice ml, ops", "alice, bob, group ml, group ops"),
            ("bob, alice", "bob, group alice"),
            ("\n  bob\n", "group bob"),
            (" ", "nobody"),
            ("bob *", "everyone"),
            ("bob,*", "*, bob"),
        ] {
            assert_eq!(Acl::parse(text).to_string(), meaning, "{text:?}");
        }
    }
}
