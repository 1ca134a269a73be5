//! Daemons that die under a running job.

use std::fs;

use crate::daemons::{Cluster, Gate, HASTY, PLAIN, SECURE, wait_until};

/// Waits at the gate and fails, so that the second attempt needs new containers.
fn needs_new_containers(gate: &Gate) -> String {
    format!("[ $YARNFIT_ATTEMPT != 1 ] || {{ {}; echo survived; exit 1; }}", gate.hold())
}

/// Waits until the ResourceManager has made new keys for both kinds of token, and put them in force.
fn wait_for_new_keys(cluster: &Cluster) {
    let log = || fs::read_to_string(cluster.dir.join("logs/rm.log")).unwrap();
    let start = log().len();
    for keeper in ["AMRMTokenSecretManager", "NMTokenSecretManagerInRM"] {
        let [made, in_force] =
            ["Rolling master-key", "Activating next master key"].map(|text| format!("{keeper}: {text}"));
        wait_until(&in_force, || {
            log()[start..].split_once(&made).is_some_and(|(_, later)| later.contains(&in_force))
        });
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_job_survives_new_keys_and_then_a_restart_of_the_resource_manager() {
    let (cluster, gate) = (HASTY.alone(), Gate::closed());
    let mut job = cluster.submit("--workers 2 --retries 1", &needs_new_containers(&gate));
    job.wait_for("held worker:1");
    wait_for_new_keys(&cluster);
    // Only a new connection shows whether the master has the new token.
    cluster.control("restart", &["rm"]);
    gate.open();
    job.finish().exits(0).says("survived").says("succeeded in attempt 2");
}

#[test]
#[ignore = "needs a JDK, Maven and MIT Kerberos"]
fn a_job_survives_a_failover() {
    let (cluster, gate) = (SECURE.alone(), Gate::closed());
    let mut job = cluster.submit("--workers 2 --retries 1", &needs_new_containers(&gate));
    let application = job.application();
    job.wait_for("held worker:1");
    cluster.control("kill", &["rm"]);
    assert_eq!(cluster.run(["status", &application, "--format=json"]).exits(0).json()["state"], "running");
    gate.open();
    job.finish().exits(0).says("survived").says("succeeded in attempt 2");
    assert_eq!(cluster.ended(&application)["finalStatus"], "SUCCEEDED");
    cluster.submit("", "true").finish().exits(0);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_lost_node_uses_no_retry() {
    let (cluster, gate) = (HASTY.alone(), Gate::closed());
    // Five do not fit on one node, nor until the lost one is back.
    let script = format!("[ $YARNFIT_ATTEMPT != 1 ] || {{ {}; }}", gate.hold());
    let mut job = cluster.submit("--workers 5 --memory 7g", &script);
    let application = job.application();
    job.wait_for("running 5 tasks");
    let master = cluster.rest(&format!("apps/{application}"))["app"]["amHostHttpAddress"].take();
    let other = if cluster.web("nm1").ends_with(master.as_str().unwrap()) { "nm2" } else { "nm1" };
    cluster.control("kill", &[other, "--containers"]);
    job.wait_for("does not use up a retry");
    cluster.control("restart", &[other]);
    job.finish().exits(0).says("lost with its node").says("succeeded in attempt 2");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_client_that_loses_the_resource_manager_does_not_guess_the_outcome() {
    let (cluster, gate) = (HASTY.alone(), Gate::closed());
    // The first job fills the queue, so the second has no master that its client could talk to.
    let mut first = cluster.submit("--queue small --memory 7g", &gate.hold());
    first.wait_for("held worker:0");
    let mut second = cluster.submit("--queue small -D yarn.resourcemanager.connect.max-wait.ms=1000", "true");
    let application = second.application();
    cluster.control("kill", &["rm"]);
    second
        .finish()
        .exits(4)
        .says("may still be running")
        .says(&format!("yarnfit logs {application} --follow"));
    cluster.submit("", "true").finish().exits(2);
    cluster.control("restart", &["rm"]);
    gate.open();
    first.finish().exits(0);
    assert_eq!(cluster.ended(&application)["finalStatus"], "SUCCEEDED");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn with_no_name_node_nothing_is_submitted_and_a_running_job_still_ends() {
    let (cluster, gate) = (PLAIN.alone(), Gate::closed());
    let mut job = cluster.submit("", &gate.hold());
    let application = job.application();
    job.wait_for("held worker:0");
    cluster.control("kill", &["nn"]);
    cluster.submit("", "true").finish().exits(2).says("check that HDFS runs");
    cluster.run(["status", &application]).exits(0).says("running");
    gate.open();
    job.finish().exits(0);
    // This also waits until HDFS can be written to again.
    cluster.control("restart", &["nn"]);
    cluster.control("restart", &["dn"]);
}
