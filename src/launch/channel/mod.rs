//! The one channel between the master and those who hold the job's secret: wrappers and clients.
//!
//! After a handshake in which each side proves that it has the secret, both send frames: a length of four
//! bytes, then one JSON message. Frames are not encrypted, so no command or variable is ever put in one.

pub(super) mod handshake;
mod link;

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

pub use link::Link;
pub(super) use link::{Sender, tune};
use serde::{Deserialize, Serialize};

use super::Report;
use crate::coordinator::News;
use crate::job::spec::TaskId;

/// The longest frame that the master takes, in bytes.
pub(super) const MAX_REQUEST_BYTES: usize = 256 << 10;
/// The longest frame that it sends: the report of a job with the most tasks allowed.
const MAX_UPDATE_BYTES: usize = 128 << 20;

/// What the master is sent.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Request {
    /// The first message of a wrapper.
    Wrap {
        attempt: u32,
        task: TaskId,
    },
    News(News),
    Output(Stream, String),
    /// So many bytes of output were left out.
    Skipped(u64),
    /// For the user, to follow the task's name.
    Note(String),
    /// The first message of a client.
    Follow,
    /// Stop the job.
    Stop,
}

/// What the master sends to a wrapper.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Order {
    /// Start the command, with this cluster spec as JSON.
    Start(String),
    /// Send SIGTERM, and SIGKILL after this long.
    Stop(Duration),
}

/// What the master sends to a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Update {
    /// Whole lines that a task printed.
    Output(TaskId, Stream, String),
    /// So many bytes of a task's output were left out of the stream. Its log files have them.
    Skipped(TaskId, u64),
    /// Something happened.
    Note(String),
    /// What the job waits for, or `None` once it no longer does.
    Waiting(Option<String>),
    /// Where the job stands. One comes when the client calls in, and one with a final state comes last.
    Report(Box<Report>),
}

/// One of a task's two outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    /// Its standard output.
    Stdout,
    /// Its standard error.
    Stderr,
}

impl Stream {
    /// The name of its log file.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Stdout => "stdout",
            Self::Stderr => "stderr",
        }
    }
}

/// The output that a reader was too slow for, in bytes by task.
#[derive(Default)]
pub(super) struct Gaps(BTreeMap<TaskId, u64>);

impl Gaps {
    /// What to pass on for `update`: nothing if it is output and the reader has no room, or else the update
    /// after markers for all that was left out before it.
    pub fn admit(&mut self, update: Update, has_room: bool) -> Vec<Update> {
        let (task, bytes) = match &update {
            Update::Output(task, _, text) if !has_room => (task, text.len() as u64),
            Update::Skipped(task, bytes) if !has_room => (task, *bytes),
            _ => return self.markers().chain([update]).collect(),
        };
        let gap = self.0.entry(*task).or_default();
        *gap = gap.saturating_add(bytes);
        Vec::new()
    }

    fn markers(&mut self) -> impl Iterator<Item = Update> {
        std::mem::take(&mut self.0).into_iter().map(|(task, bytes)| Update::Skipped(task, bytes))
    }
}

/// A message as a frame.
pub(super) fn frame(message: &impl Serialize) -> Vec<u8> {
    let mut frame = vec![0; 4];
    serde_json::to_writer(&mut frame, message).expect("our messages have only string keys");
    let length = u32::try_from(frame.len() - 4).unwrap_or(u32::MAX);
    frame[..4].copy_from_slice(&length.to_be_bytes());
    frame
}

/// The length that a frame's first bytes announce, if it is within `limit`.
pub(super) fn frame_length(header: [u8; 4], limit: usize) -> io::Result<usize> {
    let length = u32::from_be_bytes(header) as usize;
    if length > limit {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "a message is too long"));
    }
    Ok(length)
}
