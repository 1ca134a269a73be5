//! What fails within a job, and jobs that get in each other's way.

mod daemons;

use rustix::process::{Pid, Signal, kill_process};

use crate::daemons::{Gate, HASTY, PLAIN, wait_until};

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_failed_worker_fails_the_job_once_and_is_named() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let script = format!("if [ $TASK_INDEX = 1 ]; then echo out of cheese >&2; exit 7; fi; {}", gate.hold());
    let report = cluster.submit("--workers 2 --format json", &script).finish().exits(3).json();
    let failure = &report["failure"];
    assert_eq!([&failure["index"], &report["tasks"][1]["exit_code"]], [1, 7]);
    assert_eq!(failure["stderr"][0], "out of cheese");
    let application = report["application"].as_str().unwrap();
    let record = cluster.ended(application);
    assert_eq!(record["finalStatus"], "FAILED");
    assert!(record["diagnostics"].as_str().unwrap().contains("worker:1"), "{record}");
    let attempts = cluster.rest(&format!("apps/{application}/appattempts"));
    assert_eq!(attempts["appAttempts"]["appAttempt"].as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_command_that_is_not_found_is_named() {
    PLAIN.share().run(["submit", "--", "pyhton", "x"]).exits(3).says("command not found: pyhton");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_task_over_its_memory_is_told_so() {
    let script = "exec python3 echo_env.py --alloc 2200 --sleep inf";
    let cluster = PLAIN.share();
    let ran = cluster.submit("--memory 1g --files testdata/workloads/echo_env.py", script).finish();
    ran.exits(3).says("went over its memory limit").says("of 1 GB physical memory");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn retries_restart_every_task() {
    let cluster = PLAIN.share();
    let script = "echo try $YARNFIT_ATTEMPT; [ $YARNFIT_ATTEMPT$TASK_INDEX != 11 ]";
    let mut job = cluster.submit("--workers 2 --retries 1", script);
    let application = job.application();
    job.finish().exits(0).says("[worker:0] try 2").says("[worker:1] try 2");
    let logs = cluster.run(["logs", &application, "--task=worker:1"]).exits(0);
    assert_eq!(logs.stdout, "[worker:1] try 1\n[worker:1, attempt 2] try 2\n");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn no_task_outlives_its_master() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let mut job = cluster.submit("--workers 2", &format!("setsid sleep 1000 & {}", gate.hold()));
    let application = job.application();
    job.wait_for("held worker:1");
    let (pid, _) =
        cluster.processes(&application).into_iter().find(|(_, line)| line.ends_with("yarn-master ")).unwrap();
    kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
    job.finish().exits(3).says("the application master exited with status 137");
    wait_until("its processes to end", || cluster.processes(&application).is_empty());
    assert!(!cluster.hdfs_names(&format!("/user/{}/.yarnfit/jobs", cluster.user())).contains(&application));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn two_jobs_that_each_hold_half_a_queue_both_finish() {
    // The queue has 8 GiB and each job needs 7. A third job keeps 2 until both have held a part in vain.
    let (cluster, gate) = (PLAIN.alone(), Gate::closed());
    let mut third = cluster.submit("--queue small --memory 1g", &gate.hold());
    third.wait_for("held worker:0");
    let flags = "--queue small --workers 6 --memory 1g --allocation-timeout 4";
    let mut jobs = [(); 2].map(|()| cluster.submit(flags, "true"));
    for job in &mut jobs {
        job.wait_for("released all containers");
    }
    gate.open();
    for job in jobs.into_iter().chain([third]) {
        job.finish().exits(0);
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_job_that_is_never_granted_gives_up_and_says_why() {
    let cluster = PLAIN.share();
    let ran =
        cluster.submit("--force --queue small --workers 3 --memory 3g --wait-timeout 20", "true").finish();
    ran.exits(3).says("still waiting for 1 of 3 containers").says("left for you");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_preempted_job_checkpoints_and_uses_no_retry() {
    let (cluster, gate) = (HASTY.alone(), Gate::closed());
    let script = format!(
        "trap 'echo checkpoint saved; exit 42' TERM; [ $YARNFIT_ATTEMPT != 1 ] || {{ {}; }}",
        gate.hold()
    );
    let mut borrower = cluster.submit("--force --workers 8 --memory 7g", &script);
    borrower.wait_for("held worker:7");
    cluster.submit("--queue test --workers 2 --memory 8g", "true").finish().exits(0);
    borrower.finish().exits(0).says("checkpoint saved").says("preempted").says("does not use up a retry");
}
