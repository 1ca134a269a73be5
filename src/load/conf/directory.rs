//! The files that a configuration may refer to: those inside its conf directory.

use std::path::{Component, Path, PathBuf};

use url::Url;

use crate::conf::{Files, Referenced};
use crate::load::read_capped;

/// A conf directory on this machine, spelt as the user spelt it.
#[derive(Debug)]
pub struct Directory(pub PathBuf);

impl Files for Directory {
    fn read(&self, reference: &str) -> Referenced {
        self.read_inside(reference).unwrap_or(Referenced::Elsewhere)
    }
}

impl Directory {
    /// `None` unless the reference stays inside the directory, with every link followed.
    fn read_inside(&self, reference: &str) -> Option<Referenced> {
        let root = self.0.join(".").canonicalize().ok()?;
        let path = root.join(match Url::parse(reference) {
            Ok(url) if url.scheme() == "file" => url.to_file_path().ok()?,
            Ok(_) => return None,
            Err(_) => reference.into(),
        });
        let (existing, real) = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)))?;
        let inside = real.strip_prefix(&root).ok()?;
        if existing != path {
            // A link that leads nowhere here may lead somewhere on the ResourceManager's machine.
            let absent = path.strip_prefix(existing).ok()?;
            let may_leave = absent.components().any(|part| part == Component::ParentDir)
                || existing.join(absent.components().next()?).is_symlink();
            return (!may_leave).then_some(Referenced::Missing);
        }
        let name = self.0.join(inside).display().to_string();
        Some(Referenced::Found { name, bytes: content(&real)? })
    }
}

/// A folder or a pipe counts as an empty file, which no reader accepts.
fn content(path: &Path) -> Option<Vec<u8>> {
    if path.is_file() { read_capped(path).ok() } else { Some(Vec::new()) }
}
