//! `fit` as its users meet it. Agreement with Hadoop on each gate is the job of the recorded cases.

use serde_json::{Value, json};

use crate::common::{Ran, run, testdata};

const JOB: &str = "testdata/fit/train.toml";
const IDLE: [&str; 2] = ["--cluster", "testdata/fit/idle.json"];

fn fit(words: &[&[&str]]) -> Ran {
    run([&["fit", "--conf", "testdata/fit", "--user", "alice"], &words.concat()[..]].concat())
}

fn answer(words: &[&[&str]], code: i32) -> Value {
    fit(&[&words.concat(), &["--format", "json"]]).exits(code).json()
}

/// Asks about the busy cluster, after replacing some of its text.
fn fit_on_busy(changes: &[(&str, &str)], words: &[&str]) -> Ran {
    let dir = tempfile::tempdir().unwrap();
    let snapshot = dir.path().join("cluster.json");
    let busy = std::fs::read_to_string(testdata("fit/busy.json")).unwrap();
    std::fs::write(&snapshot, changes.iter().fold(busy, |text, (old, new)| text.replace(old, new))).unwrap();
    fit(&[words, &["--cluster", snapshot.to_str().unwrap()]])
}

fn limits(answer: &Value) -> Vec<&str> {
    answer["reasons"].as_array().unwrap().iter().map(|reason| reason["limit"].as_str().unwrap()).collect()
}

fn remedy<'a>(answer: &'a Value, kind: &str) -> &'a Value {
    let found = answer["remedies"].as_array().unwrap().iter().find(|remedy| remedy["kind"] == kind);
    found.unwrap_or_else(|| panic!("no {kind} remedy in {answer:#}"))
}

#[test]
fn a_job_over_the_user_limit_gets_its_numbers_and_the_line_of_the_setting() {
    let answer = answer(&[&[JOB], &IDLE], 1);
    assert_eq!((&answer["verdict"], &answer["now"]), (&json!("never"), &Value::Null));
    assert_eq!(answer["demand"], json!({"memory-mb": 38912, "vcores": 7, "yarn.io/gpu": 9}));
    let reason = &answer["reasons"][0];
    let figures = ["limit", "resource", "needed", "allowed", "line"].map(|field| reason[field].clone());
    assert_eq!(figures, [json!("user-limit"), json!("memory-mb"), json!(30720), json!(12288), json!(17)]);
}

#[test]
fn each_remedy_makes_the_job_fit_and_a_smaller_change_does_not() {
    let refused = answer(&[&[JOB], &IDLE], 1);
    assert_eq!(remedy(&refused, "shrink")["roles"], json!({"worker": 3}));
    assert_eq!(answer(&[&[JOB, "--workers", "3"], &IDLE], 0)["verdict"], "borrows");
    assert_eq!(remedy(&refused, "queue")["queue"], "root.ml");
    assert_eq!(answer(&[&[JOB, "--queue", "ml"], &IDLE], 0)["verdict"], "fits");
    let factor = "yarn.scheduler.capacity.root.test.user-limit-factor";
    assert_eq!(remedy(&refused, "setting")["set"], json!({factor: "2"}));
    assert_eq!(answer(&[&[JOB, "-D", &format!("{factor}=2")], &IDLE], 0)["order"], json!(["ps", "worker"]));
}

#[test]
fn every_limit_that_blocks_is_listed_and_one_remedy_lifts_them_all() {
    let question: [&[&str]; 2] = [&["--queue", "ml", "--workers", "10", "--memory", "8g"], &IDLE];
    let refused = answer(&question, 1);
    assert_eq!(limits(&refused), ["queue-maximum", "user-limit"]);
    let set = remedy(&refused, "setting")["set"].as_object().unwrap();
    let defines: Vec<String> =
        set.iter().map(|(key, value)| format!("-D{key}={}", value.as_str().unwrap())).collect();
    assert_eq!(defines.len(), 2, "{defines:?}");
    answer(&[&question.concat(), &[&defines[0], &defines[1]]], 0);
}

#[test]
fn a_container_above_the_largest_is_refused_and_never_cut_down_in_silence() {
    let refused = answer(&[&["--queue", "ml", "--memory", "20g"], &IDLE], 1);
    assert_eq!(limits(&refused), ["maximum-allocation"]);
    assert_eq!(remedy(&refused, "resize")["sizes"]["worker"]["memory-mb"], 16384);
    assert_eq!(remedy(&refused, "setting")["set"], json!({"yarn.scheduler.maximum-allocation-mb": "20480"}));
}

#[test]
fn with_usage_it_says_what_holds_the_job_and_who_uses_it() {
    let busy = ["--cluster", "testdata/fit/busy.json"];
    let waiting = answer(&[&[JOB, "--queue", "ml"], &busy], 0);
    assert_eq!((&waiting["verdict"], &waiting["now"]), (&json!("fits"), &json!("waits")));
    assert_eq!((limits(&waiting)[0], &waiting["reasons"][0]["when"]), ("queue-maximum", &json!("now")));
    assert!(waiting["reasons"][0]["message"].as_str().unwrap().contains("bob in root.ml (40 GiB)"));
    assert_eq!(answer(&[&["--queue", "ml"], &busy], 0)["now"], "starts");
}

#[test]
fn usage_in_a_queue_that_the_settings_lack_is_never_a_sure_start() {
    let answer =
        fit_on_busy(&[("root.ml", "root.lm")], &[JOB, "--queue", "ml", "--format", "json"]).exits(0).json();
    assert_eq!((&answer["now"], limits(&answer)), (&json!("may-wait"), vec!["not-known"]));
}

#[test]
fn while_other_jobs_wait_there_is_no_sure_start() {
    let waiting = [(r#""usage""#, r#""waiting": ["root.test"], "usage""#)];
    let answer = fit_on_busy(&waiting, &["--queue", "ml", "--format", "json"]).exits(0).json();
    assert_eq!((&answer["now"], limits(&answer)), (&json!("may-wait"), vec!["not-known"]));
}

#[test]
fn a_snapshot_past_the_limit_is_refused_before_it_is_read() {
    let nodes = format!(r#""nodes": [{}"#, r#"{"resources": {}},"#.repeat(300_000));
    fit_on_busy(&[(r#""nodes": ["#, &nodes)], &[]).exits(2).says("limit of 500000");
}

#[test]
fn usage_under_a_name_that_no_node_has_is_an_error() {
    fit_on_busy(&[(r#""vcores": 2"#, r#""gpus": 2"#)], &[JOB])
        .exits(2)
        .says("cluster.json:2:")
        .says("yarn.io/gpu");
}

#[test]
fn gpus_that_only_labelled_nodes_have_get_the_label_as_a_remedy() {
    let settings = [
        "-Dyarn.node-labels.enabled=true",
        "-Dyarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity=100",
        "-Dyarn.scheduler.capacity.root.ml.accessible-node-labels.gpu.capacity=[memory=64Gi,vcores=16,yarn.io/gpu=8]",
    ];
    let nodes =
        ["--nodes", "count=4,memory=32g,vcores=8", "--nodes", "memory=64g,vcores=16,gpus=8,label=gpu"];
    let question: [&[&str]; 3] = [&settings, &nodes, &["--hadoop", "3.4", "--queue", "ml", "--gpus", "2"]];
    let refused = answer(&question, 1);
    assert_eq!(limits(&refused), ["node-size"]);
    assert_eq!(remedy(&refused, "label")["labels"], json!({"worker": "gpu"}));
    answer(&[&question.concat(), &["--worker-label", "gpu"]], 0);
}

#[test]
fn a_script_that_is_not_attached_is_refused_before_the_launch() {
    run(["submit", "--local", "--", "python3", "testdata/example/train.py"]).exits(2).says("--files");
}

#[test]
fn with_no_cluster_only_the_settings_decide() {
    let within = answer(&[&[JOB, "--queue", "ml"]], 0);
    assert_eq!((&within["verdict"], &within["assumptions"][0]["key"]), (&json!("fits"), &json!("nodes")));
    assert_eq!(limits(&answer(&[&["--queue", "ml", "--workers", "40"]], 1)), ["queue-maximum"]);
    assert_eq!(answer(&[&[JOB]], 2)["verdict"], "unknown");
    fit(&[&[JOB]]).exits(2).says("smallest cluster").says("--nodes");
}

#[test]
fn a_lone_scheduler_file_assumes_the_site_that_the_job_needs() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("capacity-scheduler.xml");
    std::fs::copy(testdata("fit/capacity-scheduler.xml"), &file).unwrap();
    let words =
        ["fit", "--conf", file.to_str().unwrap(), "--queue", "ml", "--memory", "20g", "--format", "json"];
    let answer = run([&words[..], &IDLE].concat()).exits(0).json();
    let needed = json!({"key": "yarn.scheduler.maximum-allocation-mb", "needs": "at least 20480"});
    assert!(answer["assumptions"].as_array().unwrap().contains(&needed), "{answer:#}");
}

#[test]
fn versions_that_disagree_give_no_answer() {
    let question: [&[&str]; 2] = [&[JOB, "-Dyarn.scheduler.capacity.root.test.user-limit-factor=-1"], &IDLE];
    fit(&question).exits(2).says("`never` on Hadoop 3.3").says("--hadoop");
    assert_eq!(answer(&[&question.concat(), &["--hadoop", "3.4"]], 0)["verdict"], "borrows");
}

#[test]
fn a_file_that_hadoop_refuses_is_a_no_with_its_errors() {
    let answer = answer(&[&[JOB, "-Dyarn.scheduler.capacity.root.ml.state=PAUSED"], &IDLE], 1);
    assert_eq!(limits(&answer), ["configuration"]);
    assert_eq!(answer["diagnostics"][0]["key"], "yarn.scheduler.capacity.root.ml.state");
}

#[test]
fn an_unknown_queue_is_a_no_that_names_the_one_meant() {
    fit(&[&["--queue", "root.tset"], &IDLE]).exits(1).says("root.test");
}

#[test]
fn all_queues_has_one_row_a_leaf() {
    let survey = answer(&[&[JOB, "--all-queues"], &IDLE], 0);
    let rows =
        survey["queues"].as_array().unwrap().iter().map(|row| format!("{} {}", row["queue"], row["verdict"]));
    assert_eq!(rows.collect::<Vec<_>>(), [r#""root.test" "never""#, r#""root.ml" "fits""#]);
}

#[test]
fn all_queues_keeps_the_order_of_a_large_tree() {
    let names: Vec<String> = (0..250).map(|index| format!("q{index}")).collect();
    let mut words = vec![format!("-Dyarn.scheduler.capacity.root.ml.queues={}", names.join(","))];
    words.extend(
        names.iter().map(|name| format!("-Dyarn.scheduler.capacity.root.ml.{name}.capacity=[memory=256]")),
    );
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let survey = answer(&[&words, &["--all-queues", "--hadoop", "3.4"], &IDLE], 0);
    let asked = survey["queues"].as_array().unwrap().iter().map(|row| row["asked"].as_str().unwrap());
    assert_eq!(asked.filter_map(|path| path.strip_prefix("root.ml.")).collect::<Vec<_>>(), names);
}

#[test]
fn a_job_that_fills_a_large_cluster_is_decided_to_the_last_container() {
    let question = |workers: &str, code| {
        let settings = ["-Dyarn.scheduler.capacity.root.test.user-limit-factor=1000", "--queue", "test"];
        let job = ["--workers", workers, "--memory", "16g", "--gpus", "1", "--ps", "8", "--ps-memory", "4g"];
        answer(&[&settings, &job, &["--nodes", "count=250,memory=256g,vcores=64,gpus=8"]], code)["verdict"]
            .clone()
    };
    assert_eq!((question("2000", 0), question("2001", 1)), (json!("borrows"), json!("never")));
}

#[test]
fn sizes_near_the_top_of_the_range_do_not_wrap() {
    let nodes = ["--nodes", "count=4,memory=32g,vcores=8,gpus=4611686018427387904"];
    let ran = fit(&[&["--queue", "ml", "--workers", "8", "--gpus", "4611686018427387904"], &nodes]);
    assert!(matches!(ran.code, Some(1 | 2)), "{ran:?}");
}

#[test]
fn control_characters_in_a_name_do_not_reach_the_terminal() {
    let ran = fit(&[&["--queue", "a\x1b]0;x\x07"], &IDLE]);
    assert!(
        ran.code != Some(0) && !format!("{}{}", ran.stdout, ran.stderr).contains(['\x1b', '\x07']),
        "{ran:?}"
    );
}
