//! What is checked before a job is launched.

use serde_json::json;

use super::*;

/// A desk with the example's conf directory: `root.test` is guaranteed a quarter, and may take half.
fn desk_with_conf() -> Desk {
    let desk = Desk::new();
    std::os::unix::fs::symlink(common::testdata("example/conf"), desk.path("conf")).unwrap();
    desk
}

/// Submits to `root.test`, and checks that the task ran exactly if the exit code is 0.
#[track_caller]
fn submit(desk: &Desk, flags: &str, code: i32) -> Ran {
    let ran = desk.run(&format!("--conf conf --queue root.test {flags}"), r#"touch "$DESK/ran""#).exits(code);
    assert_eq!(fs::remove_file(desk.path("ran")).is_ok(), code == 0);
    ran
}

const NODES: &str = "--nodes count=4,memory=64g,vcores=16,gpus=4";

#[test]
fn a_job_that_does_not_fit_is_launched_only_by_force() {
    let desk = desk_with_conf();
    let report = submit(&desk, &format!("{NODES} --gpus 5 --format json"), 1).json();
    assert_eq!((&report["state"], &report["fit"]["verdict"]), (&json!("refused"), &json!("never")));
    submit(&desk, &format!("{NODES} --gpus 5"), 1).says("was not submitted: it does not fit");
    assert!(!desk.path("yarnfit-output").exists());
    submit(&desk, &format!("{NODES} --gpus 5 --force"), 0);
}

#[test]
fn an_unknown_verdict_is_no_answer() {
    submit(&desk_with_conf(), "", 2).says("whether it fits is not known");
}

#[test]
fn guaranteed_refuses_a_job_that_borrows() {
    let desk = desk_with_conf();
    submit(&desk, &format!("{NODES} --workers 2 --gpus 3"), 0);
    submit(&desk, &format!("{NODES} --workers 2 --gpus 3 --guaranteed"), 1).says("more than the guarantee");
    submit(&desk, &format!("{NODES} --workers 2 --gpus 1 --guaranteed"), 0);
}

#[test]
fn a_job_that_may_stall_needs_allow_stall() {
    let desk = desk_with_conf();
    // The worker needs all of the one node with a GPU, on which the application master may land.
    let flags = "--nodes count=7,memory=8g,vcores=8 --nodes memory=8g,vcores=8,gpus=4 --memory 8g --gpus 1";
    submit(&desk, flags, 1).says("it may stall");
    submit(&desk, &format!("{flags} --allow-stall"), 0);
}

#[test]
fn now_needs_usage_and_room() {
    let desk = desk_with_conf();
    let size = json!({"memory-mb": 65536, "vcores": 16});
    desk.write("idle.json", &json!({"nodes": [{"resources": size}], "usage": []}).to_string());
    let usage = json!([{"queue": "root.default", "user": "bob", "applications": 1, "used": size}]);
    desk.write(
        "full.json",
        &json!({"nodes": [{"resources": size, "used": size}], "usage": usage}).to_string(),
    );
    submit(&desk, "--cluster idle.json --now", 0);
    submit(&desk, "--cluster full.json --now", 1).says("it may have to wait");
    submit(&desk, "--cluster full.json", 0);
    submit(&desk, &format!("{NODES} --now"), 1).says("needs the cluster's usage");
}

#[test]
fn a_dry_run_starts_nothing_and_hides_variables() {
    let desk = Desk::new();
    let flags = "--dry-run --ps 1 --env TOKEN=hunter2 --ps-env KEY=hunter2";
    let human = desk.run(flags, "true").exits(0).says("TOKEN").says("[ps]");
    let json = desk.run(&format!("{flags} --format json"), "true").exits(0);
    assert_eq!(json.json()["job"]["env"], json!({"TOKEN": "(hidden)"}));
    assert!(!format!("{human:?} {json:?}").contains("hunter2") && !desk.path("yarnfit-output").exists());
}

#[test]
fn a_job_that_lacks_its_command_or_its_files_is_not_launched() {
    let desk = Desk::new();
    desk.write("broken.tgz", "not an archive");
    Ran::of(&mut desk.submit("", &[])).exits(2).says("no command for its worker");
    desk.run("--files missing.py", "true").exits(2).says("cannot attach missing.py");
    desk.run("--files hdfs:///data/x", "true").exits(2).says("only this machine's files");
    let report = desk.run("--archives broken.tgz --format json", "true").exits(2).json();
    assert!(report["error"].as_str().unwrap().starts_with("cannot attach broken.tgz"));
    desk.assert_tidy();
}

#[test]
fn a_script_that_is_here_but_not_attached_is_pointed_out() {
    let desk = Desk::new();
    desk.write("code/run.sh", "true");
    let submit = |flags| Ran::of(&mut desk.submit(flags, &["sh", "./code/run.sh"]));
    submit("").exits(3).says("warning: the command names ./code/run.sh, which the tasks do not get");
    assert!(!submit("--files code").exits(0).stderr.contains("warning"));
}
