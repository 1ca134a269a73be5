//! The application master's decisions, as a state machine: [`Event`]s go in and [`Action`]s come out.
//!
//! A job is a series of attempts. Each gathers a container and an address for every task, starts all
//! commands together, and ends with all of them stopped. Time is passed in, counted from the submission.
//!
//! ```
//! use std::time::Duration;
//! use yarnfit::coordinator::{Action, Coordinator, Event, Policy};
//! use yarnfit::job::{Job, Plan, Role};
//!
//! let job = Job::default();
//! let mut coordinator = Coordinator::new(&Plan::unordered(&job), Policy::new(&job.options), 7);
//! let actions = coordinator.handle(Duration::ZERO, Event::Landed("root.default".into()));
//! assert_eq!(actions[0], Action::Ask(vec![(Role::Worker, 1)]));
//! ```

mod ending;
mod event;
mod gang;
mod policy;
mod status;
mod tasks;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use event::{Action, Container, ContainerId, Ending, Event, Exit, News};
use humantime::format_duration;
pub use policy::{MAX_INTERRUPTIONS, Policy};
pub use status::{Fault, State, Status, TaskState, TaskStatus};

use self::ending::Reason;
use self::gang::Gang;
use crate::diagnostic::count;
use crate::job::spec::TaskId;
use crate::job::{Plan, Role};

/// The state of one job.
#[derive(Debug)]
pub struct Coordinator {
    policy: Policy,
    /// The roles and their instances, in the order of asking.
    instances: Vec<(Role, u32)>,
    phase: Phase,
    attempt: u32,
    gang: Gang,
    failure: Option<Fault>,
    /// Set once the job is to end, whatever becomes of this attempt.
    halt: Option<(State, String)>,
    /// The scheduler's last word on why containers are not coming.
    hindrance: String,
    now: Duration,
    waiting_since: Duration,
    running_since: Option<Duration>,
    retries: u32,
    interruptions: u32,
    back_offs: u32,
    jitter: fastrand::Rng,
    actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
enum Phase {
    /// The queue is not known yet.
    Landing,
    /// Not every task has an address.
    Gathering {
        first_grant: Option<Duration>,
        last_grant: Duration,
    },
    Running,
    /// Training is over, and the evaluator has its grace.
    Evaluating {
        until: Duration,
    },
    Stopping {
        until: Duration,
        reason: Reason,
    },
    /// Everything was released, so that another job can complete its own set.
    BackingOff {
        until: Duration,
    },
    Done(State, Option<String>),
}

impl Coordinator {
    /// A job that has not asked for anything yet. `seed` must differ between jobs: it spreads their back-offs.
    pub fn new(plan: &Plan, policy: Policy, seed: u64) -> Self {
        let instances: Vec<_> = plan.roles.iter().map(|role| (role.role, role.instances)).collect();
        Self {
            policy,
            gang: Gang::new(&instances),
            instances,
            phase: Phase::Landing,
            attempt: 1,
            failure: None,
            halt: None,
            hindrance: String::new(),
            now: Duration::ZERO,
            waiting_since: Duration::ZERO,
            running_since: None,
            retries: 0,
            interruptions: 0,
            back_offs: 0,
            jitter: fastrand::Rng::with_seed(seed),
            actions: Vec::new(),
        }
    }

    /// Takes in one event, at `now` after the submission, and returns what is to be done, in order.
    pub fn handle(&mut self, now: Duration, event: Event) -> Vec<Action> {
        if matches!(self.phase, Phase::Done(..)) {
            return Vec::new();
        }
        self.now = self.now.max(now);
        match event {
            Event::Landed(queue) => self.landed(&queue),
            Event::Granted(container) => self.granted(container),
            Event::Void(container) => self.void(container),
            Event::Preempting(container) => self.preempting(container),
            Event::Ended(container, ending) => self.container_ended(container, ending),
            Event::Waiting(why) => self.hindrance = why,
            Event::Task { attempt, task, news } if attempt == self.attempt => self.hear(task, news),
            Event::Abort(why) => self.halt(State::Failed, why),
            Event::Stop => self.halt(State::Killed, "it was stopped on request".to_owned()),
            Event::Task { .. } | Event::Tick => {}
        }
        if self.deadline().is_some_and(|deadline| deadline <= self.now) {
            self.time_is_up();
        }
        self.conclude_if_stopped();
        std::mem::take(&mut self.actions)
    }

    /// When the coordinator next needs an [`Event::Tick`], if nothing else happens.
    pub fn deadline(&self) -> Option<Duration> {
        let own = match self.phase {
            Phase::Landing | Phase::Done(..) => return None,
            Phase::Evaluating { until } | Phase::Stopping { until, .. } => return Some(until),
            Phase::Running => None,
            Phase::BackingOff { until } => Some(until.min(self.wait_deadline())),
            Phase::Gathering { last_grant, .. } if self.missing() == 0 => {
                Some(last_grant.saturating_add(self.policy.start_timeout))
            }
            Phase::Gathering { first_grant, .. } => {
                let held = first_grant.map(|first| first.saturating_add(self.policy.allocation_timeout));
                Some(held.unwrap_or(Duration::MAX).min(self.wait_deadline()))
            }
        };
        own.into_iter().chain(self.run_deadline()).min()
    }

    /// Whether the wrapper of this task is expected to call in. Any other is to be turned away.
    pub fn awaits(&self, attempt: u32, task: TaskId) -> bool {
        attempt == self.attempt && self.gang.state(task) == Some(TaskState::Starting)
    }

    /// What the job is waiting for, and why, while it is.
    pub fn waiting(&self) -> Option<String> {
        match self.phase {
            Phase::Gathering { .. } if self.missing() == 0 => {
                Some("waiting for the nodes to fetch the files and start the tasks".to_owned())
            }
            Phase::Landing | Phase::Gathering { .. } => Some(format!("waiting for {}", self.shortfall())),
            Phase::BackingOff { .. } => Some("waiting to ask for containers again".to_owned()),
            _ => None,
        }
    }

    /// Where the job and each task stand.
    pub fn status(&self) -> Status {
        let (state, message) = match (&self.phase, self.waiting()) {
            (Phase::Done(state, message), _) => (*state, message.clone()),
            (_, None) if self.running_since.is_some() => (State::Running, None),
            (_, waiting) => (State::Pending, waiting),
        };
        let tasks = self.gang.tasks().cloned().collect();
        Status { state, message, attempt: self.attempt, failure: self.failure.clone(), tasks }
    }

    fn landed(&mut self, queue: &str) {
        if self.phase != Phase::Landing {
            return;
        }
        // Hadoop names a queue by its leaf alone where that is not ambiguous.
        let is_other = |path: &&String| *path != queue && !path.ends_with(&format!(".{queue}"));
        match self.policy.queue.as_ref().filter(is_other) {
            Some(path) => self.halt(
                State::Failed,
                format!(
                    "the scheduler put it in the queue {queue}, but its fit was checked for {path}; \
                     submit it with --queue {queue}, or with --force"
                ),
            ),
            None => self.gather(),
        }
    }

    fn gather(&mut self) {
        self.phase = Phase::Gathering { first_grant: None, last_grant: self.now };
        self.ask();
    }

    fn next_attempt(&mut self) {
        self.attempt += 1;
        self.gang = Gang::new(&self.instances);
        self.failure = None;
        self.gather();
    }

    /// Asks for what is missing, or for nothing once the gathering is over.
    fn ask(&mut self) {
        let gathering = matches!(self.phase, Phase::Gathering { .. });
        let wanted = |role| if gathering { self.gang.count(&[role], TaskState::Waiting) } else { 0 };
        self.actions
            .push(Action::Ask(self.instances.iter().map(|&(role, _)| (role, wanted(role))).collect()));
    }

    fn granted(&mut self, container: Container) {
        if self.gang.holder(container.id).is_some() {
            return;
        }
        let Phase::Gathering { first_grant, .. } = self.phase else {
            return self.actions.push(Action::Release(container.id));
        };
        let Some(task) = self.gang.seat(&container) else {
            return self.actions.push(Action::Release(container.id));
        };
        self.phase = Phase::Gathering { first_grant: first_grant.or(Some(self.now)), last_grant: self.now };
        self.actions.push(Action::Launch { attempt: self.attempt, task, container });
        if self.missing() == 0 {
            self.hindrance.clear();
            self.ask();
        }
    }

    fn void(&mut self, container: ContainerId) {
        if let Some(task) = self.gang.holder(container).filter(|&task| self.awaits(self.attempt, task)) {
            self.gang.unseat(task);
            self.actions.push(Action::Release(container));
            self.ask();
        }
    }

    fn time_is_up(&mut self) {
        let out_of_time = self.run_deadline().is_some_and(|deadline| deadline <= self.now);
        match self.phase {
            Phase::Landing | Phase::Done(..) => {}
            Phase::Stopping { .. } => self.conclude(),
            Phase::Evaluating { .. } => {
                self.say("the evaluator's time is up".to_owned());
                self.stop(Reason::Succeeded);
            }
            Phase::Gathering { .. } if !out_of_time => self.gathering_timed_out(),
            Phase::BackingOff { .. } if !out_of_time && self.now < self.wait_deadline() => {
                self.next_attempt()
            }
            Phase::BackingOff { .. } if !out_of_time => self.give_up_waiting(),
            Phase::Gathering { .. } | Phase::BackingOff { .. } | Phase::Running => {
                let limit = format_duration(self.policy.run_timeout.unwrap_or_default());
                self.halt(State::Failed, format!("it ran past its time limit of {limit}"));
            }
        }
    }

    fn gathering_timed_out(&mut self) {
        if self.missing() == 0 {
            let cause = format!("did not start within {}", format_duration(self.policy.start_timeout));
            if let Some(&task) = self.gang.select(&[TaskState::Starting]).first() {
                self.gang.set(task, TaskState::Failed);
                self.blame(task, cause, Reason::Failed);
            }
        } else if self.now < self.wait_deadline() {
            self.stop(Reason::Starved);
        } else {
            self.give_up_waiting();
        }
    }

    fn give_up_waiting(&mut self) {
        let limit = format_duration(self.policy.wait_timeout);
        self.halt(State::Failed, format!("after {limit} it was still waiting for {}", self.shortfall()));
    }

    /// `2 of 3 containers: the queue is full`.
    fn shortfall(&self) -> String {
        let colon = if self.hindrance.is_empty() { "" } else { ": " };
        format!("{} of {}{colon}{}", self.missing(), count(self.gang.len(), "container"), self.hindrance)
    }

    fn missing(&self) -> u32 {
        self.gang.count(&Role::ALL, TaskState::Waiting)
    }

    fn wait_deadline(&self) -> Duration {
        self.waiting_since.saturating_add(self.policy.wait_timeout)
    }

    fn run_deadline(&self) -> Option<Duration> {
        Some(self.running_since?.saturating_add(self.policy.run_timeout?))
    }

    fn say(&mut self, text: String) {
        self.actions.push(Action::Say(text));
    }
}
