//! Containers on this machine: each is granted at once, and is a process with a directory of its own.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::SIGCHLD;

use super::{CONTAINER_COMMAND, HOST, Places, REPORT_FILE, files};
use crate::coordinator::{Container, ContainerId, Ending, Event};
use crate::diagnostic::Failure;
use crate::job::Role;
use crate::launch::channel::Stream;
use crate::launch::master::Events;
use crate::launch::{Backend, Report, Ticket, process, task};

pub struct Containers {
    places: Places,
    events: Events,
    granted: ContainerId,
    running: Running,
}

/// Each container's process and logs. A process is reaped only under this lock, so a pid in here is still ours.
#[derive(Clone, Default)]
struct Running(Arc<Mutex<FxHashMap<Pid, (ContainerId, PathBuf)>>>);

impl Running {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<Pid, (ContainerId, PathBuf)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report_exits(&self, events: &Events) {
        let mut running = self.lock();
        process::reap(|pid, status| {
            let Some((container, logs)) = running.remove(&pid) else { return };
            let stderr = task::last_lines(&logs.join(Stream::Stderr.file_name())).unwrap_or_default();
            let complaint = stderr.into_iter().rfind(|line| line.starts_with("error: ")).unwrap_or_default();
            events.send(Event::Ended(container, Ending::Exited(process::exit_code(status), complaint)));
        });
    }
}

impl Containers {
    pub(super) fn new(places: Places, events: Events) -> io::Result<Self> {
        process::adopt_orphans();
        let containers = Self { places, events: events.clone(), granted: 0, running: Running::default() };
        let running = containers.running.clone();
        process::on_signals(&[SIGCHLD], move |_| running.report_exits(&events))?;
        Ok(containers)
    }

    fn start(&self, container: &Container, ticket: &Ticket) -> io::Result<()> {
        let workdir = files::working_directory(&self.places.scratch, &container.name)?;
        let logs = PathBuf::from(&container.logs);
        fs::create_dir_all(&logs)?;
        let stderr = File::options().create(true).append(true).open(logs.join(Stream::Stderr.file_name()))?;
        let mut command = process::helper(CONTAINER_COMMAND)?;
        command
            .current_dir(&workdir)
            .env("PWD", &workdir)
            .stdout(Stdio::null())
            .stderr(stderr)
            .process_group(0);
        let mut running = self.running.lock();
        let child = process::start(&mut command, &(ticket, &logs))?;
        running.insert(Pid::from_child(&child), (container.id, logs));
        Ok(())
    }
}

impl Backend for Containers {
    fn ask(&mut self, wanted: &[(Role, u32)]) {
        for (role, index) in
            wanted.iter().flat_map(|&(role, count)| (0..count).map(move |index| (role, index)))
        {
            self.granted += 1;
            let name = format!("{:03}-{role}-{index}", self.granted);
            let logs = self.places.logs.join(&name).display().to_string();
            self.events.send(Event::Granted(Container {
                id: self.granted,
                role,
                host: HOST.to_owned(),
                name,
                logs,
            }));
        }
    }

    fn launch(&mut self, container: &Container, ticket: Ticket) {
        if let Err(error) = self.start(container, &ticket) {
            self.events.send(Event::Ended(container.id, Ending::NotStarted(error.to_string())));
        }
    }

    fn release(&mut self, container: ContainerId) {
        if let Some((&pid, _)) = self.running.lock().iter().find(|(_, (id, _))| *id == container) {
            let _ = kill_process(pid, Signal::KILL);
        }
    }

    fn finish(&mut self, report: &Report) -> Result<(), Failure> {
        let mut running = self.running.lock();
        process::kill_descendants(|pid, _| _ = running.remove(&pid));
        files::remove(&self.places.scratch);
        let path = self.places.logs.join(REPORT_FILE);
        let json = serde_json::to_vec_pretty(report).map_err(io::Error::from);
        json.and_then(|json| fs::write(&path, json)).map_err(|error| {
            Failure::new(format!("cannot write {}: {error}", path.display()), "check the space that is left")
        })
    }
}
