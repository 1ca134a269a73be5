//! Live clusters and snapshots, on replies recorded from real ResourceManagers (`testdata/rest`).

mod reaching;
pub mod server;

use std::fs;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::common::{Ran, run};
use server::{Response, recorded, serve};

const VERSIONS: [&str; 3] = ["3.3", "3.4", "3.5"];
const CONF: &str = "testdata/rest/conf";
const FILE: &str = "testdata/rest/conf/capacity-scheduler.xml";

/// Jobs, with their verdict, `now` and queue. `test` may hold 5 GPUs, of which alice has 4, and borrow 4 more
/// on the labelled node.
const QUESTIONS: [(&str, &str); 8] = [
    ("--user bob --queue test --gpus 1", "fits starts root.test"),
    ("--user bob --queue test --workers 5 --gpus 1", "borrows starts root.test"),
    ("--user bob --queue test --workers 6 --gpus 1", "borrows waits root.test"),
    ("--user bob --queue test --workers 10 --gpus 1", "never root.test"),
    ("--user bob --queue test --memory 5g", "never root.test"),
    ("--user dave --queue test", "never root.test"),
    ("--user dave --groups ops --queue batch --gpus 4", "fits starts root.prod.batch"),
    ("--user dave --groups ops --queue serve", "never root.prod.serve"),
];

fn manager(version: &'static str) -> String {
    serve(move |target| recorded(version, target))
}

fn yarnfit(line: &str) -> Ran {
    run(line.split_whitespace())
}

fn saved(text: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}

fn fit(job: &str, source: &str) -> Value {
    yarnfit(&format!("fit {job} {source} --format json")).json()
}

fn gist(answer: &Value) -> String {
    let now = if answer["verdict"] == "never" { &Value::Null } else { &answer["now"] };
    [&answer["verdict"], now, &answer["queue"]]
        .into_iter()
        .filter_map(Value::as_str)
        .collect::<Vec<_>>()
        .join(" ")
}

fn settings(rm: &str, more: &str) -> Value {
    yarnfit(&format!("snapshot --rm {rm} {more}")).exits(0).json()["settings"].take()
}

#[test]
fn the_live_answer_is_that_of_the_snapshot_and_of_the_file() {
    for version in VERSIONS {
        let live = format!("--rm {} --conf {CONF}", manager(version));
        let snapshot = saved(yarnfit(&format!("snapshot {live}")).exits(0).stdout);
        let offline = format!("--cluster {}", snapshot.path().display());
        for (job, expected) in QUESTIONS {
            let answer = fit(job, &live);
            assert_eq!(gist(&answer), expected, "{version} {job}: {answer:#}");
            assert_eq!(fit(job, &offline), answer, "{version} {job}");
            assert_eq!(
                gist(&fit(job, &format!("{offline} --conf {FILE}"))),
                gist(&answer),
                "{version} {job}"
            );
        }
    }
}

#[test]
fn a_queue_that_hadoop_created_takes_only_what_a_rule_sends() {
    // For one named user 3.3 does not replace the variable, and so it made a queue called `%user`.
    for (version, queue) in
        [("3.3", "root.users.%user"), ("3.4", "root.users.carol"), ("3.5", "root.users.carol")]
    {
        let live = format!("--rm {} --conf {CONF}", manager(version));
        let mapped = fit("--user carol --memory 1g", &live);
        assert_eq!((&mapped["verdict"], &mapped["queue"]), (&json!("borrows"), &json!(queue)));
        let named = fit(&format!("--user dave --memory 1g --queue {queue}"), &live);
        assert!(named["reasons"].to_string().contains("only jobs that a mapping rule sends"), "{named:#}");
    }
}

#[test]
fn the_settings_give_the_reported_limits_by_themselves() {
    for version in VERSIONS {
        let rm = manager(version);
        let show =
            |more| yarnfit(&format!("show --rm {rm} --format json {more}")).exits(0).json()["queues"].take();
        // Any change of a scheduler setting makes us compute the limits.
        assert_eq!(show("-D yarn.scheduler.capacity.node-locality-delay=40"), show(""), "{version}");
    }
}

#[test]
fn a_stale_conf_directory_loses_to_the_manager_and_a_named_file_wins() {
    let (rm, gateway) = (manager("3.4"), tempfile::tempdir().unwrap());
    let stale = gateway.path().join("capacity-scheduler.xml");
    fs::write(&stale, fs::read_to_string(FILE).unwrap().replace("<value>70<", "<value>100<")).unwrap();
    let job = "--user bob --queue test --workers 10 --gpus 1";
    assert_eq!(fit(job, &format!("--rm {rm} --conf {}", gateway.path().display()))["verdict"], "never");
    assert_eq!(fit(job, &format!("--rm {rm} --conf {}", stale.display()))["verdict"], "borrows");
}

#[test]
fn mapping_rules_that_nothing_shows_are_assumed_away_in_plain_sight() {
    let answer = fit("--user carol --memory 1g", &format!("--rm {}", manager("3.4")));
    assert_eq!(answer["queue"], "root.default");
    assert!(answer["assumptions"].to_string().contains("no rule moves the job"), "{answer:#}");
}

#[test]
fn a_mutable_store_supplies_the_rules_and_none_of_its_secrets() {
    let rm = serve(|target| match target {
        "/conf?name=yarn.scheduler.configuration.store.class" => {
            Response::ok(json!({"property": {"key": "", "value": "zk"}}))
        }
        "/ws/v1/cluster/scheduler-conf" => Response::ok(json!({"property": [
            {"name": "yarn.scheduler.capacity.queue-mappings", "value": "u:bob:test"},
            {"name": "yarn.scheduler.capacity.plugin.password", "value": "not-for-snapshots"},
        ]})),
        _ => recorded("3.4", target),
    });
    let answer = fit("--user bob --groups ml", &format!("--rm {rm} --conf {CONF}"));
    assert_eq!((&answer["queue"], &answer["assumptions"]), (&json!("root.test"), &json!([])));
    assert!(!settings(&rm, &format!("--conf {CONF}")).to_string().contains("not-for-snapshots"));
}

#[test]
fn site_settings_that_are_withheld_come_from_the_local_files_or_are_assumed() {
    let rm = serve(
        |target| if target.starts_with("/conf") { Response::status(403) } else { recorded("3.4", target) },
    );
    for (conf, assumed) in [(String::new(), "ACLs on"), (format!("--conf {CONF}"), "the local copy")] {
        let settings = settings(&rm, &conf);
        assert_eq!(settings["site"]["yarn.acl.enable"], "true");
        assert!(settings["assumptions"].to_string().contains(assumed), "{settings:#}");
        assert!(!settings.to_string().contains("not-for-snapshots"));
    }
}

#[test]
fn with_no_sign_of_the_calculator_both_must_agree() {
    fn hide_signs(value: &mut Value) {
        match value {
            Value::Array(items) => {
                items.retain(|item| item["name"] != "yarn.io/gpu");
                items.iter_mut().for_each(hide_signs);
            }
            Value::Object(fields) => {
                fields.remove("AMResourceLimit");
                fields.values_mut().for_each(hide_signs);
            }
            _ => {}
        }
    }
    let rm = serve(|target| match recorded("3.4", target) {
        reply if reply.status == 200 => reply.edited(hide_signs),
        reply => reply,
    });
    let verdict =
        |job, more: &str| fit(job, &format!("--user bob --queue test --rm {rm} {more}"))["verdict"].take();
    let many_vcores = "--workers 14 --memory 1g --vcores 3";
    assert_eq!(verdict("--memory 1g", ""), "fits");
    assert_eq!(verdict(many_vcores, ""), "unknown");
    assert_eq!(verdict(many_vcores, &format!("--conf {CONF}")), "never");
}

#[test]
fn a_snapshot_of_format_1_opens_with_no_conf() {
    for (job, expected) in QUESTIONS {
        assert_eq!(gist(&fit(job, "--cluster testdata/rest/snapshot-1.json")), expected, "{job}");
    }
}

#[test]
fn a_snapshot_saved_by_another_editor_gives_the_same_answer() {
    let text = fs::read_to_string("testdata/rest/snapshot-1.json").unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [saved(&windows), saved(utf16)] {
        let (job, expected) = QUESTIONS[0];
        assert_eq!(gist(&fit(job, &format!("--cluster {}", file.path().display()))), expected);
    }
}

#[test]
fn a_cluster_that_cannot_be_read_is_no_answer() {
    let newer = saved(r#"{"format": 2, "racks": []}"#);
    yarnfit(&format!("fit --cluster {}", newer.path().display()))
        .exits(2)
        .says("format 2")
        .says("upgrade yarnfit");
    yarnfit(&format!("show {CONF} --nodes memory=64,vcores=x")).exits(2).says("not a whole number");
    yarnfit("snapshot").exits(2).says("--rm");
}

#[test]
fn five_thousand_nodes_are_all_read() {
    let rm = serve(|target| match recorded("3.4", target) {
        reply if target.contains("nodes?") => {
            let first = serde_json::from_str::<Value>(&reply.body).unwrap()["nodes"]["node"][0].to_string();
            Response::ok(format!(r#"{{"nodes": {{"node": [{}]}}}}"#, vec![first; 5000].join(",")))
        }
        reply => reply,
    });
    assert_eq!(yarnfit(&format!("snapshot --rm {rm}")).json()["nodes"].as_array().map(Vec::len), Some(5000));
}
