//! The master's loop.

use std::io::{self, Write};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime};

use super::page::Pages;
use super::peer::{Input, Stage};
use super::switchboard::Switchboard;
use crate::coordinator::{Action, Coordinator, Event, News};
use crate::diagnostic::{Failure, printable};
use crate::launch::channel::{Order, Request, Update};
use crate::launch::{Backend, Manifest, Report, process};

/// How much of one kind of work is done before the others get their turn.
const EVENTS_PER_TURN: usize = 64;
const REQUESTS_PER_TURN: usize = 8;
/// How long a job that is over waits for a client that has not called in yet, and for one that lags.
const CLIENT_PATIENCE: Duration = Duration::from_secs(3);

pub struct Session<'a> {
    manifest: Manifest,
    address: String,
    coordinator: Coordinator,
    backend: &'a mut dyn Backend,
    switchboard: Switchboard,
    pages: Pages,
    began: Instant,
    /// How long the job had waited by then.
    waited: Duration,
    /// The attempt of the last launch.
    attempt: u32,
    /// What the clients were last told that the job waits for.
    waiting: Option<String>,
    is_over: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        manifest: Manifest,
        address: String,
        switchboard: Switchboard,
        backend: &'a mut dyn Backend,
    ) -> Self {
        Self {
            coordinator: Coordinator::new(&manifest.plan, manifest.policy.clone(), fastrand::u64(..)),
            waited: manifest.submitted.elapsed().unwrap_or_default(),
            began: Instant::now(),
            pages: Pages::default(),
            attempt: 1,
            waiting: None,
            is_over: false,
            manifest,
            address,
            backend,
            switchboard,
        }
    }

    pub fn run(mut self, inbox: &Receiver<Event>) -> Result<Report, Failure> {
        let broken = |error| process::failure("wait for the tasks", &error);
        while !self.is_over {
            let handled = inbox.try_iter().take(EVENTS_PER_TURN).map(|event| self.handle(event)).count();
            self.handle(Event::Tick);
            self.publish_waiting();
            let left = self.coordinator.deadline().unwrap_or(Duration::MAX).saturating_sub(self.now());
            self.serve(if handled > 0 || self.is_over { Duration::ZERO } else { left }).map_err(broken)?;
        }
        self.serve_while(|switchboard| switchboard.unclaimed.is_some()).map_err(broken)?;
        let report = self.report();
        let finished = self.backend.finish(&report);
        if let Err(failure) = &finished {
            self.note(format!("the end of the job is not on record: {failure}"));
        }
        self.switchboard.publish(&Update::Report(Box::new(report.clone())));
        self.serve_while(Switchboard::owes_a_client).map_err(broken)?;
        finished.map(|()| report)
    }

    fn handle(&mut self, event: Event) {
        if event != Event::Tick {
            self.pages = Pages::default();
            if self.manifest.job.options.debug {
                self.note(format!("debug: {event:?}"));
            }
        }
        for action in self.coordinator.handle(self.now(), event) {
            self.pages = Pages::default();
            self.perform(action);
        }
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Ask(wanted) => self.backend.ask(&wanted),
            Action::Launch { attempt, task, container } => {
                self.attempt = attempt;
                self.backend
                    .launch(&container, self.manifest.ticket(attempt, task, &container.host, &self.address));
            }
            Action::Start(spec) => match spec.to_json() {
                Ok(json) => self.switchboard.order(self.attempt, &Order::Start(json)),
                Err(error) => self.handle(Event::Abort(error.to_string())),
            },
            Action::Stop(grace) => self.switchboard.order(self.attempt, &Order::Stop(grace)),
            Action::Release(container) => self.backend.release(container),
            Action::Say(text) => self.note(text),
            Action::Finish => self.is_over = true,
        }
    }

    fn serve_while(&mut self, is_needed: impl Fn(&Switchboard) -> bool) -> io::Result<()> {
        let began = Instant::now();
        self.switchboard.flush();
        while is_needed(&self.switchboard) && began.elapsed() < CLIENT_PATIENCE {
            self.serve(Duration::from_millis(10))?;
            self.switchboard.flush();
        }
        Ok(())
    }

    /// Waits for at most `timeout`, and answers the peers that have spoken.
    fn serve(&mut self, timeout: Duration) -> io::Result<()> {
        for position in self.switchboard.wait(timeout)? {
            for _ in 0..REQUESTS_PER_TURN {
                match self.switchboard.peers[position].read(&self.manifest.secret) {
                    Ok(Input::Request(request)) => self.answer(position, request),
                    Ok(Input::Get(path)) => self.show(position, &path),
                    Err(error) => {
                        if error.kind() != io::ErrorKind::WouldBlock {
                            self.close(position);
                        }
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn answer(&mut self, position: usize, request: Request) {
        match (self.switchboard.peers[position].stage, request) {
            (Stage::Admitted, Request::Wrap { attempt, task }) if self.coordinator.awaits(attempt, task) => {
                self.switchboard.peers[position].stage = Stage::Wrapper(attempt, task);
            }
            (Stage::Wrapper(attempt, task), Request::News(news)) => {
                let is_late = matches!(news, News::Ready { .. }) && !self.coordinator.awaits(attempt, task);
                if is_late {
                    self.switchboard.peers[position].stage = Stage::Closed;
                } else {
                    self.handle(Event::Task { attempt, task, news });
                }
            }
            (Stage::Wrapper(_, task), Request::Output(stream, text)) => {
                self.switchboard.publish(&Update::Output(task, stream, text));
            }
            (Stage::Wrapper(_, task), Request::Skipped(bytes)) => {
                self.switchboard.publish(&Update::Skipped(task, bytes));
            }
            (Stage::Wrapper(_, task), Request::Note(text)) => self.note(format!("{task}: {text}")),
            (Stage::Admitted, Request::Follow) => self.welcome(position),
            (Stage::Follower, Request::Stop) => self.handle(Event::Stop),
            _ => self.close(position),
        }
    }

    fn welcome(&mut self, position: usize) {
        self.switchboard.add_follower(position);
        // The final report is sent only when the back end has it on record.
        if !self.is_over {
            let report = Update::Report(Box::new(self.report()));
            let outbox = &mut self.switchboard.peers[position].outbox;
            outbox.offer(report);
            outbox.offer(Update::Waiting(self.waiting.clone()));
        }
    }

    fn show(&mut self, position: usize, path: &str) {
        let reply = self.pages.reply(path, || self.manifest.report(self.coordinator.status()));
        self.switchboard.peers[position].outbox.push(reply);
    }

    fn close(&mut self, position: usize) {
        let stage = std::mem::replace(&mut self.switchboard.peers[position].stage, Stage::Closed);
        if let Stage::Wrapper(attempt, task) = stage {
            self.handle(Event::Task { attempt, task, news: News::Disconnected });
        }
    }

    /// Tells the clients, and the master's own log.
    fn note(&mut self, text: String) {
        let time = humantime::format_rfc3339_millis(SystemTime::now());
        let _ = writeln!(io::stderr(), "{time} {}", printable(&text));
        self.publish_waiting();
        self.switchboard.publish(&Update::Note(text));
    }

    fn publish_waiting(&mut self) {
        let waiting = self.coordinator.waiting();
        if waiting != self.waiting {
            self.switchboard.publish(&Update::Waiting(waiting.clone()));
            self.waiting = waiting;
        }
    }

    fn report(&self) -> Report {
        self.manifest.report(self.coordinator.status())
    }

    fn now(&self) -> Duration {
        self.waited.saturating_add(self.began.elapsed())
    }
}
