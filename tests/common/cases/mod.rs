//! Cases with real Hadoop's answers in them, and how ours compare. `tests/hadoop/oracle/README.md` has the format.

mod compare;
mod tally;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::partial_escape;
use serde::{Deserialize, Serialize};
use yarnfit::cluster::{Cluster, Node, Usage};
use yarnfit::conf::ConfSet;
use yarnfit::job::{Job, Request, Role, RoleSpec};
use yarnfit::queue::User;
use yarnfit::resource::Amounts;
use yarnfit::version::Version;

pub use tally::Tally;

/// One question, and what each version of Hadoop answered.
#[derive(Clone, Deserialize, Serialize)]
pub struct Case {
    pub id: String,
    pub files: Files,
    /// The files that the ResourceManager runs on before it refreshes to `files`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<Files>,
    #[serde(default)]
    pub nodes: Vec<Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<Submission>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub running: Vec<Submission>,
    pub hadoop: BTreeMap<Version, Recorded>,
}

impl Case {
    /// The cases in a text that has one a line.
    pub fn all_in(text: &str) -> Vec<Self> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} in {line}"));
        text.lines().map(parse).collect()
    }

    /// The nodes, with what the running jobs hold.
    pub fn cluster(&self) -> Cluster {
        let singly = |group: &Node| vec![Node { count: 1, ..group.clone() }; group.count as usize];
        let mut nodes: Vec<Node> = self.nodes.iter().flat_map(singly).collect();
        let mut rows = BTreeMap::new();
        for job in &self.running {
            for container in &job.placed {
                let node = &mut nodes[container.node];
                node.used.add(&container.resources, 1);
                let place = (job.queue.clone(), job.user.clone(), node.label.clone());
                let row: &mut Usage = rows.entry(place).or_default();
                row.used.add(&container.resources, 1);
                if container.role == "am" {
                    row.applications += 1;
                    row.am_used.add(&container.resources, 1);
                }
            }
        }
        let usage =
            rows.into_iter().map(|((queue, user, partition), row)| Usage { queue, user, partition, ..row });
        Cluster { nodes, usage: (!self.running.is_empty()).then(|| usage.collect()), ..Cluster::default() }
    }
}

/// A conf directory, by file name.
#[derive(Clone, Deserialize, Serialize)]
pub struct Files(pub BTreeMap<String, Body>);

impl Files {
    /// Writes the files to `directory`, and reads them back as any command would.
    pub fn load(&self, directory: &Path) -> ConfSet {
        for (name, body) in &self.0 {
            let path = directory.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, body.bytes()).unwrap();
        }
        yarnfit::load::conf::read(directory).unwrap().files
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Body {
    Pairs(Vec<(String, String)>),
    Text(String),
    Bytes { base64: String },
}

impl Body {
    fn bytes(&self) -> Vec<u8> {
        let property = |(key, value): &(String, String)| {
            let (key, value) = (partial_escape(key), partial_escape(value));
            format!("  <property>\n    <name>{key}</name>\n    <value>{value}</value>\n  </property>\n")
        };
        match self {
            Self::Pairs(pairs) => {
                let properties: String = pairs.iter().map(property).collect();
                format!("<?xml version=\"1.0\"?>\n<configuration>\n{properties}</configuration>\n").into()
            }
            Self::Text(text) => text.clone().into(),
            Self::Bytes { base64 } => BASE64_STANDARD.decode(base64).unwrap(),
        }
    }
}

/// A job, and who submits it.
#[derive(Clone, Deserialize, Serialize)]
pub struct Submission {
    pub queue: String,
    pub user: String,
    #[serde(default)]
    pub groups: Vec<String>,
    pub am: Containers,
    pub roles: BTreeMap<Role, Containers>,
    /// Where the containers of a running job are.
    #[serde(default)]
    pub placed: Vec<Placed>,
}

impl Submission {
    pub fn job(&self) -> Job {
        let spec = |role: &Containers| RoleSpec {
            instances: role.instances,
            request: role.request(),
            ..RoleSpec::default()
        };
        let roles = self.roles.iter().map(|(&name, role)| (name, spec(role))).collect();
        Job { queue: self.queue.clone(), am: self.am.request(), roles, ..Job::default() }
    }

    pub fn user(&self) -> User {
        User { name: self.user.clone(), groups: self.groups.clone() }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Containers {
    /// The application master has none.
    #[serde(default)]
    pub instances: u32,
    pub resources: Amounts,
    pub label: Option<String>,
}

impl Containers {
    fn request(&self) -> Request {
        Request { size: self.resources.clone(), label: self.label.clone() }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Placed {
    pub role: String,
    pub node: usize,
    pub resources: Amounts,
}

/// Hadoop's answer: the first two fields for a configuration, the rest for a job.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Recorded {
    pub accepted: bool,
    /// By path, then by partition.
    pub queues: BTreeMap<String, BTreeMap<String, Bounds>>,
    pub error: String,
    pub outcome: Option<Outcome>,
    /// The outcome without the running jobs.
    pub idle: Option<Outcome>,
    /// By the names of the roles in the order of asking, with commas between.
    pub orders: BTreeMap<String, Trials>,
    pub queue: String,
    pub granted: Amounts,
    pub guarantee: Option<Amounts>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Bounds {
    pub min: Amounts,
    pub max: Amounts,
}

/// In how many trials a job got every container, under its best order of asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Always,
    Sometimes,
    #[serde(alias = "rejected")]
    Never,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Trials {
    pub complete: u32,
    pub trials: u32,
}
