//! Files, directories and archives for the tasks, as `path#name`.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A file, directory or archive for the tasks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// A local path, already resolved against the job file's directory, or a URL such as `hdfs:///data/x`.
    pub source: String,
    /// Its name in the working directory: one path component.
    pub name: String,
}

impl Attachment {
    /// Reads `path` or `path#name`. A relative path is taken from `directory`.
    pub fn parse(text: &str, directory: &Path) -> Result<Self, String> {
        match text.rsplit_once('#') {
            Some((source, name)) => Self::new(source, Some(name), directory),
            None => Self::new(text, None, directory),
        }
    }

    /// `source` under `name`, or else under the last part of its path.
    pub fn new(source: &str, name: Option<&str>, directory: &Path) -> Result<Self, String> {
        let name = name.unwrap_or_else(|| last_part(source));
        if source.is_empty() {
            return Err("the path of a file or archive is empty".to_owned());
        }
        if matches!(name, "" | "." | "..") || name.contains('/') {
            return Err(format!("`{source}` cannot appear in the working directory under the name `{name}`"));
        }
        let source =
            if is_url(source) { source.into() } else { directory.join(source).display().to_string() };
        Ok(Self { source, name: name.to_owned() })
    }

    /// Whether it is already on a file system of the cluster.
    pub fn is_url(&self) -> bool {
        is_url(&self.source)
    }
}

/// As [`Attachment::parse`] reads it.
impl fmt::Display for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name == last_part(&self.source) && !self.source.contains('#') {
            f.write_str(&self.source)
        } else {
            write!(f, "{}#{}", self.source, self.name)
        }
    }
}

fn last_part(source: &str) -> &str {
    source.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Hadoop also writes a URL with no host as `hdfs:/data`.
fn is_url(source: &str) -> bool {
    source.split_once(":/").is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_the_last_part_unless_one_is_given() {
        for (text, source, name) in [
            ("train.py", "jobs/train.py", "train.py"),
            ("../model/", "jobs/../model/", "model"),
            ("/opt/venv.tgz#env", "/opt/venv.tgz", "env"),
            ("hdfs:///data/x.zip", "hdfs:///data/x.zip", "x.zip"),
            ("run#1/a.py#a.py", "jobs/run#1/a.py", "a.py"),
        ] {
            let attachment = Attachment::parse(text, Path::new("jobs")).unwrap();
            assert_eq!((&*attachment.source, &*attachment.name), (source, name));
            assert_eq!(Attachment::parse(&attachment.to_string(), Path::new("")), Ok(attachment));
        }
    }

    #[test]
    fn a_name_stays_inside_the_working_directory() {
        for text in ["", ".", "/", "a/..", "a#", "#a", "a#..", "a#../b", "a#/etc/b"] {
            assert!(Attachment::parse(text, Path::new("")).is_err(), "{text}");
        }
    }
}
