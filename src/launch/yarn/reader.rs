//! Reads a job's log files from where it left off, so that following them loses and repeats nothing.

use std::io::{self, Read};

use super::{ContainerLog, Logs};
use crate::diagnostic::Failure;
use crate::job::spec::TaskId;
use crate::yarn::rpc::{self, ApplicationId};

const FILES: [&str; 2] = ["stdout", "stderr"];
/// How much is handed on at once, in bytes. A longer line is cut.
const PIECE: u64 = 1 << 20;

/// How far the logs of one job have been read.
pub struct Reader {
    job: ApplicationId,
    /// The one task that is wanted, or with `Some(None)` the master.
    only: Option<Option<TaskId>>,
    master: Option<ContainerLog>,
    cursors: Vec<Cursor>,
    /// The names of the containers of which a file could not be read to its end last time.
    unread: Vec<String>,
    is_over: bool,
}

struct Cursor {
    log: ContainerLog,
    offsets: [u64; FILES.len()],
}

/// Takes whole lines of a container.
type Sink<'a> = dyn FnMut(&ContainerLog, &str) -> io::Result<()> + 'a;

impl Reader {
    /// A reader of all tasks, of `only` one, or with `Some(None)` of the application master.
    pub fn new(job: ApplicationId, only: Option<Option<TaskId>>) -> Self {
        Self { job, only, master: None, cursors: Vec::new(), unread: Vec::new(), is_over: false }
    }

    /// The containers that have been found, by attempt and task.
    pub fn containers(&self) -> impl Iterator<Item = &ContainerLog> {
        self.cursors.iter().map(|cursor| &cursor.log)
    }

    /// Looks for containers that have been started since the last call. If a job ended before it started a
    /// task, its master's logs stand in.
    pub fn discover(&mut self, logs: &Logs, record: &rpc::Report) -> Result<(), Failure> {
        self.is_over = record.state.is_over();
        if self.master.is_none() && (self.is_over || record.master.is_some()) {
            self.master = logs.master(self.job).map_err(|failure| self.elsewhere(&failure.message, None))?;
        }
        let Some(master) = self.master.clone() else { return Ok(()) };
        let mut all = logs.tasks(&master).ok_or_else(|| self.elsewhere(&self.nowhere("the logs"), None))?;
        if self.only == Some(None) || self.only.is_none() && self.is_over && all.is_empty() {
            all = vec![master];
        } else if let Some(Some(task)) = self.only {
            all.retain(|log| log.task == Some(task));
            if all.is_empty() && self.is_over {
                let help = format!("`yarnfit status {}` lists its tasks", self.job);
                return Err(Failure::new(format!("{} has started no {task}", self.job), help));
            }
        }
        // The list only grows, so those that are known come first.
        let new = all.into_iter().skip(self.cursors.len());
        self.cursors.extend(new.map(|log| Cursor { log, offsets: [0; FILES.len()] }));
        self.cursors.sort_by_key(|cursor| (cursor.log.attempt, cursor.log.task));
        Ok(())
    }

    /// Hands `sink` what is new. A line that has no end yet is kept back, unless this `is_last` time.
    pub fn read(&mut self, logs: &Logs, is_last: bool, sink: &mut Sink) -> io::Result<()> {
        self.unread.clear();
        for Cursor { log, offsets } in &mut self.cursors {
            let mut is_whole = true;
            for (name, offset) in FILES.iter().zip(offsets) {
                let Some(mut file) = logs.since(log, name, *offset) else {
                    is_whole = false;
                    continue;
                };
                *offset += pour(&mut file.bytes, is_last, &mut |text| sink(log, text))?;
                is_whole &= file.bytes.limit() == 0;
            }
            self.unread.extend((!is_whole).then(|| log.container.clone()));
        }
        Ok(())
    }

    /// Fails, with the command that may still find them, if logs of a job that is over could not be read.
    /// While it runs, a container may simply not have begun.
    pub fn check_whole(&self) -> Result<(), Failure> {
        match self.unread.as_slice() {
            [_, ..] if !self.is_over && self.unread.len() < self.cursors.len() => Ok(()),
            [] => Ok(()),
            [one] => Err(self.elsewhere(&self.nowhere(&format!("the logs of {one}")), Some(one))),
            many => {
                Err(self.elsewhere(&self.nowhere(&format!("the logs of {} containers", many.len())), None))
            }
        }
    }

    fn nowhere(&self, what: &str) -> String {
        format!("neither the nodes nor a log server gave {what} of {}", self.job)
    }

    fn elsewhere(&self, message: &str, container: Option<&str>) -> Failure {
        let narrower = container.map(|name| format!(" -containerId {name}")).unwrap_or_default();
        Failure::new(
            message,
            format!("if the cluster keeps logs, run: yarn logs -applicationId {}{narrower}", self.job),
        )
    }
}

/// Hands on whole lines, and returns how many bytes they had. A read that fails ends them early.
fn pour(
    bytes: &mut impl Read,
    is_last: bool,
    sink: &mut dyn FnMut(&str) -> io::Result<()>,
) -> io::Result<u64> {
    let (mut piece, mut poured) = (Vec::new(), 0);
    loop {
        let room = PIECE - piece.len() as u64;
        let is_full = bytes.take(room).read_to_end(&mut piece).is_ok_and(|read| read as u64 == room);
        let lines = memchr::memrchr2(b'\n', b'\r', &piece).map(|end| end + 1);
        let end = match (is_full, is_last) {
            (true, _) => lines.unwrap_or(piece.len()),
            (false, true) => piece.len(),
            (false, false) => lines.unwrap_or(0),
        };
        if end > 0 {
            sink(&String::from_utf8_lossy(&piece[..end]))?;
        }
        piece.drain(..end);
        poured += end as u64;
        if !is_full {
            return Ok(poured);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poured(text: &str, is_last: bool) -> (Vec<String>, u64) {
        let mut pieces = Vec::new();
        let mut sink = |piece: &str| {
            pieces.push(piece.to_owned());
            Ok(())
        };
        let count = pour(&mut text.as_bytes(), is_last, &mut sink).unwrap();
        (pieces, count)
    }

    #[test]
    fn half_a_line_waits_for_its_end_or_the_last_reading() {
        assert_eq!(poured("one\ntw", false), (vec!["one\n".to_owned()], 4));
        assert_eq!(poured("one\ntw", true), (vec!["one\ntw".to_owned()], 6));
    }

    #[test]
    fn a_long_file_is_cut_only_between_lines() {
        let text = "sixteen and more bytes\n".repeat(100_000);
        let (pieces, count) = poured(&text, false);
        assert!(pieces.len() > 1 && pieces.iter().all(|piece| piece.ends_with('\n')));
        assert_eq!((pieces.concat(), count), (text.clone(), text.len() as u64));
    }
}
