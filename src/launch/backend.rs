//! What differs between YARN and this machine: one trait for the master's side, one for the client's.

use serde::{Deserialize, Serialize};

use super::Ticket;
use crate::coordinator::{Container, ContainerId, Status};
use crate::diagnostic::Failure;
use crate::job::Role;

/// Where the master gets containers. What comes of a call is told through [`Events`](super::master::Events).
///
/// The master's loop makes these calls, so all but `finish` return at once.
pub trait Backend {
    /// Replaces all open requests with these counts, which the back end counts down as grants come.
    /// Every role of the plan is listed, in its order.
    fn ask(&mut self, wanted: &[(Role, u32)]);

    /// Starts a process in `container` that calls [`task::run`](super::task::run) with `ticket`.
    fn launch(&mut self, container: &Container, ticket: Ticket);

    /// Gives a container back, ending whatever runs in it. It may be gone already.
    fn release(&mut self, container: ContainerId);

    /// Records the end of the job and removes its files. The client hears of the end when this returns.
    fn finish(&mut self, report: &Report) -> Result<(), Failure>;
}

/// A job that was submitted, as its client sees it.
pub trait Submitted: Send {
    /// The application's id.
    fn application(&self) -> &str;

    /// Where the job is now. An `Err` means that contact is lost for good.
    fn locate(&mut self) -> Result<Whereabouts, Failure>;

    /// Ends the job at once, with no time for checkpoints.
    fn kill(&mut self) -> Result<(), Failure>;

    /// The client is done with a job that has ended: removes what a master that died has left behind.
    fn clean_up(&mut self);

    /// The client leaves, and the job goes on. Returns lines that say how to follow it again and to stop it.
    fn leave(&mut self) -> Vec<String>;
}

/// Where a submitted job is.
#[derive(Clone, Debug, PartialEq)]
pub enum Whereabouts {
    /// Its master has not started. The text says why, and may be empty.
    Queued(String),
    /// Its master listens.
    Master {
        /// At this `host:port`.
        address: String,
        /// The link to the tracking page.
        tracking_url: String,
    },
    /// It is over. This is what the back end has on record, which may lack the tasks.
    Ended(Status),
}

/// A job and where it stands: the JSON document of `submit` and `status`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The application's id.
    pub application: String,
    /// The job's name.
    pub name: String,
    /// The tasks' `$YARNFIT_OUTPUT`.
    pub output: Option<String>,
    /// Its state and its tasks.
    #[serde(flatten)]
    pub status: Status,
}
