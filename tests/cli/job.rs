//! Job files and job flags. `import` prints the job that they make.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use yarnfit::diagnostic::Source;
use yarnfit::job::draft::Draft;
use yarnfit::job::{Job, file};

use crate::common::{Ran, run, yarnfit};

const SECRET: &str = "hunter2";

/// Runs `import` with `flags` on a file of this name and content, in the file's directory.
pub fn import(name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(name), content).unwrap();
    Ran::of(yarnfit(["import", name]).args(flags).current_dir(&directory))
}

/// The job that a file and flags make.
#[track_caller]
pub fn job_of(name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    import(name, content, &[&["--format", "json"], flags].concat()).exits(0).json()
}

#[test]
fn the_file_with_every_key_reads_as_it_always_has() {
    insta::assert_snapshot!(run(["import", "testdata/jobs/full.toml"]).exits(0).stdout);
}

#[test]
fn flags_alone_say_all_that_the_file_says() {
    let flags = "--format json --name ranker --queue root.test --label general --archives venv.tar.gz#env \
        --files train.py,model/ --files hdfs:///data/vocabulary.txt#words.txt --env SEED=7 --env GREETING \
        --allocation-timeout 300 --wait-timeout 2h --run-timeout 12h --retries 2 --priority 3 \
        --tags ranking,nightly --output hdfs:///models/ranker --tensorboard job --python env/bin/python \
        --python-path model --protocol grpc --port-range 20000-25000 --debug --am-memory 768 --am-vcores 2 \
        --chief --chief-memory 1536 --workers 4 --worker-memory 8g --worker-vcores 2 --gpus 2 \
        --worker-label gpu --worker-resource yarn.io/fpga=1 --worker-env SEED=8 --ps 2 --evaluator \
        -- train.py --epochs 3";
    let mut command = yarnfit(["import"].into_iter().chain(flags.split_whitespace()));
    let by_flags = Ran::of(command.env("GREETING", "say \"hi\" to $USER")).exits(0).json();
    let mut by_file = run(["import", "testdata/jobs/full.toml", "--format", "json"]).exits(0).json();
    by_file["evaluator"].as_object_mut().unwrap().remove("command");
    assert_eq!(by_flags, by_file);
}

#[test]
fn the_default_job_is_one_small_worker() {
    let expected = json!({
        "name": "train", "queue": "default",
        "am": {"memory": "512m", "vcores": 1}, "worker": {"instances": 1, "memory": "2g", "vcores": 1},
    });
    assert_eq!(job_of("train.toml", "retries = 0", &[]), expected);
}

#[test]
fn flags_override_the_file() {
    let file =
        "queue = 'a'\nfiles = ['a/x.py', 'y.py']\n[worker]\ninstances = 4\nenv = { A = 1, B = 1 }\n[ps]\n";
    let job = job_of("j.toml", file, &["--queue", "b", "--ps", "0", "--files", "b/x.py", "--env", "A=2"]);
    assert_eq!(
        [&job["queue"], &job["ps"], &job["files"]],
        [&json!("b"), &Value::Null, &json!(["b/x.py", "y.py"])]
    );
    assert_eq!([&job["env"], &job["worker"]["env"]], [&json!({"A": "2"}), &json!({"B": "1"})]);
}

#[test]
fn memory_and_vcores_also_size_a_chief_or_ps_that_nothing_else_sizes() {
    let flags =
        ["--memory", "8g", "--vcores", "4", "--gpus", "1", "--chief", "--chief-vcores", "2", "--evaluator"];
    let job = job_of("j.toml", "[ps]\nmemory = '3g'", &flags);
    assert_eq!(job["worker"], json!({"instances": 1, "memory": "8g", "vcores": 4, "gpus": 1}));
    assert_eq!(job["chief"], json!({"instances": 1, "memory": "8g", "vcores": 2}));
    assert_eq!(job["ps"], json!({"instances": 1, "memory": "3g", "vcores": 4}));
    assert_eq!(job["evaluator"], json!({"instances": 1, "memory": "2g", "vcores": 1}));
}

#[test]
fn paths_start_from_the_job_file() {
    let job = yarnfit::load::job::read("testdata/jobs/full.toml".as_ref()).unwrap().job;
    let sources: Vec<_> = job.files.iter().map(|file| &file.source).collect();
    assert_eq!(sources, ["testdata/jobs/model/", "testdata/jobs/train.py", "hdfs:///data/vocabulary.txt"]);
}

#[test]
fn a_file_saved_on_windows_is_the_same_job() {
    let clean = include_str!("../../testdata/jobs/full.toml");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(job_of("J.TOML", windows, &[]), job_of("j.toml", clean, &[]));
    assert_eq!(job_of("j.toml", utf16, &[]), job_of("j.toml", clean, &[]));
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (file, place, words) in [
        ("[worker]\nmemroy = '8g'", "2:1", "did you mean `memory`?"),
        ("[workers]\ninstances = 2", "1:2", "did you mean `worker`?"),
        ("[worker]\nqueue = 'a'", "2:1", "move it above the first [table]"),
        ("memory = '8g'", "1:1", "move it under [worker]"),
        ("[am]\ninstances = 2", "2:1", "only sizes and a label"),
        ("worker = 4", "1:10", "a role is a table"),
        ("[worker]\nmemory = 8", "2:10", "did you mean 8g?"),
        ("[worker]\nmemory = 8g", "2:10", "not valid TOML"),
        ("name =\u{a0}'a'", "1:7", "no-break"),
        ("name = “a”", "1:8", "curly quotes"),
        ("env.A = 1\n[worker]\nvcores = 'two'", "3:10", "vcores = 'two'"),
        ("[worker]\ngpus = 0.5", "2:8", "not a whole number"),
        ("[worker]\ninstances = 4294967297", "2:13", "from 0 to 100000"),
        ("[worker]\ninstances = 100000\n[ps]", "2:13", "more than the limit"),
        ("[worker]\ninstances = 0\n[ps]", "2:13", "no worker and no chief"),
        ("[chief]\ninstances = 2", "2:13", "at most one chief"),
        ("[ps]\ngpus = 1\nresources.'yarn.io/gpu' = 2", "3:11", "also given by `gpus`"),
        ("command = 'python train.py'", "1:11", "a list of words"),
        ("command = [\"a\", \"\\u0000\"]", "1:11", "NUL"),
        ("env = { 'A B' = '1' }", "1:9", "name of an environment variable"),
        ("files = ['a/x']\narchives = ['b.zip#x']", "2:13", "would both appear as `x`"),
        ("files = ['a#../b']", "1:10", "under the name `../b`"),
        ("port_range = '9-1'", "1:14", "not a range of ports"),
        ("run_timeout = 0", "1:15", "would stop every job"),
    ] {
        import("j.toml", file, &[]).exits(2).says(&format!("j.toml:{place}")).says(words);
    }
}

#[test]
fn a_file_that_a_failed_export_left_empty_is_not_the_default_job() {
    import("j.toml", "", &[]).exits(2).says("has no keys");
}

#[test]
fn all_mistakes_come_in_one_run() {
    let ran =
        import("j.toml", "nmae = 'a'\n[worker]\nmemory = 8", &["--ps", "-1", "--format", "json"]).exits(2);
    assert_eq!(ran.json()["diagnostics"].as_array().unwrap().len(), 3);
}

#[test]
fn a_size_for_a_role_that_is_not_there_is_a_warning() {
    import("j.toml", "[worker]", &["--ps-memory", "4g"]).exits(0).says("which the job does not have");
    assert_eq!(import("j.toml", "[worker]", &["--ps", "0", "--ps-memory", "4g"]).exits(0).stderr, "");
}

#[test]
fn no_complaint_shows_an_environment_value() {
    for (name, file, flag) in [
        ("j.toml", "worker = { env = { A = 'hunter2' }, gpus = -1 }", "A=1"),
        ("j.toml", "evn = { A = 'hunter2' }", "A=1"),
        ("j.toml", "[worker]\nA = 'hunter2'", "A=1"),
        ("j.toml", "env = ['A=hunter2']", "A=1"),
        ("j.toml", "[evn]\nA = hunter2", "A=1"),
        ("j.toml", "[evn]\nA = 'hunter2'\nA = 'hunter2'", "A=1"),
        ("j.toml", "[evn]\nA = \"\"\"\nhunter2=\\q\"\"\"", "A=1"),
        ("j.toml", "env.A = \"hunter2\\u0000\"", "A=1"),
        ("j.toml", "[worker]", "=hunter2"),
        ("j.toml", "[worker]", "A:hunter2"),
        ("j.job", "worker_evn.A=hunter2", "A=1"),
        ("j.job", "worker_env.A=${hunter2}", "A=1"),
        ("j.job", "worker_env.A=hunter2\\u", "A=1"),
        ("t.xml", "<configuration><property><name>tony.execution.envs</name><value>A=a&hunter2;", "A=1"),
    ] {
        for format in ["human", "json"] {
            let ran = import(name, file, &["--env", flag, "--format", format]).exits(2);
            assert!(!format!("{ran:?}").contains(SECRET), "{file}: {ran:?}");
        }
    }
}

#[test]
fn a_file_past_the_limits_is_refused() {
    import("j.toml", "#".repeat((1 << 20) + 1), &[]).exits(2).says("limit of 1 MiB");
    import("j.toml", format!("a = {}", "[".repeat(100_000)), &[]).exits(2).says("not valid TOML");
    import("j.toml", format!("{}b = 1", "a.".repeat(100_000)), &[]).exits(2);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_argument_value_and_size_survives_being_written(word in "[^\0]{0,12}|[\"'\\\\\r\n\t${} ]{0,8}", memory in 0..=i64::MAX) {
        let mut job = Job { command: vec!["run".into(), word.clone()], ..Job::default() };
        job.env.0.insert("A".into(), word);
        job.am.size.set("memory-mb", memory);
        let mut draft = Draft::new("".as_ref());
        file::read(&Source::new("j.toml", file::to_toml(&job)), &mut draft);
        prop_assert_eq!(draft.finish().unwrap().job, job);
    }
}
