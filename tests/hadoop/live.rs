//! A running cluster gives the same answer as its file and its snapshot, and `submit` bears it out.

use serde_json::{Value, json};

use crate::common::{self, Ran};
use crate::daemons::{Cluster, NEWEST, OLDEST, PLAIN, SECURE, wait_until};

/// Holds 2 of the 3 GPUs of the queue `test`.
const HOLDER: &str = "--queue test --workers 2 --memory 4g --gpus 1";
const STARTS: &str = "--queue test --memory 2g --gpus 1";
const WAITS: &str = "--queue test --memory 2g --gpus 2";
const BORROWS: &str = "--queue default --workers 5 --memory 1g --gpus 1";
const NEVER: &str = "--queue small --workers 2 --memory 4g";

#[test]
#[ignore = "needs a Hadoop 3.3 cluster"]
fn fit_is_borne_out_on_3_3() {
    fit_is_borne_out(&OLDEST.alone());
}

#[test]
#[ignore = "needs a Hadoop 3.4 cluster"]
fn fit_is_borne_out_on_3_4() {
    fit_is_borne_out(&PLAIN.alone());
}

#[test]
#[ignore = "needs a Hadoop 3.5 cluster"]
fn fit_is_borne_out_on_3_5() {
    fit_is_borne_out(&NEWEST.alone());
}

#[test]
#[ignore = "needs a Hadoop cluster with Kerberos"]
fn either_manager_of_a_secure_pair_answers_the_holder_of_a_ticket() {
    let cluster = SECURE.share();
    cluster.rest("scheduler");
    let verdict = |source: &str| {
        cluster.run(words(&format!("fit {NEVER} --format json {source}"))).json()["verdict"].take()
    };
    assert_eq!(verdict(""), "never");
    for manager in ["rm1", "rm2"] {
        assert_eq!(verdict(&format!("--rm {}", cluster.web(manager))), "never");
    }
    let no_ticket = format!("FILE:{}/no-ticket", cluster.dir.display());
    Ran::of(cluster.yarnfit(["snapshot"]).env("KRB5CCNAME", no_ticket)).exits(2).says("kinit");
}

fn fit_is_borne_out(cluster: &Cluster) {
    let held = || cluster.rest("metrics")["clusterMetrics"]["containersAllocated"].take();
    wait_until("an idle cluster", || held() == 0);
    let holder = detach(cluster, HOLDER, "sleep 600");
    wait_until("the holder's containers", || held() == 3);

    let sources = Sources::of(cluster);
    sources.agree("show", |shown| shown["queues"].take());
    for (job, verdict, now) in [
        (STARTS, "fits", json!("starts")),
        (WAITS, "fits", json!("waits")),
        (BORROWS, "borrows", json!("starts")),
    ] {
        let answer = sources.agree(&format!("fit {job}"), gist);
        assert_eq!((&answer["verdict"], &answer["now"]), (&json!(verdict), &now), "{job}");
    }
    assert_eq!(sources.agree(&format!("fit {NEVER}"), gist)["verdict"], "never");

    cluster.run(words(&format!("submit {STARTS} -- true"))).exits(0);
    cluster.run(words(&format!("submit {BORROWS} -- true"))).exits(0);
    cluster.run(words(&format!("submit {NEVER} --name live-never -- true"))).exits(1);
    assert_eq!(cluster.applications("live-never"), [Value::Null; 0]);

    // The worker of the one that waits is asked for, and is not granted while the holder runs.
    let waiter = detach(cluster, WAITS, "true");
    let pending = || cluster.rest("metrics")["clusterMetrics"]["containersPending"].take();
    wait_until("the waiter's request", || pending() == 1 && held() == 4);
    cluster.run(words("submit --memory 1g -- true")).exits(0);
    assert_eq!(pending(), 1);
    cluster.run(["kill", &holder]).exits(0);
    assert_eq!(cluster.ended(&waiter)["finalStatus"], "SUCCEEDED");
}

/// The ways to ask about one cluster.
struct Sources<'a> {
    cluster: &'a Cluster,
    snapshot: tempfile::NamedTempFile,
}

impl<'a> Sources<'a> {
    fn of(cluster: &'a Cluster) -> Self {
        let snapshot = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&snapshot, cluster.run(["snapshot"]).exits(0).stdout).unwrap();
        Self { cluster, snapshot }
    }

    /// The `part` of a command's answer, which must be the same from each.
    #[track_caller]
    fn agree(&self, command: &str, part: impl Fn(&mut Value) -> Value) -> Value {
        let args = |source: &str| words(&format!("{command} --format json {source}"));
        let (rm, saved) = (
            format!("--rm {}", self.cluster.web("rm")),
            format!("--cluster {}", self.snapshot.path().display()),
        );
        let file = self.cluster.conf().join("capacity-scheduler.xml");
        let file = format!("{} {}", if command == "show" { "" } else { "--conf" }, file.display());
        let part = |ran: Ran| {
            assert_ne!(ran.code, Some(2), "{ran:?}");
            part(&mut ran.json())
        };
        let live = part(self.cluster.run(args(&rm)));
        assert_eq!(part(common::run(args(&rm))), live, "{command}, live with no conf directory");
        assert_eq!(part(common::run(args(&saved))), live, "{command}, from the snapshot");
        assert_eq!(part(common::run(args(&format!("{file} {saved}")))), live, "{command}, from the file");
        assert!(!live.is_null());
        live
    }
}

/// An answer of `fit` without its words, which name the source.
fn gist(answer: &mut Value) -> Value {
    let reasons = answer["reasons"].as_array().unwrap().iter();
    let reasons: Vec<_> =
        reasons.map(|it| json!([it["limit"], it["resource"], it["needed"], it["allowed"]])).collect();
    let mut gist: Value = ["verdict", "now", "queue", "demand", "order"]
        .map(|field| (field, answer[field].take()))
        .into_iter()
        .collect();
    gist["reasons"] = reasons.into();
    gist
}

fn detach(cluster: &Cluster, job: &str, command: &str) -> String {
    let submitted = cluster.run(words(&format!("submit --detach --format json {job} -- {command}"))).exits(0);
    submitted.json()["application"].as_str().unwrap().to_owned()
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}
