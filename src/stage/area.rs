//! The user's private folder on the cluster's file system: `.yarnfit/cache` and `.yarnfit/jobs`.

use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use super::cache::Cache;
use super::store::{PRIVATE, Store};
use crate::diagnostic::Failure;
use crate::yarn::Location;
use crate::yarn::rpc::{ApplicationId, Settings, Token};

const NOTE: &str = "job.json";
const SHARED: u32 = 0o777;

/// Where one user's launches keep their files. Making one connects to nothing.
#[derive(Clone)]
pub struct Area {
    pub(super) store: Store,
    pub(super) settings: Settings,
    pub(super) user: String,
    /// The user's home on the cluster's file system, or the folder chosen instead.
    pub home: Location,
}

impl Area {
    /// The area in `chosen`, or else in the caller's home on the default file system.
    pub fn find(settings: &Settings, chosen: Option<&str>) -> Result<Self, Failure> {
        let user = settings.user();
        let home = match chosen {
            Some(text) => resolve(text, settings, &user)?,
            None => home(settings, &user)?,
        };
        Self::at(home, settings, user)
    }

    /// The area of `user` in `home`.
    pub fn at(home: Location, settings: &Settings, user: String) -> Result<Self, Failure> {
        let store =
            Store::open(&home, settings, &user).map_err(|error| failure("stage files in", &home, &error))?;
        Ok(Self { store, settings: settings.clone(), user, home })
    }

    /// The user whose area it is.
    pub fn user(&self) -> &str {
        &self.user
    }

    /// A path as the user typed it. With no scheme it is on the default file system.
    pub fn resolve(&self, text: &str) -> Result<Location, Failure> {
        resolve(text, &self.settings, &self.user)
    }

    /// Makes a folder for a job's results. On a file system that we cannot reach, the job has to.
    pub fn make_output(&self, output: &Location) -> Result<(), Failure> {
        match self.store_of(output).and_then(|store| store.make_folder(&output.path, SHARED)) {
            Err(error) if error.kind() != ErrorKind::Unsupported => {
                let message = format!("cannot make the output folder {output}: {error}");
                Err(Failure::new(message, "name a place that you may write to with --output"))
            }
            _ => Ok(()),
        }
    }

    /// Where a job's results go unless the user says otherwise.
    pub fn default_output(&self, job: ApplicationId) -> Location {
        self.home.join(&format!("yarnfit-output/{job}"))
    }

    /// Delegation tokens for this file system, the default one and those of `others`.
    pub fn tokens<'a>(
        &self,
        others: impl Iterator<Item = &'a Location>,
        renewer: &str,
    ) -> Result<Vec<Token>, Failure> {
        let mut roots: Vec<Location> = others.map(|location| location.join("/")).collect();
        roots.extend([self.home.join("/"), default_root(&self.settings)]);
        roots.sort();
        roots.dedup();
        let mut tokens = Vec::new();
        for root in roots {
            match self.store_of(&root).and_then(|store| store.tokens(renewer)) {
                Ok(more) => tokens.extend(more),
                Err(error) if error.kind() == ErrorKind::Unsupported => {}
                Err(error) => return Err(failure("get a delegation token for", &root, &error)),
            }
        }
        Ok(tokens)
    }

    /// Makes a job's folder, with a note in it. While it exists, the uploads that the job uses stay.
    pub fn add_job(&self, job: ApplicationId, note: &[u8]) -> Result<(), Failure> {
        let folder = self.job_folder(job);
        let made = self.store.make_folder(&folder.path, PRIVATE);
        made.and_then(|()| self.store.write(&folder.join(NOTE).path, |out| out.write_all(note)))
            .map_err(|error| failure("write to", &folder, &error))
    }

    /// The note of a job.
    pub fn note(&self, job: ApplicationId) -> Result<Vec<u8>, Failure> {
        let file = self.job_folder(job).join(NOTE);
        self.store.read(&file.path).map_err(|error| failure("read", &file, &error))
    }

    /// Removes the folder of a job that has ended, and its default output if nothing was written there.
    /// What cannot be removed now is left to a later [`sweep`](Self::sweep).
    pub fn remove_job(&self, job: ApplicationId) {
        let _ = self.store.remove_empty(&self.default_output(job).path);
        let _ = self.store.remove(&self.job_folder(job).path);
    }

    /// Removes what jobs that are over have left, and uploads that have expired. `is_over` is told how old
    /// a job's folder is.
    pub fn sweep(&self, mut is_over: impl FnMut(ApplicationId, Duration) -> bool) {
        let Ok(folders) = self.store.list(&self.root().join("jobs").path) else { return };
        let mut submitted = Vec::new();
        for folder in folders {
            match folder.name.parse() {
                Ok(job) if is_over(job, folder.modified.elapsed().unwrap_or_default()) => {
                    self.remove_job(job)
                }
                Ok(_) => submitted.push(folder.modified),
                Err(_) => {}
            }
        }
        if let Ok(cache) = Cache::list(&self.store, self.root().join("cache"), SystemTime::now()) {
            cache.sweep(submitted.into_iter().min());
        }
    }

    /// The cache, once the area is known to be the user's and closed to all others.
    pub(super) fn cache(&self) -> Result<Cache<'_>, Failure> {
        let root = self.root();
        let listed =
            self.claim(&root).and_then(|()| Cache::list(&self.store, root.join("cache"), SystemTime::now()));
        listed.map_err(|error| failure("stage files in", &root, &error))
    }

    pub(super) fn store_of(&self, location: &Location) -> io::Result<Store> {
        let is_ours = location.join("/") == self.home.join("/");
        if is_ours { Ok(self.store.clone()) } else { Store::open(location, &self.settings, &self.user) }
    }

    fn claim(&self, root: &Location) -> io::Result<()> {
        let entry = match self.store.stat(&root.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.store.make_folder(&root.path, PRIVATE)?;
                self.store.stat(&root.path)?
            }
            entry => entry?,
        };
        let me = if root.is_on_disk() {
            rustix::process::geteuid().as_raw().to_string()
        } else {
            self.user.clone()
        };
        // The NameNode may map a principal to another name. Then the owner is whoever may set the mode.
        let may_be_mapped = self.settings.is_secure() && !root.is_on_disk();
        if entry.owner != me && !may_be_mapped {
            return Err(io::Error::new(
                ErrorKind::PermissionDenied,
                format!("it belongs to {}", entry.owner),
            ));
        }
        if entry.owner != me || entry.mode & SHARED != PRIVATE {
            self.store.set_mode(&root.path, PRIVATE)?;
        }
        Ok(())
    }

    fn root(&self) -> Location {
        self.home.join(".yarnfit")
    }

    fn job_folder(&self, job: ApplicationId) -> Location {
        self.root().join(&format!("jobs/{job}"))
    }
}

pub(super) fn failure(verb: &str, location: &Location, error: &io::Error) -> Failure {
    let help = match error.kind() {
        ErrorKind::NotConnected => "check that HDFS runs, and fs.defaultFS in core-site.xml",
        _ if error.to_string().contains("GSSAPI") => "run kinit",
        _ => "name a folder of your own on HDFS, or on a disk that all nodes share, with --staging",
    };
    Failure::new(format!("cannot {verb} {location}: {error}"), help)
}

fn default_root(settings: &Settings) -> Location {
    let named = settings.get("fs.defaultFS").or(settings.get("fs.default.name")).unwrap_or("file:///");
    // Hadoop reads a bare `host:port` as HDFS.
    let parsed = Location::parse(named, None).or_else(|| Location::parse(&format!("hdfs://{named}"), None));
    parsed.map_or_else(|| Location::on_disk("/"), |location| location.join("/"))
}

fn home(settings: &Settings, user: &str) -> Result<Location, Failure> {
    let root = default_root(settings);
    if root.is_on_disk() {
        return on_disk(std::env::home_dir().ok_or_else(|| io::Error::other("HOME is not set")));
    }
    Ok(root.join(settings.get("dfs.user.home.dir.prefix").unwrap_or("/user")).join(user))
}

fn resolve(text: &str, settings: &Settings, user: &str) -> Result<Location, Failure> {
    let root = default_root(settings);
    match Location::parse(text, Some(&root)) {
        Some(location) => Ok(location),
        None if root.is_on_disk() => on_disk(std::path::absolute(text)),
        None => Ok(home(settings, user)?.join(text)),
    }
}

fn on_disk(path: io::Result<std::path::PathBuf>) -> Result<Location, Failure> {
    let text =
        path.and_then(|path| path.into_os_string().into_string().map_err(|_| ErrorKind::InvalidData.into()));
    text.map(|text| Location::on_disk(&text)).map_err(|error| {
        Failure::new(format!("cannot name a folder on the shared disk: {error}"), "give its absolute path")
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn area(dir: &tempfile::TempDir) -> Area {
        Area::find(&Settings::default(), dir.path().to_str()).unwrap()
    }

    #[test]
    fn an_area_that_others_could_read_is_closed_before_use() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().join(".yarnfit");
        fs::create_dir(&root).unwrap();
        fs::set_permissions(&root, fs::Permissions::from_mode(0o755)).unwrap();
        area(&dir).cache().unwrap();
        assert_eq!(root.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }

    #[test]
    fn a_sweep_removes_ended_jobs_and_never_their_results() {
        let dir = tempfile::tempdir().unwrap();
        let area = area(&dir);
        let jobs = [1, 2, 3].map(|number| format!("application_1_{number}").parse().unwrap());
        let [running, idle, productive] = jobs;
        for job in jobs {
            area.add_job(job, b"note").unwrap();
            area.make_output(&area.default_output(job)).unwrap();
        }
        fs::write(area.default_output(productive).join("model").path, "weights").unwrap();
        area.sweep(|job, _| job != running);
        assert_eq!(jobs.map(|job| area.note(job).is_ok()), [true, false, false]);
        let has_output = |job| fs::exists(area.default_output(job).path).unwrap();
        assert_eq!([running, idle, productive].map(has_output), [true, false, true]);
    }
}
