//! A job's attachments: from the user's machine to the cluster, and from there into a task's directory.
//!
//! Small files and directories travel as one archive, which each task unpacks for itself. The rest are
//! entries of their own that a node fetches once and tasks link to. YARN is told only names of our
//! choosing, as its launch script would run a `$(...)` in a name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::thread;

use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use super::area::{Area, failure};
use super::cache::{Cache, Slot};
use super::content::Content;
use super::store::{Entry, millis};
use crate::diagnostic::Failure;
use crate::job::{Attachment, Job};
use crate::yarn::Location;
use crate::yarn::rpc::LocalResource;

/// Our binary, in a container's working directory.
pub const BINARY: &str = ".yarnfit/yarnfit";
/// The largest file or directory, in bytes, of which each task gets a copy of its own.
pub const SMALL: u64 = 8 << 20;
const BUNDLE: &str = ".yarnfit/files.tar";
/// The one folder in the archive of a large directory.
const PACKED_AS: &str = "files";
/// What a node can unpack.
const SUFFIXES: [&str; 5] = [".tar.gz", ".tgz", ".tar", ".zip", ".jar"];
const PARALLEL_UPLOADS: usize = 8;

/// What nodes fetch for a job's tasks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Payload {
    /// By their names in the working directory. [`BINARY`] is one of them.
    pub files: BTreeMap<String, LocalResource>,
    /// How they become what the user attached.
    pub layout: Layout,
}

/// The links that a task's directory needs: from the user's name to ours.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout(BTreeMap<String, String>);

impl Layout {
    /// Puts the attachments into `directory`, where the node has put the payload's files.
    pub fn install(&self, directory: &Path) -> io::Result<()> {
        let bundle = directory.join(BUNDLE);
        if bundle.exists() {
            tar::Archive::new(File::open(bundle)?).unpack(directory)?;
        }
        for (name, target) in &self.0 {
            let (link, fetched) = (directory.join(name), directory.join(target));
            // Python looks for a script's modules beside the file that a link leads to.
            if fetched.metadata().is_ok_and(|file| file.is_file() && file.len() <= SMALL) {
                std::fs::copy(fetched, link)?;
            } else {
                // YARN has made an empty `tmp`, which is a name that a user may choose too.
                let _ = std::fs::remove_dir(&link);
                std::os::unix::fs::symlink(target, link)?;
            }
        }
        Ok(())
    }
}

/// A job's files, compared with the cache and not yet uploaded.
pub struct Shipment<'a> {
    cache: Cache<'a>,
    parcels: Vec<(Parcel, Slot)>,
    payload: Payload,
}

struct Parcel {
    /// Its name in the working directory.
    link: String,
    /// Its name in the cache.
    file: String,
    /// What messages call it.
    label: String,
    content: Content,
    unpack: bool,
}

impl<'a> Shipment<'a> {
    /// Reads the job's files and `binary`. `memory` is a local folder that spares reading them next time.
    pub fn prepare(area: &'a Area, job: &Job, binary: &Path, memory: Option<&Path>) -> Result<Self, Failure> {
        let mut sorter =
            Sorter { area, parcels: Vec::new(), bundle: Content::default(), payload: Payload::default() };
        let label = binary.display().to_string();
        let content = Content::file(binary).map_err(|error| unreadable(&label, &error))?;
        sorter.parcels.push(Parcel {
            link: BINARY.into(),
            file: "yarnfit".into(),
            label,
            content,
            unpack: false,
        });
        job.files.iter().try_for_each(|file| sorter.add(file, false))?;
        job.archives.iter().try_for_each(|archive| sorter.add(archive, true))?;
        let Sorter { mut parcels, bundle: content, payload, .. } = sorter;
        if !content.is_empty() {
            let label = "the job's files".into();
            parcels.push(Parcel {
                link: BUNDLE.into(),
                file: "files.tar".into(),
                label,
                content,
                unpack: false,
            });
        }
        let cache = area.cache()?;
        let slots = in_parallel(&parcels, |parcel| match parcel.content.digest(memory) {
            Ok(digest) => cache
                .slot(digest, &parcel.file)
                .map_err(|error| failure("read the cache in", &area.home, &error)),
            Err(error) => Err(unreadable(&parcel.label, &error)),
        })?;
        Ok(Self { cache, parcels: parcels.into_iter().zip(slots).collect(), payload })
    }

    /// Whether the binary is new to the cluster.
    pub fn has_new_binary(&self) -> bool {
        self.missing().any(|parcel| parcel.link == BINARY)
    }

    /// About how many bytes have to be uploaded.
    pub fn bytes_to_upload(&self) -> u64 {
        self.missing().map(|parcel| parcel.content.size()).fold(0, u64::saturating_add)
    }

    /// Uploads what the cache lacks.
    pub fn send(mut self, progress: &ProgressBar) -> Result<Payload, Failure> {
        let files = in_parallel(&self.parcels, |(parcel, slot)| {
            match self.cache.take(slot, &parcel.content, progress) {
                Ok(entry) => Ok((parcel.link.clone(), resource(slot.file.clone(), &entry, parcel.unpack))),
                Err(error) => {
                    Err(failure(&format!("upload {} to", parcel.label), &slot.file.join("../.."), &error))
                }
            }
        })?;
        self.payload.files.extend(files);
        Ok(self.payload)
    }

    fn missing(&self) -> impl Iterator<Item = &Parcel> {
        self.parcels.iter().filter(|(_, slot)| slot.found.is_none()).map(|(parcel, _)| parcel)
    }
}

/// Decides how each attachment travels.
struct Sorter<'a> {
    area: &'a Area,
    parcels: Vec<Parcel>,
    bundle: Content,
    payload: Payload,
}

impl Sorter<'_> {
    fn add(&mut self, attachment: &Attachment, unpack: bool) -> Result<(), Failure> {
        let Attachment { source, name } = attachment;
        let suffix = SUFFIXES.into_iter().find(|suffix| source.to_ascii_lowercase().ends_with(suffix));
        if unpack && suffix.is_none() {
            let help = format!("pack it as one of {}, or list it under files", SUFFIXES.join(" "));
            return Err(Failure::new(format!("YARN cannot unpack the archive {source}"), help));
        }
        let added = match Location::parse(source, None) {
            Some(location) if !location.is_on_disk() => {
                self.add_remote(self.area.resolve(source)?, name, unpack)
            }
            on_disk => {
                let path = PathBuf::from(on_disk.as_ref().map_or(source, |location| &location.path));
                self.add_local(&path, name, suffix.filter(|_| unpack))
            }
        };
        added.map_err(|error| unreadable(source, &error))
    }

    fn add_remote(&mut self, location: Location, name: &str, unpack: bool) -> io::Result<()> {
        if location.name().contains(super::is_special_to_yarn) {
            return Err(io::Error::other("YARN's launch script would misread its name"));
        }
        let entry = self.area.store_of(&location)?.stat(&location.path)?;
        let link = self.link(name, "");
        self.payload.files.insert(link, resource(location, &entry, unpack));
        Ok(())
    }

    fn add_local(&mut self, path: &Path, name: &str, archive_suffix: Option<&str>) -> io::Result<()> {
        let (content, file, below) = if let Some(suffix) = archive_suffix {
            (Content::file(path)?, format!("archive{suffix}"), "")
        } else {
            let packed = Content::packed(path, name)?;
            if packed.size() <= SMALL {
                self.bundle.merge(packed);
                return Ok(());
            } else if path.is_dir() {
                (Content::packed(path, PACKED_AS)?, "directory.tar".to_owned(), PACKED_AS)
            } else {
                (Content::file(path)?, "file".to_owned(), "")
            }
        };
        let (link, unpack) = (self.link(name, below), archive_suffix.is_some() || path.is_dir());
        self.parcels.push(Parcel { link, file, label: path.display().to_string(), content, unpack });
        Ok(())
    }

    /// A fresh name of ours. `name` will lead there, or to `below` within it.
    fn link(&mut self, name: &str, below: &str) -> String {
        let link = format!(".yarnfit/{}", self.payload.layout.0.len());
        let target = if below.is_empty() { link.clone() } else { format!("{link}/{below}") };
        self.payload.layout.0.insert(name.to_owned(), target);
        link
    }
}

fn resource(location: Location, entry: &Entry, unpack: bool) -> LocalResource {
    // A directory's time does not tell when a file below it has changed, so a kept copy could be stale.
    LocalResource {
        location,
        size: entry.size,
        modified: millis(entry.modified),
        unpack,
        keep: !entry.is_dir,
    }
}

fn unreadable(source: &str, error: &io::Error) -> Failure {
    Failure::new(format!("cannot read {source}: {error}"), "check the path and its permissions")
}

fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, Failure> + Sync,
) -> Result<Vec<R>, Failure> {
    let shares = items.chunks(items.len().div_ceil(PARALLEL_UPLOADS).max(1));
    thread::scope(|scope| {
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>())).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
