//! Which files are read, and whose behaviour is predicted.

use std::path::{Path, PathBuf};

use crate::conf::ConfSet;
use crate::diagnostic::{Assumption, Error, Failure, Findings};
pub use crate::load::conf::Found;
use crate::load::conf::{self, SCHEDULER_FILE};
use crate::version::Version;

#[derive(clap::Args)]
#[command(next_help_heading = "Configuration")]
pub struct ConfArgs {
    /// Also read this site file
    #[arg(long, value_name = "FILE")]
    pub site: Vec<PathBuf>,
    /// Override a setting
    #[arg(short = 'D', value_name = "KEY=VALUE")]
    pub define: Vec<String>,
    /// Predict this Hadoop version: 3.3, 3.4, 3.5 or a full one such as 3.4.1
    #[arg(long, value_name = "VERSION", env = "YARNFIT_HADOOP")]
    pub hadoop: Option<String>,
}

impl ConfArgs {
    /// Reads CONF, or the default conf directory. `None` if no CONF is given and no default exists.
    pub fn find(&self, conf: Option<&Path>) -> Result<Option<Found>, Error> {
        let Some(path) = conf.map(Path::to_owned).or_else(conf::default_directory) else { return Ok(None) };
        if conf.is_none() && !path.is_dir() {
            let message = format!("the conf directory {} is not there", path.display());
            return Err(
                Failure::new(message, "correct $YARN_CONF_DIR or $HADOOP_CONF_DIR, or unset it").into()
            );
        }
        let found = conf::read(&path)?;
        Ok(Some(Found { files: self.complete(found.files)?, ..found }))
    }

    /// Like `find`, but a scheduler file must be there.
    pub fn load(&self, conf: Option<&Path>) -> Result<ConfSet, Error> {
        let help = format!("name a {SCHEDULER_FILE} or its directory, or set $HADOOP_CONF_DIR");
        let found =
            self.find(conf)?.ok_or_else(|| Failure::new("no Hadoop configuration was found", help))?;
        Ok(with_scheduler(found)?)
    }

    /// Reads OLD. With no site files beside it, it gets those of `new`.
    pub fn load_old(&self, old: &Path, new: &ConfSet) -> Result<ConfSet, Error> {
        let old = with_scheduler(conf::read(old)?)?;
        if old.has_site_files() {
            return Ok(ConfSet { sites: new.sites.clone(), overrides: new.overrides.clone(), ..old });
        }
        Ok(ConfSet { scheduler: old.scheduler, ..new.clone() })
    }

    /// Adds what `--site` and `-D` give.
    pub fn complete(&self, mut files: ConfSet) -> Result<ConfSet, Failure> {
        for site in &self.site {
            files.sites.push(conf::read_site(site)?);
        }
        let pairs = self.define.iter().map(|word| split_setting(word)).collect::<Result<Vec<_>, _>>()?;
        Ok(if pairs.is_empty() { files } else { files.with("-D", pairs) })
    }

    /// The version from the flag or variable, else from `live` (a release), else from `$HADOOP_HOME`.
    pub fn version(&self, live: Option<&str>, findings: &mut Findings) -> Result<Option<Version>, Error> {
        let named = self.hadoop.as_deref().filter(|release| !release.is_empty()).or(live);
        let Some(release) = named.map(str::to_owned).or_else(conf::installed_release) else {
            return Ok(None);
        };
        let Some((version, exact)) = Version::of_release(&release) else {
            let message = format!("yarnfit cannot predict Hadoop `{release}`");
            return Err(Failure::new(message, "pass --hadoop 3.3, 3.4 or 3.5, whichever is nearest").into());
        };
        if !exact {
            findings
                .assume(Assumption::new(format!("Hadoop {release}"), format!("the behaviour of {version}")));
        }
        Ok(Some(version))
    }
}

/// The two halves of `KEY=VALUE`.
pub fn split_setting(word: &str) -> Result<(&str, &str), Failure> {
    let halves = word.split_once('=').map(|(key, value)| (key.trim(), value));
    halves.filter(|(key, _)| !key.is_empty()).ok_or_else(|| {
        Failure::new(format!("`{word}` is not KEY=VALUE"), "write the key, `=` and the value as one word")
    })
}

fn with_scheduler(found: Found) -> Result<ConfSet, Failure> {
    if found.has_scheduler {
        return Ok(found.files);
    }
    let message = format!("there is no {}", found.files.scheduler.source.name());
    Err(Failure::new(message, "name the scheduler file, or the directory that holds it"))
}
