//! Puts a job's files where nodes can fetch them: on HDFS, or on a disk that they all share.

mod area;
mod cache;
mod content;
mod payload;
mod store;

pub use area::Area;
pub use cache::LIFETIME;
pub use payload::{BINARY, Layout, Payload, SMALL, Shipment};

/// Whether a character would not stand for itself in YARN's launch script, which puts names and values
/// between double quotes, replaces `{{NAME}}` and `<LOG_DIR>`, and escapes nothing.
pub fn is_special_to_yarn(character: char) -> bool {
    character.is_control() || "\"$`\\{}<".contains(character)
}
