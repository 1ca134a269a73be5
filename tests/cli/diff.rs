//! `yarnfit diff`.

use serde_json::{Value, json};

use crate::common::{Ran, run, testdata};
use crate::conf::{TWO_QUEUES, folder, run_in, xml};
use crate::live::server::{recorded, serve};

const NODES: &str = "--nodes count=10,memory=10g,vcores=10";
const JOB: &str = "name = 'train'\nqueue = 'test'\n[worker]\ninstances = 3\nmemory = '8g'\n";

/// Compares on Hadoop 3.4, with ACLs and labels switched on.
fn diff(old: &str, new: &str, flags: &str) -> Ran {
    let site = xml("yarn.acl.enable=true; yarn.node-labels.enabled=true");
    let folder = folder(&[
        ("old.xml", &xml(old)),
        ("new.xml", &xml(new)),
        ("yarn-site.xml", &site),
        ("job.toml", JOB),
    ]);
    run_in(&folder, format!("diff old.xml new.xml --hadoop 3.4 {flags}").trim_end())
}

/// The `changes` that more settings make to two queues.
fn changes(more: &str, flags: &str) -> Value {
    let ran = diff(TWO_QUEUES, &format!("{TWO_QUEUES}; {more}"), &format!("--format json {flags}"));
    ran.exits(0).json()["changes"].take()
}

#[test]
fn it_says_who_gains_and_who_loses_in_amounts_or_in_shares() {
    let more = "root.default.capacity=50; root.test.capacity=50";
    let on_nodes = changes(more, NODES);
    assert_eq!(
        on_nodes["resources"][1],
        json!({"queue": "root.test", "partition": "", "limit": "guarantee", "effect": "gains",
               "old": {"memory-mb": 30720, "vcores": 30}, "new": {"memory-mb": 51200, "vcores": 50}})
    );
    let in_shares = changes(more, "");
    assert_eq!(in_shares["resources"].as_array().unwrap().len(), 2);
    assert_eq!(in_shares["resources"][0]["effect"], "loses");
    assert_eq!(in_shares["resources"][0]["new"], json!({"share": 0.5}));
}

#[test]
fn absolute_values_are_compared_with_no_cluster() {
    let absolute = |memory| format!("root.queues=default; root.default.capacity=[memory={memory},vcores=4]");
    diff(&absolute(8192), &absolute(4096), "")
        .exits(0)
        .says("8 GiB, 4 vcores")
        .says("4 GiB, 4 vcores")
        .says("loses");
}

#[test]
fn each_partition_is_compared() {
    let labelled =
        "root.accessible-node-labels.gpu.capacity=100; root.test.accessible-node-labels.gpu.capacity=100";
    let changes = changes(labelled, &format!("{NODES} --nodes count=1,memory=8g,vcores=8,label=gpu"));
    let rows = changes["resources"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["partition"] == "gpu"), "{rows:?}");
    assert!(
        rows.iter().any(|row| row["queue"] == "root.test" && row["new"]["memory-mb"] == 8192),
        "{rows:?}"
    );
}

#[test]
fn reordering_and_equal_weights_change_nothing() {
    let weights = "root.test.capacity=3w; root.default.capacity=7w; root.queues=test,default";
    for flags in ["", NODES] {
        diff(TWO_QUEUES, weights, flags).exits(0).says("Nothing changes.");
    }
}

#[test]
fn it_lists_queues_access_landings_and_other_settings() {
    let changes = changes(
        "root.queues=default,test,new; root.new.capacity=0; root.default.state=STOPPED; \
         root.acl_submit_applications= ; root.acl_administer_queue= ; root.test.acl_submit_applications=bob ml; \
         queue-mappings=u:bob:test; root.test.user-limit-factor=2; root.test.ordering-policy=fair",
        "",
    );
    let has =
        |list: &str, row: Value| assert!(changes[list].as_array().unwrap().contains(&row), "{changes:#}");
    has("queues", json!({"queue": "root.new", "change": "added"}));
    has("queues", json!({"queue": "root.default", "change": "stopped"}));
    has(
        "access",
        json!({"queue": "root.test", "subject": "who may submit", "old": "everyone", "new": "bob, group ml"}),
    );
    has("placement", json!({"subject": "user bob", "old": "root.default", "new": "root.test"}));
    has("settings", json!({"queue": "root.test", "subject": "user-limit-factor", "old": "1", "new": "2"}));
    has("settings", json!({"subject": "root.test.ordering-policy", "old": "not set", "new": "fair"}));
}

#[test]
fn a_running_queue_cannot_be_removed_by_a_refresh() {
    let without = "root.queues=default; root.default.capacity=100";
    diff(TWO_QUEUES, without, "").exits(1).says("removed").says("would restart");
    diff(&format!("{TWO_QUEUES}; root.test.state=STOPPED"), without, "").exits(0).says("-refreshQueues");
}

#[test]
fn a_new_calculator_needs_a_restart() {
    let new = format!(
        "{TWO_QUEUES}; resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
    );
    let answer = diff(TWO_QUEUES, &new, "--format json").exits(0).json();
    assert_eq!((&answer["refresh_accepted"], &answer["refresh_is_enough"]), (&json!(true), &json!(false)));
}

#[test]
fn a_side_that_hadoop_refuses_is_a_no() {
    let broken = TWO_QUEUES.replace("30", "40");
    diff(TWO_QUEUES, &broken, "").exits(1).says("110%").says("refuses the new settings");
    diff(&broken, TWO_QUEUES, "").exits(1).says("in OLD, ");
}

#[test]
fn a_job_that_stops_fitting_is_a_no_and_one_that_may_is_no_answer() {
    let smaller = format!("{TWO_QUEUES}; root.default.capacity=90; root.test.capacity=10");
    let with_job = format!("--job job.toml {NODES}");
    diff(TWO_QUEUES, &smaller, &with_job).exits(1).says("train stops fitting. user-limit");
    diff(&smaller, TWO_QUEUES, &with_job).exits(0).says("No job stops fitting");
    diff(&smaller, &smaller, &with_job).exits(0);
    diff(TWO_QUEUES, &smaller, "--job job.toml").exits(2).says("not known");
}

#[test]
fn a_lone_file_is_compared_on_the_other_sides_site() {
    let (scheduler, site) = (xml(TWO_QUEUES), xml("yarn.scheduler.maximum-allocation-mb=65536"));
    let folder = folder(&[
        ("conf/capacity-scheduler.xml", &scheduler),
        ("conf/yarn-site.xml", &site),
        ("lone.xml", &scheduler),
    ]);
    run_in(&folder, "diff conf lone.xml").exits(0).says("Nothing changes.");
    run_in(&folder, "diff lone.xml conf").exits(0).says("Nothing changes.");
}

#[test]
fn markup_in_a_queues_name_stays_text_in_markdown() {
    let new = format!("{TWO_QUEUES}; root.queues=default,test,a|&lt;b>; root.a|&lt;b>.capacity=0");
    diff(TWO_QUEUES, &new, "--format markdown").exits(0).says("| root.a\\|\\<b\\> | added |\n");
}

#[test]
fn a_live_cluster_differs_from_its_own_files_only_once_they_are_changed() {
    let url = serve(|target| recorded("3.4", target));

    run(["diff", &url, "testdata/rest/conf"]).exits(0).says("Nothing changes.");

    let stopped = std::fs::read_to_string(testdata("rest/conf/capacity-scheduler.xml")).unwrap().replace(
        "</configuration>",
        "<property name='yarn.scheduler.capacity.root.test.state' value='STOPPED'/></configuration>",
    );
    let answer = run_in(&folder(&[("new.xml", &stopped)]), &format!("diff {url} new.xml --format json"));
    assert_eq!(
        answer.exits(0).json()["changes"]["queues"],
        json!([{"queue": "root.test", "change": "stopped"}])
    );
}

#[test]
fn swapping_two_rules_moves_a_user_whom_both_match() {
    let with = |rules| format!("{TWO_QUEUES}; queue-mappings={rules}");
    let (old, new) = (with("u:alice:test,g:ml:default"), with("g:ml:default,u:alice:test"));
    let answer = diff(&old, &new, "--user alice --groups ml --format json").exits(0).json();
    let moved = json!([{"subject": "user alice in ml", "old": "root.test", "new": "root.default"}]);
    assert_eq!(answer["changes"]["placement"], moved);
}

#[test]
fn no_limit_is_not_shown_as_a_number() {
    let calculator = "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
    let new = format!("{TWO_QUEUES}; {calculator}");
    let old = format!("{new}; root.test.maximum-allocation-mb=4096");
    diff(&old, &new, "-D yarn.resource-types=yarn.io/gpu").says("4 GiB, 4 vcores, unlimited ");
}
