//! Unchanged TensorFlow scripts train on real YARN.

use std::process::Command;

use serde_json::Value;

use crate::common::{self, Ran, Running, eventually};
use crate::daemons::Cluster;

/// Holds the Python interpreter, in the copy of this test that runs inside the namespace.
const INSIDE: &str = "YARNFIT_TEST_TENSORFLOW";

/// TensorFlow listens on all interfaces, so the cluster and its jobs run where loopback is the only one.
#[test]
#[ignore = "needs Hadoop, PyPI for TensorFlow, and unshare"]
fn tensorflow_trains_in_a_network_of_its_own() {
    let Ok(python) = std::env::var(INSIDE) else {
        let installed = Ran::of(&mut Command::new(common::testdata("workloads/install-tensorflow"))).exits(0);
        let mut inside = Command::new("unshare");
        inside.args(["--net", "--map-root-user", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"]);
        inside.arg(std::env::current_exe().unwrap()).args(["--ignored", "training::"]);
        Ran::of(inside.env(INSIDE, installed.stdout.trim())).exits(0).says("1 passed");
        return;
    };
    let trainer = Trainer { cluster: Cluster::start(&["--no-hdfs"]), python };
    mirrored_replicas_agree(&trainer);
    the_chief_ends_a_parameter_server_job(&trainer);
    one_failed_replica_fails_the_job(&trainer);
    tensorboard_answers_at_the_address_that_is_printed(&trainer);
    every_role_gets_its_variables_and_lost_files_are_named(&trainer.cluster);
}

fn mirrored_replicas_agree(trainer: &Trainer) {
    let ran = trainer.start("--chief --workers 1 --port-range 20000-25000", "mirrored.py").finish().exits(0);
    let [chief, worker] = ["chief:0", "worker:0"].map(|task| result_of(&ran, task));
    assert_eq!((&chief["replicas"], &chief["checksum"]), (&2.into(), &worker["checksum"]));
}

fn the_chief_ends_a_parameter_server_job(trainer: &Trainer) {
    let mut job = trainer.start("--chief --workers 1 --ps 1 --protocol grpc", "parameter_server.py");
    let application = job.application();
    let chief = result_of(&job.finish().exits(0), "chief:0");
    assert_eq!(chief["steps"], 100);
    assert!(chief["placed_on"][0].as_str().unwrap().starts_with("/job:ps/"), "{chief}");
    assert_eq!(trainer.cluster.ended(&application)["finalStatus"], "SUCCEEDED");
}

fn one_failed_replica_fails_the_job(trainer: &Trainer) {
    let ran = trainer.start("--workers 2", "mirrored.py --fail worker:1").finish().exits(3);
    ran.says("RuntimeError: deliberate failure in worker:1").says("failed: worker:");
}

fn tensorboard_answers_at_the_address_that_is_printed(trainer: &Trainer) {
    let mut job = trainer.start("--tensorboard job", "echo_env.py --sleep 600");
    let url = job.wait_for("TensorBoard of worker:0: ");
    assert!(eventually("TensorBoard", || trainer.cluster.get(&url)).contains("TensorBoard"));
    job.signal(rustix::process::Signal::INT);
    job.finish().exits(130);
}

fn every_role_gets_its_variables_and_lost_files_are_named(cluster: &Cluster) {
    let script = r#"echo "rank=$RANK of $WORLD_SIZE gpus=[${CUDA_VISIBLE_DEVICES-all}]"
        case $JOB_NAME in chief) touch model.ckpt;; evaluator) sleep 600;; esac"#;
    let ran =
        cluster.run(["submit", "--chief", "--evaluator", "--evaluator-grace=1", "--", "sh", "-c", script]);
    let ran = ran.exits(0).says("[worker:0] rank=1 of 2 gpus=[]").says("the evaluator's time is up");
    ran.says("to keep them.\n  chief:0: model.ckpt\n\n");
}

struct Trainer {
    cluster: Cluster,
    python: String,
}

impl Trainer {
    /// Submits one of the workloads. Both `flags` and `command` are split at spaces.
    fn start(&self, flags: &str, command: &str) -> Running {
        let script = format!("testdata/workloads/{}", command.split(' ').next().unwrap());
        let fixed = ["submit", "--python", &self.python, "--files", &script];
        self.cluster.spawn(fixed.into_iter().chain(flags.split(' ')).chain(["--"]).chain(command.split(' ')))
    }
}

/// The JSON object that a task printed last.
#[track_caller]
fn result_of(ran: &Ran, task: &str) -> Value {
    let tag = format!("[{task}] ");
    let mut lines = ran.stdout.lines().rev().filter_map(|line| line.strip_prefix(&tag));
    lines.find_map(|line| serde_json::from_str(line).ok()).unwrap_or_else(|| panic!("{ran:?}"))
}
