//! What a client asks of the ResourceManager.

use std::time::{Duration, SystemTime};

use super::connection::Connection;
use super::{ApplicationId, Error, FinalStatus, LaunchContext, Settings, proto};
use crate::job::Request;

/// The type of our applications, as the ResourceManager lists them.
const APPLICATION_TYPE: &str = "yarnfit";

/// The active ResourceManager.
pub struct ResourceManager(Connection);

/// An application to submit.
#[derive(Debug)]
pub struct Submission<'a> {
    /// From [`ResourceManager::new_application`].
    pub id: ApplicationId,
    /// Its name.
    pub name: &'a str,
    /// The queue asked for.
    pub queue: &'a str,
    /// Its priority within the queue.
    pub priority: Option<i32>,
    /// Its tags.
    pub tags: &'a [String],
    /// The application master's container.
    pub master: &'a Request,
    /// How that is started.
    pub launch: &'a LaunchContext,
}

/// The ResourceManager's record of an application.
#[derive(Clone, Debug)]
pub struct Report {
    /// Its id.
    pub id: ApplicationId,
    /// Its name.
    pub name: String,
    /// Who submitted it.
    pub user: String,
    /// The queue that it was placed in.
    pub queue: String,
    /// Whether we submitted it.
    pub is_ours: bool,
    /// How far it has come.
    pub state: State,
    /// The host and port that its application master registered.
    pub master: Option<(String, u16)>,
    /// The tracking link.
    pub url: String,
    /// Why it waits, or how it ended.
    pub diagnostics: String,
    /// When it was submitted.
    pub started: SystemTime,
    /// When it ended.
    pub finished: Option<SystemTime>,
}

/// How far an application has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The scheduler may yet reject it, and a restart may yet lose it.
    Submitted,
    /// It waits for its application master.
    Accepted,
    /// Its application master has registered.
    Running,
    /// Its application master said how it ended.
    Finished(FinalStatus),
    /// It was rejected, or its application master failed.
    Failed,
    /// It was killed through the ResourceManager.
    Killed,
}

impl State {
    /// Whether it will never run again.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Finished(_) | Self::Failed | Self::Killed)
    }
}

impl ResourceManager {
    /// The ResourceManagers at `addresses`. Nothing connects until the first call, which gives up soon,
    /// unless there are several and a failover may be under way.
    pub fn new(addresses: Vec<String>, settings: &Settings) -> Self {
        let patience = Duration::from_secs(if addresses.len() > 1 { 30 } else { 2 });
        let protocol = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB";
        Self(Connection::new("ResourceManager", protocol, addresses, settings, None, patience))
    }

    /// Sets how long each later call keeps trying.
    pub fn set_patience(&mut self, patience: Duration) {
        self.0.patience = patience;
    }

    /// The address that answered last.
    pub fn address(&self) -> &str {
        self.0.address()
    }

    /// The names of the resources that it knows. It drops any other from a request, in silence.
    pub fn resource_types(&mut self) -> Result<Vec<String>, Error> {
        let reply: proto::ResourceTypes = self.0.call("getResourceTypeInfo", &proto::Empty {})?;
        Ok(reply.types.into_iter().map(|resource| resource.name).collect())
    }

    /// A fresh id. It leaves no record until it is submitted.
    pub fn new_application(&mut self) -> Result<ApplicationId, Error> {
        let reply: proto::Application = self.0.call("getNewApplication", &proto::Empty {})?;
        Ok(reply.id.into())
    }

    /// Submits an application that YARN never runs twice. A second call with its id does nothing.
    pub fn submit(&mut self, submission: &Submission) -> Result<(), Error> {
        let submission = proto::Submission {
            id: submission.id.into(),
            name: submission.name.to_owned(),
            queue: submission.queue.to_owned(),
            priority: submission.priority.map(|number| proto::Priority { number }),
            launch: submission.launch.into(),
            attempts: 1,
            kind: APPLICATION_TYPE.to_owned(),
            tags: submission.tags.to_vec(),
            // A label on the submission itself would become the default of every task.
            master: proto::Ask::new(submission.master, 0, 1),
        };
        self.0.call("submitApplication", &proto::Submit { submission }).map(|proto::Empty {}| ())
    }

    /// The record of one application.
    pub fn report(&mut self, id: ApplicationId) -> Result<Report, Error> {
        let reply: proto::OneReport =
            self.0.call("getApplicationReport", &proto::Application { id: id.into() })?;
        Ok(reply.report.into())
    }

    /// The records of the applications that `user` submitted with this program, oldest first.
    pub fn applications(&mut self, user: String) -> Result<Vec<Report>, Error> {
        // Hadoop's own scope for this compares a whole principal with a short name, and finds nothing.
        let filter = proto::Filter { kinds: vec![APPLICATION_TYPE.to_owned()], users: vec![user] };
        let reply: proto::Reports = self.0.call("getApplications", &filter)?;
        let mut reports: Vec<Report> = reply.reports.into_iter().map(Report::from).collect();
        reports.sort_by_key(|report| (report.started, report.id));
        Ok(reports)
    }

    /// Kills an application, and waits until that is recorded.
    pub fn kill(&mut self, id: ApplicationId, reason: &str) -> Result<(), Error> {
        self.0.call_until_done(
            "forceKillApplication",
            &proto::Kill { id: id.into(), reason: reason.to_owned() },
        )
    }
}

impl From<proto::Report> for Report {
    fn from(report: proto::Report) -> Self {
        let state = match (report.state, report.final_status) {
            (4, _) => State::Accepted,
            (5, _) => State::Running,
            (6, 1) => State::Finished(FinalStatus::Succeeded),
            (6, 3) => State::Finished(FinalStatus::Killed),
            (6, _) => State::Finished(FinalStatus::Failed),
            (7, _) => State::Failed,
            (8, _) => State::Killed,
            _ => State::Submitted,
        };
        let time = |millis: i64| SystemTime::UNIX_EPOCH + Duration::from_millis(millis.max(0).unsigned_abs());
        let port = u16::try_from(report.port).ok().filter(|&port| port != 0 && state == State::Running);
        Self {
            id: report.id.into(),
            name: report.name,
            user: report.user,
            queue: report.queue,
            is_ours: report.kind == APPLICATION_TYPE,
            state,
            master: port.map(|port| (report.host, port)),
            url: report.url,
            diagnostics: report.diagnostics,
            started: time(report.started),
            finished: (report.finished > 0).then(|| time(report.finished)),
        }
    }
}
