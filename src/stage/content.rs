//! Local files as the bytes that are uploaded, and the digest that names them.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// Below this many bytes, reading costs less than remembering.
const WORTH_REMEMBERING: u64 = 1 << 20;
/// A file that changed this many seconds ago could change again with no new time stamp.
const SETTLED_SECONDS: i64 = 2;

/// One upload: a file as it is, or files packed as a tar archive.
#[derive(Debug, Default)]
pub struct Content {
    members: Vec<Member>,
    is_packed: bool,
}

#[derive(Debug)]
struct Member {
    source: PathBuf,
    /// Its path in the archive.
    name: PathBuf,
    metadata: Metadata,
}

impl Content {
    /// A regular file, as it is.
    pub fn file(source: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(source)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // Better to fail here, where the caller knows which file it is.
        File::open(source)?;
        Ok(Self {
            members: vec![Member { source: source.to_owned(), name: PathBuf::new(), metadata }],
            is_packed: false,
        })
    }

    /// An archive that holds a file or a directory under `name`. Symbolic links below `source` are kept;
    /// sockets, pipes and devices are left out.
    pub fn packed(source: &Path, name: &str) -> io::Result<Self> {
        let source = source.canonicalize()?;
        let mut members = Vec::new();
        for entry in WalkDir::new(&source).sort_by_file_name() {
            let entry = entry?;
            let metadata = fs::symlink_metadata(entry.path())?;
            if metadata.is_file() || metadata.is_dir() || metadata.is_symlink() {
                let below = entry.path().strip_prefix(&source).map_err(io::Error::other)?;
                let name = Path::new(name).components().chain(below.components()).collect();
                members.push(Member { source: entry.into_path(), name, metadata });
            }
        }
        if members.is_empty() {
            return Err(io::Error::other("it is neither a regular file nor a directory"));
        }
        Ok(Self { members, is_packed: true })
    }

    /// Adds the members of another archive.
    pub fn merge(&mut self, other: Self) {
        self.members.extend(other.members);
        self.is_packed = true;
    }

    /// Whether it has no members.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// About how many bytes are written.
    pub fn size(&self) -> u64 {
        const HEADER: u64 = 512;
        let size = |member: &Member| if member.metadata.is_file() { member.metadata.len() } else { 0 };
        let padded = |size: u64| if self.is_packed { HEADER + size.next_multiple_of(HEADER) } else { size };
        self.members.iter().map(size).map(padded).fold(0, u64::saturating_add)
    }

    /// Writes the bytes, and gives their digest. Owners and times are not among them.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<String> {
        let mut out = Hashing(Sha256::new(), out);
        if self.is_packed {
            let mut archive = tar::Builder::new(&mut out);
            archive.mode(tar::HeaderMode::Deterministic);
            archive.follow_symlinks(false);
            archive.sparse(false);
            for Member { source, name, .. } in &self.members {
                let named = |error: io::Error| io::Error::other(format!("{}: {error}", source.display()));
                archive.append_path_with_name(source, name).map_err(named)?;
            }
            archive.finish()?;
        } else {
            for member in &self.members {
                io::copy(&mut io::BufReader::with_capacity(1 << 20, File::open(&member.source)?), &mut out)?;
            }
        }
        Ok(hex(out.0))
    }

    /// The digest of the bytes. That of large content is remembered in the folder `memory`, and holds
    /// while no member's inode has changed.
    pub fn digest(&self, memory: Option<&Path>) -> io::Result<String> {
        let first = self.members.first().filter(|_| self.size() >= WORTH_REMEMBERING);
        let Some((memory, first)) = memory.zip(first) else { return self.write(&mut io::sink()) };
        let note = memory.join(hex(Sha256::new_with_prefix(first.source.as_os_str().as_encoded_bytes())));
        let fingerprint = self.fingerprint();
        let noted = fs::read_to_string(&note).unwrap_or_default();
        if let Some(digest) = noted.strip_prefix(&fingerprint).and_then(|rest| rest.strip_suffix('\n')) {
            return Ok(digest.to_owned());
        }
        let now = (super::store::millis(SystemTime::now()) / 1000).cast_signed();
        let digest = self.write(&mut io::sink())?;
        if self.members.iter().all(|member| now - member.metadata.ctime() > SETTLED_SECONDS) {
            // Without the note the next launch only takes longer.
            let _ =
                fs::create_dir_all(memory).and_then(|()| fs::write(note, format!("{fingerprint}{digest}\n")));
        }
        Ok(digest)
    }

    fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for Member { name, metadata: file, .. } in &self.members {
            let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
            hash.update(format!("{name:?} {} {} {} {times:?}\n", file.dev(), file.ino(), file.len()));
        }
        hex(hash)
    }
}

/// 160 bits of it, which keeps paths short.
fn hex(hash: Sha256) -> String {
    hash.finalize().iter().take(20).map(|byte| format!("{byte:02x}")).collect()
}

struct Hashing<'a>(Sha256, &'a mut dyn Write);

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write_all(bytes)?;
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn tree(text: &str) -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("empty")).unwrap();
        fs::write(dir.path().join("a $b.py"), text).unwrap();
        symlink("a $b.py", dir.path().join("link")).unwrap();
        dir
    }

    fn digest(dir: &tempfile::TempDir) -> String {
        Content::packed(dir.path(), "model").unwrap().digest(None).unwrap()
    }

    #[test]
    fn a_digest_depends_on_content_and_not_on_place_or_time() {
        let (one, same, other) = (tree("x = 1"), tree("x = 1"), tree("x = 2"));
        File::open(same.path().join("a $b.py")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert_eq!(digest(&one), digest(&same));
        assert_ne!(digest(&one), digest(&other));
    }

    #[test]
    fn an_archive_keeps_links_and_empty_folders() {
        let (source, target, mut bytes) = (tree("x = 1"), tempfile::tempdir().unwrap(), Vec::new());
        Content::packed(source.path(), "model").unwrap().write(&mut bytes).unwrap();
        tar::Archive::new(&bytes[..]).unpack(target.path()).unwrap();
        let model = target.path().join("model");
        assert_eq!(fs::read_link(model.join("link")).unwrap(), Path::new("a $b.py"));
        assert_eq!(fs::read_to_string(model.join("link")).unwrap(), "x = 1");
        assert!(model.join("empty").is_dir());
    }

    #[test]
    fn a_remembered_digest_holds_only_until_the_file_changes() {
        let (dir, memory) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let path = dir.path().join("env.tar");
        fs::write(&path, vec![1; 1 << 20]).unwrap();
        let content = Content::file(&path).unwrap();
        let note = hex(Sha256::new_with_prefix(path.to_str().unwrap()));
        fs::write(memory.path().join(note), content.fingerprint() + "remembered\n").unwrap();
        assert_eq!(content.digest(Some(memory.path())).unwrap(), "remembered");

        fs::write(dir.path().join("new"), vec![2; 1 << 20]).unwrap();
        fs::rename(dir.path().join("new"), &path).unwrap();
        let changed = Content::file(&path).unwrap();
        assert_eq!(changed.digest(Some(memory.path())).unwrap(), changed.digest(None).unwrap());
    }
}
