//! Replaces a file's content at one stroke.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};

use crate::diagnostic::Failure;

/// Linux's limit on a list of extended attributes, and on one of them.
const ATTRIBUTE_BYTES: usize = 64 << 10;

/// Replaces the file at `path`, which must still hold `old`, with `new`.
///
/// A reader sees all of one or all of the other. Mode, owner and extended attributes stay, and so does a
/// symbolic link: the file that it leads to is replaced.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<(), Failure> {
    try_replace(path, old, new).map_err(|error| {
        let help =
            "the file is unchanged; run again as its owner, with the right to write to it and its directory";
        Failure::new(format!("cannot write {}: {error}", path.display()), help)
    })
}

fn try_replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    let directory =
        path.parent().filter(|_| path.is_file()).ok_or(io::Error::other("it is not a plain file"))?;
    // A rename would also replace a file that its mode protects.
    let original = OpenOptions::new().write(true).open(&path)?;
    // Held to the end, so that of two runs at once the second sees the first one's change.
    original.lock()?;
    let metadata = original.metadata()?;
    let mut copy = tempfile::Builder::new().prefix(".yarnfit-").tempfile_in(directory)?;
    copy.write_all(new)?;
    fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()))?;
    copy.as_file().set_permissions(metadata.permissions())?;
    copy_attributes(&original, copy.as_file());
    copy.as_file().sync_all()?;
    if fs::read(&path)? != old {
        return Err(io::Error::other("something else has changed it meanwhile"));
    }
    copy.persist(&path)?;
    Ok(())
}

/// ACLs and security labels. Some file systems have none, and some attributes only root may set.
fn copy_attributes(from: &File, to: &File) {
    let (mut names, mut value) = (vec![0; ATTRIBUTE_BYTES], vec![0; ATTRIBUTE_BYTES]);
    let length = flistxattr(from, &mut names[..]).unwrap_or(0);
    for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(length) = fgetxattr(from, name, &mut value[..]) {
            let _ = fsetxattr(to, name, &value[..length], XattrFlags::empty());
        }
    }
}
