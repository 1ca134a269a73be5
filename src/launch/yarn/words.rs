//! YARN's exit codes and diagnostics, in our terms.

use crate::coordinator::{Ending, State, Status};
use crate::yarn::rpc::{self, FinalStatus, Report};

/// Why a container is gone.
pub fn ending(exit: i32, diagnostics: &str) -> Ending {
    match exit {
        -100 if diagnostics.contains("expired") => Ending::NotStarted(gist(diagnostics)),
        // Aborted, disks failed, or stopped as its NodeManager shut down.
        -100 | -101 | -106 => Ending::NodeLost,
        -102 | -108 => Ending::Preempted,
        -103 | -104 => Ending::OverMemory(memory_used(diagnostics)),
        -1000 => {
            Ending::NotStarted(format!("the node could not fetch the job's files: {}", gist(diagnostics)))
        }
        _ => match binary_trouble(diagnostics) {
            Some(trouble) => Ending::NotStarted(trouble),
            None => Ending::Exited(exit, gist(diagnostics)),
        },
    }
}

/// Where a job stands, by the ResourceManager's record alone.
pub fn status(report: &Report) -> Status {
    const RECOVERED: &str = "Attempt recovered after RM restart";
    let told = report.diagnostics.trim_start_matches(RECOVERED);
    let (state, message) = match report.state {
        // A new ResourceManager calls a running job accepted until its master has registered again.
        rpc::State::Accepted if report.diagnostics.starts_with(RECOVERED) => {
            (State::Running, "the ResourceManager has restarted, and waits to hear from the job".to_owned())
        }
        rpc::State::Submitted | rpc::State::Accepted => (State::Pending, waiting(told)),
        rpc::State::Running => (State::Running, String::new()),
        rpc::State::Finished(FinalStatus::Succeeded) => (State::Succeeded, String::new()),
        rpc::State::Finished(FinalStatus::Failed) => (State::Failed, gist(told)),
        rpc::State::Finished(FinalStatus::Killed) | rpc::State::Killed => (State::Killed, gist(told)),
        rpc::State::Failed => (State::Failed, master_failure(told).unwrap_or_else(|| gist(told))),
    };
    Status { state, message: Some(message).filter(|message| !message.is_empty()), ..Status::default() }
}

/// Why the master has no container yet. Empty if there is no more to say than that.
fn waiting(diagnostics: &str) -> String {
    const REASONS: [(&str, &str); 6] = [
        ("Queue's AM resource limit exceeded", "the queue's share for application masters is used up"),
        ("User's AM resource limit exceeded", "your share of the queue's application masters is used up"),
        ("cluster resource is empty", "the cluster has no node"),
        ("exceeds the maximum", "the queue is at its maximum capacity"),
        ("User capacity has reached", "you are at your limit in the queue"),
        ("waiting for AM container to", "a node is fetching and starting the application master"),
    ];
    let reason = REASONS.iter().find(|(theirs, _)| diagnostics.contains(theirs));
    reason.map(|&(_, ours)| ours.to_owned()).unwrap_or_default()
}

fn master_failure(diagnostics: &str) -> Option<String> {
    if diagnostics.contains("ApplicationMaster for attempt") && diagnostics.contains("timed out") {
        return Some("the application master stopped answering".to_owned());
    }
    let (exit, rest) = diagnostics.split_once("exitCode: ")?.1.split_once('\n')?;
    let rest = rest.trim_start_matches("Failing this attempt.").trim_start_matches("Diagnostics: ");
    let rest = rest.split("For more detailed output").next().unwrap_or_default();
    let cause = match ending(exit.trim().parse().ok()?, rest) {
        Ending::NotStarted(why) => format!("could not start: {why}"),
        Ending::OverMemory(used) => format!("went over its memory limit ({used}); raise --am-memory"),
        Ending::Preempted => "was preempted".to_owned(),
        Ending::NodeLost => "was on a node that was lost".to_owned(),
        Ending::Exited(status, said) => format!("exited with status {status}: {said}"),
    };
    Some(format!("the application master {cause}"))
}

/// What the shell or the loader says of a binary that cannot run on a node.
fn binary_trouble(diagnostics: &str) -> Option<String> {
    const SIGNS: [&str; 6] = [
        "cannot execute",
        "Exec format error",
        "not found (required by",
        "error while loading shared libraries",
        "No such file or directory",
        "Permission denied",
    ];
    // A wrapper that ran has put its task's output in the same file, so the line must be about the binary.
    let is_sign =
        |line: &&str| line.contains(crate::stage::BINARY) && SIGNS.iter().any(|sign| line.contains(sign));
    let line = diagnostics.lines().find(is_sign)?.trim();
    Some(format!("the yarnfit binary cannot run on that node ({line}); name one that can with --node-binary"))
}

fn memory_used(diagnostics: &str) -> String {
    let used = diagnostics.split_once("Current usage: ").and_then(|(_, rest)| rest.split_once(". Killing"));
    used.map_or_else(|| gist(diagnostics), |(used, _)| used.to_owned())
}

/// Diagnostics on one line, without stack traces, time stamps and the NodeManager's set phrases. Where they
/// end with the tail of stderr, that is the gist.
fn gist(diagnostics: &str) -> String {
    const MOST_LINES: usize = 4;
    const NOISE: [&str; 7] = [
        "\t",
        "Exception from container-launch",
        "Container id:",
        "Exit code:",
        "Last 4096 bytes",
        "Stack trace:",
        "N/A",
    ];
    let tail = diagnostics.rsplit_once("bytes of stderr :").map(|(_, tail)| tail);
    let lines = tail.unwrap_or(diagnostics).lines().map(|line| {
        let stamped = line.strip_prefix("[2").and_then(|rest| rest.split_once(']'));
        stamped.map_or(line, |(_, rest)| rest)
    });
    let said =
        lines.filter(|line| !line.trim().is_empty() && !NOISE.iter().any(|noise| line.starts_with(noise)));
    let mut said: Vec<&str> = said.map(str::trim).collect();
    said.dedup();
    let start = if tail.is_some() { said.len().saturating_sub(MOST_LINES) } else { 0 };
    said.into_iter().skip(start).take(MOST_LINES).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exited(status: i32, stderr: &str) -> String {
        format!(
            "[2027-01-04 10:00:00.000]Exception from container-launch.\nContainer id: container_1_0001_01_000001\n\
             Exit code: {status}\n\n[2027-01-04 10:00:00.001]Container exited with a non-zero exit code {status}. \
             Error file: prelaunch.err.\nLast 4096 bytes of prelaunch.err :\nLast 4096 bytes of stderr :\n{stderr}\n\n"
        )
    }

    #[test]
    fn a_loader_that_refuses_the_binary_is_told_apart_from_a_task_that_fails() {
        let old_libc = ".yarnfit/yarnfit: /lib64/libc.so.6: version `GLIBC_2.34' not found (required by .yarnfit/yarnfit)";
        let Ending::NotStarted(why) = ending(1, &exited(1, old_libc)) else { panic!("it never started") };
        assert!(why.contains("GLIBC_2.34") && why.contains("--node-binary"), "{why}");
        let own = "python3: error while loading shared libraries: libcuda.so";
        assert_eq!(ending(127, &exited(127, own)), Ending::Exited(127, own.to_owned()));
    }

    #[test]
    fn a_failed_master_is_described_without_yarns_set_phrases() {
        let diagnostics = format!(
            "Application application_1_0001 failed 1 times (global limit =2; local limit is =1) due to AM Container \
             for appattempt_1_0001_000001 exited with  exitCode: 2\nFailing this attempt.Diagnostics: {}\
             For more detailed output, check the application tracking page. Failing the application.",
            exited(2, "error: no free port")
        );
        let expected = "the application master exited with status 2: error: no free port";
        assert_eq!(master_failure(&diagnostics).unwrap(), expected);
    }

    #[test]
    fn a_memory_kill_leaves_out_the_dump_of_command_lines() {
        let diagnostics = "Container is running 9B beyond the 'PHYSICAL' memory limit. Current usage: 1.2 GB of 1 GB \
                           physical memory used. Killing container.\nDump of the process-tree:\n python --key=hidden";
        assert_eq!(
            ending(-104, diagnostics),
            Ending::OverMemory("1.2 GB of 1 GB physical memory used".into())
        );
    }
}
