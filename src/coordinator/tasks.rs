//! What news of a task, or of its container, means for the job.

use humantime::format_duration;

use super::{Action, ContainerId, Coordinator, Ending, Exit, Fault, News, Phase, Reason, TaskState};
use crate::diagnostic::count;
use crate::job::Role;
use crate::job::spec::{TaskId, join_address};

impl Coordinator {
    pub(super) fn hear(&mut self, task: TaskId, news: News) {
        let Some(status) = self.gang.task(task) else { return };
        let is_live = matches!(status.state, TaskState::Ready | TaskState::Running);
        match news {
            News::Ready { port, tensorboard } => self.ready(task, port, tensorboard),
            News::Peak(megabytes) => status.peak_memory_mb = status.peak_memory_mb.max(Some(megabytes)),
            News::Exited(exit) => self.exited(task, exit),
            // The task may now exit with 0, after a checkpoint. That is no success.
            News::Interrupted if is_live && self.matters(task) => {
                self.lose(task, "is being stopped by its node".to_owned(), Reason::Unexplained);
            }
            News::Disconnected if is_live => {
                self.lose(task, "stopped answering".to_owned(), Reason::Unexplained)
            }
            News::Interrupted | News::Disconnected => {}
        }
    }

    fn ready(&mut self, task: TaskId, port: u16, tensorboard: Option<u16>) {
        let Some(status) = self.gang.task(task).filter(|status| status.state == TaskState::Starting) else {
            return;
        };
        let host = status.host.clone().unwrap_or_default();
        status.tensorboard = tensorboard.map(|port| format!("http://{}/", join_address(&host, port)));
        if let Err(error) = self.gang.spec.set(task, &join_address(&host, port)) {
            return self.lose(task, format!("cannot be reached: {error}"), Reason::Failed);
        }
        self.gang.set(task, TaskState::Ready);
        if self.gang.count(&Role::ALL, TaskState::Ready) == self.gang.len() {
            self.start();
        }
    }

    fn start(&mut self) {
        self.phase = Phase::Running;
        self.running_since.get_or_insert(self.now);
        self.back_offs = 0;
        for task in self.gang.select(&[TaskState::Ready]) {
            self.gang.set(task, TaskState::Running);
        }
        self.say(format!("running {}", count(self.gang.len(), "task")));
        let boards = self.gang.tasks().filter_map(|task| Some((task.id, task.tensorboard.as_ref()?)));
        self.actions.extend(boards.map(|(task, url)| Action::Say(format!("TensorBoard of {task}: {url}"))));
        self.actions.push(Action::Start(self.gang.spec.clone()));
    }

    fn exited(&mut self, task: TaskId, exit: Exit) {
        let Some(status) = self.gang.task(task) else { return };
        (status.exit_code, status.lost_files) = (exit.code, exit.lost_files);
        let state = status.state;
        if matches!(state, TaskState::Starting | TaskState::Ready | TaskState::Running) {
            // Its wrapper now exits, which frees the container.
            self.gang.let_go(task);
            let cut_short =
                matches!(self.phase, Phase::Stopping { reason, .. } if reason != Reason::Succeeded);
            match exit.code {
                Some(0) if state == TaskState::Running && !cut_short => {
                    self.gang.set(task, TaskState::Succeeded);
                    self.end_if_trained();
                }
                code => {
                    let status = || format!("exited with status {}", code.unwrap_or(-1));
                    self.lose(task, exit.cause.unwrap_or_else(status), Reason::Failed);
                }
            }
        }
        if let Some(fault) = self.failure.as_mut().filter(|fault| fault.task == task) {
            fault.stderr = exit.stderr;
        }
    }

    pub(super) fn preempting(&mut self, container: ContainerId) {
        // The task stays running, so that it gets its SIGTERM and its time to checkpoint.
        if let Some(task) = self.gang.holder(container).filter(|&task| self.matters(task)) {
            self.blame(task, "is being preempted".to_owned(), Reason::Interrupted);
        }
    }

    pub(super) fn container_ended(&mut self, container: ContainerId, ending: Ending) {
        let Some(task) = self.gang.holder(container) else { return };
        self.gang.let_go(task);
        let state = self.gang.state(task);
        let (cause, reason) = describe(ending, state == Some(TaskState::Starting));
        let is_blamed = self.failure.as_ref().is_some_and(|fault| fault.task == task);
        // A task often fails because its peer has vanished, before the scheduler says why that one did.
        let explains = match self.phase {
            Phase::Stopping { reason: Reason::Unexplained, .. } if is_blamed => true,
            Phase::Stopping { reason: Reason::Failed, .. } => {
                reason == Reason::Interrupted && task.role != Role::Evaluator
            }
            _ => false,
        };
        if explains {
            self.gang.set(task, TaskState::Failed);
            self.blame(task, cause, reason);
        } else if matches!(state, Some(TaskState::Starting | TaskState::Ready | TaskState::Running)) {
            self.lose(task, cause, reason);
        }
    }

    /// A task that was alive has ended badly, or will.
    fn lose(&mut self, task: TaskId, cause: String, reason: Reason) {
        if matches!(self.phase, Phase::Stopping { .. }) {
            return self.gang.set(task, TaskState::Stopped);
        }
        self.gang.set(task, TaskState::Failed);
        if self.matters(task) {
            return self.blame(task, cause, reason);
        }
        self.say(format!("{task} {cause}, which does not fail the job"));
        self.actions.extend(self.gang.let_go(task).map(Action::Release));
        self.end_if_trained();
    }

    /// Names the task that ended this attempt, and stops the others.
    pub(super) fn blame(&mut self, task: TaskId, cause: String, reason: Reason) {
        let host = self.gang.task(task).and_then(|status| status.host.clone()).unwrap_or_default();
        let earlier = self.failure.take().filter(|fault| fault.task == task);
        let fault =
            Fault { task, host, cause, stderr: earlier.map(|fault| fault.stderr).unwrap_or_default() };
        self.say(fault.to_string());
        self.failure = Some(fault);
        match &mut self.phase {
            Phase::Stopping { reason: current, .. } => *current = reason,
            _ => self.stop(reason),
        }
    }

    /// Whether the loss of this task would end the attempt.
    fn matters(&self, task: TaskId) -> bool {
        match self.phase {
            Phase::Gathering { .. } => true,
            Phase::Running => task.role != Role::Evaluator || self.deciders().contains(&task.role),
            _ => false,
        }
    }

    /// The roles whose exit ends training. Under a chief, parameter servers and workers serve for ever.
    fn deciders(&self) -> &'static [Role] {
        let has = |role| self.gang.spec.instances(role) > 0;
        if has(Role::Chief) && has(Role::Ps) {
            &[Role::Chief]
        } else if has(Role::Chief) || has(Role::Worker) {
            &[Role::Chief, Role::Worker]
        } else {
            &Role::ALL
        }
    }

    fn end_if_trained(&mut self) {
        let running = |roles| self.gang.count(roles, TaskState::Running) > 0;
        match (&self.phase, running(self.deciders()), running(&[Role::Evaluator])) {
            (Phase::Running | Phase::Evaluating { .. }, false, false) => self.stop(Reason::Succeeded),
            (Phase::Running, false, true) => {
                let grace = self.policy.evaluator_grace;
                self.phase = Phase::Evaluating { until: self.now.saturating_add(grace) };
                self.say(format!("training is over; the evaluator has {} to finish", format_duration(grace)));
            }
            _ => {}
        }
    }
}

/// The cause in words, and what it means for the attempt.
fn describe(ending: Ending, is_starting: bool) -> (String, Reason) {
    let (cause, account) = match ending {
        Ending::Preempted => return ("was preempted".to_owned(), Reason::Interrupted),
        Ending::NodeLost => return ("was lost with its node".to_owned(), Reason::Interrupted),
        Ending::OverMemory(account) => ("went over its memory limit".to_owned(), account),
        Ending::NotStarted(account) => ("could not be started".to_owned(), account),
        Ending::Exited(status, account) if is_starting && cannot_run(status, &account) => {
            ("could not start: the yarnfit binary cannot run on that node".to_owned(), account)
        }
        Ending::Exited(status, account) if is_starting => {
            (format!("could not start: its container exited with status {status}"), account)
        }
        Ending::Exited(status, account) => {
            (format!("was ended from outside: its container exited with status {status}"), account)
        }
    };
    let account = account.trim();
    (if account.is_empty() { cause } else { format!("{cause} ({account})") }, Reason::Failed)
}

/// A shell gives 126 for a binary of another system, and 127 if its loader or a library is missing. 132 is
/// an illegal instruction. A C library that is too old gives 1, and names the version that it lacks.
fn cannot_run(status: i32, account: &str) -> bool {
    matches!(status, 126 | 127 | 132) || account.contains("GLIBC_")
}
