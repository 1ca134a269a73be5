//! Diagnostics and assumptions: for people, as JSON, as SARIF and as GitHub annotations.

mod excerpt;
mod github;
mod human;
mod json;
mod sarif;
mod validation;

pub use github::github;
pub use human::{MAX_REPEATS, assumptions, human};
pub use json::{Json, json};
pub use sarif::sarif;
pub use validation::{Outcome, Validation};

use crate::diagnostic::Diagnostic;

/// The message, the other places and the fix as lines of plain text, for formats with one text a result.
fn full_text(diagnostic: &Diagnostic) -> String {
    let related = diagnostic.related.iter().map(|label| format!("{}: {}", label.span, label.text));
    let help = diagnostic.help.iter().map(|help| format!("help: {help}"));
    let lines = std::iter::once(diagnostic.message.clone()).chain(related).chain(help);
    lines.map(|line| crate::diagnostic::printable(&line).into_owned()).collect::<Vec<_>>().join("\n")
}
