//! Launches on one real cluster with Hadoop's default heartbeats, against Hadoop's distributed shell.
//! It needs a JDK and Maven. `docs/performance.md` has the method.

#[path = "common/measure.rs"]
#[allow(missing_docs)]
pub mod measure;

#[path = "../tests/common/mod.rs"]
pub mod common;
#[path = "../tests/hadoop/daemons/mod.rs"]
pub mod daemons;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use yarnfit::launch::task::WRAPPER_COMMAND;
use yarnfit::launch::yarn::{MASTER_COMMAND, TASK_COMMAND};

use common::Ran;
use daemons::{Cluster, PLAIN};
use measure::{Subject, median, processes_in, rounds, row, yarnfit};

const SHELL: &str = "hadoop-yarn-applications-distributedshell";
const SHELL_CLIENT: &str = "org.apache.hadoop.yarn.applications.distributedshell.Client";
const SHELL_MASTER: &str = "org.apache.hadoop.yarn.applications.distributedshell.ApplicationMaster";
/// The cluster runs 3.4.3, whose distributed shell is not on Maven Central.
const RELEASE: &str = "3.4.2";

fn main() {
    measure::run(&[("time", time), ("memory", memory)]);
}

/// Each task touches a file and exits, so the file's age is the time since the last task's exit.
fn time(scratch: &Path) {
    let cluster = PLAIN.share();
    let mark = scratch.join("mark");
    let task = ["touch", mark.to_str().unwrap()];
    let mut subjects = [submit(&cluster, &task), shell(&cluster, &task)];
    let mut launch = |subject: &mut Subject| {
        // A random pause keeps the launches from falling in step with the nodes' heartbeats.
        std::thread::sleep(Duration::from_millis(fastrand::u64(1000..2000)));
        (subject.time(), fs::metadata(&mark).unwrap().modified().unwrap().elapsed().unwrap())
    };
    let rounds: Vec<_> = (0..=rounds()).map(|_| subjects.each_mut().map(&mut launch)).collect();
    let [(ours, our_end), (theirs, their_end)] = [0, 1].map(|side| {
        let (whole, end) = rounds[1..].iter().map(|round| round[side]).unzip();
        (median(whole), median(end))
    });
    let share = 100.0 * ours.div_duration_f64(theirs);
    let measured = format!("{ours:.2?}: {share:.0}% of the distributed shell's {theirs:.2?}");
    row("`submit` of two no-op tasks, start to exit", measured, "25%");
    let measured = format!("{our_end:.1?}; the distributed shell {their_end:.1?}");
    row("Last task's exit to the client's exit", measured, "300 ms");
}

fn memory(_scratch: &Path) {
    let cluster = PLAIN.share();
    let find = |_| processes_in(&cluster.dir, &[MASTER_COMMAND, TASK_COMMAND, WRAPPER_COMMAND, SHELL_MASTER]);
    let ours = submit(&cluster, &["sleep", "2"]).watch(find);
    let theirs = shell(&cluster, &["sleep", "2"]).watch(find)[SHELL_MASTER];
    let measured = format!("{:.1} MB; the distributed shell's {theirs:.0} MB", ours[MASTER_COMMAND]);
    row("Resident memory of the application master", measured, "12 MB");
    let (wrapper, keeper) = (ours[WRAPPER_COMMAND], ours[TASK_COMMAND]);
    let measured = format!("{wrapper:.1} MB, and {keeper:.1} MB for the process that tidies up after it");
    row("Resident memory of a task's wrapper", measured, "8 MB");
}

fn submit(cluster: &Cluster, task: &[&str]) -> Subject {
    let mut command = yarnfit(["submit", "--workers", "2", "--memory", "1g", "--"]);
    command.args(task).env("HADOOP_CONF_DIR", cluster.conf());
    Subject::new(command, &[0])
}

/// Its client gets the JVM flags that start fastest.
fn shell(cluster: &Cluster, task: &[&str]) -> Subject {
    let mut list = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hadoop/cluster/cluster"));
    let jars = Ran::of(list.arg("classpath")).exits(0).stdout;
    let jar = shell_jar();
    let mut command = Command::new("java");
    command.env("CLASSPATH", format!("{}:{}:{}", cluster.conf().display(), jar.display(), jars.trim()));
    command.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"]);
    command.arg(format!("-Djdk.net.hosts.file={}/hosts", cluster.conf().display()));
    command.args([SHELL_CLIENT, "-jar"]).arg(jar).args(["-shell_command", &task.join(" ")]);
    command.args(["-num_containers", "2", "-container_memory", "1024", "-master_memory", "1024"]);
    Subject::new(command, &[0])
}

fn shell_jar() -> PathBuf {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let jar = Path::new(folder).join(format!("{SHELL}-{RELEASE}.jar"));
    if !jar.exists() {
        let mut maven = Command::new("mvn");
        maven.args(["-B", "-q", "dependency:copy", &format!("-DoutputDirectory={folder}")]);
        Ran::of(maven.arg(format!("-Dartifact=org.apache.hadoop:{SHELL}:{RELEASE}"))).exits(0);
    }
    jar
}
