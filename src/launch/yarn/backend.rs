//! The application master on YARN: its start, the starting of its containers, and its end.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::chore::Chore;
use super::containers::{self, Briefing};
use super::heartbeat::{Heartbeat, Held, Order};
use super::logs::{self, ContainerLog};
use crate::coordinator::{Container, ContainerId, Ending, Event, State};
use crate::diagnostic::Failure;
use crate::job::Role;
use crate::job::spec::join_address;
use crate::launch::master::{Events, Master};
use crate::launch::{Backend, Report, Ticket};
use crate::stage::{Area, Payload};
use crate::yarn::Location;
use crate::yarn::rpc::{self, FinalStatus, Scheduler, Settings, Token};

/// How many containers are started at once.
const STARTERS: usize = 16;
/// How often one node may fail to start a container before that fails the attempt.
const MOST_FAILED_STARTS: u32 = 3;

/// Runs the job of the container that this process is in. Returns the status to exit with.
pub fn master() -> Result<i32, Failure> {
    let (Briefing { manifest, payload, settings, schedulers, web_scheme, user, home }, tokens) =
        containers::receive()?;
    // The scheduler's token would let a task ask for containers, or end the job.
    let (mut own, tokens): (Vec<_>, Vec<_>) =
        tokens.into_iter().partition(|token| token.kind() == "YARN_AM_RM_TOKEN");
    let token = own
        .pop()
        .ok_or_else(|| Failure::new("there is no scheduler token", "only YARN runs this subcommand"))?;
    let (host, log_directory) = (containers::variable("NM_HOST")?, containers::log_directory()?);
    let (plan, expected_queue) = (manifest.plan.clone(), manifest.policy.queue.clone());

    let master = Master::bind(manifest, &host)?;
    let page = format!("http://{}/", join_address(&host, master.port()));
    let scheduler = Scheduler::register(schedulers, &settings, token, (&host, master.port()), &page)?;
    master
        .events()
        .send(Event::Landed(scheduler.queue().map(str::to_owned).or(expected_queue).unwrap_or_default()));

    let (held, (orders, inbox), (starts, queue)) = (Held::default(), mpsc::channel(), mpsc::channel());
    let owner = user.clone();
    let log_link = move |container: &rpc::Container| {
        format!("{web_scheme}://{}/node/containerlogs/{}/{owner}", container.web, container.id)
    };
    let heartbeat = Heartbeat::new(scheduler, plan, held.clone(), master.events(), log_link);
    let heartbeat = Some(thread::spawn(move || heartbeat.run(&inbox)));
    let (queue, events, failures) = (Mutex::new(queue), master.events(), Mutex::default());
    let starter = Arc::new(Starter { queue, payload, tokens, settings, events, failures });
    master.run(&mut Yarn { orders, heartbeat, held, starts, starter, log_directory, user, home })?;
    Ok(0)
}

struct Yarn {
    orders: Sender<Order>,
    heartbeat: Option<JoinHandle<Scheduler>>,
    held: Held,
    starts: Sender<(rpc::Container, Ticket)>,
    /// Each of its threads holds a reference too.
    starter: Arc<Starter>,
    log_directory: PathBuf,
    user: String,
    home: Location,
}

impl Backend for Yarn {
    fn ask(&mut self, wanted: &[(Role, u32)]) {
        // A heartbeat that has ended has said why, and the job is ending.
        let _ = self.orders.send(Order::Ask(wanted.to_vec()));
    }

    fn launch(&mut self, container: &Container, mut ticket: Ticket) {
        // If it is gone, the news of that is on its way.
        let Some(container) = self.held.get(container.id) else { return };
        if !self.starter.settings.is_secure() {
            // The task may run under the NodeManager's account, and should still reach HDFS as the user.
            ticket.env.0.entry("HADOOP_USER_NAME".to_owned()).or_insert_with(|| self.user.clone());
        }
        ContainerLog::of_task(&container, ticket.task, ticket.attempt).record(&self.log_directory);
        if Arc::strong_count(&self.starter) <= STARTERS {
            let starter = Arc::clone(&self.starter);
            thread::spawn(move || starter.run());
        }
        let _ = self.starts.send((container, ticket));
    }

    fn release(&mut self, container: ContainerId) {
        let _ = self.orders.send(Order::Release(container));
    }

    fn finish(&mut self, report: &Report) -> Result<(), Failure> {
        let _ = self.orders.send(Order::End);
        logs::record_report(report, &self.log_directory);
        // The job's HDFS tokens are cancelled when the application ends, so this comes first.
        let job = report.application.parse()?;
        if let Ok(area) = Area::at(self.home.clone(), &self.starter.settings, self.user.clone()) {
            Chore::start(move || area.remove_job(job)).finish();
        }
        let status = match report.status.state {
            State::Succeeded => FinalStatus::Succeeded,
            State::Killed => FinalStatus::Killed,
            _ => FinalStatus::Failed,
        };
        let mut scheduler =
            self.heartbeat.take().and_then(|heartbeat| heartbeat.join().ok()).ok_or_else(|| {
                Failure::new("the master's heartbeat has crashed", "the application master's stderr says why")
            })?;
        Ok(scheduler.finish(status, report.status.message.as_deref().unwrap_or_default())?)
    }
}

/// Has nodes start containers.
struct Starter {
    queue: Mutex<Receiver<(rpc::Container, Ticket)>>,
    payload: Payload,
    tokens: Vec<Token>,
    settings: Settings,
    events: Events,
    /// How often each node has failed us since it last started a container.
    failures: Mutex<HashMap<String, u32>>,
}

impl Starter {
    fn run(&self) {
        let next = || self.queue.lock().ok()?.recv().ok();
        while let Some((container, ticket)) = next() {
            match containers::task_launch(ticket, &self.payload, self.tokens.clone()) {
                Ok(launch) => self.note(&container, container.start(&launch, &self.settings)),
                Err(failure) => self.events.send(Event::Abort(failure.message)),
            }
        }
    }

    fn note(&self, container: &rpc::Container, started: Result<(), String>) {
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        let Err(why) = started else {
            failures.remove(&container.node);
            return;
        };
        eprintln!("{} was not started: {why}", container.id);
        let (id, count) =
            (container.id.number.cast_unsigned(), failures.entry(container.node.clone()).or_default());
        // A node refuses the grants of a ResourceManager that has since restarted, which is no fault of its own.
        *count += u32::from(!why.contains("previous RM"));
        let is_void = *count < MOST_FAILED_STARTS;
        self.events.send(if is_void { Event::Void(id) } else { Event::Ended(id, Ending::NotStarted(why)) });
    }
}
