//! The application master: one thread that carries events to the coordinator and does what it says.

mod page;
mod peer;
mod session;
mod switchboard;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use signal_hook::consts::{SIGINT, SIGTERM};

use self::session::Session;
use self::switchboard::{MAX_STRANGERS, Switchboard};
use super::{Backend, Manifest, Report, port, process};
use crate::coordinator::Event;
use crate::diagnostic::Failure;
use crate::job::spec::join_address;

/// A master that listens, and has not yet begun.
pub struct Master {
    manifest: Manifest,
    host: String,
    port: u16,
    listener: TcpListener,
    events: Events,
    inbox: mpsc::Receiver<Event>,
    bell: UnixStream,
}

impl Master {
    /// Listens on `host` alone, within the job's port range.
    pub fn bind(manifest: Manifest, host: &str) -> Result<Self, Failure> {
        allow_a_socket_for_each_task(&manifest)?;
        Self::listen(manifest, host).map_err(|error| {
            let help = "check that the name is this node's own, and that --port-range has free ports";
            Failure::new(format!("the application master cannot listen on {host}: {error}"), help)
        })
    }

    fn listen(manifest: Manifest, host: &str) -> io::Result<Self> {
        let port = port::bind(port::resolve(host)?, manifest.job.options.port_range)?;
        port.socket.listen(4096)?;
        port.socket.set_nonblocking(true)?;
        let (bell, rope) = UnixStream::pair()?;
        bell.set_nonblocking(true)?;
        rope.set_nonblocking(true)?;
        let (sender, inbox) = mpsc::channel();
        let events = Events { sender, rope: Arc::new(rope) };
        Ok(Self {
            manifest,
            host: host.to_owned(),
            port: port.number,
            listener: port.socket.into(),
            events,
            inbox,
            bell,
        })
    }

    /// The port of both the channel and the tracking page.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The way in for the back end's events.
    pub fn events(&self) -> Events {
        self.events.clone()
    }

    /// Has SIGTERM and SIGINT to this process stop the job, with time for its tasks to checkpoint.
    pub fn stop_on_signals(&self) -> Result<(), Failure> {
        let events = self.events();
        process::on_signals(&[SIGTERM, SIGINT], move |_| events.send(Event::Stop))
            .map_err(|error| process::failure("watch for signals", &error))
    }

    /// Runs the job to its end.
    pub fn run(self, backend: &mut dyn Backend) -> Result<Report, Failure> {
        let switchboard = Switchboard::new(self.listener, self.bell, self.manifest.followed);
        let address = join_address(&self.host, self.port);
        Session::new(self.manifest, address, switchboard, backend).run(&self.inbox)
    }
}

/// Tells the master's loop what happened, from any thread.
#[derive(Clone)]
pub struct Events {
    sender: mpsc::Sender<Event>,
    rope: Arc<UnixStream>,
}

impl Events {
    /// Never blocks. An event after the job's end is dropped.
    pub fn send(&self, event: Event) {
        if self.sender.send(event).is_ok() {
            // If the socket is full, the bell is ringing already.
            let _ = (&*self.rope).write(&[0]);
        }
    }
}

fn allow_a_socket_for_each_task(manifest: &Manifest) -> Result<(), Failure> {
    let tasks: u64 = manifest.plan.roles.iter().map(|role| u64::from(role.instances)).sum();
    // The wrappers of an attempt that is over may still be leaving while those of the next arrive.
    let (least, ample) = (tasks + MAX_STRANGERS as u64 + 256, 2 * tasks + 1024);
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let limit = ample.min(maximum.unwrap_or(u64::MAX));
    if limit < least {
        return Err(Failure::new(
            format!(
                "the application master needs {least} open files for {tasks} tasks, and may have {limit}"
            ),
            "raise the limit of open files (ulimit -n), or run fewer tasks",
        ));
    }
    if current.is_some_and(|current| current < limit) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(limit), maximum })
            .map_err(|error| process::failure("raise the limit of open files", &error.into()))?;
    }
    Ok(())
}
