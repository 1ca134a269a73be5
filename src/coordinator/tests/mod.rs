//! A cluster that does as the test says, and keeps its own account of what the coordinator has done.

mod orderings;
mod scenarios;

use std::collections::BTreeMap;

use super::*;
use crate::job::{Job, Options, RoleRequest};

const SECOND: Duration = Duration::from_secs(1);

struct World {
    coordinator: Coordinator,
    now: Duration,
    next_container: ContainerId,
    /// The open requests.
    asked: Vec<(Role, u32)>,
    /// The containers that were granted, and are neither released nor ended.
    held: BTreeMap<ContainerId, Option<(u32, TaskId)>>,
    /// The latest launch of each task.
    launched: BTreeMap<TaskId, (u32, ContainerId)>,
    is_finished: bool,
}

impl World {
    fn new(roles: &[(Role, u32)], adjust: impl FnOnce(&mut Policy)) -> Self {
        Self::seeded(roles, adjust, 1)
    }

    fn seeded(roles: &[(Role, u32)], adjust: impl FnOnce(&mut Policy), seed: u64) -> Self {
        let am = Job::default().am;
        let roles =
            roles.iter().map(|&(role, instances)| RoleRequest { role, instances, request: am.clone() });
        let plan = Plan { roles: roles.collect(), am };
        let mut policy = Policy::new(&Options::default());
        adjust(&mut policy);
        let mut world = Self {
            coordinator: Coordinator::new(&plan, policy, seed),
            now: Duration::ZERO,
            next_container: 0,
            asked: Vec::new(),
            held: BTreeMap::new(),
            launched: BTreeMap::new(),
            is_finished: false,
        };
        world.send(Event::Landed("test".to_owned()));
        world
    }

    fn send(&mut self, event: Event) -> Vec<Action> {
        let actions = self.coordinator.handle(self.now, event);
        for action in &actions {
            assert!(!self.is_finished, "{action:?} follows the end");
            match action {
                Action::Ask(wanted) => self.asked.clone_from(wanted),
                Action::Launch { attempt, task, container } => {
                    assert_eq!(self.held.insert(container.id, Some((*attempt, *task))), Some(None));
                    self.launched.insert(*task, (*attempt, container.id));
                }
                Action::Release(container) => _ = self.held.remove(container),
                Action::Finish => self.is_finished = true,
                Action::Start(_) | Action::Stop(_) | Action::Say(_) => {}
            }
        }
        actions
    }

    fn grant(&mut self, role: Role) -> Vec<Action> {
        self.next_container += 1;
        let id = self.next_container;
        self.held.insert(id, None);
        for (_, count) in self.asked.iter_mut().filter(|(asked, _)| *asked == role) {
            *count = count.saturating_sub(1);
        }
        let (host, name, logs) = (format!("n{id}"), format!("container_{id}"), String::new());
        self.send(Event::Granted(Container { id, role, host, name, logs }))
    }

    /// The role that a scheduler would serve next.
    fn wanted(&self) -> Option<Role> {
        self.asked.iter().find(|&&(_, count)| count > 0).map(|&(role, _)| role)
    }

    /// Grants all that is asked for, and has every wrapper call in. Returns what followed the last.
    fn start(&mut self) -> Vec<Action> {
        while let Some(role) = self.wanted() {
            self.grant(role);
        }
        let tasks: Vec<_> = self.launched.keys().copied().collect();
        let ready = |task: TaskId| self.tell(&task.to_string(), News::Ready { port: 7, tensorboard: None });
        tasks.into_iter().map(ready).fold(Vec::new(), |_, actions| actions)
    }

    fn tell(&mut self, task: &str, news: News) -> Vec<Action> {
        let task = task.parse().unwrap();
        let (attempt, container) = self.launched[&task];
        if matches!(news, News::Exited(_)) {
            self.held.remove(&container);
        }
        self.send(Event::Task { attempt, task, news })
    }

    fn exit(&mut self, task: &str, code: i32) -> Vec<Action> {
        self.tell(
            task,
            News::Exited(Exit { code: Some(code), stderr: vec![task.to_owned()], ..Exit::default() }),
        )
    }

    fn container(&self, task: &str) -> ContainerId {
        self.launched[&task.parse().unwrap()].1
    }

    fn end(&mut self, task: &str, ending: Ending) -> Vec<Action> {
        let container = self.container(task);
        self.held.remove(&container);
        self.send(Event::Ended(container, ending))
    }

    /// Lets time pass until the coordinator's deadline, and returns how much did.
    fn wait(&mut self) -> Duration {
        let passed = self.coordinator.deadline().expect("a deadline").saturating_sub(self.now);
        self.now += passed;
        self.send(Event::Tick);
        passed
    }

    fn status(&self) -> Status {
        self.coordinator.status()
    }

    #[track_caller]
    fn assert_ended(&self, state: State, message: &str) {
        let status = self.status();
        assert!(self.is_finished && self.held.is_empty(), "{status:?} holds {:?}", self.held);
        assert_eq!((status.state, status.message.as_deref().unwrap_or_default()), (state, message));
    }
}

fn stops(actions: &[Action]) -> bool {
    actions.iter().any(|action| matches!(action, Action::Stop(_)))
}
