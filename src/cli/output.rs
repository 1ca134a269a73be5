//! Writes results to stdout and everything else to stderr. A closed pipe is not an error.

use std::ffi::OsString;
use std::io::{self, Write};

use clap::ValueEnum;
use serde_json::json;

use super::Exit;
use crate::diagnostic::{Error, Failure, printable};
use crate::report;

/// The formats that every reporting command has.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Human,
    /// Exactly one JSON document
    Json,
}

impl Format {
    /// Prints a result in this format, making only that one.
    pub fn print<J: serde::Serialize>(
        self,
        human: impl FnOnce() -> String,
        json: impl FnOnce() -> J,
    ) -> Result<(), Failure> {
        match self {
            Self::Human => print(&human()),
            Self::Json => print_json(&json()),
        }
    }
}

/// Prints a result. Styles are kept only on a terminal.
pub fn print(text: &str) -> Result<(), Failure> {
    written(anstream::stdout().write_all(text.as_bytes()))
}

/// Prints a result as one JSON document.
pub fn print_json(document: &impl serde::Serialize) -> Result<(), Failure> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let result = serde_json::to_writer_pretty(&mut out, document).map_err(io::Error::from);
    written(result.and_then(|()| writeln!(out)).and_then(|()| out.flush()))
}

/// Prints progress or a complaint on stderr.
pub fn tell(text: &str) {
    // With stderr gone there is nowhere left to say so.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

fn written(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the result: {error}"), "check where standard output goes"))
        }
        _ => Ok(()),
    }
}

/// Whether JSON was asked for. This looks at the words themselves, so that it holds when they do not parse.
pub fn wants_json(words: &[OsString]) -> bool {
    let ours = words.split(|word| word == "--").next().unwrap_or_default();
    ours.iter().any(|word| word == "--format=json")
        || ours.windows(2).any(|pair| pair == ["--format", "json"])
}

/// Reports why there is no answer.
pub fn fail(error: &Error, json: bool) -> Exit {
    let (text, document) = match error {
        Error::Failed(Failure { message, help }) => (
            format!("error: {}\n  = help: {}\n", printable(message), printable(help)),
            json!({ "error": message, "help": help }),
        ),
        Error::Invalid(diagnostics) => (
            report::diagnostics::human(diagnostics),
            json!({ "error": error.to_string(), "diagnostics": report::diagnostics::json(diagnostics) }),
        ),
    };
    if !json || print_json(&document).is_err() {
        tell(&text);
    }
    Exit::NoAnswer
}

/// Prints help, the version, or what is wrong with the arguments.
pub fn usage(error: &clap::Error, json: bool) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Yes;
    }
    if json {
        let _ = print_json(
            &json!({ "error": error.render().to_string().trim_start_matches("error: ").trim_end() }),
        );
    }
    Exit::NoAnswer
}
