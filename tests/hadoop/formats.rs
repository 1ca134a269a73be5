//! A job in each format that we read runs on real YARN.

use std::fs::{self, File};
use std::io::Write;

use crate::common::Ran;
use crate::daemons::PLAIN;

/// Says what it was given. It fails unless the module beside it came too.
const TRAIN: &str = r#"
import json, os, sys
import helper
config = json.loads(os.environ["TF_CONFIG"])
print(config["task"]["type"], "of", len(config["cluster"]["worker"]), os.environ["SEED"], sys.argv[1:], flush=True)
"#;
const SOURCES: [(&str, &str); 2] = [("train.py", TRAIN), ("helper.py", "")];

/// Submits a job of two workers from a directory that holds `file`, and the sources in `src/` and in `code.zip`.
#[track_caller]
fn trains(file: (&str, &str), flags: &str) -> Ran {
    let project = tempfile::tempdir().unwrap();
    let path = |name: &str| project.path().join(name);
    fs::write(path(file.0), file.1).unwrap();
    fs::create_dir(path("src")).and(fs::create_dir(path("empty"))).unwrap();
    let mut zip = zip::ZipWriter::new(File::create(path("code.zip")).unwrap());
    for (name, text) in SOURCES {
        fs::write(path("src").join(name), text).unwrap();
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();

    let cluster = PLAIN.share();
    let mut submit = cluster.yarnfit(["submit", "--format", "json"]);
    let ran = Ran::of(submit.args(flags.split(' ')).current_dir(&project)).exits(0);
    let record = cluster.ended(ran.json()["application"].as_str().unwrap());
    assert_eq!([&record["finalStatus"], &record["queue"]], ["SUCCEEDED", "root.test"]);
    ran.says("[worker:0] worker of 2 7 ['--epochs', '3']").says("[worker:1] worker of 2 7 ['--epochs', '3']")
}

#[test]
#[ignore = "needs Hadoop"]
fn a_toml_file() {
    let file = "queue = 'test'\ncommand = ['train.py', '--epochs', '3']\nfiles = ['src/train.py', 'src/helper.py']\n\
                env.SEED = '7'\n[worker]\ninstances = 2\nmemory = '1g'";
    trains(("train.toml", file), "train.toml");
}

#[test]
#[ignore = "needs Hadoop"]
fn an_azkaban_job_with_megabytes_and_an_archive() {
    let file = "type=TensorFlowJob\nexecutes=train.py\ntask_params=--epochs 3\narchive=code.zip\nsrc_dir=empty\n\
                am_memory=1024\nnum_workers=2\nworker_memory=1024\nworker_env.SEED=7";
    trains(("train.job", file), "train.job --queue test");
}

#[test]
#[ignore = "needs Hadoop"]
fn an_azkaban_job_with_units() {
    let file = "type=TensorFlowJob\nexecutes=train.py\ntask_params=--epochs 3\n\
                am_memory=1g\nnum_workers=2\nworker_memory=1g\nworker_env.SEED=7";
    trains(("train.job", file), "train.job --queue test");
}

#[test]
#[ignore = "needs Hadoop"]
fn an_azkaban_job_with_the_keys_of_tony() {
    let file = "type=TonyJob\npython_binary_path=python3\nexecutes=train.py\ntask_params=--epochs \"3\"\n\
                tony.yarn.queue=test\ntony.am.memory=1g\ntony.worker.instances=2\ntony.worker.memory=1g\nworker_env.SEED=7";
    trains(("train.job", file), "train.job");
}

#[test]
#[ignore = "needs Hadoop"]
fn a_tony_xml_whose_command_reads_the_variables_of_tony() {
    let properties = [
        ("yarn.queue", "test"),
        ("am.memory", "1g"),
        ("worker.instances", "2"),
        ("worker.memory", "1g"),
        ("containers.command", "echo $JOB_NAME ${TASK_INDEX}/$TASK_NUM; python3 train.py --epochs 3"),
        ("containers.resources", "src"),
        ("execution.envs", "SEED=7"),
    ]
    .map(|(key, value)| format!("<property><name>tony.{key}</name><value>{value}</value></property>"));
    let file = format!("<configuration>{}</configuration>", properties.concat());
    trains(("tony.xml", &file), "tony.xml").says("[worker:1] worker 1/2");
}

#[test]
#[ignore = "needs Hadoop"]
fn a_command_line_of_hops() {
    let flags = "--main src/train.py --args --epochs 3 --python python3 --files code.zip --workers 2 --pses 0 \
                 --env SEED=7 --am_memory 256 --allocation_timeout 120 --queue test";
    trains(("unused", ""), flags);
}
