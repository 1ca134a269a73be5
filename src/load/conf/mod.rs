//! Finds and reads a conf directory.

mod directory;
mod write;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::conf::{ConfSet, Document, Files, NoFiles};
use crate::diagnostic::Failure;
use directory::Directory;
pub use write::replace;

/// What Hadoop calls the scheduler's file.
pub const SCHEDULER_FILE: &str = "capacity-scheduler.xml";

/// What was found where a configuration was looked for.
#[derive(Debug)]
pub struct Found {
    /// The files. `files.scheduler` is an empty document unless `has_scheduler`.
    pub files: ConfSet,
    /// Whether there is a scheduler file.
    pub has_scheduler: bool,
    /// Whether the user named the scheduler file itself, not a directory.
    pub named_file: bool,
}

/// Reads a scheduler file and the site files beside it, a conf directory, or standard input for `-`.
pub fn read(path: &Path) -> Result<Found, Failure> {
    let named_file = !path.is_dir();
    let scheduler = scheduler_path(path);
    let has_scheduler = named_file || scheduler.exists();
    let files = if has_scheduler {
        with_scheduler(&scheduler, &super::read(&scheduler, "scheduler file")?)?
    } else {
        let nothing = Document::from_pairs::<&str, &str>(&name_of(&scheduler), []);
        with_sites(ConfSet::new(nothing), &scheduler)?
    };
    Ok(Found { files, has_scheduler, named_file })
}

/// The configuration that there would be if the scheduler file at `path` held `bytes`.
pub fn with_scheduler(path: &Path, bytes: &[u8]) -> Result<ConfSet, Failure> {
    with_sites(ConfSet::read(&name_of(path), bytes, &*files_beside(path)), path)
}

/// The scheduler file that a file or a conf directory stands for.
pub fn scheduler_path(conf: &Path) -> PathBuf {
    if conf.is_dir() { conf.join(SCHEDULER_FILE) } else { conf.to_owned() }
}

/// Reads one site file, with what it includes from its own directory.
pub fn read_site(path: &Path) -> Result<Arc<Document>, Failure> {
    let bytes = super::read(path, "site file")?;
    Ok(Arc::new(Document::from_xml(&name_of(path), &bytes, &*files_beside(path))))
}

/// The conf directory that Hadoop's own commands would use on this machine, if there is one.
///
/// One that a variable names outright is given even if it is missing, so that reading it says so.
pub fn default_directory() -> Option<PathBuf> {
    let installed = || {
        let places =
            [variable("HADOOP_HOME").map(|home| home.join("etc/hadoop")), Some("/etc/hadoop/conf".into())];
        places.into_iter().flatten().find(|place| place.is_dir())
    };
    variable("YARN_CONF_DIR").or_else(|| variable("HADOOP_CONF_DIR")).or_else(installed)
}

/// The release of the jars in `$HADOOP_HOME`, such as `3.4.1`.
pub fn installed_release() -> Option<String> {
    let home = variable("HADOOP_HOME")?;
    // Apache's tarball keeps the jar in the first place, and vendors' packages in the second.
    let entries = [home.join("share/hadoop/common"), home].into_iter().flat_map(std::fs::read_dir).flatten();
    let release = |name: &str| {
        let release = name.strip_prefix("hadoop-common-")?.strip_suffix(".jar")?;
        let is_main_jar = release.starts_with(|c: char| c.is_ascii_digit()) && !release.ends_with("tests");
        is_main_jar.then(|| release.to_owned())
    };
    entries.flatten().filter_map(|entry| release(entry.file_name().to_str()?)).max()
}

fn with_sites(mut set: ConfSet, scheduler: &Path) -> Result<ConfSet, Failure> {
    let Some(directory) = directory_of(scheduler) else { return Ok(set) };
    for (slot, name) in [
        (&mut set.core_site, "core-site.xml"),
        (&mut set.hdfs_site, "hdfs-site.xml"),
        (&mut set.yarn_site, "yarn-site.xml"),
        (&mut set.resource_types, "resource-types.xml"),
    ] {
        let path = directory.join(name);
        if slot.is_none() && path.exists() {
            *slot = Some(read_site(&path)?);
        }
    }
    Ok(ConfSet { files: files_beside(scheduler), ..set })
}

fn files_beside(file: &Path) -> Arc<dyn Files> {
    match directory_of(file) {
        Some(directory) => Arc::new(Directory(directory.to_owned())),
        None => Arc::new(NoFiles),
    }
}

/// Standard input and pipes, such as a shell's `<(git show ...)`, stand in no conf directory.
fn directory_of(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| file != Path::new("-") && (file.is_file() || !file.exists()))
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
