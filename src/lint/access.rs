//! ACLs that do not keep out, or do not let in, whom they name.

use super::review::{Entry, Review, likewise, quoted};
use crate::conf::PREFIX;
use crate::diagnostic::{Assumption, Diagnostic, Findings, rules};
use crate::queue::QueueId;
use crate::queue::acl::Acl;

rules! {
    ACLS_OFF: Warning "acls-off", "Queues have ACLs, but ACLs are switched off",
        "Unless `yarn.acl.enable` is true in yarn-site.xml, anyone may submit to any queue and kill any application.";
    VOID_ACL: Warning "void-acl", "An ACL keeps nobody out, because another lets everyone in",
        "A user passes if the queue or any of its ancestors lets them in, and whoever may administer a queue may \
        also submit to it. Both of root's ACLs are `*` by default. Set them to a single blank, which means nobody.";
    MISREAD_ACL: Warning "misread-acl", "An ACL does not name whom it seems to",
        "An ACL is a list of users, one blank, and a list of groups; the lists are separated by commas alone. So \
        `a, b` is the user a and the group b, and a value indented on a line of its own is all groups. `*` is a \
        wildcard only as a whole list, and `%user` is a plain name. In `acl_application_max_priority` only what \
        stands in brackets is read, and the first list is taken as users even if it is called `group`.";
}

const SUBMIT: &str = "acl_submit_applications";
const ADMINISTER: &str = "acl_administer_queue";
const SWITCH: &str = "yarn.acl.enable";

pub fn check(review: &Review, findings: &mut Findings) {
    let lists = [
        SUBMIT,
        ADMINISTER,
        "acl_submit_reservations",
        "acl_list_reservations",
        "acl_administer_reservations",
    ];
    findings.diagnostics.extend(review.named(&lists).filter_map(misread));
    findings
        .diagnostics
        .extend(review.named(&["acl_application_max_priority"]).filter_map(misread_priorities));

    let mut closed: Vec<&Entry> =
        review.named(&[SUBMIT, ADMINISTER]).filter(|entry| !is_open(entry)).collect();
    closed.sort_by_key(|entry| entry.span().range().start);
    let Some((first, others)) = closed.split_first() else { return };
    if !review.scheduler.files.site_is_known() {
        findings.assume(Assumption::new(SWITCH, "true"));
    } else if !review.scheduler.global.acls_enabled && review.is_off(SWITCH) {
        let warning = first.report(&ACLS_OFF, "ACLs are switched off, so this one keeps nobody out");
        let warning = warning.help(format!("set {SWITCH} to true in yarn-site.xml"));
        findings.report(likewise(warning, others.iter().copied()));
    }
    void(review, &closed, findings);
}

fn void(review: &Review, closed: &[&Entry], findings: &mut Findings) {
    let scheduler = review.scheduler;
    let (submit, administer) = (openings(review, SUBMIT), openings(review, ADMINISTER));
    for entry in closed {
        let Some(id) = entry.queue else { continue };
        let (verb, opening) = match entry.key.name {
            SUBMIT => ("submit to", submit[id.0].or(administer[id.0])),
            _ => ("administer", administer[id.0]),
        };
        let Some(Opening { queue, name, setting }) = opening else { continue };
        let (path, open) = (&scheduler[id].path, &scheduler[queue].path);
        let by_default = if setting.is_none() { " by default" } else { "" };
        let and_so = if name == entry.key.name { "" } else { ", and administrators may submit" };
        let message = format!(
            "everyone may {verb} {path} in spite of this ACL: {open}.{name} is `*`{by_default}{and_so}"
        );
        let warning = entry
            .report(&VOID_ACL, message)
            .help(format!("set {PREFIX}{open}.{name} to a single blank, or to a list"));
        findings.report(
            setting.iter().fold(warning, |warning, open| warning.also(open.span(), "lets everyone in")),
        );
    }
}

/// An ACL that lets everyone in.
#[derive(Clone, Copy)]
struct Opening<'a> {
    queue: QueueId,
    name: &'a str,
    /// `None` for root's default.
    setting: Option<&'a Entry<'a>>,
}

/// For each queue, the highest ACL called `name` at or above it that lets everyone in.
fn openings<'a>(review: &'a Review, name: &'a str) -> Vec<Option<Opening<'a>>> {
    let mut openings: Vec<Option<Opening>> = Vec::with_capacity(review.scheduler.queues.len());
    for queue in review.scheduler.ids() {
        let (parent, setting) = (review.scheduler[queue].parent, review.own(queue, name));
        let own = setting.map_or(parent.is_none(), is_open).then_some(Opening { queue, name, setting });
        openings.push(parent.and_then(|parent| openings[parent.0]).or(own));
    }
    openings
}

fn is_open(entry: &Entry) -> bool {
    Acl::parse(&entry.setting.text).everyone
}

fn misread(entry: &Entry) -> Option<Diagnostic> {
    let (users, groups) = entry.setting.text.split_once(' ').unwrap_or((&entry.setting.text, ""));
    let mut names = [users, groups].into_iter().flat_map(|list| list.split([',', '\n'])).map(str::trim);
    let first_group = || quoted(groups.split(',').next().unwrap_or_default().trim());
    let (message, help) = if is_open(entry) || entry.setting.trimmed().is_empty() {
        return None;
    } else if users.contains('\n') && users.trim().is_empty() {
        (
            format!("the indentation ends the list of users, so {} is taken as a group", first_group()),
            "start the value right after `<value>`; for groups alone, start it with one blank",
        )
    } else if users.trim_end().ends_with(',') && !groups.trim().is_empty() {
        (
            format!(
                "the blank after the comma ends the list of users, so {} is taken as a group",
                first_group()
            ),
            "remove the blank; if a group was meant, remove the comma",
        )
    } else {
        let name = names.find(|name| *name == "*" || name.contains([' ', '%', '"', '\'', ';']))?;
        let help = match name {
            "*" => "for everyone, write `*` alone",
            _ if name.contains('%') => {
                "list the users or their group; an application's owner may always kill it"
            }
            _ => "write users, one blank, then groups, with commas between names and no quotes",
        };
        (format!("Hadoop takes {} as the plain name of one user or group", quoted(name)), help)
    };
    Some(entry.report(&MISREAD_ACL, message).help(help))
}

fn misread_priorities(entry: &Entry) -> Option<Diagnostic> {
    let text = entry.setting.trimmed();
    let starts_with_groups = |rule: &str| {
        let rule = rule.to_lowercase();
        rule.find("group=").is_some_and(|group| rule.find("user=").is_none_or(|user| group < user))
    };
    let (message, help) = if text.split('[').skip(1).any(starts_with_groups) {
        (
            "Hadoop takes the first list in the brackets as users, even if it is called `group`".to_owned(),
            "put a `user=` list before `group=`",
        )
    } else if !["", "*"].contains(&text) && !text.contains(']') {
        (
            format!("{} has no brackets, so Hadoop reads nothing from it", entry.quoted()),
            "write [user=NAME group=NAME max_priority=N default_priority=N]",
        )
    } else {
        return None;
    };
    Some(entry.report(&MISREAD_ACL, message).help(help))
}
