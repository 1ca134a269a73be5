//! Finds what a task wrote to its working directory, which is thrown away with its container.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// How many names are reported.
const MAX_NAMES: usize = 10;
/// How many entries of one attached directory are looked at. One with more is taken to be input.
const MAX_ENTRIES: usize = 2000;
/// What is no loss: Python's byte code, and the container's own place for temporary files.
const DISPOSABLE: [&str; 2] = ["__pycache__", "tmp"];

/// The entries of the working directory, each with those just below it.
pub struct Listing(Vec<(PathBuf, Option<BTreeSet<PathBuf>>)>);

impl Listing {
    pub fn now() -> Self {
        let inside = |path: &Path| {
            let entries: BTreeSet<_> = entries(path).take(MAX_ENTRIES).collect();
            (entries.len() < MAX_ENTRIES).then_some(entries)
        };
        Self(entries(Path::new(".")).map(|path| (path.clone(), inside(&path))).collect())
    }

    /// The names that are new since this listing was made. A directory's ends in a slash.
    pub fn added(&self) -> Vec<String> {
        let top = entries(Path::new(".")).filter(|path| self.0.iter().all(|(old, _)| old != path));
        let below = self.0.iter().filter_map(|(path, inside)| Some((path, inside.as_ref()?)));
        let below = below.flat_map(|(path, inside)| entries(path).filter(|path| !inside.contains(path)));
        let mut added = top.chain(below);
        let mut names: Vec<_> = added.by_ref().take(MAX_NAMES).map(|path| name(&path)).collect();
        names.sort();
        names.extend(Some(added.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
        names
    }
}

fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(directory).min_depth(1).max_depth(1).into_iter().flatten();
    entries
        .filter(|entry| DISPOSABLE.iter().all(|name| entry.file_name() != *name))
        .map(|entry| entry.into_path())
}

fn name(path: &Path) -> String {
    format!("{}{}", path.strip_prefix(".").unwrap_or(path).display(), if path.is_dir() { "/" } else { "" })
}
