//! Failures, retries, and processes that are killed.

use rustix::process::{Pid, Signal, kill_process};

use super::*;

/// A task with a child in a session of its own, neither of which heeds SIGTERM.
const STUBBORN: &str = "trap '' TERM; (setsid sh -c 'echo armed; exec sleep 600' &); sleep 600";

/// Sends a signal to the processes of this desk's job that run one of our hidden subcommands.
fn signal(desk: &Desk, subcommands: &[&str], signal: Signal) {
    let is_meant = |line: &str| subcommands.iter().any(|name| line.trim_end().ends_with(name));
    for (pid, _) in desk.processes().into_iter().filter(|(_, line)| is_meant(line)) {
        let _ = kill_process(Pid::from_raw(pid).unwrap(), signal);
    }
}

#[test]
fn the_first_failure_is_reported_with_its_stderr_and_the_rest_are_stopped() {
    let desk = Desk::new();
    let script = "[ $ME = worker:1 ] || exec sleep 600; seq 100 >&2; exit 7";
    let ran = desk.run("--workers 2 --ps 1", script).exits(3);
    assert!(ran.stdout.contains("failed first:\n[worker:1] 81\n") && ran.stdout.contains("[worker:1] 100\n"));
    assert!(ran.stdout.ends_with("failed: worker:1 on 127.0.0.1 exited with status 7\n"), "{ran:?}");
    desk.assert_tidy();

    let report = desk.run("--workers 2 --format json", script).exits(3).json();
    assert_eq!(task_states(&report), ["worker:0 stopped 143", "worker:1 failed 7"]);
    assert_eq!((&report["state"], &report["failure"]["index"]), (&"failed".into(), &1.into()));
}

#[test]
fn the_cause_is_given_in_words() {
    let desk = Desk::new();
    desk.write("dos.sh", "#!/bin/sh\r\ntrue\r\n");
    desk.write("data/x", "");
    let cases: [(&[&str], &str); 5] = [
        (&["pyhton"], "could not start: command not found: pyhton"),
        (&["dos.sh"], "write ./dos.sh for the file"),
        (&["./dos.sh"], "check its first line, and its line endings"),
        (&["./data"], "./data cannot run on that node: Permission denied"),
        (
            &["sh", "-c", "kill -KILL $$"],
            "was killed by SIGKILL, which the kernel sends when memory runs out",
        ),
    ];
    for (command, cause) in cases {
        Ran::of(&mut desk.submit("--files dos.sh,data", command)).exits(3).says(cause);
    }
}

#[test]
fn a_port_range_that_is_too_small_fails_the_job() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let desk = Desk::new();
    let full = format!("no port from {port} to {port} is free");
    desk.run(&format!("--port-range {port}-{port}"), "true").exits(2).says(&full);
    desk.run("--port-range 19001-19003 --workers 3", "true").exits(3).says("it needs a port on 127.0.0.1");
    desk.assert_tidy();
}

#[test]
fn a_retry_restarts_every_task_in_a_fresh_directory() {
    let desk = Desk::new();
    let script = r#"echo attempt $YARNFIT_ATTEMPT $(ls); touch left "$DESK/$ME-$YARNFIT_ATTEMPT"
        await worker:0-$YARNFIT_ATTEMPT; [ $ME = worker:0 ] || [ $YARNFIT_ATTEMPT = 3 ]"#;
    let ran = desk.run("--workers 2 --retries 2", script).exits(0).says("succeeded in attempt 3");
    assert_eq!(lines_of(&ran, "worker:0"), ["attempt 1", "attempt 2", "attempt 3"]);
    desk.run("--retries 1", "false").exits(3).says("retry 1 of 1").says("failed in attempt 2");
    desk.assert_tidy();
}

#[test]
fn a_task_that_ignores_sigterm_is_killed_after_its_grace() {
    let desk = Desk::new();
    let script = r#"[ $ME = ps:0 ] || { await armed; exit; }; trap '' TERM; touch "$DESK/armed"; sleep 600"#;
    let report = desk.run("--ps 1 --stop-grace 1 --format json", script).exits(0).json();
    assert_eq!(task_states(&report), ["worker:0 succeeded 0", "ps:0 stopped 137"]);
    desk.assert_tidy();
}

#[test]
fn a_job_is_stopped_at_its_time_limit() {
    Desk::new().run("--run-timeout 1", "sleep 600").exits(3).says("ran past its time limit of 1s");
}

#[test]
fn what_a_task_leaves_in_the_background_ends_with_it() {
    let desk = Desk::new();
    desk.run("", r#"setsid sh -c 'touch "$DESK/armed"; exec sleep 600' & await armed"#).exits(0);
    desk.assert_tidy();
}

#[test]
fn no_process_outlives_a_sigkill_of_any_of_ours() {
    for (victim, cause) in [
        ("task-wrapper", "its container exited with status 137"),
        ("local-container", "its container exited with status 137"),
        ("local-master", "its master ended early"),
    ] {
        let desk = Desk::new();
        let mut job = desk.start("", STUBBORN);
        job.wait_for("armed");
        signal(&desk, &[victim], Signal::KILL);
        job.finish().exits(3).says(cause);
        wait_until(victim, || desk.processes().is_empty());
        desk.assert_tidy();
    }
}

#[test]
fn the_command_dies_even_if_all_of_ours_are_killed_together() {
    let desk = Desk::new();
    let mut job = desk.start("", "echo armed; exec sleep 600");
    job.wait_for("armed");
    for stop_then_kill in [Signal::STOP, Signal::KILL] {
        signal(&desk, &["task-wrapper", "local-container", "local-master"], stop_then_kill);
    }
    job.finish().exits(3);
    wait_until("the task to die", || desk.processes().is_empty());
}

#[test]
fn a_local_job_is_stopped_when_its_client_is_killed() {
    let desk = Desk::new();
    let mut job = desk.start("--stop-grace 1", STUBBORN);
    job.wait_for("armed");
    job.signal(Signal::KILL);
    wait_until("the job to end", || desk.processes().is_empty());
    desk.assert_tidy();
}

#[test]
fn a_task_that_exits_0_on_a_signal_from_its_node_has_not_succeeded() {
    let desk = Desk::new();
    let mut job = desk.start("", "trap 'echo saved; exit 0' TERM; echo armed; await never");
    job.wait_for("armed");
    signal(&desk, &["local-container"], Signal::TERM);
    job.finish().exits(3).says("[worker:0] saved").says("was ended from outside");
}
