//! Puts a job's attachments where its tasks find them. As on a node, there is one copy, made when the job is
//! submitted, and each working directory has links to it.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::DEFAULT_OUTPUT;
use crate::diagnostic::Failure;
use crate::job::{Attachment, Job};

const ATTACHMENTS: &str = "attachments";

/// A directory that only this user can enter.
pub fn scratch() -> io::Result<TempDir> {
    let scratch =
        tempfile::Builder::new().prefix("yarnfit-").permissions(Permissions::from_mode(0o700)).tempdir()?;
    fs::create_dir(scratch.path().join(ATTACHMENTS))?;
    Ok(scratch)
}

/// Removes a scratch directory, with the read-only directories that an archive or a task put there.
pub fn remove(scratch: &Path) {
    if fs::remove_dir_all(scratch).is_err() {
        for entry in WalkDir::new(scratch).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
            let _ = fs::set_permissions(entry.path(), Permissions::from_mode(0o700));
        }
        let _ = fs::remove_dir_all(scratch);
    }
}

/// The path that a path or a `file:` URL names. `None` for any other URL.
pub fn local_path(place: &str) -> Option<PathBuf> {
    match place.strip_prefix("file://") {
        Some(path) => Some(path.into()),
        None => (!place.contains("://")).then(|| place.into()),
    }
}

/// Copies the job's files into `scratch`, and unpacks its archives there.
pub fn gather(job: &Job, scratch: &Path) -> Result<(), Failure> {
    let bring = |attachment: &Attachment, how: &dyn Fn(&Path, &Path) -> io::Result<()>| {
        let cannot =
            |why: String, help| Failure::new(format!("cannot attach {}: {why}", attachment.source), help);
        let source = local_path(&attachment.source).ok_or_else(|| {
            cannot("--local reads only this machine's files".to_owned(), "attach a local copy")
        })?;
        how(&source, &scratch.join(ATTACHMENTS).join(&attachment.name)).map_err(|error| {
            cannot(error.to_string(), "check the file, and the space that is left in $TMPDIR")
        })
    };
    job.files.iter().try_for_each(|file| bring(file, &|source, target| copy(source, target, scratch)))?;
    job.archives.iter().try_for_each(|archive| bring(archive, &unpack))
}

/// Makes the working directory of one container.
pub fn working_directory(scratch: &Path, container: &str) -> io::Result<PathBuf> {
    let directory = scratch.join(container);
    fs::create_dir(&directory)?;
    for attachment in fs::read_dir(scratch.join(ATTACHMENTS))? {
        let attachment = attachment?;
        symlink(attachment.path(), directory.join(attachment.file_name()))?;
    }
    Ok(directory)
}

fn copy(source: &Path, target: &Path, scratch: &Path) -> io::Result<()> {
    // A directory may hold the output of earlier runs, or the very place that it is copied to.
    let is_ours = |name: &OsStr| name == DEFAULT_OUTPUT || Some(name) == scratch.file_name();
    let source = source.canonicalize()?;
    let mut entries = WalkDir::new(&source).into_iter();
    while let Some(entry) = entries.next().transpose()? {
        let (path, kind) = (entry.path(), entry.file_type());
        let copy: PathBuf = target.iter().chain(path.iter().skip(source.iter().count())).collect();
        if kind.is_dir() && entry.depth() > 0 && is_ours(entry.file_name()) {
            entries.skip_current_dir();
        } else if kind.is_dir() {
            fs::create_dir(copy)?;
        } else if kind.is_symlink() {
            symlink(fs::read_link(path)?, copy)?;
        } else if kind.is_file() {
            fs::copy(path, &copy)?;
            // The mode that YARN gives every file.
            fs::set_permissions(copy, Permissions::from_mode(0o500))?;
        }
    }
    Ok(())
}

/// Goes by the suffix, as YARN does. Both libraries keep every entry inside `target`.
fn unpack(source: &Path, target: &Path) -> io::Result<()> {
    let name = source.to_string_lossy().to_lowercase();
    let is = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    let file = io::BufReader::new(File::open(source)?);
    fs::create_dir(target)?;
    if is(&[".zip", ".jar"]) {
        Ok(zip::ZipArchive::new(file)?.extract(target)?)
    } else if is(&[".tar.gz", ".tgz"]) {
        tar::Archive::new(MultiGzDecoder::new(file)).unpack(target)
    } else if is(&[".tar"]) {
        tar::Archive::new(file).unpack(target)
    } else {
        Err(io::Error::other("an archive's name must end in .zip, .jar, .tar, .tar.gz or .tgz"))
    }
}
