//! What tasks are given, and when a job is over.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::*;

/// Runs `echo_env.py`, and gives what each of `tasks` reports.
fn echo<const N: usize>(command: &mut Command, tasks: [&str; N]) -> [Value; N] {
    let ran = Running::start(command).finish().exits(0);
    tasks.map(|task| serde_json::from_str(lines_of(&ran, task)[0]).unwrap())
}

fn echo_env() -> String {
    common::testdata("workloads/echo_env.py").display().to_string()
}

#[test]
fn the_example_fits_trains_and_saves_its_model() {
    let desk = Desk::new();
    let example = common::testdata("example").display().to_string();
    let mut command =
        common::yarnfit(["submit", &format!("{example}/job.toml"), "--local", "--output", "out"]);
    command.current_dir(desk.path(""));
    command.args(["--conf", &format!("{example}/conf"), "--cluster", &format!("{example}/cluster.json")]);
    Ran::of(&mut command).exits(0).says("fits root.test").says("[worker:1] trained").says("succeeded");
    let weights: Vec<f64> = serde_json::from_str(&desk.read("out/model.json")).unwrap();
    assert!((weights[1] + 3.0).abs() < 0.1, "{weights:?}");
}

#[test]
fn every_task_gets_the_variables_of_tensorflow_and_pytorch() {
    let desk = Desk::new();
    let flags = "--chief --workers 2 --evaluator --gpus 1 --protocol grpc+verbs --port-range 20000-25000";
    let tasks = ["chief:0", "worker:1", "evaluator:0"];
    let [chief, worker, evaluator] = echo(&mut desk.submit(flags, &[&echo_env()]), tasks);

    let cluster = &chief["tf_config"]["cluster"];
    let task = json!({"type": "worker", "index": 1});
    assert_eq!(worker["tf_config"], json!({"cluster": cluster, "task": task, "rpc_layer": "grpc+verbs"}));
    assert!(cluster["evaluator"].is_null() && evaluator["tf_config"]["cluster"]["evaluator"].is_array());
    let port =
        |address: &Value| address.as_str().unwrap().strip_prefix("127.0.0.1:").unwrap().parse().unwrap();
    let ports: [u16; 3] = [&cluster["chief"][0], &cluster["worker"][0], &cluster["worker"][1]].map(port);
    assert!(ports.iter().all(|port| (20000..=25000).contains(port)) && ports[1] != ports[2], "{ports:?}");

    let expected = json!({
        "TF_GRPC_REUSE_PORT": "true", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": ports[0].to_string(),
        "RANK": "2", "WORLD_SIZE": "3", "LOCAL_RANK": "0",
    });
    assert_eq!(worker["env"], expected);
    assert_eq!((&chief["env"]["RANK"], &chief["env"]["CUDA_VISIBLE_DEVICES"]), (&json!("0"), &json!("")));
    assert!(evaluator["env"]["RANK"].is_null());
}

#[test]
fn arguments_and_variables_arrive_byte_for_byte_and_a_roles_own_win() {
    let desk = Desk::new();
    let odd = "a b \"c\" 'd' $HOME `id` {{X}} <LOG_DIR> \\n\n\tö;";
    let script = echo_env();
    let names = ["--env", "ODD", "--env", "WHO", "--env", "TASK_INDEX"];
    let words = [&[script.as_str()][..], &names, &["--", odd, ""]].concat();
    let flags = "--chief --env ODD --env WHO=all --chief-env WHO=chief --env CUDA_VISIBLE_DEVICES=3";
    let [chief, worker] = echo(desk.submit(flags, &words).env("ODD", odd), ["chief:0", "worker:0"]);
    assert_eq!(worker["argv"], json!(words[1..]));
    let picked = |task: &Value| json!(["ODD", "WHO", "CUDA_VISIBLE_DEVICES"].map(|name| &task["env"][name]));
    assert_eq!([picked(&chief), picked(&worker)], [json!([odd, "chief", "3"]), json!([odd, "all", "3"])]);
}

#[test]
fn a_role_can_have_a_command_of_its_own() {
    let desk = Desk::new();
    desk.write("job.toml", "[worker]\n[chief]\ncommand = ['echo', 'leading']\n");
    let ran = desk.run("job.toml", "echo working").exits(0);
    assert_eq!([lines_of(&ran, "chief:0"), lines_of(&ran, "worker:0")], [["leading"], ["working"]]);
}

#[test]
fn under_a_chief_the_workers_and_parameter_servers_are_stopped() {
    let desk = Desk::new();
    let ran = desk.run("--chief --ps 1 --format json", "[ $ME = chief:0 ] || exec sleep 600").exits(0);
    assert_eq!(ran.json()["state"], "succeeded");
    assert_eq!(task_states(&ran.json()), ["chief:0 succeeded 0", "worker:0 stopped 143", "ps:0 stopped 143"]);
    desk.assert_tidy();
}

#[test]
fn the_evaluator_is_waited_for_until_its_grace_is_over() {
    let desk = Desk::new();
    let mut job = desk.start("--evaluator", "[ $ME = worker:0 ] || { await go; echo evaluated; }");
    job.wait_for("training is over");
    desk.write("go", "");
    job.finish().exits(0).says("[evaluator:0] evaluated");
    let endless = "[ $ME = worker:0 ] || sleep 600";
    desk.run("--evaluator --evaluator-grace 1", endless).exits(0).says("the evaluator's time is up");
}

#[test]
fn files_directories_and_archives_are_in_each_tasks_own_directory() {
    let desk = Desk::new();
    desk.write(
        "run.sh",
        "#!/bin/sh\ncat data/deep/a env/lib/b zipped/lib/b; touch own-$TASK_INDEX; ls -d own-*",
    );
    desk.write("input/deep/a", "a\n");
    desk.write("lib/b", "b\n");
    for pack in ["tar czf env.tgz lib", "python3 -m zipfile -c lib.zip lib"] {
        Ran::of(Command::new("sh").args(["-c", pack]).current_dir(desk.path(""))).exits(0);
    }
    let flags = "--workers 2 --files run.sh,input#data --archives env.tgz#env,lib.zip#zipped";
    let ran = Ran::of(&mut desk.submit(flags, &["./run.sh"])).exits(0);
    assert_eq!(lines_of(&ran, "worker:1"), ["a", "b", "b", "own-1"]);
    desk.assert_tidy();
}

#[test]
fn the_output_lasts_and_files_left_in_the_working_directory_are_named() {
    let desk = Desk::new();
    desk.write("model/config", "");
    let script =
        r#"echo kept > "$YARNFIT_OUTPUT/a"; mkdir checkpoints __pycache__; touch checkpoints/1 model/new"#;
    desk.run("--output out --files model", script).exits(0).says("worker:0: checkpoints/, model/new\n");
    assert_eq!(desk.read("out/a"), "kept\n");
    assert!(!desk.path("model/new").exists());
    assert!(!desk.run("", "true").exits(0).says("output: ").stdout.contains("lost"));
}

#[test]
fn a_script_runs_under_the_chosen_python_with_its_path() {
    let desk = Desk::new();
    desk.write("python", "#!/bin/sh\necho \"$* with $PYTHONPATH\" | sed \"s|$(pwd -P)|.|\"");
    desk.write("lib.zip", "");
    let flags = "--files python,lib.zip --python ./python --python-path lib.zip --env PYTHONPATH=/own";
    let ran = Ran::of(&mut desk.submit(flags, &["train.py", "--fast"])).exits(0);
    assert_eq!(lines_of(&ran, "worker:0"), ["train.py --fast with ./lib.zip:/own"]);
}

#[test]
fn tasks_get_what_libhdfs_needs_from_the_nodes_own_hadoop() {
    let desk = Desk::new();
    for file in
        ["hadoop/share/hadoop/hdfs/lib/x.jar", "hadoop/lib/native/libhdfs.so", "java/lib/server/libjvm.so"]
    {
        desk.write(file, "");
    }
    let mut submit =
        desk.shell("", r#"echo "$HADOOP_HDFS_HOME $CLASSPATH $LD_LIBRARY_PATH" | sed "s|$DESK||g""#);
    submit.env("HADOOP_COMMON_HOME", desk.path("hadoop")).env("JAVA_HOME", desk.path("java"));
    submit.env_remove("HADOOP_HDFS_HOME").env_remove("CLASSPATH").env_remove("LD_LIBRARY_PATH");
    let ran = Ran::of(&mut submit).exits(0);
    let expected = "hadoop hadoop/share/hadoop/hdfs/lib/x.jar java/lib/server:hadoop/lib/native";
    assert_eq!(lines_of(&ran, "worker:0"), [expected]);
}

#[test]
fn tensorboard_runs_beside_the_tasks_and_does_not_decide_the_result() {
    let desk = Desk::new();
    desk.write(
        "python",
        "#!/bin/sh\necho \"$*\" > \"$DESK/args\"; mv \"$DESK/args\" \"$DESK/board\"; exec sleep 600",
    );
    fs::set_permissions(desk.path("python"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut job = desk
        .start("--workers 2 --files python --python ./python --tensorboard job --output out", "await board");
    let port = job.wait_for("TensorBoard of worker:0: http://127.0.0.1:").replace('/', "");
    assert!(!job.finish().exits(0).stderr.contains("TensorBoard of worker:1"));
    let out = desk.path("out").display().to_string();
    assert_eq!(
        desk.read("board"),
        format!("-m tensorboard.main --logdir={out} --host=127.0.0.1 --port={port}\n")
    );
    desk.assert_tidy();

    let ran = desk.run("--workers 2 --python /no/python --tensorboard workers", "true").exits(0);
    ran.says("TensorBoard of worker:1").says("worker:0: TensorBoard could not start: command not found");
}
