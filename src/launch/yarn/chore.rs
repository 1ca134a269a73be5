//! Work on the staging area that nothing should hang on. What it leaves undone, a later command does.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(10);

/// Work that runs on a thread of its own.
pub struct Chore<T>(Receiver<T>);

impl<T: Send + 'static> Chore<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (done, result) = mpsc::channel();
        thread::spawn(move || done.send(work()).is_ok());
        Self(result)
    }

    /// Its result, unless that takes too long or has been taken.
    pub fn finish(&self) -> Option<T> {
        self.0.recv_timeout(PATIENCE).ok()
    }
}
