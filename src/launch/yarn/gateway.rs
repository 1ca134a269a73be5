//! A cluster as seen from the machine on which the user types: a job's state, its end, and tidying up.

use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::chore::Chore;
use super::{Logs, words};
use crate::conf::Conf;
use crate::diagnostic::Failure;
use crate::job::spec::join_address;
use crate::launch::client::Link;
use crate::launch::{Report, Secret};
use crate::stage::Area;
use crate::yarn::endpoints::Endpoints;
use crate::yarn::rest::Web;
use crate::yarn::rpc::{self, ApplicationId, ResourceManager, Settings};

/// How long `kill` waits for a job that has agreed to stop. It is well above the tasks' time to checkpoint.
const STOPPING_TIME: Duration = Duration::from_secs(30);

/// The way to a cluster. Making one connects to nothing.
pub struct Gateway {
    /// Its logs.
    pub logs: Logs,
    pub(super) manager: ResourceManager,
    pub(super) endpoints: Endpoints,
    pub(super) settings: Settings,
    staging: Option<String>,
}

/// What a job's private folder holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    pub secret: Secret,
    /// Several clusters can share a file system.
    pub managers: Vec<String>,
}

impl Gateway {
    /// The cluster of a client's site files. `staging` replaces the user's home on its file system.
    pub fn new(conf: &Conf, web: Web, staging: Option<String>) -> Result<Self, Failure> {
        let (endpoints, settings) = (Endpoints::require(conf)?, Settings::read(conf));
        let manager = ResourceManager::new(addresses(&endpoints), &settings);
        Ok(Self { logs: Logs::new(conf, &endpoints, web), manager, endpoints, settings, staging })
    }

    /// From now on, calls wait through a restart of the ResourceManager.
    pub fn be_patient(&mut self) {
        self.manager.set_patience(self.settings.patience());
    }

    /// The ResourceManager's records of the caller's jobs, oldest first.
    pub fn jobs(&mut self) -> Result<Vec<rpc::Report>, Failure> {
        Ok(self.manager.applications(self.settings.user())?)
    }

    /// The ResourceManager's record of a job.
    pub fn record(&mut self, job: ApplicationId) -> Result<rpc::Report, Failure> {
        let record = self.manager.report(job)?;
        if !record.is_ours {
            return Err(Failure::new(
                format!("{job} is not a yarnfit job"),
                "use `yarn application` or `yarn logs`",
            ));
        }
        Ok(record)
    }

    /// Where a job stands by its record alone.
    pub fn outline(record: &rpc::Report) -> Report {
        let (application, name) = (record.id.to_string(), record.name.clone());
        Report { application, name, output: None, status: words::status(record) }
    }

    /// Where a job and its tasks stand, as far as its master or that one's logs can still tell.
    pub fn report(&self, record: &rpc::Report) -> Report {
        let outline = Self::outline(record);
        let detailed = match (&record.master, record.state) {
            (Some((host, port)), _) => {
                self.logs.json(&format!("http://{}/status.json", join_address(host, *port))).ok()
            }
            (_, rpc::State::Finished(_)) => self.logs.final_report(record.id),
            _ => None,
        };
        // The port of a master that has just died may be another job's by now.
        detailed.filter(|report: &Report| report.application == outline.application).unwrap_or(outline)
    }

    /// Stops a job and waits for that. Unless it is to be `at_once`, tasks get SIGTERM and time to checkpoint.
    pub fn kill(&mut self, record: &rpc::Report, at_once: bool) -> Result<rpc::Report, Failure> {
        if !at_once && let Some(_link) = self.ask_to_stop(record) {
            let deadline = Instant::now() + STOPPING_TIME;
            while Instant::now() < deadline && !self.record(record.id)?.state.is_over() {
                thread::sleep(Duration::from_millis(100));
            }
        }
        self.manager.kill(record.id, &format!("killed by {}", self.settings.user()))?;
        self.record(record.id)
    }

    /// Removes what the caller's ended jobs have left in the staging area, and expired uploads.
    pub fn tidy(&self) {
        if let Ok(area) = self.area() {
            self.start_sweep(area).finish();
        }
    }

    pub(super) fn start_sweep(&self, area: Area) -> Chore<()> {
        let ours = addresses(&self.endpoints);
        let mut manager = ResourceManager::new(ours.clone(), &self.settings);
        Chore::start(move || sweep(&area, &ours, &mut manager))
    }

    pub(super) fn area(&self) -> Result<Area, Failure> {
        Area::find(&self.settings, self.staging.as_deref())
    }

    /// `None` if the master cannot be reached, or the job's secret is not the caller's to read.
    fn ask_to_stop(&self, record: &rpc::Report) -> Option<Link> {
        let (host, port) = record.master.as_ref()?;
        let (area, job) = (self.area().ok()?, record.id);
        let note = Chore::start(move || note(&area, job)).finish()??;
        let link = Link::connect(&join_address(host, *port), &note.secret).ok()?;
        link.stop().ok()?;
        Some(link)
    }
}

pub(super) fn addresses(endpoints: &Endpoints) -> Vec<String> {
    endpoints.managers.iter().map(|manager| manager.client.clone()).collect()
}

fn sweep(area: &Area, ours: &[String], manager: &mut ResourceManager) {
    let mut is_silent = false;
    // A folder is made only after its job is submitted. So a job that this cluster does not know is one that
    // it has forgotten, or another cluster's. With no note to say which, its client died while writing that.
    let is_forgotten = |job, age| match note(area, job) {
        Some(note) => note.managers.iter().any(|theirs| ours.contains(theirs)),
        None => age > Duration::from_hours(1),
    };
    area.sweep(|job, age| match (!is_silent).then(|| manager.report(job)) {
        Some(Ok(record)) => record.state.is_over(),
        Some(Err(error)) if error.is_refusal() => error.is_not_found() && is_forgotten(job, age),
        _ => {
            is_silent = true;
            false
        }
    });
}

fn note(area: &Area, job: ApplicationId) -> Option<Note> {
    serde_json::from_slice(&area.note(job).ok()?).ok()
}
