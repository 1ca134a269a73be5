//! Diagnostics and assumptions.

use crate::diagnostic::{Assumption, Diagnostic};

/// Diagnostics with their source lines, styled for `anstream`.
pub fn human(_diagnostics: &[Diagnostic]) -> String {
    todo!()
}

/// Diagnostics as a JSON array.
pub fn json(_diagnostics: &[Diagnostic]) -> serde_json::Value {
    todo!()
}

/// The lines that list assumptions; empty if there are none.
pub fn assumptions(_assumptions: &[Assumption]) -> String {
    todo!()
}
