//! What an application master asks of the ResourceManager and of the nodes.

use std::collections::HashMap;
use std::time::Duration;

use super::connection::Connection;
use super::{ContainerId, Error, FinalStatus, LaunchContext, Settings, Token, proto};
use crate::job::Request;
use crate::resource::Amounts;

/// How long a node may be away before its container is given up.
const NODE_PATIENCE: Duration = Duration::from_secs(10);
/// What a ResourceManager throws that has restarted or taken over since we registered.
const NOT_REGISTERED: &str = "ApplicationMasterNotRegisteredException";

/// The ResourceManager as an application master sees it. It registers again whenever that is needed.
pub struct Scheduler {
    connection: Connection,
    registration: proto::Register,
    queue: Option<String>,
    response_id: i32,
    /// Each comes only with the first container on its node, or when the key has changed.
    node_tokens: HashMap<String, Token>,
}

/// How many more containers of one kind are wanted. It replaces the last count for its priority.
#[derive(Clone, Copy, Debug)]
pub struct Ask<'a> {
    /// Lower numbers are served first, and a grant names its priority.
    pub priority: i32,
    /// Each container.
    pub request: &'a Request,
    /// How many.
    pub count: u32,
}

/// What has happened since the last heartbeat.
#[derive(Debug, Default)]
pub struct Reply {
    /// New containers.
    pub granted: Vec<Container>,
    /// Containers that have ended.
    pub completed: Vec<Completed>,
    /// Containers that the scheduler means to take back soon.
    pub preempting: Vec<ContainerId>,
    /// How much more the application may get now.
    pub headroom: Option<Amounts>,
    /// Whether the ResourceManager has restarted or failed over, and forgotten every ask and release.
    pub restarted: bool,
}

/// A container that was granted.
#[derive(Clone, Debug)]
pub struct Container {
    /// Its id.
    pub id: ContainerId,
    /// That of the ask which it answers.
    pub priority: i32,
    /// Its node's name.
    pub host: String,
    /// Its NodeManager's RPC address, which is the node's id.
    pub node: String,
    /// Its NodeManager's web address, without a scheme.
    pub web: String,
    token: Token,
    node_token: Option<Token>,
}

/// A container that has ended.
#[derive(Clone, Debug)]
pub struct Completed {
    /// Its id.
    pub id: ContainerId,
    /// The exit code of its process, or a negative number of YARN's.
    pub exit: i32,
    /// YARN's words for it.
    pub diagnostics: String,
}

impl Scheduler {
    /// Registers the master that listens at `host` and `port`, and has its page at `url`.
    pub fn register(
        addresses: Vec<String>,
        settings: &Settings,
        token: Token,
        (host, port): (&str, u16),
        url: &str,
    ) -> Result<Self, Error> {
        let protocol = "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB";
        let connection = Connection::new(
            "ResourceManager",
            protocol,
            addresses,
            settings,
            Some(token),
            settings.patience(),
        );
        let registration = proto::Register { host: host.to_owned(), port: port.into(), url: url.to_owned() };
        let mut scheduler =
            Self { connection, registration, queue: None, response_id: 0, node_tokens: HashMap::new() };
        scheduler.register_again()?;
        Ok(scheduler)
    }

    /// The queue that the application was placed in, unless the reply that said so was lost.
    pub fn queue(&self) -> Option<&str> {
        self.queue.as_deref()
    }

    /// One heartbeat.
    pub fn allocate(&mut self, asks: &[Ask], release: &[ContainerId]) -> Result<Reply, Error> {
        let request = proto::Allocate {
            asks: asks.iter().map(|ask| proto::Ask::new(ask.request, ask.priority, ask.count)).collect(),
            release: release.iter().map(|&id| id.into()).collect(),
            response_id: self.response_id,
        };
        match self.connection.call("allocate", &request) {
            Err(error) if error.is(NOT_REGISTERED) => {
                self.register_again()?;
                Ok(Reply { restarted: true, ..Reply::default() })
            }
            reply => Ok(self.absorb(reply?)),
        }
    }

    /// Records how the application ended. YARN then stops whatever containers it still has.
    pub fn finish(&mut self, status: FinalStatus, diagnostics: &str) -> Result<(), Error> {
        let request = proto::Finish { diagnostics: diagnostics.to_owned(), final_status: status as i32 };
        loop {
            match self.connection.call_until_done("finishApplicationMaster", &request) {
                Err(error) if error.is(NOT_REGISTERED) => self.register_again()?,
                done => return done,
            }
        }
    }

    fn register_again(&mut self) -> Result<(), Error> {
        self.response_id = 0;
        match self.connection.call("registerApplicationMaster", &self.registration) {
            // "Already registered": an earlier try got through, and its reply was lost.
            Err(error) if error.is("InvalidApplicationMasterRequestException") => Ok(()),
            reply => reply.map(|proto::Registered { queue }| self.queue = queue),
        }
    }

    fn absorb(&mut self, reply: proto::Allocated) -> Reply {
        /// What an exit code is when Hadoop leaves it out.
        const INVALID: i32 = -1000;
        self.response_id = reply.response_id;
        if let Some(token) = reply.token {
            self.connection.token = Some(token.into());
        }
        self.node_tokens
            .extend(reply.node_tokens.into_iter().map(|new| (address(&new.node), new.token.into())));
        let granted = reply.granted.into_iter().map(|container| Container {
            id: container.id.into(),
            priority: container.priority.number,
            node_token: self.node_tokens.get(&address(&container.node)).cloned(),
            node: address(&container.node),
            host: container.node.host,
            web: container.web,
            token: container.token.into(),
        });
        let completed = reply.completed.into_iter().map(|status| Completed {
            id: status.id.into(),
            exit: status.exit.unwrap_or(INVALID),
            diagnostics: status.diagnostics,
        });
        let proto::Preemption { strict, negotiable } = reply.preemption.unwrap_or_default();
        Reply {
            granted: granted.collect(),
            completed: completed.collect(),
            preempting: strict
                .containers
                .into_iter()
                .chain(negotiable.containers)
                .map(|c| c.id.into())
                .collect(),
            headroom: reply.headroom.map(Amounts::from),
            restarted: false,
        }
    }
}

fn address(node: &proto::NodeId) -> String {
    format!("{}:{}", node.host, node.port)
}

impl Container {
    /// Has its NodeManager start it. The error is in the node's words.
    pub fn start(&self, launch: &LaunchContext, settings: &Settings) -> Result<(), String> {
        let protocol = "org.apache.hadoop.yarn.api.ContainerManagementProtocolPB";
        let (addresses, token) = (vec![self.node.clone()], self.node_token.clone());
        let mut node = Connection::new("NodeManager", protocol, addresses, settings, token, NODE_PATIENCE);
        let starts = vec![proto::Start { launch: launch.into(), token: (&self.token).into() }];
        let reply: proto::Started =
            node.call("startContainers", &proto::Starts { starts }).map_err(|error| error.to_string())?;
        reply.failed.into_iter().next().map_or(Ok(()), |failed| Err(failed.exception.message))
    }
}
