//! What the user sees, and what the user's signals do.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

/// A task that says when it is ready for SIGTERM, and then checkpoints in a child that outlives its shell.
const CHECKPOINTING: &str =
    r#"(trap 'sleep 0.5; echo saved; exit 0' TERM; echo armed; while :; do sleep 0.05; done) & wait"#;

#[test]
fn output_is_live_tagged_and_safe_and_the_log_files_are_exact() {
    let desk = Desk::new();
    let script =
        r"echo first; await go; printf '\033[2Jx\377\n'; echo a >&2; echo b > /dev/stderr; printf last";
    let mut job = desk.start("--format json", script);
    job.wait_for("[worker:0] first");
    desk.write("go", "");
    let ran = job.finish().exits(0).says("[worker:0] x\u{fffd}\n").says("[worker:0] last\n");
    let logs = PathBuf::from(ran.json()["tasks"][0]["logs"].as_str().unwrap());
    assert_eq!(fs::read(logs.join("stdout")).unwrap(), b"first\n\x1b[2Jx\xff\nlast");
    assert_eq!(fs::read(logs.join("stderr")).unwrap(), b"a\nb\n");
}

#[test]
fn a_burst_of_lines_arrives_whole_and_each_stream_stays_itself() {
    let ran = Desk::new().run("", "seq 50000; echo complaint >&2").exits(0);
    assert!(lines_of(&ran, "worker:0").into_iter().eq((1..=50000).map(|number| number.to_string())));
    assert!(ran.stderr.contains("[worker:0] complaint"));
}

#[test]
fn a_reader_that_stalls_does_not_stall_the_task() {
    let desk = Desk::new();
    let script = r#"yes 0123456789abcde | head -c 64000000; echo end; touch "$DESK/printed""#;
    let client =
        desk.shell("--output out", script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the task to print it all", || desk.path("printed").exists());
    let ran =
        Ran::from(client.wait_with_output().unwrap()).exits(0).says("bytes skipped; the log files are whole");
    assert!(lines_of(&ran, "worker:0").iter().all(|line| ["0123456789abcde", "end"].contains(line)));
    let logs = fs::read_dir(desk.path("out/logs")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(fs::metadata(logs.join("001-worker-0/stdout")).unwrap().len(), 64_000_004);
}

#[test]
fn the_summary_has_peak_memory_beside_what_was_asked_for() {
    let desk = Desk::new();
    let spike = "import os; held = b'x' * (100 << 20); os._exit(0)";
    let ran = Ran::of(&mut desk.submit("--memory 3g", &["python3", "-c", spike])).exits(0);
    let row: Vec<_> =
        ran.stdout.lines().find(|line| line.contains("1 succeeded")).unwrap().split_whitespace().collect();
    assert!((100..200).contains(&row[3].parse().unwrap()) && row[4..] == ["MB", "3", "GiB"], "{row:?}");
}

#[test]
fn the_tracking_page_and_the_process_list_hold_no_variable() {
    let desk = Desk::new();
    let mut job = Running::start(desk.shell("--env TOKEN", "echo up; await go").env("TOKEN", "hunter2"));
    let url = job.wait_for("tracking page: ");
    job.wait_for("[worker:0] up");
    let page =
        ureq::Agent::new_with_config(ureq::Agent::config_builder().proxy(None).build()).get(&url).call();
    let page = page.unwrap().body_mut().read_to_string().unwrap();
    assert!(url.starts_with("http://127.0.0.1:") && page.contains("<td>worker:0<td>running"), "{page}");
    assert!(!format!("{page} {:?}", desk.processes()).contains("hunter2"));
    desk.write("go", "");
    job.finish().exits(0);
}

#[test]
fn sigint_and_sigterm_stop_the_job_after_its_checkpoint() {
    for signal in [Signal::INT, Signal::TERM] {
        let desk = Desk::new();
        let mut job = desk.start("--stop-grace 100 --retries 3 --format json", CHECKPOINTING);
        job.wait_for("armed");
        job.signal(signal);
        assert_eq!(job.finish().exits(130).says("[worker:0] saved").json()["state"], "killed");
        desk.assert_tidy();
    }
}

#[test]
fn a_second_interrupt_does_not_wait_for_the_grace() {
    let desk = Desk::new();
    let mut job = desk.start("--stop-grace 1h", "trap '' TERM; echo armed; sleep 600");
    job.wait_for("armed");
    job.signal(Signal::INT);
    job.wait_for("interrupt again");
    job.signal(Signal::INT);
    job.finish().exits(130);
    wait_until("the task to be killed", || desk.processes().is_empty());
    desk.assert_tidy();
}

#[test]
fn an_interrupt_that_also_ends_the_reader_still_stops_the_job() {
    let desk = Desk::new();
    let mut command = desk.shell("", "trap 'await closed; echo saved; exit' TERM; echo armed; await never");
    let mut client = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(client.stdout.take().unwrap());
    stdout.read_line(&mut String::new()).unwrap();
    kill_process(Pid::from_child(&client), Signal::INT).unwrap();
    let mut notes = BufReader::new(client.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().starts_with("stopping")));
    drop((stdout, notes));
    desk.write("closed", "");
    assert_eq!(client.wait().unwrap().code(), Some(130));
    desk.assert_tidy();
}

/// Lets a job that has lost its client go on, and checks that it gets to its end.
fn assert_goes_on(desk: &Desk) {
    desk.write("go", "");
    wait_until("the job to end", || desk.processes().is_empty());
    assert!(desk.path("done").exists());
    desk.assert_tidy();
}

const GOING_ON: &str = r#"echo up; await go; touch "$DESK/done""#;

#[test]
fn a_hang_up_leaves_the_job_running_and_says_how_to_stop_it() {
    let desk = Desk::new();
    let mut job = desk.start("--format json", GOING_ON);
    job.wait_for("[worker:0] up");
    job.signal(Signal::HUP);
    let ran = job.finish().exits(4).says("may still be running").says("to stop it: kill ");
    assert_eq!(ran.json()["state"], "running");
    assert_goes_on(&desk);
}

#[test]
fn a_closed_pipe_leaves_the_job_running() {
    let desk = Desk::new();
    let mut command = desk.shell("", &format!("echo first; await closed; {GOING_ON}"));
    let mut client = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(client.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    desk.write("closed", "");
    let mut stderr = String::new();
    client.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    assert_eq!(client.wait().unwrap().code(), Some(4), "{stderr}");
    assert_goes_on(&desk);
}

#[test]
fn a_detached_job_prints_its_id_and_goes_on() {
    let desk = Desk::new();
    let ran = Ran::of(&mut desk.shell("--detach", GOING_ON)).exits(0).says("its logs are in");
    assert_goes_on(&desk);
    assert!(
        desk.read(&format!("yarnfit-output/{}/logs/report.json", ran.stdout.trim())).contains("succeeded")
    );
}
