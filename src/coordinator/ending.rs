//! How an attempt is stopped, and what follows it.

use std::time::Duration;

use humantime::format_duration;

use super::{Action, Coordinator, MAX_INTERRUPTIONS, Phase, State, TaskState};
use crate::job::Role;

/// How long after the tasks' grace their wrappers, and the scheduler, may take to report.
const REPORTING_TIME: Duration = Duration::from_secs(10);
/// The bounds of a back-off, in milliseconds. The upper one doubles each time, up to the last.
const SHORTEST_BACK_OFF: u64 = 1_000;
const FIRST_LONGEST_BACK_OFF: u64 = 10_000;
const LAST_LONGEST_BACK_OFF: u64 = 300_000;

/// Why an attempt is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Succeeded,
    /// A task failed. This costs a retry.
    Failed,
    /// The cluster took a container away.
    Interrupted,
    /// A task is gone, and the scheduler has yet to say why. If it never does, the node counts as lost.
    Unexplained,
    /// Only a part of the job was granted.
    Starved,
    /// The job as a whole is to end.
    Halted,
}

impl Coordinator {
    /// Ends the job in `state`, unless the attempt that is being stopped already settles its result.
    pub(super) fn halt(&mut self, state: State, why: String) {
        self.halt.get_or_insert((state, why));
        if !matches!(self.phase, Phase::Stopping { .. }) {
            self.stop(Reason::Halted);
        }
    }

    /// Stops asking, releases the containers in which no command has begun, and has the other tasks stopped.
    pub(super) fn stop(&mut self, reason: Reason) {
        let was_asking = matches!(self.phase, Phase::Gathering { .. }) && self.missing() > 0;
        let until = self.now.saturating_add(self.policy.stop_grace).saturating_add(REPORTING_TIME);
        self.phase = Phase::Stopping { until, reason };
        if was_asking {
            self.ask();
        }
        self.actions.push(Action::Stop(self.policy.stop_grace));
        for task in self.gang.select(&[TaskState::Starting, TaskState::Ready]) {
            self.gang.set(task, TaskState::Stopped);
            self.actions.extend(self.gang.let_go(task).map(Action::Release));
        }
    }

    pub(super) fn conclude_if_stopped(&mut self) {
        let is_explained =
            matches!(self.phase, Phase::Stopping { reason, .. } if reason != Reason::Unexplained);
        if is_explained && self.gang.count(&Role::ALL, TaskState::Running) == 0 {
            self.conclude();
        }
    }

    /// Releases what is left of the attempt, and goes on to the next or to the end.
    pub(super) fn conclude(&mut self) {
        let Phase::Stopping { reason, .. } = self.phase else { return };
        for task in self.gang.select(&[TaskState::Running, TaskState::Failed, TaskState::Stopped]) {
            self.actions.extend(self.gang.let_go(task).map(Action::Release));
            if self.gang.state(task) == Some(TaskState::Running) {
                self.gang.set(task, TaskState::Stopped);
            }
        }
        let fault = self.failure.as_ref().map(ToString::to_string).unwrap_or_default();
        match (reason, self.halt.take()) {
            (Reason::Succeeded, _) => self.finish(State::Succeeded, None),
            (Reason::Failed, _) if self.retries >= self.policy.retries => {
                self.finish(State::Failed, Some(fault))
            }
            (_, Some((state, why))) => self.finish(state, Some(why)),
            (Reason::Failed, None) => {
                self.retries += 1;
                self.restart(format!(
                    "restarting all tasks: retry {} of {}",
                    self.retries, self.policy.retries
                ));
            }
            (Reason::Starved, None) => self.back_off(),
            (_, None) if self.interruptions >= MAX_INTERRUPTIONS => {
                let why =
                    format!("{fault}, and the job has been interrupted {MAX_INTERRUPTIONS} times before");
                self.finish(State::Failed, Some(why));
            }
            (_, None) => {
                self.interruptions += 1;
                self.restart("restarting all tasks; this does not use up a retry".to_owned());
            }
        }
    }

    fn restart(&mut self, why: String) {
        self.say(why);
        self.waiting_since = self.now;
        self.next_attempt();
    }

    fn back_off(&mut self) {
        let longest = (FIRST_LONGEST_BACK_OFF << self.back_offs.min(16)).min(LAST_LONGEST_BACK_OFF);
        let pause = Duration::from_millis(self.jitter.u64(SHORTEST_BACK_OFF..=longest));
        self.back_offs = self.back_offs.saturating_add(1);
        self.phase = Phase::BackingOff { until: self.now.saturating_add(pause) };
        self.say(format!(
            "released all containers, and asking again in {:.0}s: after {} the job was still waiting for {}",
            pause.as_secs_f64(),
            format_duration(self.policy.allocation_timeout),
            self.shortfall(),
        ));
    }

    fn finish(&mut self, state: State, message: Option<String>) {
        self.phase = Phase::Done(state, message);
        self.actions.push(Action::Finish);
    }
}
