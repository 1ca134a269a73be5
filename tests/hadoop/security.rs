//! Kerberos, and where secrets may not appear.

use std::fs;

use serde_json::Value;
use walkdir::WalkDir;

use crate::daemons::{Gate, PLAIN, Running, SECURE};

#[test]
#[ignore = "needs a JDK, Maven and MIT Kerberos"]
fn tasks_reach_hdfs_with_a_delegation_token_and_hold_no_other() {
    let cluster = SECURE.share();
    // Hadoop's own shell, with nothing but what the container was given.
    let script = format!(
        r#"set -e; [ -z "$KRB5CCNAME" ]; grep -ao '[A-Z_]*_TOKEN' "$HADOOP_TOKEN_FILE_LOCATION"
           "$JAVA_HOME/bin/java" -Djava.security.krb5.conf={0}/krb5.conf -cp "{0}:{1}" \
               org.apache.hadoop.fs.FsShell -put echo_env.py "$YARNFIT_OUTPUT/kept""#,
        cluster.conf().display(),
        cluster.jars(),
    );
    let ran = cluster.submit("--files testdata/workloads/echo_env.py --format json", &script).finish();
    let ran = ran.exits(0).says("HDFS_DELEGATION_TOKEN");
    assert!(!ran.stderr.contains("YARN_AM_RM_TOKEN"), "{ran:?}");
    let (user, application) = (cluster.user(), ran.json()["application"].as_str().unwrap().to_owned());
    assert_eq!(cluster.hdfs_list(&format!("/user/{user}/yarnfit-output/{application}"))[0]["owner"], user);
}

#[test]
#[ignore = "needs a JDK, Maven and MIT Kerberos"]
fn a_ticket_decides_whose_job_it_is_and_none_is_told_to_kinit() {
    let (cluster, gate) = (SECURE.share(), Gate::closed());
    let with = |ticket: &str, mut command: std::process::Command| {
        Running::start(command.env("KRB5CCNAME", cluster.dir.join(format!("kdc/{ticket}.ccache")))).finish()
    };
    let hers = with("alice", cluster.submission("--detach", &gate.hold())).exits(0).stdout.trim().to_owned();
    with("alice", cluster.yarnfit(["status"])).exits(0).says(&hers);
    assert!(!cluster.run(["status"]).exits(0).stdout.contains(&hers));
    gate.open();
    let record = cluster.ended(&hers);
    assert_eq!([&record["user"], &record["finalStatus"]], ["alice", "SUCCEEDED"]);
    let url = format!("{}/webhdfs/v1/user/alice", cluster.web("nn"));
    assert!(cluster.get(&format!("{url}?op=LISTSTATUS")).unwrap().contains(".yarnfit"));
    assert_eq!(
        cluster.get(&format!("{url}/.yarnfit?op=LISTSTATUS")),
        None,
        "another user may look into her staging"
    );

    with("nobody", cluster.submission("--force", "true")).exits(2).says("kinit");
    with("nobody", cluster.yarnfit(["status"])).exits(2).says("kinit");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn no_secret_is_in_a_launch_script_a_process_list_a_log_or_a_page() {
    let (cluster, gate) = (PLAIN.share(), Gate::closed());
    let password = format!("hunter-{}", std::process::id());
    let flags = "--debug --env PASSWORD --env YARN_CONTAINER_RUNTIME_TYPE=default";
    let mut command = cluster.submission(flags, &format!("echo length ${{#PASSWORD}}; {}", gate.hold()));
    let mut job = Running::start(command.env("PASSWORD", &password));
    let application = &*job.application();
    assert_eq!(job.wait_for("[worker:0] length "), password.len().to_string());

    let note = format!("/user/{}/.yarnfit/jobs/{application}/job.json", cluster.user());
    let note: Value = serde_json::from_str(&cluster.control("hdfs", &["dfs", "-cat", &note]).stdout).unwrap();
    let record = cluster.rest(&format!("apps/{application}"));
    let mut public = cluster.processes(application).into_values().collect::<Vec<_>>();
    assert!(public.iter().any(|line| line.contains("yarn-master")), "{public:?}");
    public.extend([record.to_string(), cluster.get(record["app"]["trackingUrl"].as_str().unwrap()).unwrap()]);
    public.push(format!("{:?}", cluster.run(["status", application, "--format=json"])));
    gate.open();
    public.push(format!("{:?}", job.finish().exits(0)));

    // A node copies each launch script to the container's logs.
    let folders =
        ["logs".to_owned(), format!("nm1/userlogs/{application}"), format!("nm2/userlogs/{application}")];
    let files = folders.iter().flat_map(|folder| WalkDir::new(cluster.dir.join(folder))).flatten();
    let mut scripts = 0;
    for file in files.filter(|file| file.file_type().is_file()) {
        let text = String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned();
        if file.file_name() == "launch_container.sh" {
            assert!(text.contains("YARN_CONTAINER_RUNTIME_TYPE") && !text.contains("PASSWORD"), "{text}");
            scripts += 1;
        }
        public.push(text);
    }
    assert_eq!(scripts, 2);
    for secret in [password, note["secret"].to_string()] {
        assert_eq!(public.iter().find(|text| text.contains(&secret)), None);
    }
}
