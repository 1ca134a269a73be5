//! The coordinator and the task wrappers under load, through `submit --local`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use yarnfit::launch::local::MASTER_COMMAND;
use yarnfit::launch::task::WRAPPER_COMMAND;

use crate::common::measure::{Subject, interleaved, processes_in, row, yarnfit};

const TASKS: usize = 2_000;

/// Each task notes when the kernel started its wrapper and itself, in hundredths of a second.
pub fn barrier(scratch: &Path) {
    let starts = scratch.join("starts");
    let script = r#"echo $(cut -d ' ' -f 22 /proc/$PPID/stat /proc/$$/stat) >> "$0""#;
    let whole = submit(scratch, TASKS, script, &starts).time();
    let times = |line: &str| line.split(' ').map(|ticks| ticks.parse().unwrap()).collect::<Vec<u64>>();
    let starts: Vec<_> = fs::read_to_string(starts).unwrap().lines().map(times).collect();
    assert_eq!(starts.len(), TASKS);
    let last_wrapper = starts.iter().map(|times| times[0]).max().unwrap();
    let first_command = starts.iter().map(|times| times[1]).min().unwrap();
    let opens = Duration::from_millis(10 * (first_command - last_wrapper));
    row(
        "2,000 local tasks, last wrapper to first command",
        format!("{opens:?}; the whole job {whole:.1?}"),
        "1 s",
    );
}

/// A task prints lines of 100 bytes as fast as it can, to the wrapper or straight into a file.
pub fn output(scratch: &Path) {
    let script = |megabytes| format!(r#"yes "$(printf %099d 0)" | head -c {megabytes}000000"#);
    let file = scratch.join("printed");
    let mut alone = Command::new("sh");
    alone.args(["-c", &format!(r#"{} > "$0""#, script(500))]).arg(&file);
    let [alone, wrapped] = interleaved([Subject::new(alone, &[0]), submit(scratch, 1, &script(500), &file)]);
    let [alone, wrapped] = [alone, wrapped].map(|time| 500.0 / time.as_secs_f64());
    let measured = format!("{wrapped:.0} MB/s; straight into a file {alone:.0} MB/s");
    row("A task that prints 500 MB, whole job", measured, "100 MB/s");

    let kinds = ["submit", MASTER_COMMAND, WRAPPER_COMMAND];
    let [little, much] = [50, 500].map(|megabytes| {
        let peaks = submit(scratch, 1, &script(megabytes), &file).watch(|_| processes_in(scratch, &kinds));
        kinds.map(|kind| format!("{:.1}", peaks[kind])).join(", ")
    });
    row(
        "Memory of its client, master and wrapper",
        format!("{much} MB; for a tenth of the output {little} MB"),
        "flat",
    );
}

/// `script` gets `file` as `$0`.
fn submit(scratch: &Path, workers: usize, script: &str, file: &Path) -> Subject {
    let mut command =
        yarnfit(["submit", "--local", "--workers", &workers.to_string(), "--", "sh", "-c", script]);
    command.arg(file).current_dir(scratch).env("TMPDIR", scratch);
    Subject::new(command, &[0])
}
