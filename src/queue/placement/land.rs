//! From the name that a job asked for, and a rule's choice, to a leaf.

use std::borrow::Cow;

use super::Choice;
use super::target::{self, Fault};
use crate::queue::{Kind, QueueId, Refusal, Scheduler};

/// The leaf, with the tree that holds it.
pub(super) fn land<'a>(
    scheduler: &'a Scheduler,
    asked: &str,
    choice: Option<Choice>,
) -> Result<(Cow<'a, Scheduler>, QueueId), Refusal> {
    let landing = Landing { scheduler, choice };
    let name = landing.name(asked);
    match scheduler.find(&name) {
        Some(id) => Ok((Cow::Borrowed(scheduler), landing.existing(id)?)),
        None => {
            let path = landing.path_to_create(&name).map_err(|fault| landing.fault(&fault))?;
            let grown = match scheduler.find(&path) {
                Some(_) => Cow::Borrowed(scheduler),
                None => Cow::Owned(scheduler.with_created(&[&path])?),
            };
            let id = target::find(&grown, &path).map_err(|fault| landing.fault(&fault))?;
            Ok((grown, id))
        }
    }
}

struct Landing<'a> {
    scheduler: &'a Scheduler,
    choice: Option<Choice<'a>>,
}

impl Landing<'_> {
    /// The name that the scheduler looks up. On 3.3 it can lead elsewhere than the rule meant.
    fn name(&self, asked: &str) -> String {
        let scheduler = self.scheduler;
        let name = match &self.choice {
            Some(choice) if scheduler.version.places_by_full_path() => {
                target::join(choice.parent.as_deref(), &choice.leaf)
            }
            // Hadoop keeps the name that was asked for if it is the chosen leaf's, in any case.
            Some(choice) if !choice.leaf.eq_ignore_ascii_case(asked) => choice.leaf.clone(),
            _ => asked.to_owned(),
        };
        // The suffix goes on the name as given, so a reservable queue takes jobs only by its short name.
        let reservable = scheduler.find(&name).is_some_and(|id| scheduler[id].kind == Kind::Reservable);
        if reservable { name + "-default" } else { name }
    }

    fn existing(&self, id: QueueId) -> Result<QueueId, Refusal> {
        let scheduler = self.scheduler;
        let queue = &scheduler[target::leaf(scheduler, id).map_err(|fault| self.fault(&fault))?];
        let managed = queue.parent.filter(|&parent| queue.created && scheduler[parent].kind == Kind::Managed);
        if managed.is_some() && managed != self.chosen_parent() {
            return Err(self.fault(&Fault::OnlyByRule(queue.path.clone())));
        }
        Ok(id)
    }

    fn path_to_create(&self, name: &str) -> Result<String, Fault> {
        let scheduler = self.scheduler;
        let not_found = || Fault::NotFound(name.to_owned());
        let (parent, leaf) = match &self.choice {
            Some(choice) => (choice.parent.as_deref(), &*choice.leaf),
            None => target::split(name),
        };
        let parent = parent.ok_or_else(not_found)?;
        if leaf.is_empty() || parent.split('.').any(str::is_empty) {
            return Err(Fault::EmptyPart);
        }
        // Here, unlike in a rule, a short name stands only for the parent itself.
        let found = scheduler.find(parent);
        let path = target::join(Some(found.map_or(parent, |id| &scheduler[id].path)), leaf);
        let above = || parent.rmatch_indices('.').find_map(|(dot, _)| scheduler.find(&parent[..dot]));
        match found.or_else(above).map(|id| (id, scheduler[id].kind)) {
            Some((_, Kind::Managed)) if found.is_some() && self.choice.is_some() => Ok(path),
            Some((_, Kind::Managed)) if found.is_some() => Err(Fault::OnlyByRule(path)),
            Some((id, Kind::Flexible))
                if path.starts_with(&scheduler[id].path) && scheduler.find(&path).is_none() =>
            {
                Ok(path)
            }
            _ => Err(not_found()),
        }
    }

    fn chosen_parent(&self) -> Option<QueueId> {
        self.scheduler.find(self.choice.as_ref()?.parent.as_deref()?)
    }

    fn fault(&self, fault: &Fault) -> Refusal {
        let (cause, help) = fault.explain(self.scheduler, true);
        let origin = self.choice.as_ref().map(|choice| choice.rule.origin.clone());
        let message = match origin {
            Some(_) => format!("a mapping rule chooses the queue, but {cause}"),
            None => format!("{cause}; {help}"),
        };
        Refusal { limit: "queue", message, origin, certain: true }
    }
}
