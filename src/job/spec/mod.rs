//! The cluster spec: where every task of a job listens.
//!
//! ```
//! use yarnfit::job::Role;
//! use yarnfit::job::spec::{ClusterSpec, TaskId};
//!
//! let mut spec = ClusterSpec::new([(Role::Worker, 1), (Role::Ps, 1)]);
//! spec.set(TaskId::new(Role::Worker, 0), "n1:20101")?;
//! assert!(spec.to_json().is_err());
//! spec.set(TaskId::new(Role::Ps, 0), "n2:20105")?;
//! assert_eq!(spec.to_json()?, r#"{"worker":["n1:20101"],"ps":["n2:20105"]}"#);
//! assert_eq!(ClusterSpec::from_base64(&spec.to_base64()?)?, spec);
//! # Ok::<(), yarnfit::job::spec::SpecError>(())
//! ```

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Role;

/// The addresses of a job's tasks, by role and index: the `cluster` member of `TF_CONFIG`.
///
/// It starts with an empty place for each task, and cannot be written out until all are filled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClusterSpec(BTreeMap<Role, Vec<Option<String>>>);

impl ClusterSpec {
    /// A spec with so many tasks of each role, and no address yet.
    pub fn new(instances: impl IntoIterator<Item = (Role, u32)>) -> Self {
        let present = instances.into_iter().filter(|&(_, count)| count > 0);
        Self(present.map(|(role, count)| (role, vec![None; count as usize])).collect())
    }

    /// Gives a task its `host:port`.
    pub fn set(&mut self, task: TaskId, address: &str) -> Result<(), SpecError> {
        let place = self.0.get_mut(&task.role).and_then(|places| places.get_mut(task.index as usize));
        let place = place.ok_or(SpecError::NoSuchTask(task))?;
        split_address(address).ok_or_else(|| SpecError::Address(address.to_owned()))?;
        *place = Some(address.to_owned());
        Ok(())
    }

    /// A task's `host:port`, if it has one yet.
    pub fn address(&self, task: TaskId) -> Option<&str> {
        self.0.get(&task.role)?.get(task.index as usize)?.as_deref()
    }

    /// How many tasks a role has.
    pub fn instances(&self, role: Role) -> u32 {
        self.0.get(&role).map_or(0, |places| places.len() as u32)
    }

    /// The task that acts as chief: the chief, or else the first worker.
    pub fn chief(&self) -> Option<TaskId> {
        let role = [Role::Chief, Role::Worker].into_iter().find(|&role| self.instances(role) > 0)?;
        Some(TaskId::new(role, 0))
    }

    /// Compact JSON, such as `{"worker":["n1:20101"]}`. A role with no tasks is left out.
    pub fn to_json(&self) -> Result<String, SpecError> {
        Ok(json!(self.complete()?).to_string())
    }

    /// The JSON in URL-safe base64 with no padding, for a command line.
    pub fn to_base64(&self) -> Result<String, SpecError> {
        Ok(URL_SAFE_NO_PAD.encode(self.to_json()?))
    }

    /// Reads what [`to_json`](Self::to_json) writes, with the roles in any order.
    pub fn from_json(text: &str) -> Result<Self, SpecError> {
        let lists: BTreeMap<Role, Vec<String>> =
            serde_json::from_str(text).map_err(|error| SpecError::Malformed(error.to_string()))?;
        let mut spec = Self::new(lists.iter().map(|(&role, list)| (role, list.len() as u32)));
        for (&role, list) in &lists {
            if list.len() > 1 && matches!(role, Role::Chief | Role::Evaluator) {
                return Err(SpecError::Malformed(format!("there can be only one {role}")));
            }
            (0..).zip(list).try_for_each(|(index, address)| spec.set(TaskId::new(role, index), address))?;
        }
        Ok(spec)
    }

    /// Reads base64 of either alphabet, padded or not, on one line or several.
    pub fn from_base64(text: &str) -> Result<Self, SpecError> {
        let text = text.split_whitespace().collect::<String>().replace('+', "-").replace('/', "_");
        let bytes = URL_SAFE_NO_PAD
            .decode(text.trim_end_matches('='))
            .map_err(|error| SpecError::Malformed(format!("it is not base64: {error}")))?;
        Self::from_json(&String::from_utf8_lossy(&bytes))
    }

    /// The spec that `task` gets. Only the evaluator is told of the evaluator: a listed address with no
    /// server behind it blocks TensorFlow's start-up.
    pub fn seen_by(&self, task: TaskId) -> Self {
        let mut spec = self.clone();
        spec.0.retain(|&role, _| role != Role::Evaluator || task.role == Role::Evaluator);
        spec
    }

    /// The value of `TF_CONFIG` for `task`, with `protocol` as its `rpc_layer`.
    pub fn tf_config(&self, task: TaskId, protocol: Option<&str>) -> Result<String, SpecError> {
        let spec = self.seen_by(task);
        let cluster = spec.complete()?;
        self.address(task).ok_or(SpecError::NoSuchTask(task))?;
        let mut config = json!({ "cluster": cluster, "task": { "type": task.role, "index": task.index } });
        if let Some(protocol) = protocol {
            config["rpc_layer"] = protocol.into();
        }
        Ok(config.to_string())
    }

    fn complete(&self) -> Result<BTreeMap<Role, Vec<&str>>, SpecError> {
        let lists = self.0.iter().map(|(&role, places)| {
            let addresses = (0..).zip(places).map(|(index, place)| {
                place.as_deref().ok_or(SpecError::Incomplete(TaskId::new(role, index)))
            });
            Ok((role, addresses.collect::<Result<_, _>>()?))
        });
        lists.collect()
    }
}

/// Why a cluster spec cannot be filled, written or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpecError {
    /// This task has no address yet.
    #[error("{0} has no address yet")]
    Incomplete(TaskId),
    /// The job has no such task.
    #[error("the job has no task {0}")]
    NoSuchTask(TaskId),
    /// This is not `host:port`.
    #[error("{0:?} is not an address of the form host:port")]
    Address(String),
    /// The text is not a cluster spec.
    #[error("not a cluster spec: {0}")]
    Malformed(String),
}

/// One task of a job, written `worker:0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TaskId {
    /// Its role.
    pub role: Role,
    /// Its position among the tasks of that role, from 0.
    pub index: u32,
}

impl TaskId {
    /// The task of `role` at `index`.
    pub fn new(role: Role, index: u32) -> Self {
        Self { role, index }
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}", self.role, self.index))
    }
}

impl FromStr for TaskId {
    type Err = String;

    /// Reads `worker:1`. A bare role means its first task.
    fn from_str(text: &str) -> Result<Self, String> {
        let (name, index) = text.split_once(':').unwrap_or((text, "0"));
        let role = Role::ALL.into_iter().find(|role| role.name() == name);
        let task = role.zip(index.parse().ok()).map(|(role, index)| Self::new(role, index));
        task.ok_or_else(|| "a task is chief, worker, ps or evaluator and an index, as in worker:0".to_owned())
    }
}

/// `host:port`, with an IPv6 host in brackets.
pub fn join_address(host: &str, port: u16) -> String {
    if host.contains(':') && !host.starts_with('[') {
        format!("[{host}]:{port}")
    } else {
        format!("{host}:{port}")
    }
}

/// The host, with no brackets, and the port of an address.
pub fn split_address(address: &str) -> Option<(&str, u16)> {
    let (host, port) = address.rsplit_once(':')?;
    let host = match host.strip_prefix('[') {
        Some(inner) => inner.strip_suffix(']')?,
        None => Some(host).filter(|host| !host.contains(':'))?,
    };
    (!host.is_empty()).then_some((host, port.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORKER_1: TaskId = TaskId { role: Role::Worker, index: 1 };

    #[test]
    fn addresses_are_listed_by_index_whatever_their_order_of_arrival() {
        let mut spec = ClusterSpec::new([(Role::Worker, 2), (Role::Ps, 0)]);
        spec.set(WORKER_1, &join_address("::1", 2)).unwrap();
        assert_eq!(spec.to_base64(), Err(SpecError::Incomplete(TaskId::new(Role::Worker, 0))));
        spec.set(spec.chief().unwrap(), "a:1").unwrap();
        assert_eq!(spec.to_json().unwrap(), r#"{"worker":["a:1","[::1]:2"]}"#);
    }

    #[test]
    fn base64_of_another_launcher_is_read_in_every_spelling() {
        let text = "eyJwcyI6WyJuMjoyMDEwNSJdLCJ3b3JrZXIiOlsibjE6MjAxMDEiLCJuMjoyMDEwMyJdfQ";
        for text in [text.to_owned(), format!("{text}==\r\n")] {
            assert_eq!(ClusterSpec::from_base64(&text).unwrap().address(WORKER_1), Some("n2:20103"));
        }
        let odd = ClusterSpec::from_json(r#"{"ps":["???>>>:1"]}"#).unwrap();
        let text = odd.to_base64().unwrap();
        assert!(text.contains('-') && text.contains('_'), "{text}");
        assert_eq!(ClusterSpec::from_base64(&text.replace('-', "+").replace('_', "/")), Ok(odd));
    }

    #[test]
    fn only_the_evaluator_sees_the_evaluator() {
        let spec = ClusterSpec::from_json(r#"{"evaluator":["e:1"],"chief":["c:1"]}"#).unwrap();
        assert_eq!(
            spec.tf_config(spec.chief().unwrap(), Some("grpc")).unwrap(),
            r#"{"cluster":{"chief":["c:1"]},"task":{"type":"chief","index":0},"rpc_layer":"grpc"}"#
        );
        assert!(spec.tf_config("evaluator".parse().unwrap(), None).unwrap().contains("e:1"));
        assert_eq!(spec.tf_config(WORKER_1, None), Err(SpecError::NoSuchTask(WORKER_1)));
    }

    #[test]
    fn what_tensorflow_would_refuse_is_refused() {
        for text in [r#"{"master":["a:1"]}"#, r#"{"chief":["a:1","b:1"]}"#, r#"{"ps":["::1:2"]}"#, "[]"] {
            assert!(ClusterSpec::from_json(text).is_err(), "{text}");
        }
        assert!(ClusterSpec::from_base64("not base64!").is_err());
    }
}
