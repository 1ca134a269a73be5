//! Attachments, the cache of uploads, and the binary that nodes run.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::Ran;
use crate::daemons::{Gate, HASTY, PLAIN, Running, wait_until};

/// Runs shell lines that make a test's files.
fn make(directory: &Path, script: &str) {
    Ran::of(Command::new("bash").args(["-ec", script]).current_dir(directory)).exits(0);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn files_directories_and_archives_arrive_and_are_uploaded_once() {
    let (cluster, dir) = (PLAIN.share(), tempfile::tempdir().unwrap());
    make(
        dir.path(),
        r#"mkdir -p model big env/bin; echo 'import model.net; print(model.net.SIZE)' > train.py
           echo 'SIZE = "imported"' > model/net.py; echo odd > 'a $(b) "c".txt'
           head -c 9000000 /dev/zero | tee big/data > large.bin; ln -s data big/link
           printf '#!/bin/sh\necho ran\n' > env/bin/real; chmod +x env/bin/real; ln -s real env/bin/tool
           tar czf env.tar.gz -C env .; python3 -m zipfile -c lib.zip model"#,
    );
    let home = format!("/tmp/files-{}", std::process::id());
    let launch = || {
        let script = r#"set -e; python3 train.py; cat 'a $(b) "c".txt' lib/model/net.py; venv/bin/tool
                        cat large.bin big/link | wc -c; [ ! -e model/mine ]; touch model/mine"#;
        let mut command = cluster.yarnfit(["submit", "--workers=2", "--staging", &format!("hdfs://{home}")]);
        command.args(["--files", r#"train.py,model,big,large.bin,a $(b) "c".txt"#]);
        command.args(["--archives", "env.tar.gz#venv,lib.zip#lib", "--", "bash", "-c", script]);
        Running::start(command.current_dir(dir.path())).finish().exits(0)
    };
    let entries = || cluster.hdfs_list(&format!("{home}/.yarnfit/cache"));

    launch()
        .says("uploading")
        .says("] imported")
        .says("] odd")
        .says("] SIZE =")
        .says("] ran")
        .says("] 18000000");
    let first = entries();
    assert_eq!(first.len(), 6, "the binary, the small files, two large ones and two archives: {first:?}");
    assert!(!launch().stderr.contains("uploading"));
    assert_eq!(entries(), first);

    make(dir.path(), "echo 'SIZE = \"edited\"' > model/net.py");
    launch().says("] edited");
    assert_eq!(entries().len(), 7);
    assert_eq!(cluster.hdfs_list(&home)[0]["permission"], "700");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn what_is_already_on_hdfs_is_used_in_place() {
    let (cluster, dir) = (PLAIN.share(), tempfile::tempdir().unwrap());
    make(
        dir.path(),
        "mkdir -p data/deep; echo first > data/deep/part; echo note > 'a 5%.txt'; tar czf env.tgz data",
    );
    let remote = format!("/tmp/remote-{}", std::process::id());
    cluster.control("hdfs", &["dfs", "-put", dir.path().to_str().unwrap(), &remote]);
    let launch = || {
        let mut command = cluster.yarnfit(["submit", "--workers=2", "--memory=8g", "--files"]);
        command.arg(format!("hdfs://{remote}/data,hdfs://{remote}/a 5%.txt"));
        command.args(["--archives", &format!("hdfs://{remote}/env.tgz#env")]);
        Running::start(command.args(["--", "cat", "data/deep/part", "a 5%.txt", "env/data/deep/part"]))
            .finish()
    };
    launch().exits(0).says("[worker:0] first\n").says("[worker:0] note\n");

    // This changes no time that a node would look at.
    make(dir.path(), "echo second > part");
    let part = dir.path().join("part");
    cluster.control(
        "hdfs",
        &["dfs", "-appendToFile", part.to_str().unwrap(), &format!("{remote}/data/deep/part")],
    );
    launch().exits(0).says("[worker:0] second").says("[worker:1] second");
    cluster.submit("--files hdfs:///no/such", "true").finish().exits(2).says("cannot read hdfs:///no/such");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_shared_disk_serves_instead_of_hdfs() {
    let cluster = HASTY.share();
    let script = "cp echo_env.py \"$YARNFIT_OUTPUT/kept\"";
    let ran = cluster.submit("--files testdata/workloads/echo_env.py --format json", script).finish();
    let report = ran.exits(0).json();
    assert!(Path::new(report["output"].as_str().unwrap()).join("kept").is_file(), "{report}");
    assert!(!cluster.dir.join("tmp/.yarnfit/jobs").join(report["application"].as_str().unwrap()).exists());
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn staging_is_removed_by_the_master_or_else_by_the_next_command() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let home = format!("/tmp/tidy-{}", std::process::id());
    let staging = format!("--staging=hdfs://{home}");
    let folders = || cluster.hdfs_names(&format!("{home}/.yarnfit/jobs"));
    let [killed, finishing] = [(); 2].map(|()| cluster.detach(&staging, &gate.hold()));

    cluster.control("yarn", &["application", "-kill", &killed]);
    assert_eq!(folders(), [&*killed, &*finishing]);
    cluster.run(["status", &staging]).exits(0);
    assert_eq!(folders(), [&*finishing]);

    gate.open();
    assert_eq!(cluster.ended(&finishing)["finalStatus"], "SUCCEEDED");
    wait_until("the master to remove its folder", || folders().is_empty());
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_binary_that_cannot_run_on_the_nodes_is_refused_before_upload() {
    /// The low byte of an ELF file's `e_machine`, and two of its values.
    const MACHINE: (usize, u8, u8) = (18, 62, 183);
    let (cluster, dir) = (PLAIN.share(), tempfile::tempdir().unwrap());
    let mut bytes = fs::read(env!("CARGO_BIN_EXE_yarnfit")).unwrap();
    let (offset, x86_64, aarch64) = MACHINE;
    bytes[offset] = if bytes[offset] == aarch64 { x86_64 } else { aarch64 };
    let foreign = dir.path().join("foreign");
    fs::write(&foreign, bytes).unwrap();
    let name = format!("foreign-{}", std::process::id());
    let launch = |binary: &str| {
        cluster
            .submit(&format!("--name {name} --staging hdfs:///tmp/{name} --node-binary {binary}"), "true")
            .finish()
    };

    launch(foreign.to_str().unwrap()).exits(2).says("cannot run on the nodes: it is built for");
    launch("/bin/sh").exits(2).says("it is not yarnfit");
    assert_eq!(cluster.hdfs_names(&format!("/tmp/{name}/.yarnfit/cache")), [""; 0]);
    assert_eq!(cluster.applications(&name), [] as [Value; 0]);

    fs::write(&foreign, [0; 100]).unwrap();
    let unchecked = launch(&format!("{} --no-node-check", foreign.display()));
    unchecked
        .exits(3)
        .says("the application master could not start: the yarnfit binary cannot run on that node");
}
