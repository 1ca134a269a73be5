//! What clients and application masters both send.

use std::collections::BTreeMap;

use hadoop_native::security::user::SerializedFormat;
use serde::{Deserialize, Serialize};

use super::{Credentials, Token, proto};
use crate::job::Request;
use crate::resource::{Amounts, MEMORY, VCORES};
use crate::yarn::Location;

/// How a node starts a container.
#[derive(Clone, Debug)]
pub struct LaunchContext {
    /// A line of the launch script. YARN escapes nothing in it.
    pub command: String,
    /// Variables that the launch script sets, again unescaped.
    pub env: BTreeMap<String, String>,
    /// What the node fetches, by its name in the working directory.
    pub files: BTreeMap<String, LocalResource>,
    /// The content of the container's token file.
    pub credentials: Credentials,
}

/// A file or directory that a node fetches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalResource {
    /// Where it is.
    pub location: Location,
    /// In bytes.
    pub size: u64,
    /// In milliseconds since 1970. The node refuses the file unless this is exact.
    pub modified: u64,
    /// Whether the node unpacks it, by the suffix of its name.
    pub unpack: bool,
    /// Whether the node keeps it for the user's later jobs, as long as `modified` is the same.
    pub keep: bool,
}

/// How an application ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FinalStatus {
    /// It did its work.
    Succeeded = 1,
    /// It did not.
    Failed = 2,
    /// Someone stopped it.
    Killed = 3,
}

impl From<&LaunchContext> for proto::Launch {
    fn from(context: &LaunchContext) -> Self {
        let file = |(name, file): (&String, &LocalResource)| proto::NamedFile {
            name: name.clone(),
            file: file.into(),
        };
        Self {
            files: context.files.iter().map(file).collect(),
            credentials: context.credentials.to_bytes(SerializedFormat::Writable),
            env: context.env.clone().into_iter().map(|(key, value)| proto::Pair { key, value }).collect(),
            command: vec![context.command.clone()],
        }
    }
}

impl From<&LocalResource> for proto::File {
    fn from(file: &LocalResource) -> Self {
        const ARCHIVE: i32 = 1;
        const FILE: i32 = 2;
        const PRIVATE: i32 = 2;
        const APPLICATION: i32 = 3;
        let Location { scheme, authority, path } = file.location.clone();
        let with_port =
            authority.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
        let (host, port) = with_port.unwrap_or((&authority, None));
        Self {
            url: proto::Url {
                scheme,
                host: Some(host.to_owned()).filter(|host| !host.is_empty()),
                port,
                path,
            },
            size: file.size.cast_signed(),
            modified: file.modified.cast_signed(),
            kind: if file.unpack { ARCHIVE } else { FILE },
            visibility: if file.keep { PRIVATE } else { APPLICATION },
        }
    }
}

impl proto::Ask {
    /// `count` containers, on any host.
    pub(super) fn new(request: &Request, priority: i32, count: u32) -> Self {
        let size = &request.size;
        let others = size.iter().filter(|&(name, amount)| amount != 0 && name != MEMORY && name != VCORES);
        let size = proto::Resource {
            memory: size.get(MEMORY),
            // Too many stays too many, for YARN to refuse.
            vcores: size.get(VCORES).try_into().unwrap_or(i32::MAX),
            others: others.map(|(name, value)| proto::Amount { name: name.to_owned(), value }).collect(),
        };
        Self {
            priority: proto::Priority { number: priority },
            place: "*".to_owned(),
            size,
            count: count.try_into().unwrap_or(i32::MAX),
            label: request.label.clone(),
        }
    }
}

impl From<proto::Resource> for Amounts {
    fn from(resource: proto::Resource) -> Self {
        let others: Amounts = resource.others.into_iter().map(|other| (other.name, other.value)).collect();
        others.with(MEMORY, resource.memory).with(VCORES, resource.vcores.into())
    }
}

impl From<proto::Token> for Token {
    fn from(token: proto::Token) -> Self {
        Self::new(token.identifier, token.password, token.kind, token.service)
    }
}

impl From<&Token> for proto::Token {
    fn from(token: &Token) -> Self {
        Self {
            identifier: token.identifier().to_vec(),
            password: token.password().to_vec(),
            kind: token.kind().to_owned(),
            service: token.service().to_owned(),
        }
    }
}
