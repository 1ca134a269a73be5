//! One running cluster, and what Hadoop itself says about it.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{Running, eventually};
use crate::common::{self, Ran};

pub struct Cluster {
    /// Holds `conf/`, `logs/` and a folder for each daemon.
    pub dir: PathBuf,
    /// Stops the cluster and removes `dir` when its stdin closes.
    holder: Option<Child>,
}

impl Cluster {
    /// A cluster of the caller's own, with the options of `cluster start`. It stops when dropped.
    pub fn start(options: &[&str]) -> Self {
        let dir = tempfile::Builder::new().prefix("yarnfit-cluster-").tempdir().unwrap().keep();
        let mut command = script("start", &dir);
        // In a group of its own, the holder outlives a Ctrl-C and can tidy up.
        command.arg("--hold").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let mut holder = command.spawn().expect("tests/hadoop/cluster needs Python 3");
        let mut lines = BufReader::new(holder.stdout.take().unwrap()).lines().map_while(Result::ok);
        let ready = lines.any(|line| line.contains(" ready in "));
        let cluster = Self { dir, holder: Some(holder) };
        assert!(ready, "the cluster did not start: see the message above");
        cluster
    }

    /// The cluster in `dir`, started if it does not run. Nothing stops it.
    pub(super) fn kept(dir: &Path, options: &[&str]) -> Self {
        if !Ran::of(&mut script("status", dir)).stdout.contains("pid") {
            Ran::of(script("start", dir).args(options)).exits(0);
        }
        Self { dir: dir.to_owned(), holder: None }
    }

    /// The Hadoop conf directory.
    pub fn conf(&self) -> PathBuf {
        self.dir.join("conf")
    }

    /// The executable, set up as on a gateway of this cluster: its conf directory, and a ticket if needed.
    pub fn yarnfit<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command = common::yarnfit(args);
        self.as_client(&mut command);
        command
    }

    /// Runs the executable to its end.
    #[track_caller]
    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Ran {
        self.spawn(args).finish()
    }

    /// Starts the executable.
    pub fn spawn<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Running {
        Running::start(&mut self.yarnfit(args))
    }

    /// Runs `cluster SUBCOMMAND DIR ARGS...`, which must succeed: `kill`, `restart`, `yarn` or `hdfs`.
    #[track_caller]
    pub fn control(&self, subcommand: &str, args: &[&str]) -> Ran {
        Ran::of(script(subcommand, &self.dir).args(args)).exits(0)
    }

    /// The web address of a daemon: `rm`, `nm1`, `nn`; with two ResourceManagers, `rm1` and `rm2`.
    pub fn web(&self, daemon: &str) -> String {
        self.state()["daemons"][daemon]["web"].as_str().expect("a daemon with a web address").to_owned()
    }

    /// The body at `url`, following redirects. `None` if the request fails.
    pub fn get(&self, url: &str) -> Option<String> {
        let mut curl = Command::new("curl");
        curl.args(["-sf", "-m30", "--noproxy", "*", "--location-trusted", "--negotiate", "-u:", url]);
        self.as_client(&mut curl);
        let ran = Ran::of(&mut curl);
        (ran.code == Some(0)).then_some(ran.stdout)
    }

    /// The active ResourceManager's reply for a path below `/ws/v1/cluster/`.
    #[track_caller]
    pub fn rest(&self, path: &str) -> Value {
        let state = self.state();
        let managers = ["rm", "rm1", "rm2"].map(|name| state["daemons"][name]["web"].as_str());
        let ask = |web| serde_json::from_str(&self.get(&format!("{web}/ws/v1/cluster/{path}"))?).ok();
        eventually(path, || managers.into_iter().flatten().find_map(ask))
    }

    /// The ResourceManager's records of the applications with this name, oldest first.
    pub fn applications(&self, name: &str) -> Vec<Value> {
        let mut all = self.rest("apps")["apps"]["app"].as_array().cloned().unwrap_or_default();
        all.retain(|application| application["name"] == name);
        all.sort_by_key(|application| application["startedTime"].as_u64());
        all
    }

    /// The ResourceManager's record of an application, once it has ended.
    #[track_caller]
    pub fn ended(&self, application: &str) -> Value {
        eventually("the application to end", || {
            let record = self.rest(&format!("apps/{application}"))["app"].take();
            matches!(record["state"].as_str(), Some("FINISHED" | "FAILED" | "KILLED")).then_some(record)
        })
    }

    /// What HDFS has in a folder, as WebHDFS lists it. Empty if there is no such folder.
    pub fn hdfs_list(&self, path: &str) -> Vec<Value> {
        let url = format!("{}/webhdfs/v1{path}?op=LISTSTATUS&user.name={}", self.web("nn"), self.user());
        let listing = self.get(&url).map(|body| serde_json::from_str::<Value>(&body).unwrap());
        listing.and_then(|list| list["FileStatuses"]["FileStatus"].as_array().cloned()).unwrap_or_default()
    }

    /// A class path with the cluster's jars.
    pub fn jars(&self) -> String {
        let release = format!("--hadoop={}", self.state()["hadoop"].as_str().unwrap());
        Ran::of(&mut script("classpath", release)).exits(0).stdout.trim().to_owned()
    }

    /// The user that the tests run as.
    pub fn user(&self) -> String {
        uzers::get_current_username().unwrap().into_string().unwrap()
    }

    /// Starts the daemons that are down.
    pub(super) fn revive(&self) {
        let status = Ran::of(&mut script("status", &self.dir)).stdout;
        for line in status.lines().filter(|line| line.contains(" down ")) {
            Ran::of(script("restart", &self.dir).args(line.split(' ').next()));
        }
    }

    fn state(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.dir.join("cluster.json")).unwrap()).unwrap()
    }

    fn as_client(&self, command: &mut Command) {
        command.env("HADOOP_CONF_DIR", self.conf()).env("XDG_CACHE_HOME", self.dir.join("tmp/cache"));
        // With no HDFS, this is where jobs are staged.
        command
            .env("HOME", self.dir.join("tmp"))
            .env_remove("YARNFIT_STAGING")
            .env_remove("YARNFIT_NODE_BINARY");
        command.env_remove("HADOOP_USER_NAME").env_remove("HADOOP_TOKEN_FILE_LOCATION");
        if self.state()["kerberos"] == true {
            command.env("KRB5_CONFIG", self.conf().join("krb5.conf"));
            command.env("KRB5CCNAME", format!("FILE:{}/kdc/user.ccache", self.dir.display()));
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the holder's stdin first.
        let _ = self.holder.as_mut().map(Child::wait);
    }
}

fn script(subcommand: &str, first: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hadoop/cluster/cluster"));
    command.arg(subcommand).arg(first);
    command
}
