//! A path on one of Hadoop's file systems.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `hdfs://nn:8020/user/ann`. As in Hadoop, and unlike in a URL, `%`, `?` and spaces stand for themselves.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    /// In lower case.
    pub scheme: String,
    /// A NameNode's `host:port`, a name service, or nothing.
    pub authority: String,
    /// Absolute, with no `/` at its end unless it is the root.
    pub path: String,
}

impl Location {
    /// `None` if `text` is a plain path. One with no authority takes that of `default`, on the same scheme.
    pub fn parse(text: &str, default: Option<&Self>) -> Option<Self> {
        let (scheme, rest) = text.split_once(":/")?;
        let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let scheme = is_scheme.then(|| scheme.to_ascii_lowercase())?;
        let (authority, path) =
            rest.strip_prefix('/').map_or(("", rest), |rest| rest.split_once('/').unwrap_or((rest, "")));
        let authority = match default {
            Some(default) if authority.is_empty() && default.scheme == scheme => &default.authority,
            _ => authority,
        };
        Some(Self { scheme, authority: authority.to_owned(), path: "/".to_owned() }.join(path))
    }

    /// A path on this machine's disks.
    pub fn on_disk(path: &str) -> Self {
        Self { scheme: "file".to_owned(), authority: String::new(), path: "/".to_owned() }.join(path)
    }

    /// `path` as seen from here, on the same file system.
    pub fn join(&self, path: &str) -> Self {
        let start = if path.starts_with('/') { "" } else { &self.path };
        let mut names = Vec::new();
        for name in start.split('/').chain(path.split('/')) {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()),
                _ => names.push(name),
            }
        }
        Self { path: format!("/{}", names.join("/")), ..self.clone() }
    }

    /// The last component.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Whether it is on a disk that this machine has mounted.
    pub fn is_on_disk(&self) -> bool {
        self.scheme == "file"
    }
}

/// A path on disk is shown plain, as programs take it.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_on_disk() {
            write!(f, "{}://{}", self.scheme, self.authority)?;
        }
        f.write_str(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locations_read_as_hadoop_reads_them() {
        let default = Location::parse("hdfs://nn:8020", None);
        let read = |text| Location::parse(text, default.as_ref()).map(|location| location.to_string());
        assert_eq!(read("HDFS:///a b/50%/"), Some("hdfs://nn:8020/a b/50%".to_owned()));
        assert_eq!(read("hdfs:/a/./b/../c"), Some("hdfs://nn:8020/a/c".to_owned()));
        assert_eq!(read("viewfs://other"), Some("viewfs://other/".to_owned()));
        assert_eq!(read("file:///mnt/x"), Some("/mnt/x".to_owned()));
        assert_eq!(read("/runs/12:/x"), None);
    }
}
