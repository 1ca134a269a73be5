//! Containers' logs, from their nodes or from the log server.
//!
//! YARN forgets which container ran which task, so the master keeps two files among its own logs: a list
//! of the containers that it started and, at the end, its report. They last as long as the logs do.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::conf::Conf;
use crate::diagnostic::{Failure, Findings};
use crate::job::spec::TaskId;
use crate::launch::Report;
use crate::yarn::endpoints::Endpoints;
use crate::yarn::rest::Web;
use crate::yarn::rpc::{self, ApplicationId};

const CONTAINERS: &str = "containers.jsonl";
const REPORT: &str = "report.json";
/// How much of a file's end is asked for at first, when only what is new is wanted.
const FIRST_GUESS: u64 = 16 << 10;
const MOST_HEADER_BYTES: u64 = 16 << 10;

/// A container whose logs can be asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContainerLog {
    /// The task that ran in it. `None` for the application master.
    pub task: Option<TaskId>,
    /// The attempt, from 1.
    pub attempt: u32,
    /// Its name.
    pub container: String,
    /// Its node's id.
    pub node: String,
    web: String,
}

impl ContainerLog {
    pub(super) fn of_task(container: &rpc::Container, task: TaskId, attempt: u32) -> Self {
        let (node, web) = (container.node.clone(), container.web.clone());
        Self { task: Some(task), attempt, container: container.id.to_string(), node, web }
    }

    /// What its lines are tagged with: `worker:1`, `worker:1, attempt 2` or `am`.
    pub fn label(&self) -> String {
        match (self.task, self.attempt) {
            (None, _) => "am".to_owned(),
            (Some(task), 1) => task.to_string(),
            (Some(task), attempt) => format!("{task}, attempt {attempt}"),
        }
    }

    /// Adds it to the list in the master's log directory.
    pub(super) fn record(&self, directory: &Path) {
        let append = || {
            let line = serde_json::to_string(self)? + "\n";
            File::options()
                .append(true)
                .create(true)
                .open(directory.join(CONTAINERS))?
                .write_all(line.as_bytes())
        };
        append().unwrap_or_else(|error: io::Error| eprintln!("cannot write {CONTAINERS}: {error}"));
    }
}

/// Leaves the final report in the master's log directory.
pub fn record_report(report: &Report, directory: &Path) {
    let write = || fs::write(directory.join(REPORT), serde_json::to_vec(report)?);
    write().unwrap_or_else(|error: io::Error| eprintln!("cannot write {REPORT}: {error}"));
}

/// Some of a log file, up to its present end.
pub struct LogFile {
    /// Where in the file `bytes` begin.
    pub start: u64,
    /// The bytes.
    pub bytes: io::Take<Box<dyn BufRead>>,
}

/// The places where a cluster serves logs.
pub struct Logs {
    pub(super) web: Web,
    managers: Vec<String>,
    pub(super) scheme: &'static str,
    /// Each takes `/containerlogs/CONTAINER/FILE`.
    servers: Vec<String>,
}

impl Logs {
    pub(super) fn new(conf: &Conf, endpoints: &Endpoints, web: Web) -> Self {
        let get =
            |key| Some(conf.get(key, &mut Findings::default())?.trimmed().trim_end_matches('/').to_owned());
        let scheme = if endpoints.https { "https" } else { "http" };
        let history = get("yarn.log.server.url")
            .and_then(|url| Some(format!("{}/ws/v1/history", url.strip_suffix("/jobhistory/logs")?)));
        let servers = [get("yarn.log.server.web-service.url"), history].into_iter().flatten();
        let servers = servers.map(|url| if url.contains("://") { url } else { format!("{scheme}://{url}") });
        let managers = endpoints.managers.iter().map(|manager| manager.web.clone()).collect();
        Self { web, managers, scheme, servers: servers.collect() }
    }

    /// The application master's container, once it has one.
    pub fn master(&self, job: ApplicationId) -> Result<Option<ContainerLog>, Failure> {
        let reply = self.ask_manager(&format!("apps/{job}/appattempts"))?;
        let last = reply["appAttempts"]["appAttempt"].as_array().and_then(|attempts| attempts.last());
        let field = |name| Some(last?[name].as_str().filter(|text| !text.is_empty())?.to_owned());
        let read = || {
            let (container, node, web) = (field("containerId")?, field("nodeId")?, field("nodeHttpAddress")?);
            Some(ContainerLog { task: None, attempt: 1, container, node, web })
        };
        Ok(read())
    }

    /// The containers that a master has started, in that order. `None` if its logs are gone.
    pub fn tasks(&self, master: &ContainerLog) -> Option<Vec<ContainerLog>> {
        match self.tail(master, CONTAINERS, None) {
            // The last line may be half written.
            Some(file) => {
                Some(file.bytes.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()).collect())
            }
            None => self.tail(master, "stderr", Some(1)).map(|_| Vec::new()),
        }
    }

    /// The report that a job's master left at its end.
    pub(super) fn final_report(&self, job: ApplicationId) -> Option<Report> {
        serde_json::from_reader(self.tail(&self.master(job).ok()??, REPORT, None)?.bytes).ok()
    }

    /// A file from `offset` on. YARN serves only a file's end, so this asks for more until it has enough.
    pub fn since(&self, container: &ContainerLog, name: &str, offset: u64) -> Option<LogFile> {
        let mut most = (offset > 0).then_some(FIRST_GUESS);
        loop {
            let mut file = self.tail(container, name, most)?;
            if file.start <= offset {
                io::copy(&mut file.bytes.by_ref().take(offset - file.start), &mut io::sink()).ok()?;
                return Some(LogFile { start: offset, ..file });
            }
            most = Some((file.start - offset).saturating_add(file.bytes.limit()).saturating_mul(2));
        }
    }

    /// The last `most` bytes of a file, or all of it. `None` if neither the node nor a log server has it.
    pub fn tail(&self, container: &ContainerLog, name: &str, most: Option<u64>) -> Option<LogFile> {
        let ContainerLog { container, node, web, .. } = container;
        let size = most.map_or(i64::MAX, |most| -i64::try_from(most).unwrap_or(i64::MAX));
        let on_node =
            format!("{}://{web}/ws/v1/node/containers/{container}/logs/{name}?size={size}", self.scheme);
        let query = format!("size={size}&nm.id={node}&redirected_from_node=true");
        let archived =
            self.servers.iter().map(|server| format!("{server}/containerlogs/{container}/{name}?{query}"));
        std::iter::once(on_node).chain(archived).find_map(|url| {
            let reply = self.web.get(&url).ok().filter(|reply| reply.status == 200)?;
            unwrap_log(Box::new(BufReader::with_capacity(1 << 16, reply.body)), most)
        })
    }

    /// The reply of whichever ResourceManager answers, for a path below `/ws/v1/cluster`.
    pub(super) fn ask_manager(&self, path: &str) -> Result<serde_json::Value, Failure> {
        let mut last = Failure::new("there is no ResourceManager to ask", "check yarn-site.xml");
        for manager in &self.managers {
            match self.json(&format!("{manager}/ws/v1/cluster/{path}")) {
                Ok(reply) => return Ok(reply),
                Err(failure) => last = failure,
            }
        }
        Err(last)
    }

    pub(super) fn json<T: serde::de::DeserializeOwned>(&self, url: &str) -> Result<T, Failure> {
        let reply = self.web.get(url)?;
        let failed =
            |cause| Failure::new(format!("cannot read {url}: {cause}"), "open it in a browser to see more");
        if reply.status != 200 {
            return Err(failed(format!("HTTP status {}", reply.status)));
        }
        serde_json::from_reader(BufReader::new(reply.body)).map_err(|error| failed(error.to_string()))
    }
}

/// Takes a file out of YARN's wrapping, by the length in its header: the text may hold anything.
fn unwrap_log(mut reply: Box<dyn BufRead>, most: Option<u64>) -> Option<LogFile> {
    let mut length: Option<u64> = None;
    for line in reply.by_ref().take(MOST_HEADER_BYTES).lines() {
        let line = line.ok()?;
        if let Some(number) = line.strip_prefix("LogLength:") {
            length = number.trim().parse().ok();
        } else if line == "LogContents:" {
            break;
        }
    }
    let sent = length?.min(most.unwrap_or(u64::MAX));
    Some(LogFile { start: length? - sent, bytes: reply.take(sent) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unwrapped(reply: &'static str, most: Option<u64>) -> Option<(u64, String)> {
        let file = unwrap_log(Box::new(reply.as_bytes()), most)?;
        Some((file.start, io::read_to_string(file.bytes).unwrap()))
    }

    #[test]
    fn a_log_may_hold_the_words_that_wrap_it() {
        let reply = "Container: c on n\nLogLength:23\nLogContents:\nEnd of LogType:stdout\n!\nEnd of LogType:stdout\n";
        assert_eq!(unwrapped(reply, None), Some((0, "End of LogType:stdout\n!".to_owned())));
    }

    #[test]
    fn the_end_of_a_log_knows_where_it_starts() {
        assert_eq!(unwrapped("LogLength:100\nLogContents:\nabc\nEnd", Some(3)), Some((97, "abc".to_owned())));
        assert_eq!(unwrapped("Can not find any log file\n", None), None);
    }
}
