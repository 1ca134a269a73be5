//! Uploads, kept by content so that nodes can keep them too.
//!
//! An entry is a folder `<digest>-<file name>.<generation>` with one file in it. It appears by rename, the
//! file never changes, and the folder's time is that of its last use. A launch does not take an entry
//! that has expired, and a sweep removes only those that expired a day ago, so the two never race. The
//! launch then uploads the next generation.

use std::io;
use std::time::{Duration, SystemTime};

use indicatif::ProgressBar;

use super::content::Content;
use super::store::{Entry, PRIVATE, Store};
use crate::yarn::Location;

/// How long an upload is kept after its last use.
pub const LIFETIME: Duration = Duration::from_hours(14 * 24);
/// How stale a time of last use may be, how far clocks may differ, and how long an upload may take.
const SLACK: Duration = Duration::from_hours(24);
const PARTIAL: &str = "partial-";

/// The cache as it was listed at one moment.
pub struct Cache<'a> {
    store: &'a Store,
    folder: Location,
    entries: Vec<Entry>,
    now: SystemTime,
}

/// The place of some content in the cache.
#[derive(Debug)]
pub struct Slot {
    /// The entry's file.
    pub file: Location,
    /// What is there, if it has been uploaded.
    pub found: Option<Entry>,
    digest: String,
    needs_touch: bool,
}

impl<'a> Cache<'a> {
    pub fn list(store: &'a Store, folder: Location, now: SystemTime) -> io::Result<Self> {
        Ok(Self { entries: store.list(&folder.path)?, store, folder, now })
    }

    /// Where content with this digest is or will be, as a file called `name`.
    pub fn slot(&self, digest: String, name: &str) -> io::Result<Slot> {
        let stem = format!("{digest}-{name}.");
        let generation = |entry: &Entry| entry.name.strip_prefix(&stem)?.parse::<u32>().ok();
        let newest = self.entries.iter().filter_map(|entry| Some((generation(entry)?, entry.modified))).max();
        let file = |generation: u32| self.folder.join(&format!("{stem}{generation}/{name}"));
        if let Some((generation, used)) = newest.filter(|&(_, used)| used + LIFETIME > self.now) {
            match self.store.stat(&file(generation).path) {
                // Cleaners of scratch disks take old files and leave their folders.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                found => {
                    let needs_touch = used + SLACK / 2 < self.now;
                    return Ok(Slot { file: file(generation), found: Some(found?), digest, needs_touch });
                }
            }
        }
        let next = newest.map_or(0, |(generation, _)| generation.wrapping_add(1));
        Ok(Slot { file: file(next), found: None, digest, needs_touch: false })
    }

    /// Uploads `content` if the slot is empty, counts the entry as used, and describes its file.
    pub fn take(&self, slot: &Slot, content: &Content, progress: &ProgressBar) -> io::Result<Entry> {
        let entry = slot.file.join("..");
        if slot.needs_touch {
            self.store.touch(&entry.path, self.now)?;
        }
        if let Some(found) = &slot.found {
            return Ok(found.clone());
        }
        let partial = self.folder.join(&format!("{PARTIAL}{:016x}", fastrand::u64(..)));
        self.store.make_folder(&partial.path, PRIVATE)?;
        let written = self.store.write(&partial.join(slot.file.name()).path, |out| {
            let unchanged = content.write(&mut progress.wrap_write(out))? == slot.digest;
            if unchanged { Ok(()) } else { Err(io::Error::other("it changed while it was read")) }
        });
        let Err(error) = written.and_then(|()| self.store.rename(&partial.path, &entry.path)) else {
            return self.store.stat(&slot.file.path);
        };
        let _ = self.store.remove(&partial.path);
        // Another launch may have filled the slot meanwhile.
        self.store.stat(&slot.file.path).map_err(|_| error)
    }

    /// Removes abandoned uploads, and expired entries that no job submitted since `oldest_job` can use.
    pub fn sweep(&self, oldest_job: Option<SystemTime>) {
        for entry in &self.entries {
            let until = entry.modified + SLACK;
            let in_use = until + LIFETIME > self.now || oldest_job.is_some_and(|job| until + SLACK > job);
            let keep = if entry.name.starts_with(PARTIAL) { until > self.now } else { in_use };
            if !keep {
                let _ = self.store.remove(&self.folder.join(&entry.name).path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const DAY: Duration = Duration::from_hours(24);

    struct Fixture {
        dir: tempfile::TempDir,
        start: SystemTime,
    }

    impl Fixture {
        fn new() -> Self {
            let dir = tempfile::tempdir().unwrap();
            fs::write(dir.path().join("source"), "bytes").unwrap();
            Self { dir, start: SystemTime::now() }
        }

        fn on_day(&self, day: u32) -> Cache<'static> {
            let folder = Location::on_disk(self.dir.path().to_str().unwrap()).join("cache");
            Cache::list(&Store::Disk, folder, self.start + DAY * day).unwrap()
        }

        fn take(&self, cache: &Cache) -> (Slot, SystemTime) {
            let content = Content::file(&self.dir.path().join("source")).unwrap();
            let slot = cache.slot(content.digest(None).unwrap(), "file").unwrap();
            let modified = cache.take(&slot, &content, &ProgressBar::hidden()).unwrap().modified;
            (slot, modified)
        }
    }

    #[test]
    fn use_keeps_an_entry_and_does_not_change_its_file() {
        let fixture = Fixture::new();
        let (first, modified) = fixture.take(&fixture.on_day(0));
        for day in [10, 20, 30] {
            fixture.on_day(day).sweep(None);
            let (slot, now_modified) = fixture.take(&fixture.on_day(day));
            assert!(slot.found.is_some());
            assert_eq!((&slot.file, now_modified), (&first.file, modified));
        }
    }

    #[test]
    fn an_expired_entry_is_not_taken_and_stays_while_an_old_job_runs() {
        let fixture = Fixture::new();
        let (old, _) = fixture.take(&fixture.on_day(0));
        fixture.on_day(40).sweep(Some(fixture.start));
        assert_eq!(fixture.on_day(40).entries.len(), 1);
        assert_ne!(fixture.take(&fixture.on_day(40)).0.file, old.file);
        fixture.on_day(40).sweep(Some(fixture.start + DAY * 39));
        assert!(!fs::exists(&old.file.path).unwrap());
    }

    #[test]
    fn an_entry_that_has_lost_its_file_is_uploaded_again() {
        let fixture = Fixture::new();
        fs::remove_file(fixture.take(&fixture.on_day(0)).0.file.path).unwrap();
        assert_eq!(fs::read_to_string(fixture.take(&fixture.on_day(0)).0.file.path).unwrap(), "bytes");
    }

    #[test]
    fn two_launches_that_upload_at_once_share_one_entry() {
        let fixture = Fixture::new();
        let (one, other) = (fixture.on_day(0), fixture.on_day(0));
        assert_eq!(fixture.take(&one).0.file, fixture.take(&other).0.file);
        assert_eq!(fixture.on_day(0).entries.len(), 1);
    }

    #[test]
    fn a_file_that_changes_during_its_upload_leaves_no_entry() {
        let fixture = Fixture::new();
        let (cache, source) = (fixture.on_day(0), fixture.dir.path().join("source"));
        let content = Content::file(&source).unwrap();
        let slot = cache.slot(content.digest(None).unwrap(), "file").unwrap();
        fs::write(source, "other").unwrap();
        let error = cache.take(&slot, &content, &ProgressBar::hidden()).unwrap_err();
        assert_eq!(error.to_string(), "it changed while it was read");
        assert!(fixture.on_day(0).entries.is_empty());
    }
}
