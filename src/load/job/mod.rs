//! Reads a job file of any format.

use std::fs;
use std::path::Path;

use crate::diagnostic::{Error, Failure, Origin, Span};
use crate::import::{Format, Listed, Project};
use crate::job::draft::{Draft, Key, Resolved};

/// The largest job file that we read, in bytes.
pub const MAX_JOB_BYTES: usize = 1 << 20;

/// The job in a file, or in standard input for `-`.
pub fn read(path: &Path) -> Result<Resolved, Error> {
    draft(path, directory(path))?.finish()
}

/// The directory that a job file's relative paths start from.
pub fn directory(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// What a job file says, for flags to be laid over. `prefix` is put before its relative paths.
pub fn draft(path: &Path, prefix: &Path) -> Result<Draft, Failure> {
    let bytes = super::read(path, "job file")?;
    let name = path.display().to_string();
    if bytes.len() > MAX_JOB_BYTES {
        let message = format!("the job file {name} is larger than the limit of {} MiB", MAX_JOB_BYTES >> 20);
        return Err(Failure::new(message, "check that this is the file you meant"));
    }
    let mut draft = Draft::new(prefix);
    if let Some(stem) = path.file_stem().filter(|&stem| stem != "-") {
        draft.set(
            Key::Name,
            &stem.to_string_lossy(),
            &Origin { key: "name".into(), span: Span::detached("JOB", &name) },
        );
    }
    Format::of(path, &bytes).read(&name, &bytes, &Directory(directory(path)), &mut draft);
    Ok(draft)
}

struct Directory<'a>(&'a Path);

impl Project for Directory<'_> {
    fn list(&self, path: &str) -> Option<Vec<Listed>> {
        let listed = |entry: fs::DirEntry| Listed {
            name: entry.file_name().to_string_lossy().into_owned(),
            is_directory: entry.path().is_dir(),
        };
        fs::read_dir(self.0.join(path)).ok()?.map(|entry| entry.ok().map(listed)).collect()
    }
}
