//! The few things that staging does to a file system, on HDFS or on a shared disk.

use std::fs::{self, DirBuilder, File, FileTimes, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use hdfs_native::client::FileStatus;
use hdfs_native::file::FileWriter;
use hdfs_native::{Client, ClientBuilder, HdfsError, WriteOptions};
use tokio::runtime::{Builder, Runtime};

use crate::yarn::Location;
use crate::yarn::rpc::{Settings, Token};

/// The mode of our folders.
pub const PRIVATE: u32 = 0o700;
const PRIVATE_FILE: u32 = 0o600;

static RUNTIME: LazyLock<io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build());

/// One file system. Paths are absolute.
#[derive(Clone)]
pub enum Store {
    Disk,
    Hdfs(Client),
}

/// What a file system says of a path.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub is_dir: bool,
    pub size: u64,
    pub modified: SystemTime,
    pub mode: u32,
    /// A user's name on HDFS, and a number on disk.
    pub owner: String,
}

impl Store {
    /// The file system of `location`. Nothing connects yet. Without Kerberos, it acts as `user`.
    pub fn open(location: &Location, settings: &Settings, user: &str) -> io::Result<Self> {
        match location.scheme.as_str() {
            "file" => return Ok(Self::Disk),
            "hdfs" | "viewfs" => {}
            other => {
                return Err(io::Error::new(ErrorKind::Unsupported, format!("{other}:// is not supported")));
            }
        }
        // The crate's default keeps a user waiting for minutes. Only a name service can be failing over.
        let tries = if location.authority.contains(':') { "2" } else { "8" };
        let defaults = [("dfs.client.failover.max.attempts".to_owned(), tries.to_owned())];
        let builder = ClientBuilder::new()
            .with_url(location.join("/").to_string())
            .with_config_dir(Settings::NO_DIRECTORY)
            .with_config(defaults.into_iter().chain(settings.pairs()))
            .with_io_runtime(runtime()?.handle().clone());
        let builder = if settings.is_secure() { builder } else { builder.with_user(user) };
        builder.build().map(Self::Hdfs).map_err(io_error)
    }

    pub fn stat(&self, path: &str) -> io::Result<Entry> {
        match self {
            Self::Disk => Entry::on_disk(path, &fs::metadata(path)?),
            Self::Hdfs(client) => wait(client.get_file_info(path)).map(Entry::on_hdfs),
        }
    }

    /// What is in a folder. One that does not exist is empty.
    pub fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        let entries = match self {
            Self::Disk => fs::read_dir(path).map(|entries| {
                // Another command may remove an entry meanwhile.
                entries.filter_map(|entry| self.stat(entry.ok()?.path().to_str()?).ok()).collect()
            }),
            Self::Hdfs(client) => {
                wait(client.list_status(path, false)).map(|all| all.into_iter().map(Entry::on_hdfs).collect())
            }
        };
        entries.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(Vec::new()) } else { Err(error) })
    }

    /// Makes a folder and those above it, unless they exist.
    pub fn make_folder(&self, path: &str, mode: u32) -> io::Result<()> {
        match self {
            Self::Disk => DirBuilder::new().recursive(true).mode(mode).create(path),
            Self::Hdfs(client) => wait(client.mkdirs(path, mode, true)),
        }
    }

    pub fn set_mode(&self, path: &str, mode: u32) -> io::Result<()> {
        match self {
            Self::Disk => fs::set_permissions(path, Permissions::from_mode(mode)),
            Self::Hdfs(client) => wait(client.set_permission(path, mode)),
        }
    }

    /// Makes a private file, in a folder that exists, of what `fill` writes.
    pub fn write(&self, path: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Disk => {
                let file = File::options().write(true).create_new(true).mode(PRIVATE_FILE).open(path)?;
                buffered(&file, fill)?;
                // Nodes compare this time exactly, and some JDKs read only whole seconds.
                let seconds = Duration::from_secs(millis(SystemTime::now()) / 1000);
                file.set_times(FileTimes::new().set_modified(SystemTime::UNIX_EPOCH + seconds))?;
                file.sync_all()
            }
            Self::Hdfs(client) => {
                let options = WriteOptions::default().permission(PRIVATE_FILE).create_parent(false);
                let mut file = HdfsFile(wait(client.create(path, options))?);
                buffered(&mut file, fill)?;
                wait(file.0.close())
            }
        }
    }

    /// The content of a small file.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self {
            Self::Disk => fs::read(path),
            Self::Hdfs(client) => wait(async {
                let file = client.read(path).await?;
                Ok(file.read_range(0, file.file_length()).await?.to_vec())
            }),
        }
    }

    /// Moves a folder. It fails if `to` is a folder with something in it.
    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        match self {
            Self::Disk => fs::rename(from, to),
            Self::Hdfs(client) => wait(client.rename(from, to, false)),
        }
    }

    /// Sets a folder's time of modification.
    pub fn touch(&self, path: &str, time: SystemTime) -> io::Result<()> {
        match self {
            Self::Disk => File::open(path)?.set_modified(time),
            // Java reads the second time as -1: leave it as it is.
            Self::Hdfs(client) => wait(client.set_times(path, millis(time), u64::MAX)),
        }
    }

    /// Removes a folder with all that is in it.
    pub fn remove(&self, path: &str) -> io::Result<()> {
        match self {
            Self::Disk => fs::remove_dir_all(path),
            Self::Hdfs(client) => wait(client.delete(path, true)).map(drop),
        }
    }

    /// Removes a folder that is empty, and fails on any other.
    pub fn remove_empty(&self, path: &str) -> io::Result<()> {
        match self {
            Self::Disk => fs::remove_dir(path),
            Self::Hdfs(client) if self.stat(path)?.is_dir => wait(client.delete(path, false)).map(drop),
            Self::Hdfs(_) => Err(ErrorKind::NotADirectory.into()),
        }
    }

    /// Tokens with which a job acts as the caller, and which `renewer` keeps alive.
    pub fn tokens(&self, renewer: &str) -> io::Result<Vec<Token>> {
        match self {
            Self::Disk => Ok(Vec::new()),
            Self::Hdfs(client) => wait(client.get_delegation_tokens(renewer)),
        }
    }
}

impl Entry {
    fn on_disk(path: &str, metadata: &fs::Metadata) -> io::Result<Self> {
        Ok(Self {
            name: Location::on_disk(path).name().to_owned(),
            is_dir: metadata.is_dir(),
            size: metadata.len(),
            modified: metadata.modified()?,
            mode: metadata.mode(),
            owner: metadata.uid().to_string(),
        })
    }

    fn on_hdfs(status: FileStatus) -> Self {
        Self {
            name: Location::on_disk(&status.path).name().to_owned(),
            is_dir: status.isdir,
            size: status.length as u64,
            modified: SystemTime::UNIX_EPOCH + Duration::from_millis(status.modification_time),
            mode: status.permission.into(),
            owner: status.owner,
        }
    }
}

/// Milliseconds since 1970, as Hadoop counts time.
pub fn millis(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

struct HdfsFile(FileWriter);

impl Write for HdfsFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        wait(self.0.write_bytes(Bytes::copy_from_slice(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn buffered(file: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 20, file);
    fill(&mut buffer)?;
    buffer.flush()
}

fn runtime() -> io::Result<&'static Runtime> {
    RUNTIME.as_ref().map_err(|error| io::Error::other(error.to_string()))
}

fn wait<T>(operation: impl Future<Output = hdfs_native::Result<T>>) -> io::Result<T> {
    runtime()?.block_on(operation).map_err(io_error)
}

fn io_error(error: HdfsError) -> io::Error {
    let first_line = |message: &str| message.lines().next().unwrap_or_default().to_owned();
    match error {
        HdfsError::IOError(error) => io::Error::new(ErrorKind::NotConnected, error),
        HdfsError::FileNotFound(_) => io::Error::new(ErrorKind::NotFound, "there is no such file"),
        HdfsError::PermissionDenied(message) => {
            io::Error::new(ErrorKind::PermissionDenied, first_line(&message))
        }
        HdfsError::RPCError(_, message) | HdfsError::FatalRPCError(_, message) => {
            io::Error::other(first_line(&message))
        }
        other => io::Error::other(first_line(&other.to_string())),
    }
}
