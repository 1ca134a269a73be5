//! Azkaban jobs, `tony.xml` and hops-tensorflow's flags.

use std::fs;

use serde_json::{Value, json};
use yarnfit::job::Plan;
use yarnfit::load;
use yarnfit::resource::{Amounts, GPU};

use crate::common::{Ran, run, testdata, yarnfit};
use crate::job::{import, job_of};

const REFERENCE: [&str; 4] = ["megabytes.job", "units.job", "tony.job", "tony.xml"];

/// A `tony.xml` with one worker and `settings`, whose keys lack `tony.`.
fn tony_xml(settings: &[(&str, &str)]) -> String {
    let property = |(key, value): &(&str, &str)| {
        format!("<property><name>tony.{key}</name><value>{value}</value></property>\n")
    };
    let properties: String = [("worker.instances", "1")].iter().chain(settings).map(property).collect();
    format!("<configuration>\n{properties}</configuration>\n")
}

/// An Azkaban job with one worker and `lines`.
fn azkaban(lines: &str) -> String {
    format!("type=TensorFlowJob\nnum_workers=1\n{lines}\n")
}

fn hops(flags: &str) -> Ran {
    run(["import", "--format", "json"].into_iter().chain(flags.split(' ')))
}

#[test]
fn one_job_asks_for_the_same_in_every_dialect() {
    for name in REFERENCE {
        let resolved = load::job::read(&testdata("jobs/reference").join(name)).unwrap();
        assert_eq!(Plan::unordered(&resolved.job).asked(), Amounts::new(38_912, 7).with(GPU, 9), "{name}");
        let rules: Vec<_> = resolved.remarks.iter().map(|remark| remark.rule.name).collect();
        assert_eq!(rules, ["am-gpu"], "{name}");
    }
}

#[test]
fn fit_takes_each_format_as_it_is() {
    let demand = |name: &str| {
        let mut fit =
            yarnfit(["fit", "--queue", "default", "--format", "json", "--conf", "testdata/example/conf"]);
        fit.args(["--cluster", "testdata/example/cluster.json"]).arg(testdata("jobs/reference").join(name));
        Ran::of(&mut fit).exits(0).json()["demand"].clone()
    };
    for name in REFERENCE {
        assert_eq!(demand(name), json!({"memory-mb": 38_912, "vcores": 7, "yarn.io/gpu": 9}), "{name}");
    }
    assert_eq!(demand("spark.job")["memory-mb"], 3072 + 6 * 9216);
    run(["submit", "testdata/jobs/reference/spark.job", "--local"]).exits(2).says("spark-submit");
}

#[test]
fn what_import_prints_reads_back_as_the_same_job() {
    let directory = tempfile::tempdir().unwrap();
    for name in REFERENCE.into_iter().chain(["spark.job"]) {
        let (original, ours) = (directory.path().join(name), directory.path().join("ours.toml"));
        fs::copy(testdata("jobs/reference").join(name), &original).unwrap();
        fs::write(&ours, Ran::of(yarnfit(["import"]).arg(&original)).exits(0).stdout).unwrap();
        assert_eq!(load::job::read(&ours).unwrap().job, load::job::read(&original).unwrap().job, "{name}");
    }
}

#[test]
fn a_file_with_no_extension_is_told_by_its_content() {
    assert_eq!(job_of("pipe", azkaban("num_ps=3"), &[])["ps"]["instances"], 3);
    assert_eq!(job_of("pipe", tony_xml(&[("ps.instances", "3")]), &[])["ps"]["instances"], 3);
    assert_eq!(job_of("pipe", "ps.instances = 3", &[])["ps"]["instances"], 3);
}

#[test]
fn the_last_duplicate_wins_and_variables_are_replaced() {
    let job = job_of("j.job", azkaban("size : 3g \nworker_memory 1g\nworker_memory=\\\n  ${size}"), &[]);
    assert_eq!(job["worker"]["memory"], "3g");
}

#[test]
fn a_command_gets_a_shell_only_where_it_needs_one() {
    for (lines, command) in [
        ("executes=a.py\ntask_params=--epochs 3", json!(["a.py", "--epochs", "3"])),
        ("executes=a.py\ntask_params=--to $HOME", json!(["bash", "-c", "python3 a.py --to $HOME"])),
        (
            "executes=-m a\npython_venv=v.zip\npython_binary_path=bin/python",
            json!(["bash", "-c", "venv/bin/python -m a"]),
        ),
        (
            "executes=a.py\narchive=my code.zip",
            json!(["bash", "-c", "ln -s ./'my code.zip'/* . 2>/dev/null; python3 a.py"]),
        ),
    ] {
        assert_eq!(job_of("j.job", azkaban(lines), &[])["command"], command);
    }
}

#[test]
fn directories_are_shipped_as_tony_ships_them() {
    let directory = tempfile::tempdir().unwrap();
    for path in ["src/a.py", "src/lib/b.py", "rank/c.py", "data/words.txt", "data/deep/d.txt"] {
        fs::create_dir_all(directory.path().join(path).parent().unwrap()).unwrap();
        fs::write(directory.path().join(path), "").unwrap();
    }
    for (lines, files) in [
        ("executes=a.py", json!(["src/a.py", "src/lib"])),
        ("executes=rank/c.py\nsrc_dir=src/lib/", json!(["src/lib/b.py", "rank"])),
        ("src_dir=rank\ntony.containers.resources=data", json!(["rank/c.py", "data/words.txt"])),
    ] {
        let file = directory.path().join("j.job");
        fs::write(&file, azkaban(lines)).unwrap();
        assert_eq!(
            Ran::of(yarnfit(["import", "--format", "json"]).arg(file)).exits(0).json()["files"],
            files
        );
    }
}

#[test]
fn tony_xml_gives_commands_files_variables_labels_and_times() {
    let file = tony_xml(&[
        ("containers.command", "python3 a.py --to ${HOME}"),
        ("containers.resources", "a.py, hdfs:///v.zip::env#archive"),
        ("containers.envs", "A=1,B=2"),
        ("execution.envs", "B=x=y"),
        ("application.node-label", "cpu"),
        ("worker.node-label", "gpu"),
        ("application.timeout", "90000"),
        ("container.allocation.timeout", "-1"),
        ("am.retry-count", "2"),
        ("application.distributed-mode", "GANG"),
        ("history.location", "/history"),
        ("notebook.instances", "0"),
        ("notebook.memory", "1g"),
    ]);
    let expected = json!({
        "name": "TensorFlowApplication", "queue": "default", "command": ["bash", "-c", "python3 a.py --to ${HOME}"],
        "files": ["a.py"], "archives": ["hdfs:///v.zip#env"], "env": {"A": "1", "B": "x=y"},
        "run_timeout": "1m 30s", "retries": 2, "am": {"memory": "2g", "vcores": 1, "label": "cpu"},
        "worker": {"instances": 1, "memory": "2g", "vcores": 1, "label": "gpu"},
    });
    let ran = import("tony.xml", file, &["--format", "json"]).exits(0);
    assert_eq!((ran.json(), &*ran.stderr), (expected, ""));
}

#[test]
fn a_key_that_would_change_the_job_is_an_error_that_names_it() {
    for (key, value) in [
        ("application.distributed-mode", "FCFS"),
        ("application.framework", "horovod"),
        ("application.untracked.jobtypes", "ps,worker"),
        ("docker.enabled", "true"),
        ("worker.depends-on", "ps"),
        ("containers.placement-spec", "NOTIN,NODE,ps"),
        ("containers.envs", "PATH=$PATH:/opt"),
        ("containers.resources", "hdfs:///user/${user.name}/a.py"),
        ("scheduler.instances", "1"),
        ("worker.fpgas", "1"),
    ] {
        import("tony.xml", tony_xml(&[(key, value)]), &[]).exits(2).says(&format!("`tony.{key}`"));
        import("j.job", azkaban(&format!("tony.{key}={value}")), &[]).exits(2).says(&format!("`tony.{key}`"));
    }
}

#[test]
fn a_doubtful_azkaban_job_is_refused() {
    for (lines, words) in [
        ("num_ps=${servers}", "`${servers}`, which has no value"),
        ("tony.worker.instances=2", "say different things"),
        ("worker_memroy=8g", "did you mean `worker_memory`?"),
        ("worker_cores=2", "did you mean `worker_vcores`?"),
        ("worker_disk=1t", "`worker_disk` may change the job"),
        ("executes=a.py\ntony.containers.command=b", "both give the command"),
        ("type=pig", "not a TensorFlow job"),
        ("num_workers=", "no worker and no chief"),
    ] {
        import("j.job", azkaban(lines), &[]).exits(2).says(words);
    }
}

#[test]
fn keys_that_change_nothing_do_not_stop_a_job() {
    let quiet = azkaban(
        "dependencies=a\nfailure.emails=a@example.com\njar=launcher.jar\ndata=/d\nworker_env.D=${data}",
    );
    assert_eq!(import("j.job", quiet, &[]).exits(0).stderr, "");
    import("j.job", azkaban("owner=ranking"), &[]).exits(0).says("`owner` is ignored");
}

#[test]
fn the_queue_that_tony_overlooks_is_taken_unless_tony_has_its_own() {
    let injected = azkaban("hadoop-inject.mapred.job.queue.name=a");
    assert_eq!(
        import("j.job", &injected, &["--format", "json"]).says("although TonY ignores").json()["queue"],
        "a"
    );
    assert_eq!(job_of("j.job", injected + "tony.yarn.queue=b", &[])["queue"], "b");
}

#[test]
fn a_scheduler_file_is_not_taken_for_a_tony_xml() {
    run(["import", "testdata/example/conf/capacity-scheduler.xml"]).exits(2).says("goes after --conf");
}

#[test]
fn spark_containers_have_their_overhead() {
    let resolved = load::job::read(&testdata("jobs/reference/spark.job")).unwrap();
    assert_eq!(Plan::unordered(&resolved.job).asked(), Amounts::new((2048 + 384) + 6 * (8192 + 819), 13));

    let job = job_of("j.job", "type=spark\nconf.spark.yarn.executor.memoryOverhead=1024", &[]);
    assert_eq!(job["worker"], json!({"instances": 2, "memory": "2g", "vcores": 1}));
    import("j.job", "type=spark\nconf.spark.executor.resource.gpu.amount=1", &[])
        .exits(2)
        .says("resource.gpu.amount");
}

#[test]
fn a_hops_command_line_has_the_sizes_of_hops_and_none_of_its_time_limits() {
    let expected = json!({
        "name": "a.py", "queue": "default", "command": ["python", "a.py"], "files": ["code/a.py"],
        "am": {"memory": "192m", "vcores": 1},
        "worker": {"instances": 1, "memory": "1g", "vcores": 1}, "ps": {"instances": 1, "memory": "1g", "vcores": 1},
    });
    assert_eq!(hops("--main code/a.py").exits(0).json(), expected);
}

#[test]
fn every_flag_of_hops_is_taken() {
    let ran = hops(
        "--main a.py --args data --epochs -3 --workers 3 --pses 2 --memory 4096 --vcores 2 --gpus 1 --env SEED=7 \
         --python python3 --files b.zip,c.py --protocol grpc --tensorboard --allocation_timeout 60 --debug \
         --application_timeout 3600 --queue q --name n --node_label_expression gpu --am_memory 256 --am_vcores 2 \
         --am_priority 1 --max_app_attempts 3 --am_jar x.jar --create",
    );
    let expected = json!({
        "name": "n", "queue": "q", "command": ["python3", "a.py", "data", "--epochs", "-3"],
        "files": ["a.py", "b.zip", "c.py"], "env": {"SEED": "7"}, "allocation_timeout": "1m", "run_timeout": "1h",
        "retries": 2, "priority": 1, "tensorboard": "workers", "python": "python3", "python_path": ["b.zip", "."],
        "protocol": "grpc", "debug": true, "am": {"memory": "256m", "vcores": 2, "label": "gpu"},
        "worker": {"instances": 3, "memory": "4g", "vcores": 2, "gpus": 1, "label": "gpu"},
        "ps": {"instances": 2, "memory": "4g", "vcores": 2, "label": "gpu"},
    });
    assert_eq!(ran.exits(0).says("--am_jar has no meaning").says("--create has no meaning").json(), expected);
}

#[test]
fn a_flag_that_could_be_the_scripts_is_not_guessed_at() {
    hops("--main a.py --args --output /models").exits(2).says("could be yarnfit's flag or the script's");
    for flags in ["--main a.py --args=--output /models", "--main a.py -- --output /models"] {
        let job = hops(flags).exits(0).json();
        assert_eq!(
            [&job["command"], &job["output"]],
            [&json!(["python", "a.py", "--output", "/models"]), &Value::Null]
        );
    }
}

#[test]
fn spellings_of_hops_stay_out_of_the_short_help() {
    let help = run(["submit", "-h"]).exits(0).says("--workers").stdout;
    for flag in
        ["hops", "--main", "--args", "--pses", "--am_memory", "--allocation_timeout", "--max_app_attempts"]
    {
        assert!(!help.contains(flag), "{flag} in {help}");
    }
}
