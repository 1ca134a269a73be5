//! Launches on real daemons: what reaches the ResourceManager, and what reaches the tasks.

mod files;
mod watching;

use serde_json::{Value, json};

use crate::common::{Ran, testdata};
use crate::daemons::{Cluster, Gate, HASTY, NEWEST, OLDEST, PLAIN, Running, wait_until};

/// The example trains on GPUs, and the ResourceManager's own record agrees.
fn the_example_trains(cluster: &Cluster) {
    let job = testdata("example/job.toml");
    let ran =
        cluster.run(["submit", job.to_str().unwrap(), "--format=json"]).exits(0).says("[worker:1] trained");
    let report = ran.json();
    assert_eq!((&report["state"], &report["tasks"][0]["exit_code"]), (&json!("succeeded"), &json!(0)));
    let application = report["application"].as_str().unwrap();
    let record = cluster.ended(application);
    assert_eq!(
        (&record["finalStatus"], &record["applicationType"]),
        (&json!("SUCCEEDED"), &json!("yarnfit"))
    );
    cluster.run(["logs", application, "--task=worker:0"]).exits(0).says("[worker:0] trained");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_example_trains_on_hadoop_3_3() {
    the_example_trains(&OLDEST.share());
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_example_trains_on_hadoop_3_4() {
    the_example_trains(&PLAIN.share());
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_example_trains_on_hadoop_3_5() {
    the_example_trains(&NEWEST.share());
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_job_too_large_for_its_queue_leaves_no_application() {
    let cluster = PLAIN.share();
    let ran = cluster
        .submit("--name oversized --queue test --workers 8 --memory 4g --format json", "true")
        .finish();
    assert_eq!(ran.exits(1).json()["state"], "refused");
    assert_eq!(cluster.applications("oversized"), [] as [Value; 0]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_forced_request_is_refused_and_never_cut_down() {
    let cluster = PLAIN.share();
    let force = |flags| cluster.submit(&format!("--force {flags}"), "true").finish();
    force("--name unsent --worker-resource yarn.io/fpga=1")
        .exits(2)
        .says("the cluster has no resource yarn.io/fpga");
    force("--name unsent --am-memory 100g").exits(2).says("YARN refuses the job");
    assert_eq!(cluster.applications("unsent"), [] as [Value; 0]);
    force("--memory 100g").exits(3).says("YARN refuses the request");
    force("--queue nowhere --detach").exits(3).says("unknown queue");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn sizes_priority_and_tags_reach_the_scheduler() {
    let cluster = PLAIN.share();
    let gate = Gate::closed();
    let sizes = "--workers 2 --memory 3g --vcores 2 --gpus 1 --ps 1 --ps-memory 1g --ps-vcores 1 --am-gpus 1";
    let mut job = cluster.submit(&format!("{sizes} --priority 7 --tags team-a,nightly"), &gate.hold());
    let application = job.application();
    job.wait_for("running 3 tasks");
    let record = cluster.rest(&format!("apps/{application}"))["app"].take();
    assert_eq!([&record["allocatedMB"], &record["allocatedVCores"], &record["priority"]], [8192, 6, 7]);
    let mut tags: Vec<&str> = record["applicationTags"].as_str().unwrap().split(',').collect();
    tags.sort_unstable();
    assert_eq!(tags, ["nightly", "team-a"]);
    let used = &record["resourceInfo"]["resourceUsagesByPartition"][0]["used"];
    let resources = used["resourceInformations"]["resourceInformation"].as_array().unwrap();
    assert_eq!(resources.iter().find(|resource| resource["name"] == "yarn.io/gpu").unwrap()["value"], 3);
    gate.open();
    job.finish().exits(0);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn each_role_goes_to_the_nodes_of_its_own_label() {
    let cluster = HASTY.alone();
    cluster.control("yarn", &["rmadmin", "-addToClusterNodeLabels", "fast"]);
    cluster.control("yarn", &["rmadmin", "-replaceLabelsOnNode", "127.0.0.12=fast"]);
    let ran = cluster.submit("--chief --am-label fast --worker-label fast --format json", "true").finish();
    cluster.control("yarn", &["rmadmin", "-removeFromClusterNodeLabels", "fast"]);
    let report = ran.exits(0).json();
    assert_eq!([&report["tasks"][0]["host"], &report["tasks"][1]["host"]], ["127.0.0.11", "127.0.0.12"]);
    let master = &cluster.ended(report["application"].as_str().unwrap())["amHostHttpAddress"];
    assert!(master.as_str().unwrap().starts_with("127.0.0.12:"), "{master}");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn arguments_and_environment_arrive_byte_for_byte() {
    let cluster = PLAIN.share();
    let odd = [
        "a b",
        "",
        "it's \"so\"",
        "$HOME `id` $(id)",
        "{{PWD}} <LOG_DIR> <CPS>",
        "one\ntwo\\n",
        "größe ✓",
        "-x",
    ];
    let value = odd.join("|");
    let mut command = cluster.yarnfit(["submit", "--files", "testdata/workloads/echo_env.py", "--env"]);
    command
        .arg(format!("ODD={value}"))
        .args(["--", "python3", "echo_env.py", "--env", "ODD", "--"])
        .args(odd);
    let Ran { stdout, .. } = Running::start(&mut command).finish().exits(0);
    let seen: Value =
        serde_json::from_str(stdout.lines().find_map(|line| line.strip_prefix("[worker:0] ")).unwrap())
            .unwrap();
    assert_eq!(seen["argv"].as_array().unwrap()[3..], odd);
    assert_eq!(seen["env"]["ODD"], value);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn fifty_launches_in_a_row_leave_nothing_behind() {
    let cluster = PLAIN.share();
    let home = format!("/tmp/fifty-{}", std::process::id());
    let flags = format!("--name {} --staging hdfs://{home} --workers 2", &home[5..]);
    for _ in 0..50 {
        // The second process is one that the task forgets.
        cluster.submit(&flags, "sleep 1000 & true").finish().exits(0);
    }
    assert_eq!(cluster.hdfs_names(&format!("{home}/.yarnfit/jobs")), [""; 0]);
    assert_eq!(cluster.hdfs_names(&format!("{home}/yarnfit-output")), [""; 0]);
    assert_eq!(cluster.hdfs_names(&format!("{home}/.yarnfit/cache")).len(), 1);
    let applications = cluster.applications(&home[5..]);
    assert_eq!(applications.len(), 50);
    for application in applications.iter().map(|record| record["id"].as_str().unwrap()) {
        assert_eq!(cluster.ended(application)["finalStatus"], "SUCCEEDED");
        wait_until("its processes to end", || cluster.processes(application).is_empty());
    }
}
