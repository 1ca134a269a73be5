//! The master on loopback, with this test as its back end and as its wrappers.

use std::io::Read;
use std::net::TcpStream;
use std::thread::{self, JoinHandle};

use super::*;
use crate::coordinator::{Container, ContainerId, Exit, News, State};
use crate::job::spec::ClusterSpec;
use crate::job::{Job, Plan, Role};
use crate::launch::channel::{Link, MAX_REQUEST_BYTES, Order, Request, Stream, Update};
use crate::launch::{Secret, Ticket};

struct Granting {
    events: Events,
    tickets: mpsc::Sender<Ticket>,
}

impl Backend for Granting {
    fn ask(&mut self, wanted: &[(Role, u32)]) {
        for id in 0..wanted[0].1.into() {
            let (host, name, logs) =
                ("127.0.0.1".to_owned(), String::new(), "http://n1/logs?a=1&b".to_owned());
            self.events.send(Event::Granted(Container { id, role: Role::Worker, host, name, logs }));
        }
    }

    fn launch(&mut self, _: &Container, ticket: Ticket) {
        self.tickets.send(ticket).unwrap();
    }

    fn release(&mut self, _: ContainerId) {}

    fn finish(&mut self, _: &Report) -> Result<(), Failure> {
        Ok(())
    }
}

fn start(workers: u32) -> (Vec<Ticket>, JoinHandle<Report>) {
    let mut job = Job { name: "<script>".to_owned(), ..Job::default() };
    job.roles.values_mut().for_each(|role| role.instances = workers);
    job.env.0.insert("TOKEN".to_owned(), "hunter2".to_owned());
    let master =
        Master::bind(Manifest::new(job.clone(), Plan::unordered(&job)).unwrap(), "127.0.0.1").unwrap();
    let (tickets, launched) = mpsc::channel();
    let mut backend = Granting { events: master.events(), tickets };
    master.events().send(Event::Landed("default".to_owned()));
    let running = thread::spawn(move || master.run(&mut backend).unwrap());
    (launched.iter().take(workers as usize).collect(), running)
}

fn wrap(ticket: &Ticket) -> Link {
    let hello = Request::Wrap { attempt: ticket.attempt, task: ticket.task };
    let link = Link::open(&ticket.master, &ticket.secret, &hello).unwrap();
    link.sender().tell(&Request::News(News::Ready { port: 1 + ticket.task.index as u16, tensorboard: None }));
    link
}

fn succeed(link: &Link) {
    link.sender().tell(&Request::News(News::Exited(Exit { code: Some(0), ..Exit::default() })));
}

/// All that the master sends for `request`, until it hangs up.
fn exchange(address: &str, request: &[u8]) -> Vec<u8> {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(request).unwrap();
    let mut reply = Vec::new();
    let _ = stream.read_to_end(&mut reply);
    reply
}

#[test]
fn every_wrapper_gets_the_same_spec_once_all_have_called() {
    let (tickets, running) = start(200);
    let mut links: Vec<_> = tickets.iter().map(wrap).collect();
    for (ticket, link) in tickets.iter().zip(&mut links) {
        let Order::Start(spec) = link.receive().unwrap() else { panic!("stopped") };
        let expected = format!("127.0.0.1:{}", 1 + ticket.task.index);
        assert_eq!(ClusterSpec::from_json(&spec).unwrap().address(ticket.task), Some(&*expected));
        succeed(link);
    }
    assert_eq!(running.join().unwrap().status.state, State::Succeeded);
}

#[test]
fn callers_without_the_secret_can_neither_act_nor_hold_up_the_job() {
    let (tickets, running) = start(1);
    let address = &tickets[0].master;
    let refusal = Link::connect(address, &Secret::random().unwrap()).err().unwrap();
    assert_eq!(refusal.kind(), io::ErrorKind::PermissionDenied);
    let frames = [Request::Follow, Request::Stop].map(|request| crate::launch::channel::frame(&request));
    let reply = exchange(address, &[&b"YFT1"[..], &[0; 64], &frames.concat()].concat());
    assert!(reply.len() <= 64, "nothing follows the handshake");
    assert_eq!(exchange(address, b"\xff\xff\xff\xff"), b"");
    let silent: Vec<_> = (0..50).map(|_| TcpStream::connect(address).unwrap()).collect();
    (&silent[0]).write_all(b"YFT1 and no more").unwrap();

    let mut link = wrap(&tickets[0]);
    assert!(matches!(link.receive().unwrap(), Order::Start(_)));
    succeed(&link);
    assert_eq!(running.join().unwrap().status.state, State::Succeeded);
}

#[test]
fn a_wrapper_of_another_attempt_and_a_frame_past_the_limit_are_turned_away() {
    let (tickets, running) = start(1);
    assert!(wrap(&Ticket { attempt: 2, ..tickets[0].clone() }).receive::<Order>().is_err());
    let mut client = Link::connect(&tickets[0].master, &tickets[0].secret).unwrap();
    client.sender().tell(&Request::Note("x".repeat(MAX_REQUEST_BYTES)));
    while client.next_update().is_ok() {}

    Link::connect(&tickets[0].master, &tickets[0].secret).unwrap().stop().unwrap();
    assert_eq!(running.join().unwrap().status.state, State::Killed);
}

#[test]
fn a_client_that_does_not_read_misses_output_and_is_told_how_much() {
    let (tickets, running) = start(1);
    let mut client = Link::connect(&tickets[0].master, &tickets[0].secret).unwrap();
    client.next_update().unwrap();
    let mut link = wrap(&tickets[0]);
    link.receive::<Order>().unwrap();
    let (chunks, chunk) = (200, "x".repeat(100_000));
    (0..chunks).for_each(|_| link.sender().tell(&Request::Output(Stream::Stdout, chunk.clone())));
    succeed(&link);
    let (mut seen, mut skipped) = (0, 0);
    while let Ok(update) = client.next_update() {
        match update {
            Update::Output(_, _, text) => seen += text.len(),
            Update::Skipped(_, bytes) => skipped += bytes as usize,
            _ => {}
        }
    }
    assert!(skipped > 0);
    assert_eq!(seen + skipped, chunks * chunk.len());
    running.join().unwrap();
}

#[test]
fn the_tracking_page_shows_tasks_and_links_as_text_and_no_variable() {
    let (tickets, running) = start(1);
    let get = |path| {
        let reply =
            exchange(&tickets[0].master, format!("GET {path} HTTP/1.1\r\nHost: x\r\n\r\n").as_bytes());
        String::from_utf8(reply).unwrap()
    };
    let page = get("/?from=proxy");
    assert!(page.contains("<td>worker:0<td>starting<td>127.0.0.1"), "{page}");
    assert!(page.contains("<h1>&lt;script&gt;</h1>") && page.contains("href=\"http://n1/logs?a=1&amp;b\""));
    let json = get("/status.json");
    let report: Report = serde_json::from_str(json.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(report.status.state, State::Pending);
    assert!(!page.contains("hunter2") && !json.contains("hunter2"));
    assert!(get("/../etc").starts_with("HTTP/1.1 404"));
    Link::connect(&tickets[0].master, &tickets[0].secret).unwrap().stop().unwrap();
    running.join().unwrap();
}
