//! A task's output goes whole to its log files, and from there, as far as it can be kept up with, to the master.
//!
//! One thread copies each pipe to its file and waits for nothing else, so no reader can slow the task. The task
//! is not given the file itself, because `echo > /dev/stderr` would then empty it.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use crate::launch::channel::{Request, Sender, Stream};

/// The most that one message carries. A longer line is split.
const CHUNK_BYTES: u64 = 32 << 10;
/// The pause after a full message, which keeps one stream to 4 MiB/s.
const PAUSE: Duration = Duration::from_millis(8);
/// How far the stream may fall behind the file before it skips ahead.
const MAX_LAG_BYTES: u64 = 1 << 20;
/// How long the end of the output is waited for, once the task's processes are gone.
const DRAIN_TIME: Duration = Duration::from_secs(3);
/// How much of stderr is kept for the report of a failure.
const TAIL_LINES: usize = 20;
const TAIL_BYTES: u64 = 8 << 10;

pub struct Capture {
    stderr: PathBuf,
    /// Closed when all has been sent.
    done: Receiver<()>,
}

impl Capture {
    /// Returns the task's stdout and stderr too.
    pub fn start(logs: &Path, master: &Sender) -> io::Result<(Self, PipeWriter, PipeWriter)> {
        let (busy, done) = mpsc::channel();
        let open = |stream: Stream| {
            let file =
                File::options().create(true).read(true).append(true).open(logs.join(stream.file_name()))?;
            let (pipe, writer) = io::pipe()?;
            let (grown, growth) = mpsc::sync_channel(1);
            let mut tail = Tail {
                offset: file.metadata()?.len(),
                file: file.try_clone()?,
                stream,
                master: master.clone(),
            };
            let (master, busy) = (master.clone(), busy.clone());
            thread::Builder::new().spawn(move || copy(pipe, file, &grown, &master))?;
            thread::Builder::new().spawn(move || (tail.follow(&growth), drop(busy)))?;
            io::Result::Ok(writer)
        };
        let (stdout, stderr) = (open(Stream::Stdout)?, open(Stream::Stderr)?);
        Ok((Self { stderr: logs.join(Stream::Stderr.file_name()), done }, stdout, stderr))
    }

    /// Waits for the rest of the output to be written and sent. Returns the last lines of stderr.
    pub fn finish(self) -> Vec<String> {
        let _ = self.done.recv_timeout(DRAIN_TIME);
        last_lines(&self.stderr).unwrap_or_default()
    }
}

/// The last lines of a log file, without those that are blank.
pub fn last_lines(path: &Path) -> io::Result<Vec<String>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    let bytes = read(&file, length.saturating_sub(TAIL_BYTES), length)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    Ok(lines[lines.len().saturating_sub(TAIL_LINES)..].iter().map(|&line| line.to_owned()).collect())
}

fn copy(mut pipe: PipeReader, mut file: File, grown: &SyncSender<()>, master: &Sender) {
    let mut buffer = vec![0; 64 << 10];
    let mut has_complained = false;
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        // A full disk must not stop the training.
        if let Err(error) = file.write_all(&buffer[..length])
            && !std::mem::replace(&mut has_complained, true)
        {
            master
                .tell(&Request::Note(format!("output is being lost, as its log cannot be written: {error}")));
        }
        let _ = grown.try_send(());
    }
}

/// Sends a log file as it grows.
struct Tail {
    file: File,
    offset: u64,
    stream: Stream,
    master: Sender,
}

impl Tail {
    fn follow(&mut self, growth: &Receiver<()>) -> io::Result<()> {
        let mut is_whole = false;
        while !is_whole {
            is_whole = growth.recv().is_err();
            while self.send_chunk(is_whole)? {
                if !is_whole {
                    is_whole = pause(growth);
                }
            }
        }
        Ok(())
    }

    /// Sends the next whole lines. Returns whether there is more than fitted.
    fn send_chunk(&mut self, is_whole: bool) -> io::Result<bool> {
        let length = self.file.metadata()?.len();
        if length.saturating_sub(self.offset) > MAX_LAG_BYTES {
            self.skip_to(length - MAX_LAG_BYTES / 8)?;
        }
        let mut chunk = read(&self.file, self.offset, length.min(self.offset + CHUNK_BYTES))?;
        let is_full = chunk.len() as u64 == CHUNK_BYTES;
        // A progress bar ends its lines with a carriage return. One at the very end may be half of CRLF.
        match memchr::memrchr2(b'\n', b'\r', chunk.strip_suffix(b"\r").unwrap_or(&chunk)) {
            _ if is_whole && !is_full => {}
            Some(end) => chunk.truncate(end + 1),
            None if is_full => {}
            None => chunk.clear(),
        }
        if !chunk.is_empty() {
            self.offset += chunk.len() as u64;
            self.master.send(&Request::Output(self.stream, String::from_utf8_lossy(&chunk).into_owned()))?;
        }
        Ok(is_full)
    }

    /// Goes on with the first line that starts after `place`.
    fn skip_to(&mut self, place: u64) -> io::Result<()> {
        let ahead = read(&self.file, place, place + CHUNK_BYTES)?;
        let start = place + memchr::memchr(b'\n', &ahead).map_or(0, |end| end as u64 + 1);
        self.master.send(&Request::Skipped(start - self.offset))?;
        self.offset = start;
        Ok(())
    }
}

/// Waits for [`PAUSE`]. Returns whether the file is whole.
fn pause(growth: &Receiver<()>) -> bool {
    thread::sleep(PAUSE);
    growth.recv_timeout(Duration::ZERO) == Err(RecvTimeoutError::Disconnected)
}

fn read(file: &File, from: u64, to: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; to.saturating_sub(from) as usize];
    file.read_exact_at(&mut bytes, from)?;
    Ok(bytes)
}
