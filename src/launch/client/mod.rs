//! The client's side of a job: show what it prints, pass on the user's signals, and learn how it ended.

mod terminal;
mod watch;

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
pub use terminal::tagged;

use self::terminal::Terminal;
pub use super::channel::{Link, Stream, Update};
use super::channel::{Request, Sender};
use super::{Manifest, Report, Submitted, Whereabouts, process};
use crate::coordinator::{State, Status};
use crate::diagnostic::Failure;

/// How long the job must have waited for the same thing before that is worth a line.
const NOTEWORTHY_WAIT: Duration = Duration::from_millis(1500);

/// How following a job ended.
#[derive(Debug)]
pub struct Outcome {
    /// What was last known of the job.
    pub report: Report,
    /// Why the client is done.
    pub parting: Parting,
    /// If the job may still be running: lines that say so, and how to get back to it.
    pub advice: Vec<String>,
}

/// Why a client is done with its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parting {
    /// The job is over.
    Ended,
    /// A signal to the client stopped the job.
    Interrupted,
    /// The job was accepted, and goes on.
    Detached,
    /// The client lost its terminal or the cluster. The job may still be running.
    CutOff,
}

/// Takes over the process's signals. It is made before the job is submitted, so that none falls in between.
pub struct Follower {
    inbox: Receiver<Input>,
    post: mpsc::Sender<Input>,
}

/// What the follower's other threads tell its first.
enum Input {
    Update(Update),
    /// The master has not started, for this reason.
    Queued(String),
    /// There is now a way to the master, or there no longer is.
    Link(Option<Sender>),
    /// The back end has the end of the job on record.
    Ended(Status),
    /// The back end no longer answers.
    Lost(Failure),
    /// There is nowhere left to print, for this reason.
    CutOff(String),
    Interrupt,
    /// All that was to be printed has been.
    Printed,
}

impl Follower {
    /// From now on SIGINT and SIGTERM stop the job, and SIGHUP leaves it running.
    pub fn new() -> Result<Self, Failure> {
        let (post, inbox) = mpsc::channel();
        let signals = if is_under_nohup() { &[SIGINT, SIGTERM][..] } else { &[SIGINT, SIGTERM, SIGHUP] };
        let poster = post.clone();
        process::on_signals(signals, move |signal| {
            let hang_up = Input::CutOff("the terminal hung up".to_owned());
            let is_heard = poster.send(if signal == SIGHUP { hang_up } else { Input::Interrupt }).is_ok();
            // After the job, the summary may still be stuck behind a reader that has stalled.
            if !is_heard && signal != SIGHUP {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        })
        .map_err(|error| process::failure("watch for signals", &error))?;
        Ok(Self { inbox, post })
    }

    /// Leaves a job that was accepted. One that the user has interrupted meanwhile is seen to its end.
    pub fn detach(self, mut job: Box<dyn Submitted>, manifest: &Manifest) -> Outcome {
        let whereabouts = job.locate();
        if self.inbox.try_iter().any(|input| matches!(input, Input::Interrupt)) {
            let _ = self.post.send(Input::Interrupt);
            return self.follow(job, manifest, true);
        }
        let (status, parting, advice) = match whereabouts {
            Ok(Whereabouts::Ended(status)) => {
                job.clean_up();
                (status, Parting::Ended, Vec::new())
            }
            Ok(_) => (Status::default(), Parting::Detached, job.leave()),
            Err(failure) => {
                (Status::default(), Parting::CutOff, [vec![failure.message], job.leave()].concat())
            }
        };
        Outcome { report: manifest.report(status), parting, advice }
    }

    /// Prints the job's output until it ends. With `keep_stdout_free`, all of it goes to stderr.
    pub fn follow(self, job: Box<dyn Submitted>, manifest: &Manifest, keep_stdout_free: bool) -> Outcome {
        let job = SharedJob(Arc::new(Mutex::new(job)));
        let (watched, secret, post) = (job.clone(), manifest.secret.clone(), self.post.clone());
        thread::spawn(move || watch::watch(&watched, &secret, &post));
        let mut following = Following {
            terminal: Terminal::open(keep_stdout_free, self.post.clone()),
            report: manifest.report(Status::default()),
            post: self.post,
            master: None,
            wait: None,
            interrupts: 0,
            killed_as: None,
            manifest,
            job,
        };
        let cut_off = following.until_the_end(&self.inbox).err();
        following.conclude(cut_off, &self.inbox)
    }
}

#[derive(Clone)]
struct SharedJob(Arc<Mutex<Box<dyn Submitted>>>);

impl SharedJob {
    fn lock(&self) -> MutexGuard<'_, Box<dyn Submitted>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does not wait long for a call to a cluster that has stopped answering.
    fn leave(self) -> Vec<String> {
        let (post, advice) = mpsc::channel();
        thread::spawn(move || post.send(self.lock().leave()));
        advice.recv_timeout(Duration::from_secs(2)).unwrap_or_else(|_| vec!["see: yarnfit status".to_owned()])
    }
}

struct Following<'a> {
    manifest: &'a Manifest,
    job: SharedJob,
    post: mpsc::Sender<Input>,
    terminal: Terminal,
    report: Report,
    master: Option<Sender>,
    /// What the job waits for, and when to say so unless that has been done.
    wait: Option<(String, Option<Instant>)>,
    interrupts: u32,
    /// If this client has killed the job: the state and the reason that it stands for.
    killed_as: Option<(State, String)>,
}

impl Following<'_> {
    /// An `Err` says why the job could not be followed to its end.
    fn until_the_end(&mut self, inbox: &Receiver<Input>) -> Result<(), String> {
        while !self.report.status.state.is_final() {
            match inbox.recv_timeout(self.show_wait()) {
                Ok(Input::Update(Update::Report(report))) => self.report = *report,
                Ok(Input::Update(Update::Waiting(what))) => self.wait_for(what),
                Ok(Input::Update(update)) => self.terminal.show(update),
                Ok(Input::Queued(why)) => self.queued(&why),
                Ok(Input::Link(master)) => self.master = master,
                Ok(Input::Ended(status)) => self.ended(status),
                Ok(Input::Lost(failure)) => return Err(failure.message),
                Ok(Input::CutOff(why)) if self.interrupts == 0 => return Err(why),
                // A job that is being stopped is seen to its end, even with no terminal to say so on.
                Ok(Input::CutOff(_)) => {}
                Ok(Input::Interrupt) => self.interrupt()?,
                Ok(Input::Printed) | Err(_) => {}
            }
        }
        Ok(())
    }

    fn conclude(self, cut_off: Option<String>, inbox: &Receiver<Input>) -> Outcome {
        let Self { job, mut report, mut terminal, .. } = self;
        if let Some(why) = cut_off {
            let first = format!("{why}; {} may still be running", report.application);
            report.status.tasks.clear();
            return Outcome { report, parting: Parting::CutOff, advice: [vec![first], job.leave()].concat() };
        }
        terminal.show(Update::Waiting(None));
        drop(terminal);
        job.lock().clean_up();
        while !matches!(inbox.recv(), Ok(Input::Printed | Input::Interrupt) | Err(_)) {}
        let is_interrupted = self.interrupts > 0 && report.status.state == State::Killed;
        let parting = if is_interrupted { Parting::Interrupted } else { Parting::Ended };
        Outcome { report, parting, advice: Vec::new() }
    }

    fn interrupt(&mut self) -> Result<(), String> {
        self.interrupts += 1;
        if self.killed_as.is_some() {
            return if self.interrupts > 2 {
                Err("the client was interrupted again".to_owned())
            } else {
                Ok(())
            };
        }
        let stop = |master: &Sender| master.send(&Request::Stop).is_ok();
        if self.interrupts == 1 && self.master.as_ref().is_some_and(stop) {
            let grace = humantime::format_duration(self.manifest.policy.stop_grace);
            self.note(format!(
                "stopping: the tasks have {grace} to checkpoint; interrupt again to kill them"
            ));
        } else {
            self.kill(State::Killed, "it was stopped on request".to_owned());
        }
        Ok(())
    }

    fn queued(&mut self, why: &str) {
        let colon = if why.is_empty() { "" } else { ": " };
        let what = format!("waiting for the application master to start{colon}{why}");
        let limit = self.manifest.policy.wait_timeout;
        if self.manifest.submitted.elapsed().is_ok_and(|waited| waited > limit) && self.killed_as.is_none() {
            self.kill(
                State::Failed,
                format!("after {} it was still {what}", humantime::format_duration(limit)),
            );
        }
        self.wait_for(Some(what));
    }

    fn kill(&mut self, state: State, why: String) {
        self.note(format!("killing {}", self.report.application));
        self.killed_as = Some((state, why));
        let (job, post) = (self.job.clone(), self.post.clone());
        thread::spawn(move || {
            if let Err(failure) = job.lock().kill() {
                let _ = post.send(Input::Lost(failure));
            }
        });
    }

    fn ended(&mut self, mut status: Status) {
        if let Some((state, why)) = self.killed_as.take().filter(|_| status.state != State::Succeeded) {
            (status.state, status.message) = (state, Some(why));
        }
        self.report.status = status;
    }

    fn wait_for(&mut self, what: Option<String>) {
        if what.is_none() {
            self.report.status.state = State::Running;
            self.report.status.message = None;
            self.terminal.show(Update::Waiting(None));
        }
        if what.as_ref() != self.wait.as_ref().map(|(what, _)| what) {
            self.wait = what.map(|what| (what, Some(Instant::now() + NOTEWORTHY_WAIT)));
        }
    }

    /// Shows what the job waits for if that is due. Returns how long it is until it will be.
    fn show_wait(&mut self) -> Duration {
        let Some((what, due)) = &mut self.wait else { return Duration::MAX };
        if due.take_if(|due| *due <= Instant::now()).is_some() {
            self.terminal.show(Update::Waiting(Some(what.clone())));
        }
        due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()))
    }

    fn note(&mut self, text: String) {
        self.terminal.show(Update::Note(text));
    }
}

/// Whether the user has asked, by ignoring SIGHUP, that a hang-up change nothing.
fn is_under_nohup() -> bool {
    let ignored =
        process::status_field("self", "SigIgn").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
    ignored.is_some_and(|mask| mask & 1 << (SIGHUP - 1) != 0)
}
