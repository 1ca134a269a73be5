//! `yarnfit set`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

use crate::conf::{SCHEDULER, TWO_QUEUES, folder, run_in, xml};

const SHARES: &str = "root.test.capacity=40 yarn.scheduler.capacity.root.default.capacity=60";

fn text(folder: &TempDir) -> String {
    fs::read_to_string(folder.path().join(SCHEDULER)).unwrap()
}

#[test]
fn without_write_it_shows_the_effects_and_leaves_the_file() {
    let folder = folder(&[(SCHEDULER, &xml(TWO_QUEUES))]);
    run_in(&folder, &format!("set . {SHARES}")).exits(0).says("gains").says("add --write");
    assert_eq!(text(&folder), xml(TWO_QUEUES));
}

#[test]
fn write_changes_the_values_and_keeps_the_mode_and_the_link() {
    let saved = |settings: &str| format!("\u{feff}<!-- ours -->\n{}", xml(settings)).replace('\n', "\r\n");
    let folder = folder(&[("real.xml", &saved(TWO_QUEUES))]);
    let (real, link) = (folder.path().join("real.xml"), folder.path().join(SCHEDULER));
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink("real.xml", &link).unwrap();

    let answer = run_in(&folder, &format!("set . {SHARES} --write --format json")).exits(0).json();
    assert_eq!((&answer["written"], &answer["edits"][1]["old"]), (&true.into(), &"30".into()));
    assert_eq!(text(&folder), saved(&TWO_QUEUES.replace("70", "60").replace("30", "40")));
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn what_hadoop_would_or_might_refuse_is_not_written() {
    let folder = folder(&[(SCHEDULER, &xml(TWO_QUEUES))]);
    run_in(&folder, "set . root.test.capacity=40 --write").exits(1).says("110%").says("Nothing was written");
    run_in(&folder, "set . root.test.capacity=1w root.default.capacity=1w --write").exits(2).says("--hadoop");
    assert_eq!(text(&folder), xml(TWO_QUEUES));
}

#[test]
fn a_refused_file_can_be_mended_but_a_malformed_one_cannot() {
    let folder =
        folder(&[(SCHEDULER, &xml(&TWO_QUEUES.replace("30", "31"))), ("broken.xml", "<configuration>")]);
    run_in(&folder, "set . root.test.capacity=30 --write").exits(0).says("Wrote");
    assert_eq!(text(&folder), xml(TWO_QUEUES));
    run_in(&folder, "set broken.xml root.test.capacity=30 --write").exits(1).says("malformed-xml");
}

#[test]
fn a_change_that_needs_a_restart_is_written_and_says_so() {
    let folder = folder(&[(SCHEDULER, &xml(TWO_QUEUES))]);
    let line = "set . root.queues=default root.default.capacity=100 --unset root.test.capacity --write";
    run_in(&folder, line).exits(0).says("refuses a refresh");
    assert_eq!(text(&folder), xml("root.queues=default; root.default.capacity=100"));
}

#[test]
fn a_misspelt_key_is_pointed_out() {
    let folder = folder(&[(SCHEDULER, &xml(TWO_QUEUES))]);
    run_in(&folder, "set . --unset root.test.capacty").exits(2).says("did you mean root.test.capacity?");
    run_in(&folder, "set . root.test.user-limit-facter=2").exits(0).says("user-limit-factor");
}

#[test]
fn edits_that_contradict_each_other_or_an_override_are_bad_usage() {
    let folder = folder(&[(SCHEDULER, &xml(TWO_QUEUES))]);
    run_in(&folder, "set . root.test.capacity=30 --unset root.test.capacity").exits(2).says("twice");
    let line = "set . root.test.capacity=x -D yarn.scheduler.capacity.root.test.capacity=30 --write";
    run_in(&folder, line).exits(2).says("-D overrides");
    assert_eq!(text(&folder), xml(TWO_QUEUES));
}
