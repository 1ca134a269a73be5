//! The application master.

use super::{Backend, Manifest, Report};
use crate::coordinator::Event;
use crate::diagnostic::Failure;

/// A master that listens, and has not yet begun.
pub struct Master {}

impl Master {
    /// Listens on `host`, within the job's port range.
    pub fn bind(_manifest: Manifest, _host: &str) -> Result<Self, Failure> {
        todo!()
    }

    /// The port of both the channel and the tracking page.
    pub fn port(&self) -> u16 {
        todo!()
    }

    /// The way in for the back end's events.
    pub fn events(&self) -> Events {
        todo!()
    }

    /// Runs the job to its end.
    pub fn run(self, _backend: &mut dyn Backend) -> Result<Report, Failure> {
        todo!()
    }
}

/// Tells the master's loop what happened, from any thread.
#[derive(Clone)]
pub struct Events {}

impl Events {
    /// Never blocks. An event after the job's end is dropped.
    pub fn send(&self, _event: Event) {
        todo!()
    }
}
