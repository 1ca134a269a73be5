//! The commands that only read files. Each is given `--hadoop 3.4`, as Hadoop's side is one version too.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::inputs::{Queues, SMALL_JOB, USER, large_jobs};
use crate::common::measure::{Subject, interleaved, row, yarnfit};

const YES: &[i32] = &[0];
const NO: &[i32] = &[1];
/// Exit 2, for `unknown`, is no answer, however fast.
const EITHER: &[i32] = &[0, 1];

/// Needs a JDK and Maven.
pub fn small(scratch: &Path) {
    prepare(scratch, 30, 20);
    fs::write(scratch.join("job.toml"), SMALL_JOB).unwrap();
    for (name, subject) in [
        ("validate", ask(scratch, "validate conf", YES)),
        ("show", ask(scratch, "show conf --cluster cluster.json", YES)),
        ("fit", fit(scratch, "")),
    ] {
        let mut hadoop = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hadoop/oracle/oracle"));
        hadoop.args(["3.4", "once"]).arg(scratch.join("conf"));
        let [theirs, ours] = interleaved([Subject::new(hadoop, YES), subject]);
        let ratio = theirs.div_duration_f64(ours);
        let measured = format!("{ours:.2?}: {ratio:.0} times faster than Hadoop's {theirs:.1?}");
        row(format!("`{name}`, 30 queues"), measured, "200 times");
    }
}

pub fn large(scratch: &Path) {
    for (state, exits) in [("sound", YES), ("broken", NO)] {
        for count in [1_000, 10_000] {
            let queues = if exits == YES { Queues::new(count) } else { Queues::new(count).broken() };
            queues.write(&scratch.join(count.to_string()));
        }
        for format in ["human", "json"] {
            let validate = |count| ask(scratch, &format!("validate {count} --format {format}"), exits);
            let [tenth, whole] = interleaved([validate(1_000), validate(10_000)]);
            let (growth, memory) = (whole.div_duration_f64(tenth), validate(10_000).memory());
            let measured = format!("{whole:.1?}, {memory:.0} MB, {growth:.1} times the time of 1,000");
            row(format!("`validate`, 10,000 {state} queues, {format}"), measured, "135 ms, 100 MB, 12 times");
        }
    }
}

pub fn many_nodes(scratch: &Path) {
    prepare(scratch, 30, 5_000);
    for (name, job) in large_jobs() {
        fs::write(scratch.join("job.toml"), job).unwrap();
        let [time] = interleaved([fit(scratch, "")]);
        row(format!("`fit`, 1,000 containers on 5,000 nodes, {name}"), format!("{time:.1?}"), "50 ms");
    }
}

pub fn many_queues(scratch: &Path) {
    prepare(scratch, 1_000, 500).rebalanced().write(&scratch.join("new"));
    fs::write(scratch.join("job.toml"), SMALL_JOB).unwrap();
    let diff = ask(scratch, "diff conf new --cluster cluster.json --job job.toml", EITHER);
    let times = interleaved([fit(scratch, "--all-queues"), diff]);
    for (name, time) in ["fit --all-queues", "diff"].iter().zip(times) {
        row(format!("`{name}`, 1,000 queues on 500 nodes"), format!("{time:.1?}"), "100 ms");
    }
}

/// Writes `conf` and `cluster.json`.
fn prepare(scratch: &Path, queues: usize, nodes: usize) -> Queues {
    let queues = Queues::new(queues);
    queues.write(&scratch.join("conf"));
    let cluster = queues.busy_cluster(nodes);
    let snapshot = serde_json::json!({"nodes": cluster.nodes, "usage": cluster.usage});
    fs::write(scratch.join("cluster.json"), snapshot.to_string()).unwrap();
    queues
}

fn fit(scratch: &Path, flags: &str) -> Subject {
    ask(scratch, &format!("fit job.toml --conf conf --cluster cluster.json --user {USER} {flags}"), EITHER)
}

fn ask(scratch: &Path, line: &str, exits: &'static [i32]) -> Subject {
    let mut command = yarnfit(line.split_whitespace());
    command.args(["--hadoop", "3.4"]).current_dir(scratch);
    Subject::new(command, exits)
}
