//! `yarnfit show`.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Ran, run, yarnfit};

const EXAMPLE: [&str; 2] = ["show", "testdata/example/conf"];
const CLUSTER: [&str; 2] = ["--cluster", "testdata/example/cluster.json"];
/// A tree with a label, on a cluster that is in use.
const BUSY: [&str; 4] = ["show", "testdata/show/conf", "--cluster", "testdata/show/cluster.json"];

/// Shows a lone scheduler file with these settings, whose keys lack the common start.
fn show(settings: &[(&str, &str)], flags: &[&str]) -> Ran {
    let escape = yarnfit::report::escape::markup;
    let property = |(key, value): &(&str, &str)| {
        let (key, value) = (escape(key), escape(value));
        format!("<property><name>yarn.scheduler.capacity.{key}</name><value>{value}</value></property>\n")
    };
    let directory = tempfile::tempdir().unwrap();
    let properties: String = settings.iter().map(property).collect();
    fs::write(directory.path().join("c.xml"), format!("<configuration>\n{properties}</configuration>"))
        .unwrap();
    Ran::of(yarnfit(["show", "c.xml"]).args(flags).current_dir(&directory))
}

#[track_caller]
fn row<'a>(shown: &'a Value, path: &str, partition: &str) -> &'a Value {
    shown["queues"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["path"] == path && row["partition"] == partition)
        .unwrap()
}

#[test]
fn json_gives_every_figure_of_a_leaf() {
    let shown =
        run([&EXAMPLE[..], &CLUSTER, &["--hadoop", "3.4", "--format", "json"]].concat()).exits(0).json();
    let test = row(&shown, "root.test", "");
    assert_eq!(shown["hadoop"], "3.4");
    assert_eq!(test["min"], json!({"memory-mb": 65536, "vcores": 16, "yarn.io/gpu": 4}));
    assert_eq!(test["max"], json!({"memory-mb": 131072, "vcores": 32, "yarn.io/gpu": 8}));
    assert_eq!(test["user_limit"], test["max"]);
    assert_eq!(test["am_limit"]["memory-mb"], 13312);
    assert!(test.get("used").is_none() && row(&shown, "root", "").get("user_limit").is_none());
}

#[test]
fn the_tree_is_readable_at_80_columns() {
    let table = run(BUSY).exits(0).stdout;
    assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
    insta::assert_snapshot!(table);
}

#[test]
fn a_long_name_is_neither_cut_nor_allowed_to_widen_the_table() {
    let name = "n".repeat(70);
    let settings = [("root.queues", &*name), (&format!("root.{name}.capacity"), "100")];
    let table = show(&settings, &["--nodes", "count=999,memory=65537,vcores=1"]).exits(0).says(&name).stdout;
    assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
}

#[test]
fn usage_adds_up_the_tree_within_its_partition() {
    let shown = run([&BUSY[..], &["--format", "json"]].concat()).exits(0).json();
    let used = |path, partition| row(&shown, path, partition)["used"]["memory-mb"].clone();
    assert_eq!(
        [used("root.ml.train", "gpu"), used("root.ml", "gpu"), used("root.etl", "gpu")],
        [163840, 196608, 0]
    );
    // One of the two is in a queue that was created for its job.
    assert_eq!([used("root.users", ""), used("root", "")], [16384, 16384 + 393216]);
}

#[test]
fn with_no_cluster_shares_and_absolute_values_are_as_configured() {
    let shown = run([&EXAMPLE[..], &["--format", "json"]].concat()).exits(0).json();
    let test = row(&shown, "root.test", "");
    assert_eq!([&test["share"], &test["max_share"], &test["min"]], [&json!(0.25), &json!(0.5), &Value::Null]);
    run(EXAMPLE).exits(0).says("25%").says("--nodes");
    show(&[("root.queues", "a"), ("root.a.capacity", "[memory=12Gi,vcores=6]")], &[]).exits(0).says("12 GiB");
}

#[test]
fn one_queue_says_where_each_figure_comes_from() {
    insta::assert_snapshot!(run([&EXAMPLE[..], &CLUSTER, &["--queue", "test"]].concat()).exits(0).stdout);
    let shown = run([&EXAMPLE[..], &["--queue", "test", "--format", "json"]].concat()).exits(0).json();
    let setting = &shown["queues"][0]["sources"][0]["settings"][0];
    assert_eq!(
        [&setting["key"], &setting["line"]],
        [&json!("yarn.scheduler.capacity.root.test.capacity"), &json!(21)]
    );
}

#[test]
fn an_unknown_queue_gets_a_suggestion() {
    run([&EXAMPLE[..], &["--queue", "root.tset"]].concat()).exits(2).says("did you mean `root.test`?");
}

#[test]
fn a_file_that_hadoop_refuses_gives_its_errors_and_no_figures() {
    let broken = [("root.queues", "a,b"), ("root.a.capacity", "60"), ("root.b.capacity", "50")];
    show(&broken, &[]).exits(1).says("children-sum");
    assert!(show(&broken, &["--format", "json"]).exits(1).json().get("queues").is_none());
    assert_eq!(show(&broken, &["--format", "svg"]).exits(1).stdout, "");
}

#[test]
fn versions_that_differ_give_no_answer() {
    let weights = [("root.queues", "a"), ("root.a.capacity", "1w")];
    show(&weights, &[]).exits(2).says("but 3.3 will not");
    show(&weights, &["--hadoop", "3.4"]).exits(0).says("100%");
}

#[test]
fn markup_and_control_characters_in_a_name_stay_text() {
    let name = "<b>&\u{9b}x";
    let flags = [
        "-D",
        &format!("yarn.scheduler.capacity.root.queues={name}"),
        "-D",
        &format!("yarn.scheduler.capacity.root.{name}.capacity=100"),
    ];
    let picture =
        show(&[], &[&flags[..], &["--format", "svg"]].concat()).exits(0).says("&lt;b&gt;&amp;").stdout;
    let table = show(&[], &flags).exits(0).says("<b>&\\u{9b}x").stdout;
    assert!(!picture.contains("<b>") && !(picture + &table).contains('\u{9b}'));
}

#[test]
fn the_picture_in_the_manual_is_fresh() {
    let picture = run([&EXAMPLE[..], &CLUSTER, &["--format", "svg"]].concat()).exits(0).stdout;
    crate::docs::assert_current("docs/queues.svg", &picture);
}
