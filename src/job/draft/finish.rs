//! Fills in a draft's defaults, and checks the job as a whole.

use std::mem;

use super::secrets::Concealed;
use super::{Draft, Part, PartDraft};
use crate::diagnostic::{Diagnostic, Error};
use crate::job::{AM_GPU, Job, MAX_TASKS, ROLES, Request, Role, RoleSpec, UNUSED};
use crate::resource::{Amounts, GPU, MEMORY, VCORES};

/// A job with what its file had to say.
#[derive(Debug)]
pub struct Resolved {
    /// The job.
    pub job: Job,
    /// Warnings and notes about it.
    pub remarks: Vec<Diagnostic>,
    /// Why `submit` cannot launch it although `fit` can answer for it.
    pub not_ours: Option<Diagnostic>,
}

impl Draft {
    /// The job, or everything that is wrong with it.
    pub fn finish(mut self) -> Result<Resolved, Error> {
        self.fill_in();
        // After an error the job is not what was meant, and more would only follow from that.
        if !self.has_errors() {
            self.diagnostics.extend(
                self.check_tasks().into_iter().chain(self.unused()).chain(self.am_gpu()).collect::<Vec<_>>(),
            );
        }
        let refused = self.has_errors();
        let mut concealed = Concealed::new(&self.secrets);
        self.diagnostics
            .iter_mut()
            .chain(&mut self.not_ours)
            .for_each(|diagnostic| concealed.apply(diagnostic));
        if refused {
            return Err(self.diagnostics.into());
        }
        Ok(Resolved { job: self.job, remarks: self.diagnostics, not_ours: self.not_ours })
    }

    fn fill_in(&mut self) {
        let unsaid = PartDraft::default();
        let part = |part| self.parts.get(&part).unwrap_or(&unsaid);
        let roles = Role::ALL.into_iter().filter_map(|role| {
            let part = part(Part::Tasks(role));
            let default = if role == Role::Worker { self.default_workers } else { 0 };
            let instances = part.instances.as_ref().map_or(default, |&(instances, _)| instances);
            let request = self.request(part, &self.task_size);
            let spec = RoleSpec { instances, request, command: part.command.clone(), env: part.env.clone() };
            (instances > 0).then_some((role, spec))
        });
        (self.job.roles, self.job.am) = (roles.collect(), self.request(part(Part::Am), &self.job.am.size));
        for attached in mem::take(&mut self.attachments).into_values() {
            let list = if attached.is_archive { &mut self.job.archives } else { &mut self.job.files };
            list.push(attached.attachment);
        }
    }

    fn request(&self, part: &PartDraft, default: &Amounts) -> Request {
        let said = part.size.iter().map(|(name, &(amount, _))| (name.as_str(), amount));
        let said = said.filter(|&(name, amount)| amount > 0 || matches!(name, MEMORY | VCORES));
        let label = part.label.clone().or_else(|| self.label.clone());
        Request { size: default.iter().chain(said).collect(), label }
    }

    fn check_tasks(&self) -> Option<Diagnostic> {
        let tasks: u32 = self.job.roles.values().map(|spec| spec.instances).sum();
        let diagnostic = if tasks > MAX_TASKS {
            Diagnostic::new(&ROLES, format!("the job has {tasks} tasks, more than the limit of {MAX_TASKS}"))
                .help("ask for fewer and larger tasks")
        } else if self.job.instances(Role::Worker) + self.job.instances(Role::Chief) == 0 {
            Diagnostic::new(&ROLES, "the job has no worker and no chief, so nothing would train")
                .help("give the number of workers, in the file or with --workers")
        } else {
            return None;
        };
        Some(match self.parts.get(&Part::Tasks(Role::Worker)).and_then(|part| part.instances.as_ref()) {
            Some((_, at)) => diagnostic.on(at),
            None => diagnostic,
        })
    }

    fn unused(&self) -> Vec<Diagnostic> {
        let uncounted = [Role::Chief, Role::Ps, Role::Evaluator].into_iter().filter_map(|role| {
            let part = self.parts.get(&Part::Tasks(role)).filter(|part| part.instances.is_none())?;
            let (_, at) = part.size.values().next()?;
            let flag = if role == Role::Ps { "--ps 1".to_owned() } else { format!("--{role}") };
            let message = format!("this sizes the role {role}, which the job does not have");
            Some(
                Diagnostic::new(&UNUSED, message)
                    .on(at)
                    .help(format!("add the role, for example with {flag}")),
            )
        });
        let all_have_their_own = self.job.roles.values().all(|spec| !spec.command.is_empty());
        let command = self.command_at.as_ref().filter(|_| all_have_their_own).map(|at| {
            Diagnostic::new(&UNUSED, "no task runs this command: every role has its own")
                .on(at)
                .help("remove the command of the roles that should run it")
        });
        uncounted.chain(command).collect()
    }

    fn am_gpu(&self) -> Option<Diagnostic> {
        let (_, at) = self.parts.get(&Part::Am)?.size.get(GPU).filter(|&&(gpus, _)| gpus > 0)?;
        let message = "a GPU for the application master counts against the queue and trains nothing";
        Some(Diagnostic::new(&AM_GPU, message).on(at).help("set it to 0"))
    }
}
