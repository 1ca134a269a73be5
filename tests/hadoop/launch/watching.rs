//! Signals to `submit`, and `status`, `logs` and `kill`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::json;

use crate::daemons::{Gate, HASTY, PLAIN, eventually, wait_until};

/// Makes a task say so when it gets SIGTERM, after a pause longer than YARN's own.
const CHECKPOINTS: &str = "trap 'sleep 1; echo checkpoint saved; exit 42' TERM";

#[test]
#[ignore = "needs a JDK and Maven"]
fn an_interrupt_stops_the_job_after_its_checkpoint() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    for signal in [Signal::INT, Signal::TERM] {
        let mut job = cluster.submit("", &format!("{CHECKPOINTS}; {}", gate.hold()));
        let application = job.application();
        job.wait_for("held worker:0");
        job.signal(signal);
        job.finish().exits(130).says("[worker:0] checkpoint saved");
        assert_eq!(cluster.rest(&format!("apps/{application}"))["app"]["finalStatus"], "KILLED");
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_hang_up_leaves_the_job_running() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let mut job = cluster.submit("", &gate.hold());
    let application = job.application();
    job.wait_for("held worker:0");
    job.signal(Signal::HUP);
    job.finish().exits(4).says(&format!("yarnfit logs {application} --follow"));
    gate.open();
    assert_eq!(cluster.ended(&application)["finalStatus"], "SUCCEEDED");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_closed_pipe_leaves_the_job_running() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let mut command = cluster.submission("", &gate.hold());
    let mut client = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(client.stdout.take());
    let said: Vec<String> =
        BufReader::new(client.stderr.take().unwrap()).lines().map(Result::unwrap).collect();
    assert_eq!(client.wait().unwrap().code(), Some(4), "{said:?}");
    gate.open();
    let application = said.iter().find_map(|line| line.strip_prefix("submitted ")).unwrap();
    assert_eq!(cluster.ended(application)["finalStatus"], "SUCCEEDED");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_detached_job_is_listed_read_and_killed() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let script = format!("{CHECKPOINTS}; echo warned >&2; {}", gate.hold());
    let application = &*cluster.detach("--name watched --workers 2", &script);
    let mut follower = cluster.spawn(["logs", application, "--follow"]);
    follower.wait_for("[worker:0] held");
    follower.wait_for("[worker:1] held");
    follower.signal(Signal::INT);
    follower.finish();

    let status = cluster.run(["status", application, "--format=json"]).exits(0).json();
    assert_eq!(
        [&status["state"], &status["name"], &status["tasks"][1]["state"]],
        ["running", "watched", "running"]
    );
    cluster.run(["status"]).exits(0).says(application);
    let one = cluster.run(["logs", application, "--task", "worker:1"]).exits(0);
    assert_eq!(one.stdout, "[worker:1] held worker:1\n[worker:1] warned\n");

    cluster.run(["kill", application]).exits(0).says("killed");
    assert_eq!(cluster.ended(application)["finalStatus"], "KILLED");
    let logs = cluster.run(["logs", application, "--format=json"]).exits(0).json();
    assert_eq!(logs["logs"][1]["stdout"], "held worker:1\ncheckpoint saved\n");
    let status = cluster.run(["status", application, "--format=json"]).exits(0).json();
    assert_eq!([&status["state"], &status["tasks"][0]["exit_code"]], [&json!("killed"), &json!(42)]);
    cluster.run(["kill", application]).exits(0).says("had already ended");
    cluster.run(["logs", application, "--task=ps:0"]).exits(2).says("has started no ps:0");
    cluster.run(["status", "application_1_0001"]).exits(2).says("doesn't exist");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn following_the_logs_loses_and_repeats_nothing() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let application = cluster.detach("", &format!("seq 3; {}; seq 4 100000; printf end", gate.hold()));
    let mut follower = cluster.spawn(["logs", &application, "--follow"]);
    follower.wait_for("held worker:0");
    gate.open();
    let ran = follower.finish().exits(0).says("succeeded");
    let lines = ran.stdout.lines().filter(|line| !line.contains("held"));
    let expected = (1..=100_000).map(|number| number.to_string()).chain(["end".to_owned()]);
    assert!(lines.map(|line| line.trim_start_matches("[worker:0] ")).eq(expected));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_job_killed_through_yarn_is_reported_as_killed_and_keeps_its_logs() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let mut job = cluster.submit("--format json", &gate.hold());
    let application = job.application();
    job.wait_for("held worker:0");
    cluster.run(["kill", "--force", &application]).exits(0);
    assert_eq!(job.finish().exits(3).json()["state"], "killed");
    wait_until("its processes to end", || cluster.processes(&application).is_empty());
    cluster.run(["logs", &application]).exits(0).says("[worker:0] held");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn logs_that_have_left_the_nodes_come_from_the_log_server() {
    let cluster = HASTY.share();
    let application = &*cluster.detach("--workers 2", "echo archived $TASK_INDEX");
    cluster.ended(application);
    let is_on = |node| cluster.dir.join(node).join("userlogs").join(application).exists();
    wait_until("the nodes to give up the logs", || !is_on("nm1") && !is_on("nm2"));
    cluster.run(["logs", application]).exits(0).says("[worker:0] archived 0\n[worker:1] archived 1\n");
    assert_eq!(cluster.run(["status", application, "--format=json"]).json()["tasks"][1]["exit_code"], 0);
    let without = cluster.run(["logs", application, "-D", "yarn.log.server.url=none"]);
    without.exits(2).says(&format!("yarn logs -applicationId {application}"));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_tracking_link_shows_the_tasks_and_leads_to_their_logs() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let mut job = cluster.submit("--ps 1", &gate.hold());
    let application = job.application();
    job.wait_for("held worker:0");
    let link = cluster.rest(&format!("apps/{application}"))["app"]["trackingUrl"].take();
    let page = eventually("the tracking page", || cluster.get(link.as_str().unwrap()));
    let row = page.lines().find(|line| line.contains("worker:0")).unwrap();
    assert!(row.contains("running") && page.contains("ps:0"), "{page}");
    let logs = row.split('"').find(|text| text.contains("/containerlogs/")).unwrap();
    assert!(cluster.get(&format!("{logs}/stdout?start=0")).unwrap().contains("held worker:0"));
    gate.open();
    job.finish().exits(0);
}
