//! Prints a job's updates on a thread of its own, so that a reader that stalls holds up nothing else.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use super::{Input, Stream, Update};
use crate::diagnostic::printable;
use crate::launch::channel::Gaps;

/// How much output may wait to be printed before more is left out, in bytes.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
const CLEAR_LINE: &str = "\r\x1b[K";

/// When it is dropped, the rest is printed and then [`Input::Printed`] is sent.
pub struct Terminal {
    queue: mpsc::Sender<Update>,
    backlog: Arc<AtomicUsize>,
    gaps: Gaps,
}

impl Terminal {
    pub(super) fn open(keep_stdout_free: bool, post: mpsc::Sender<Input>) -> Self {
        let (queue, updates) = mpsc::channel();
        let backlog = Arc::new(AtomicUsize::new(0));
        let terminal = Self { queue, backlog: Arc::clone(&backlog), gaps: Gaps::default() };
        thread::spawn(move || {
            let mut printer = Printer { keep_stdout_free, shows_waiting_line: false };
            for update in updates {
                backlog.fetch_sub(weight(&update), Ordering::Relaxed);
                if let Err(error) = printer.print(update) {
                    let _ = post.send(Input::CutOff(format!("cannot print the job's output: {error}")));
                }
            }
            post.send(Input::Printed).is_ok()
        });
        terminal
    }

    pub fn show(&mut self, update: Update) {
        for update in self.gaps.admit(update, self.backlog.load(Ordering::Relaxed) < MAX_BACKLOG_BYTES) {
            self.backlog.fetch_add(weight(&update), Ordering::Relaxed);
            let _ = self.queue.send(update);
        }
    }
}

fn weight(update: &Update) -> usize {
    size_of::<Update>() + if let Update::Output(_, _, text) = update { text.len() } else { 0 }
}

struct Printer {
    keep_stdout_free: bool,
    shows_waiting_line: bool,
}

impl Printer {
    fn print(&mut self, update: Update) -> io::Result<()> {
        let mut stderr = io::stderr();
        if std::mem::take(&mut self.shows_waiting_line) {
            stderr.write_all(CLEAR_LINE.as_bytes())?;
        }
        let text = match update {
            Update::Output(task, Stream::Stdout, text) if !self.keep_stdout_free => {
                return io::stdout().write_all(tagged(task, &text).as_bytes());
            }
            Update::Output(task, _, text) => tagged(task, &text),
            Update::Skipped(task, bytes) => {
                format!("[{task}] ... {bytes} bytes skipped; the log files are whole\n")
            }
            Update::Waiting(Some(text)) if stderr.is_terminal() => {
                self.shows_waiting_line = true;
                let columns =
                    rustix::termios::tcgetwinsize(&stderr).map_or(0, |size| usize::from(size.ws_col));
                printable(&text).chars().take(columns.checked_sub(1).unwrap_or(79)).collect()
            }
            Update::Note(text) | Update::Waiting(Some(text)) => format!("{}\n", printable(&text)),
            Update::Waiting(None) | Update::Report(_) => return Ok(()),
        };
        stderr.write_all(text.as_bytes())
    }
}

/// Each line of `text` behind its task's name, and safe for a terminal: colours and cursor movements are
/// dropped, a carriage return ends a line, and other control characters are written as escapes.
pub fn tagged(task: impl std::fmt::Display, text: &str) -> String {
    let tag = format!("[{task}] ");
    let mut tagged = String::with_capacity(text.len() + tag.len());
    for line in text.lines().flat_map(|line| line.trim_matches('\r').split('\r')) {
        tagged.push_str(&tag);
        for piece in anstream::adapter::strip_str(line).flat_map(|piece| piece.split_inclusive('\t')) {
            let words = piece.trim_end_matches('\t');
            tagged.extend([&printable(words), &piece[words.len()..]]);
        }
        tagged.push('\n');
    }
    tagged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_tagged_and_none_can_drive_the_terminal() {
        let text = "a\tb\r\n\n\r10%\r20%\n\x1b[31mred\x1b[0m\x1b]0;title\x07\u{202e}\u{9b}é";
        assert_eq!(
            tagged("ps:1", text),
            "[ps:1] a\tb\n[ps:1] \n[ps:1] 10%\n[ps:1] 20%\n[ps:1] red\\u{202e}\\u{9b}é\n"
        );
    }
}
