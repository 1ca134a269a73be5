//! `acl_application_max_priority`: entries such as `[user=alice group=ml max_priority=5]`.

use super::{Acl, BAD_PRIORITY_ACL};
use crate::conf::{Setting, java};
use crate::diagnostic::{Diagnostic, Findings, Origin, closest};
use crate::queue::placement::part_of;

const KEYS: [&str; 4] = ["user", "group", "max_priority", "default_priority"];

/// One entry of a priority ACL.
#[derive(Clone, Debug)]
pub struct PriorityAcl {
    /// Whom it names. Hadoop takes the first list as users and the second as groups, whatever their keys.
    pub who: Acl,
    /// The highest priority that they may ask for.
    pub max_priority: i32,
    /// Their priority if they ask for none.
    pub default_priority: Option<i32>,
    /// The entry's own text.
    pub origin: Origin,
}

/// The entries that Hadoop can read. The others are reported.
pub(super) fn parse(setting: &Setting, findings: &mut Findings) -> Vec<PriorityAcl> {
    let bodies = setting.text.split(']').filter_map(|piece| Some(java::trim(piece.split_once('[')?.1)));
    let read = |body| entry(setting, body).map_err(|fault| findings.report(*fault)).ok();
    bodies.filter(|body| !body.is_empty()).filter_map(read).collect()
}

fn entry(setting: &Setting, body: &str) -> Result<PriorityAcl, Box<Diagnostic>> {
    let bad = |part, message: String, help: &str| {
        Box::new(Diagnostic::new(&BAD_PRIORITY_ACL, message).on(&part_of(setting, part)).help(help))
    };
    let (mut lists, mut max_priority, mut default_priority) = (Vec::new(), None, None);
    for pair in body.split(' ') {
        let [key, value, ..] = java::split(pair, '=')[..] else { continue };
        let number = || {
            java::parse_long(value).and_then(|number| i32::try_from(number).ok()).ok_or_else(|| {
                bad(
                    value,
                    format!("the priority `{value}` is not a whole number"),
                    "give a whole number, and only blanks between the pairs",
                )
            })
        };
        match &*java::trim(key).to_lowercase() {
            "user" | "group" => lists.push(java::trim(value)),
            "max_priority" => max_priority = Some(number()?),
            "default_priority" => default_priority = Some(number()?.max(0)),
            _ => {
                let help =
                    format!("use {}", closest(key, KEYS).map_or_else(|| KEYS.join(", "), str::to_owned));
                return Err(bad(key, format!("`{key}` is not a key of a priority ACL"), &help));
            }
        }
    }
    let lacks = |what, help| bad(body, format!("this entry of a priority ACL has no {what}"), help);
    let max_priority =
        max_priority.ok_or_else(|| lacks("max_priority", "add max_priority=N, with no blank at ="))?;
    if lists.is_empty() {
        return Err(lacks("user or group", "add user=NAME, or user=* for everyone"));
    }
    lists.truncate(2);
    let who = Acl::parse(java::trim(&lists.join(" ")));
    Ok(PriorityAcl { who, max_priority, default_priority, origin: part_of(setting, body) })
}
