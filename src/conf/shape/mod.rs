//! The shapes that scheduler settings come in: Hadoop's XML, `key=value` lines, and JSON.

mod foreign;
mod json;
mod lines;
#[cfg(test)]
mod tests;

use super::{ConfSet, Document, Files, decode};
use crate::diagnostic::Findings;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Xml,
    Json,
    Lines,
}

impl Shape {
    /// A file that is named as XML is held to that, since Hadoop would be.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        if name.ends_with(".xml") {
            return Self::Xml;
        }
        match bytes.iter().find(|byte| byte.is_ascii_graphic()) {
            Some(b'<') | None => Self::Xml,
            Some(b'[' | b'{') => Self::Json,
            Some(_) => Self::Lines,
        }
    }
}

impl ConfSet {
    /// Reads scheduler settings: Hadoop's XML, Ambari's `key=value` lines, EMR's classifications, which may
    /// bring site settings too, or what `/ws/v1/cluster/scheduler-conf` replies.
    pub fn read(name: &str, bytes: &[u8], files: &dyn Files) -> Self {
        let text = || {
            let mut findings = Findings::default();
            Document::new(decode(name, bytes, &mut findings), findings)
        };
        let mut set = match Shape::of(name, bytes) {
            Shape::Xml => Self::new(Document::from_xml(name, bytes, files)),
            Shape::Json => json::read(text()),
            Shape::Lines => Self::new(lines::read(text())),
        };
        foreign::tell_apart(std::sync::Arc::make_mut(&mut set.scheduler));
        set
    }
}
