//! The fix that `validate` offers for a slip is the right one.

use crate::common::Ran;
use crate::conf::{TWO_QUEUES, folder, run_in, xml};

fn validate(text: &str) -> Ran {
    run_in(&folder(&[("file", text)]), "validate file --hadoop 3.4")
}

fn with(more: &str) -> Ran {
    validate(&xml(&format!("{TWO_QUEUES}; {more}")))
}

#[test]
fn a_number_is_converted_and_not_just_stripped() {
    for (setting, help) in [
        ("maximum-allocation-mb=16g", "write 16384:"),
        ("maximum-application-lifetime=24h", "write 86400:"),
        ("maximum-am-resource-percent=20%", "write 0.2:"),
        ("user-limit-factor=1,5", "write 1.5,"),
        ("maximum-applications=10,000", "write 10000,"),
        ("capacity=30\u{a0}", "non-breaking space"),
    ] {
        with(&format!("root.test.{setting}")).exits(1).says(help);
    }
}

#[test]
fn a_misspelt_label_is_named() {
    let labels = "root.test.accessible-node-labels";
    with(&format!("{labels}=gpu; root.test.default-node-label-expression=gpus")).says("did you mean gpu?");
    with(&format!("{labels}=GPU; {labels}.gpu.capacity=100")).says("did you mean gpu?");
}

#[test]
fn a_slip_in_a_list_of_queues_is_one_error() {
    for (list, help) in
        [("default,tset", "`test` in place of `tset`"), ("default;test", "write `default,test`")]
    {
        with(&format!("root.queues={list}; queue-mappings=u:alice:test"))
            .exits(1)
            .says(help)
            .says(": 1 error");
    }
}

#[test]
fn an_error_names_the_ignored_key_that_it_follows_from() {
    for key in ["test.capacity", "root.Test.capacity", "root.test.capcity", "root.default.test.capacity"] {
        let text = xml(&(TWO_QUEUES.replace("root.test.capacity", key) + "; root.test.state=RUNNING"));
        validate(&text).exits(1).says(&format!("help: Hadoop ignores `{key}`, so first"));
    }
    with("root.queues=default").exits(1).says("so first: add `test`");
    with("root.test.queue=a; root.test.a.capacity=100; queue-mappings=u:bob:a")
        .says("ignores `root.test.queue`");
}

#[test]
fn a_fault_of_the_file_is_named() {
    validate("<c>\n<<<<<<< HEAD\n=======\n>>>>>>> x\n</c>").exits(1).says("conflict markers");
    validate(r#"[{"Classification": "capacity-scheduler",}]"#).exits(1).says("no comma after the last");
    validate(r#"[{"Classification": "capacity-scheduler"}]"#).exits(1).says("the whole queue tree");
}

#[test]
fn a_comment_in_ambaris_text_allows_the_next_setting() {
    let line = |setting| format!("yarn.scheduler.capacity.{setting}\n");
    let queues: String = TWO_QUEUES.split("; ").map(line).collect();
    let warns = |comment| {
        let text = format!("{queues}{comment}\n{}", line("maximum-am-resource-percent=10"));
        validate(&text).exits(0).stdout.contains("[am-fraction]")
    };
    assert!(warns("# a remark") && !warns("# yarnfit: allow am-fraction"));
}

#[test]
fn a_bare_node_size_that_was_meant_in_gb_is_refused() {
    let folder = folder(&[("file", &xml(TWO_QUEUES))]);
    run_in(&folder, "validate file --nodes count=4,memory=64,vcores=16").exits(2).says("did you mean 64g?");
}
