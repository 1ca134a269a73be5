//! The tasks of one attempt and their containers. No step here looks at every task.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Container, ContainerId, TaskState, TaskStatus};
use crate::job::Role;
use crate::job::spec::{ClusterSpec, TaskId};

/// The tasks that start, and fail, together.
#[derive(Debug)]
pub(super) struct Gang {
    roles: BTreeMap<Role, Members>,
    holders: FxHashMap<ContainerId, TaskId>,
    /// The addresses of the tasks that are ready.
    pub spec: ClusterSpec,
}

#[derive(Debug)]
struct Members {
    tasks: Vec<(TaskStatus, Option<ContainerId>)>,
    /// The indices that have no container yet.
    vacant: BTreeSet<u32>,
    in_state: FxHashMap<TaskState, u32>,
}

impl Gang {
    pub fn new(instances: &[(Role, u32)]) -> Self {
        let roles = instances.iter().map(|&(role, count)| {
            let tasks = (0..count).map(|index| (TaskStatus::new(TaskId::new(role, index)), None)).collect();
            let in_state = FxHashMap::from_iter([(TaskState::Waiting, count)]);
            (role, Members { tasks, vacant: (0..count).collect(), in_state })
        });
        let spec = ClusterSpec::new(instances.iter().copied());
        Self { roles: roles.collect(), holders: FxHashMap::default(), spec }
    }

    pub fn tasks(&self) -> impl Iterator<Item = &TaskStatus> {
        self.roles.values().flat_map(|members| &members.tasks).map(|(status, _)| status)
    }

    pub fn len(&self) -> u32 {
        self.roles.values().map(|members| members.tasks.len() as u32).sum()
    }

    pub fn state(&self, task: TaskId) -> Option<TaskState> {
        Some(self.roles.get(&task.role)?.tasks.get(task.index as usize)?.0.state)
    }

    /// For all but the state, which `set` changes.
    pub fn task(&mut self, task: TaskId) -> Option<&mut TaskStatus> {
        Some(&mut self.roles.get_mut(&task.role)?.tasks.get_mut(task.index as usize)?.0)
    }

    /// How many tasks of `roles` are in `state`.
    pub fn count(&self, roles: &[Role], state: TaskState) -> u32 {
        roles.iter().filter_map(|role| self.roles.get(role)?.in_state.get(&state)).sum()
    }

    pub fn set(&mut self, task: TaskId, state: TaskState) {
        let Some(members) = self.roles.get_mut(&task.role) else { return };
        let Some((status, _)) = members.tasks.get_mut(task.index as usize) else { return };
        *members.in_state.entry(state).or_default() += 1;
        *members.in_state.entry(status.state).or_default() -= 1;
        status.state = state;
    }

    /// The tasks that are in one of `states`.
    pub fn select(&self, states: &[TaskState]) -> Vec<TaskId> {
        self.tasks().filter(|status| states.contains(&status.state)).map(|status| status.id).collect()
    }

    pub fn holder(&self, container: ContainerId) -> Option<TaskId> {
        self.holders.get(&container).copied()
    }

    /// Gives a container to the first task of its role that has none.
    pub fn seat(&mut self, container: &Container) -> Option<TaskId> {
        let members = self.roles.get_mut(&container.role)?;
        let task = TaskId::new(container.role, members.vacant.pop_first()?);
        let (status, held) = members.tasks.get_mut(task.index as usize)?;
        *held = Some(container.id);
        status.host = Some(container.host.clone());
        status.container = Some(container.name.clone());
        status.logs = Some(container.logs.clone());
        self.holders.insert(container.id, task);
        self.set(task, TaskState::Starting);
        Some(task)
    }

    /// Puts a task back to wait for another container.
    pub fn unseat(&mut self, task: TaskId) -> Option<()> {
        self.let_go(task);
        self.set(task, TaskState::Waiting);
        *self.task(task)? = TaskStatus::new(task);
        self.roles.get_mut(&task.role)?.vacant.insert(task.index);
        Some(())
    }

    /// Forgets a task's container, and returns it if it was still held.
    pub fn let_go(&mut self, task: TaskId) -> Option<ContainerId> {
        let container = self.roles.get_mut(&task.role)?.tasks.get_mut(task.index as usize)?.1.take()?;
        self.holders.remove(&container);
        Some(container)
    }
}
