//! The names of applications and containers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::proto;
use crate::diagnostic::Failure;

/// `application_1700000000000_0001`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ApplicationId {
    cluster: i64,
    number: i32,
}

/// `container_e01_1700000000000_0001_01_000002`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContainerId {
    /// The application that it belongs to.
    pub application: ApplicationId,
    attempt: i32,
    /// Unique within an attempt. The bits above the lowest 40 count the ResourceManager's restarts.
    pub number: i64,
}

const EPOCH_SHIFT: u32 = 40;

impl fmt::Display for ApplicationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "application_{}_{:04}", self.cluster, self.number)
    }
}

impl FromStr for ApplicationId {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let parse = || {
            let (cluster, number) = text.trim().strip_prefix("application_")?.split_once('_')?;
            Some(Self { cluster: cluster.parse().ok()?, number: number.parse().ok()? })
        };
        parse().ok_or_else(|| {
            let message = format!("{text:?} is not an application id such as application_1700000000000_0001");
            Failure::new(message, "`yarnfit status` lists your jobs")
        })
    }
}

impl From<ApplicationId> for String {
    fn from(id: ApplicationId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ApplicationId {
    type Error = Failure;

    fn try_from(text: String) -> Result<Self, Failure> {
        text.parse()
    }
}

impl fmt::Display for ContainerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("container_")?;
        let (epoch, count) = (self.number >> EPOCH_SHIFT, self.number & ((1 << EPOCH_SHIFT) - 1));
        if epoch > 0 {
            write!(f, "e{epoch:02}_")?;
        }
        let ApplicationId { cluster, number } = self.application;
        write!(f, "{cluster}_{number:04}_{:02}_{count:06}", self.attempt)
    }
}

impl FromStr for ContainerId {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let parse = || {
            let rest = text.strip_prefix("container_")?;
            let (epoch, rest) =
                rest.strip_prefix('e').map_or(Some(("0", rest)), |rest| rest.split_once('_'))?;
            let [cluster, number, attempt, count] = rest.split('_').collect::<Vec<_>>().try_into().ok()?;
            Some(Self {
                application: ApplicationId { cluster: cluster.parse().ok()?, number: number.parse().ok()? },
                attempt: attempt.parse().ok()?,
                number: epoch.parse::<i64>().ok()? << EPOCH_SHIFT | count.parse::<i64>().ok()?,
            })
        };
        parse().ok_or_else(|| Failure::new(format!("{text:?} is not a container id"), "only YARN sets this"))
    }
}

impl From<proto::ApplicationId> for ApplicationId {
    fn from(id: proto::ApplicationId) -> Self {
        Self { cluster: id.cluster, number: id.number }
    }
}

impl From<ApplicationId> for proto::ApplicationId {
    fn from(id: ApplicationId) -> Self {
        Self { cluster: id.cluster, number: id.number }
    }
}

impl From<proto::ContainerId> for ContainerId {
    fn from(id: proto::ContainerId) -> Self {
        Self { application: id.attempt.application.into(), attempt: id.attempt.number, number: id.number }
    }
}

impl From<ContainerId> for proto::ContainerId {
    fn from(id: ContainerId) -> Self {
        let attempt = proto::AttemptId { application: id.application.into(), number: id.attempt };
        Self { attempt, number: id.number }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_read_back_as_hadoop_writes_them() {
        for text in
            ["container_1700000000000_0001_01_000002", "container_e103_1700000000000_12345_02_1000001"]
        {
            assert_eq!(text.parse::<ContainerId>().unwrap().to_string(), text);
        }
        let container: ContainerId = "container_e01_17_0003_01_000001".parse().unwrap();
        assert_eq!(container.application.to_string(), "application_17_0003");
        assert_eq!(container.number, (1 << 40) + 1);
    }

    #[test]
    fn other_words_are_not_ids() {
        for text in ["", "application_1", "application_1_2_3", "job_1_2", "application_1_99999999999"] {
            assert!(text.parse::<ApplicationId>().is_err(), "{text}");
        }
    }
}
