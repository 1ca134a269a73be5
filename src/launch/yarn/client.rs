//! Stages a job, submits it, and keeps track of it for the client.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, SystemTime};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use super::chore::Chore;
use super::containers::{Briefing, runtime_variables};
use super::gateway::{self, Note};
use super::{Gateway, NodeBinary};
use crate::diagnostic::{Failure, closest};
use crate::job::Job;
use crate::job::spec::join_address;
use crate::launch::{Manifest, Submitted, Whereabouts};
use crate::stage::{Area, Payload, Shipment};
use crate::yarn::Location;
use crate::yarn::rpc::{self, ApplicationId, LaunchContext, State, Submission};

/// The most that the job's command, environment and list of files may take, in bytes. A ResourceManager
/// keeps them in ZooKeeper, which refuses a megabyte.
const MOST_BRIEFING_BYTES: usize = 900 << 10;

/// A job whose files are on the cluster, and which YARN has not yet heard of.
pub struct Staged {
    gateway: Gateway,
    area: Area,
    id: ApplicationId,
    manifest: Manifest,
    launch: LaunchContext,
    output: Location,
}

impl Staged {
    /// Checks that the cluster can take the job as it is, uploads its files, and completes `manifest`.
    pub fn new(mut gateway: Gateway, binary: &NodeBinary, manifest: &mut Manifest) -> Result<Self, Failure> {
        let job = &manifest.job;
        let mut in_docker = false;
        for env in job.roles.values().map(|role| &role.env).chain([&job.env]) {
            in_docker |= !runtime_variables(env)?.is_empty();
        }
        check_resources(job, &gateway.manager.resource_types()?)?;
        let area = gateway.area()?;
        let shipment = Shipment::prepare(&area, job, &binary.path()?, digest_memory().as_deref())?;
        if shipment.has_new_binary() {
            binary.check(&gateway.logs, in_docker)?;
        }
        let payload = upload(shipment, &area)?;

        let id = gateway.manager.new_application()?;
        let output =
            job.options.output.as_ref().map_or(Ok(area.default_output(id)), |text| area.resolve(text))?;
        let tokens = delegation_tokens(&gateway, &area, &payload, &output)?;
        (manifest.application, manifest.output) = (id.to_string(), output.to_string());
        manifest.submitted = SystemTime::now();
        let briefing = Briefing {
            manifest: manifest.clone(),
            payload,
            settings: gateway.settings.clone(),
            schedulers: gateway.endpoints.managers.iter().map(|manager| manager.scheduler.clone()).collect(),
            web_scheme: gateway.logs.scheme.to_owned(),
            user: area.user().to_owned(),
            home: area.home.clone(),
        };
        let launch = briefing.launch(tokens)?;
        if launch.credentials.to_bytes(Default::default()).len() > MOST_BRIEFING_BYTES {
            let message =
                format!("the job's command and environment take over {} KiB", MOST_BRIEFING_BYTES >> 10);
            return Err(Failure::new(message, "pass large values in a file"));
        }
        Ok(Self { gateway, area, id, manifest: briefing.manifest, launch, output })
    }

    /// Submits the job, and waits until the scheduler has accepted or rejected it. An `Err` means that YARN
    /// does not have it. `flags` are those which later commands need to find the cluster.
    pub fn submit(mut self, flags: String) -> Result<Box<dyn Submitted>, Failure> {
        self.area.make_output(&self.output)?;
        let lost = match self.hand_over() {
            Err(error) if error.is_refusal() => {
                self.area.remove_job(self.id);
                let message = format!("YARN refuses the job: {}", error.cause);
                return Err(Failure::new(
                    message,
                    "change that in the job; `yarnfit fit` says what its queue allows",
                ));
            }
            handed => handed.and_then(|()| self.await_scheduler()).err().map(Failure::from),
        };
        self.gateway.be_patient();
        let Self { gateway, area, id, manifest, .. } = self;
        let note = Note { secret: manifest.secret, managers: gateway::addresses(&gateway.endpoints) };
        // The job waits for a node now, and for neither of these.
        let (keeper, note) = (area.clone(), serde_json::to_vec(&note).unwrap_or_default());
        let noting = Chore::start(move || keeper.add_job(id, &note));
        let sweeping = gateway.start_sweep(area.clone());
        let name = manifest.application;
        Ok(Box::new(Application { gateway, area, id, name, master: None, lost, noting, sweeping, flags }))
    }

    fn hand_over(&mut self) -> Result<(), rpc::Error> {
        let (job, manager) = (&self.manifest.job, &mut self.gateway.manager);
        let mut submission = Submission {
            id: self.id,
            name: &job.name,
            queue: &job.queue,
            priority: job.options.priority,
            tags: &job.options.tags,
            master: &self.manifest.plan.am,
            launch: &self.launch,
        };
        // With no priority the job gets its queue's default. Hadoop throws where a priority ACL names none.
        match manager.submit(&submission) {
            Err(error) if error.is_refusal() && submission.priority.is_none() => {
                submission.priority = Some(0);
                manager.submit(&submission)
            }
            submitted => submitted,
        }
    }

    fn await_scheduler(&mut self) -> Result<(), rpc::Error> {
        let mut pause = Duration::from_millis(2);
        loop {
            match self.gateway.manager.report(self.id) {
                Ok(record) if record.state == State::Submitted => {}
                // It failed over before it had saved the job.
                Err(error) if error.is_not_found() => self.hand_over()?,
                other => return other.map(drop),
            }
            thread::sleep(pause);
            pause = Duration::from_secs(1).min(pause * 3 / 2);
        }
    }
}

/// YARN would drop a resource that it does not know, and run the job without it.
fn check_resources(job: &Job, known: &[String]) -> Result<(), Failure> {
    let sizes = job.roles.values().map(|role| &role.request.size).chain([&job.am.size]);
    let mut asked = sizes.flat_map(|size| size.iter()).filter(|&(_, amount)| amount != 0);
    let Some((name, _)) = asked.find(|(name, _)| !known.iter().any(|known| known == name)) else {
        return Ok(());
    };
    let help = match closest(name, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean {near}?"),
        None => format!("it has {}; its operator lists others in yarn.resource-types", known.join(", ")),
    };
    Err(Failure::new(format!("the cluster has no resource {name}, and would run the job without it"), help))
}

fn digest_memory() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("yarnfit/digests"))
}

fn upload(shipment: Shipment, area: &Area) -> Result<Payload, Failure> {
    /// Fewer bytes are there before a bar could be read.
    const WORTH_A_BAR: u64 = 1 << 20;
    let bytes = shipment.bytes_to_upload();
    if bytes < WORTH_A_BAR {
        return shipment.send(&ProgressBar::hidden());
    }
    let line = format!(
        "uploading {} to {}\n",
        HumanBytes(bytes),
        crate::diagnostic::printable(&area.home.to_string())
    );
    let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left");
    let bar = ProgressBar::new(bytes).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let payload = shipment.send(&bar);
    bar.finish_and_clear();
    payload
}

fn delegation_tokens(
    gateway: &Gateway,
    area: &Area,
    payload: &Payload,
    output: &Location,
) -> Result<Vec<rpc::Token>, Failure> {
    if !gateway.settings.is_secure() {
        return Ok(Vec::new());
    }
    let renewer = gateway.settings.renewer(gateway.manager.address()).ok_or_else(|| {
        Failure::new("yarn.resourcemanager.principal is not set", "use the cluster's own yarn-site.xml")
    })?;
    area.tokens(payload.files.values().map(|file| &file.location).chain([output]), &renewer)
}

struct Application {
    gateway: Gateway,
    area: Area,
    id: ApplicationId,
    name: String,
    master: Option<String>,
    /// Why it is not known whether YARN has the job.
    lost: Option<Failure>,
    /// Keeps the job's secret for later commands.
    noting: Chore<Result<(), Failure>>,
    sweeping: Chore<()>,
    flags: String,
}

impl Submitted for Application {
    fn application(&self) -> &str {
        &self.name
    }

    fn locate(&mut self) -> Result<Whereabouts, Failure> {
        self.lost.clone().map_or(Ok(()), Err)?;
        let record = self.gateway.record(self.id)?;
        if record.state.is_over() {
            return Ok(Whereabouts::Ended(self.gateway.report(&record).status));
        }
        // A ResourceManager that has just restarted has forgotten where the master is.
        self.master =
            record.master.as_ref().map(|(host, port)| join_address(host, *port)).or(self.master.take());
        Ok(match self.master.clone() {
            Some(address) => Whereabouts::Master { address, tracking_url: record.url },
            None => Whereabouts::Queued(Gateway::outline(&record).status.message.unwrap_or_default()),
        })
    }

    fn kill(&mut self) -> Result<(), Failure> {
        Ok(self.gateway.manager.kill(self.id, "its client stopped it")?)
    }

    fn clean_up(&mut self) {
        self.noting.finish();
        let (area, job) = (self.area.clone(), self.id);
        Chore::start(move || area.remove_job(job)).finish();
        self.sweeping.finish();
    }

    fn leave(&mut self) -> Vec<String> {
        let failure = self.noting.finish().and_then(Result::err);
        let warning = failure.map(|failure| format!("`kill` will not wait for checkpoints: {failure}"));
        self.sweeping.finish();
        let (job, flags) = (self.id, &self.flags);
        let hints = [
            format!("follow it: yarnfit logs {job} --follow{flags}"),
            format!("see where it stands: yarnfit status {job}{flags}"),
            format!("stop it: yarnfit kill {job}{flags}"),
        ];
        hints.into_iter().chain(warning).collect()
    }
}
