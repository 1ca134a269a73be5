//! The back end that runs a job as processes on this machine, on loopback.
//!
//! The master is a process of its own here too, so that a job can outlast its terminal. It stops the job if
//! its client dies without taking leave.

mod containers;
mod files;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use self::containers::Containers;
use super::master::Master;
use super::{Manifest, Report, Submitted, Ticket, Whereabouts, process, task};
use crate::coordinator::{Event, State, Status};
use crate::diagnostic::Failure;
use crate::job::spec::join_address;

/// The argument on which [`serve`](super::serve) calls [`master`].
pub const MASTER_COMMAND: &str = "local-master";
/// The argument on which [`serve`](super::serve) calls [`container`].
pub const CONTAINER_COMMAND: &str = "local-container";

const HOST: &str = "127.0.0.1";
/// Below the current directory, for jobs that name no output.
const DEFAULT_OUTPUT: &str = "yarnfit-output";
const MASTER_LOG: &str = "master.log";
const REPORT_FILE: &str = "report.json";

/// The directories of one job.
#[derive(Clone, Serialize, Deserialize)]
struct Places {
    /// Holds the attachments and the working directories, and goes with the job.
    scratch: PathBuf,
    logs: PathBuf,
}

/// A job whose files are in place.
pub struct Staged {
    manifest: Manifest,
    places: Places,
    scratch: TempDir,
}

/// Copies the job's files, makes its output directory, and completes the manifest.
pub fn stage(manifest: &mut Manifest) -> Result<Staged, Failure> {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    manifest.application = format!("local_{seconds}_{}", std::process::id());
    let default = Path::new(DEFAULT_OUTPUT).join(&manifest.application);
    let named = manifest.job.options.output.as_deref();
    let chosen = named.and_then(files::local_path);
    let directory = chosen.as_ref().unwrap_or(&default);
    let cannot = |what: &Path, error: io::Error| {
        let help = "name a place that you can write to with --output, and with $TMPDIR for temporary files";
        Failure::new(format!("cannot make the directory {}: {error}", what.display()), help)
    };
    let output = std::path::absolute(directory).map_err(|error| cannot(directory, error))?;
    let scratch = files::scratch().map_err(|error| cannot(&std::env::temp_dir(), error))?;
    // Several jobs may share an output that the user has chosen.
    let logs =
        output.join(if chosen.is_some() { format!("logs/{}", manifest.application) } else { "logs".into() });
    let places = Places { scratch: scratch.path().to_owned(), logs };
    files::gather(&manifest.job, &places.scratch)?;
    fs::create_dir_all(&places.logs).map_err(|error| cannot(&places.logs, error))?;
    manifest.output = match named {
        Some(url) if chosen.is_none() => url.to_owned(),
        _ => output.display().to_string(),
    };
    manifest.submitted = SystemTime::now();
    Ok(Staged { manifest: manifest.clone(), places, scratch })
}

impl Staged {
    /// Starts the job's master.
    pub fn submit(self) -> Result<Box<dyn Submitted>, Failure> {
        let (master, port) =
            self.start_master().map_err(|error| process::failure("start the job's master", &error))?;
        let address = join_address(HOST, port?);
        let _ = self.scratch.keep();
        Ok(Box::new(LocalJob {
            application: self.manifest.application,
            places: self.places,
            master,
            address,
        }))
    }

    fn start_master(&self) -> io::Result<(Child, Result<u16, Failure>)> {
        let mut command = process::helper(MASTER_COMMAND)?;
        command.stdout(Stdio::piped()).stderr(File::create(self.places.logs.join(MASTER_LOG))?);
        let mut master = process::start(&mut command, &(&self.manifest, &self.places))?;
        let mut line = String::new();
        master.stdout.take().map(|stdout| BufReader::new(stdout).read_line(&mut line)).transpose()?;
        Ok((master, serde_json::from_str(&line)?))
    }
}

struct LocalJob {
    application: String,
    places: Places,
    master: Child,
    address: String,
}

impl Submitted for LocalJob {
    fn application(&self) -> &str {
        &self.application
    }

    fn locate(&mut self) -> Result<Whereabouts, Failure> {
        let exit =
            self.master.try_wait().map_err(|error| process::failure("wait for the job's master", &error))?;
        let Some(exit) = exit else {
            let tracking_url = format!("http://{}/", self.address);
            return Ok(Whereabouts::Master { address: self.address.clone(), tracking_url });
        };
        let recorded = fs::read(self.places.logs.join(REPORT_FILE)).ok();
        let report: Option<Report> = recorded.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let log = self.places.logs.join(MASTER_LOG);
        let message = Some(format!("its master ended early ({exit}); see {}", log.display()));
        let lost = Status { state: State::Failed, message, ..Status::default() };
        Ok(Whereabouts::Ended(report.map_or(lost, |report| report.status)))
    }

    fn kill(&mut self) -> Result<(), Failure> {
        self.master.kill().map_err(|error| process::failure("kill the job's master", &error))
    }

    fn clean_up(&mut self) {
        let _ = self.master.wait();
        files::remove(&self.places.scratch);
    }

    fn leave(&mut self) -> Vec<String> {
        let _ = self.master.stdin.as_mut().map(|lifeline| lifeline.write_all(b"\n"));
        vec![
            format!("its logs are in {}", self.places.logs.display()),
            format!("to stop it: kill {}", self.master.id()),
        ]
    }
}

/// Runs the master, in the process that [`Staged::submit`] starts for it.
pub fn master() -> Result<i32, Failure> {
    // The terminal's signals are for the client, which decides what they mean.
    let _ = rustix::process::setsid();
    let (manifest, places): (Manifest, Places) = process::read_brief()?;
    let queue = manifest.policy.queue.clone().unwrap_or_default();
    let master = Master::bind(manifest, HOST).and_then(|master| master.stop_on_signals().map(|()| master));
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(master.as_ref().map(Master::port)));
    let master = master?;
    let events = master.events();
    events.send(Event::Landed(queue));
    let mut containers = Containers::new(places, events.clone())
        .map_err(|error| process::failure("watch the tasks", &error))?;
    std::thread::spawn(move || {
        let has_taken_leave = io::stdin().read_exact(&mut [0]).is_ok();
        if !has_taken_leave {
            events.send(Event::Stop);
        }
    });
    master.run(&mut containers).map(|_| 0)
}

/// Runs one task, in the process that the master starts for it.
pub fn container() -> Result<i32, Failure> {
    let (ticket, logs): (Ticket, PathBuf) = process::read_brief()?;
    task::run(&ticket, &logs)
}
