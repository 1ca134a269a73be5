//! Answers as text: for people, JSON, SARIF, GitHub, Markdown and as a picture.

pub mod diagnostics;
pub mod diff;
pub mod escape;
pub mod fit;
pub mod show;
pub mod table;
