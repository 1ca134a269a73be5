//! The two engines of Hadoop 3.3. In each, the first rule that matches is the only one tried.

use super::target::{self, Fault};
use super::{Action, Choice, DEFAULT, MappingRule, Matcher, Submission, refusal};
use crate::queue::{Kind, Refusal, Scheduler};

const USER: &str = "%user";
const PRIMARY: &str = "%primary_group";
const SECONDARY: &str = "%secondary_group";
const APPLICATION: &str = "%application";

/// Whether Hadoop loads a rule that places in `queue`. `by_user` tells the engine for users and groups.
pub(super) fn check(scheduler: &Scheduler, queue: &str, by_user: bool) -> Result<(), Fault> {
    let (parent, leaf) = target::split(queue);
    let path = target::join(parent, leaf);
    let is_variable = [USER, PRIMARY, SECONDARY].iter().any(|variable| leaf.contains(variable));
    match (scheduler.find(&path).filter(|_| !is_variable), parent) {
        (Some(id), _) => target::leaf(scheduler, id).map(drop),
        (None, None) if is_variable => Ok(()),
        (None, None) => Err(Fault::NotFound(path)),
        (None, Some(PRIMARY | SECONDARY)) if by_user => Ok(()),
        (None, Some(parent)) => {
            let id = target::find(scheduler, parent)?;
            if scheduler[id].kind == Kind::Managed { Ok(()) } else { Err(Fault::NotCreated(id, path)) }
        }
    }
}

/// The queue that the first matching rule chooses, if the job is one that rules may move.
pub(super) fn choose<'a>(
    scheduler: &Scheduler,
    rules: &'a [MappingRule],
    job: Submission,
) -> Result<Option<Choice<'a>>, Refusal> {
    let matches = |rule: &&MappingRule| match &rule.matcher {
        Matcher::All => true,
        Matcher::User(name) => *name == job.user.name,
        Matcher::Group(name) => job.user.groups.contains(name),
        Matcher::Application(name) => name == APPLICATION || name == job.application,
    };
    let Some(rule) = rules.iter().find(matches) else { return Ok(None) };
    // A rule that fails refuses even a job that it would not have moved.
    let choice = Mapper { scheduler, rule, job }.choice()?;
    Ok(choice.filter(|choice| scheduler.placement.applies_to(job.queue) || choice.leaf == job.queue))
}

struct Mapper<'a, 'r> {
    scheduler: &'a Scheduler,
    rule: &'r MappingRule,
    job: Submission<'a>,
}

impl<'r> Mapper<'_, 'r> {
    /// Only these few combinations of a matcher and a variable are replaced. Any other stays as it stands.
    fn choice(&self) -> Result<Option<Choice<'r>>, Refusal> {
        let Action::Place { queue, .. } = &self.rule.action else { return Ok(None) };
        let (parent, leaf) = target::split(queue);
        let leaf = match (&self.rule.matcher, parent, leaf) {
            (Matcher::Application(name), _, _) => {
                let leaf =
                    if name == APPLICATION && leaf == APPLICATION { self.job.application } else { leaf };
                return Ok(Some(self.chosen(parent, leaf)));
            }
            (Matcher::All, Some(variable @ (PRIMARY | SECONDARY)), USER) => {
                return self.below_group(variable);
            }
            (Matcher::All | Matcher::Group(_), _, USER) => &self.job.user.name,
            (Matcher::All | Matcher::User(_), _, PRIMARY | SECONDARY) => match self.group(leaf)? {
                Some(group) => group,
                // Hadoop then clears the job's queue, which reads back as the default one.
                None if self.rule.matcher == Matcher::All && parent.is_some() => {
                    return Ok(Some(self.chosen(None, DEFAULT)));
                }
                None => return Ok(None),
            },
            _ => leaf,
        };
        self.existing_or_managed(parent, leaf)
    }

    fn group(&self, variable: &str) -> Result<Option<&str>, Refusal> {
        let mut groups = self.job.user.groups.iter().map(String::as_str);
        match (variable, groups.next()) {
            (PRIMARY, None) => {
                let message = format!(
                    "a mapping rule needs the groups of {}; give them with --groups",
                    self.job.user.name
                );
                Err(Refusal { certain: false, ..refusal(message, &self.rule.origin) })
            }
            (PRIMARY, primary) => Ok(primary),
            _ => Ok(groups.find(|group| self.scheduler.find(group).is_some())),
        }
    }

    fn below_group(&self, variable: &str) -> Result<Option<Choice<'r>>, Refusal> {
        let Some(id) = self.group(variable)?.and_then(|group| self.scheduler.find(group)) else {
            return Ok(None);
        };
        let (parent, user) = (&self.scheduler[id], &self.job.user.name);
        let path = target::join(Some(&parent.path), user);
        if parent.kind != Kind::Managed {
            let found = self.scheduler.find(&path).ok_or(Fault::NotCreated(id, path));
            found
                .and_then(|leaf| target::leaf(self.scheduler, leaf))
                .map_err(|fault| self.refusal(&fault))?;
        }
        Ok(Some(self.chosen(Some(&parent.path), user)))
    }

    fn existing_or_managed(&self, parent: Option<&str>, leaf: &str) -> Result<Option<Choice<'r>>, Refusal> {
        let scheduler = self.scheduler;
        let parent = match parent {
            None if scheduler.is_ambiguous(leaf) => {
                return Err(self.refusal(&Fault::NotFound(leaf.into())));
            }
            None => scheduler.find(leaf).map(|id| scheduler[id].parent.unwrap_or(id)),
            Some(parent) => scheduler.find(parent).filter(|&id| {
                scheduler[id].kind == Kind::Managed
                    || scheduler.find(&target::join(Some(&scheduler[id].path), leaf)).is_some()
            }),
        };
        Ok(parent.map(|id| self.chosen(Some(&scheduler[id].path), leaf)))
    }

    fn chosen(&self, parent: Option<&str>, leaf: &str) -> Choice<'r> {
        Choice { parent: parent.map(str::to_owned), leaf: leaf.to_owned(), rule: self.rule }
    }

    fn refusal(&self, fault: &Fault) -> Refusal {
        let (cause, _) = fault.explain(self.scheduler, true);
        refusal(format!("a mapping rule rejects this job, because {cause}"), &self.rule.origin)
    }
}
