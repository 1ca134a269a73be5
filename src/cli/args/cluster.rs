//! Which cluster a question is about.

use std::path::{Path, PathBuf};

use super::conf::{ConfArgs, Found};
use crate::cli::output;
use crate::cluster::Cluster;
use crate::conf::{ConfSet, Document, PREFIX, View};
use crate::diagnostic::{Assumption, Error, Failure, Findings};
use crate::load::snapshot::{Snapshot, nodes_from_flags};
use crate::report;
use crate::version::Version;
use crate::yarn::endpoints::Endpoints;
use crate::yarn::rest::{self, Web};

/// What messages call the settings of a live cluster or a snapshot.
const RUNNING: &str = "ResourceManager";

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterArgs {
    /// Nodes, as count=4,memory=64g,vcores=16,gpus=4,label=gpu; any other key is a resource name
    #[arg(long, value_name = "SPEC", conflicts_with_all = ["rm", "cluster"])]
    pub nodes: Vec<String>,
    /// Ask this ResourceManager, by its web address; with commas, the active one of several
    #[arg(long, value_name = "URL", conflicts_with = "cluster")]
    pub rm: Option<String>,
    /// Read the cluster from a snapshot
    #[arg(long, value_name = "FILE")]
    pub cluster: Option<PathBuf>,
    #[command(flatten)]
    pub trust: TrustArgs,
}

#[derive(clap::Args)]
pub struct TrustArgs {
    /// Trust this CA (a PEM file) for HTTPS, beside the system's
    #[arg(long, value_name = "FILE", env = "YARNFIT_CA_CERT")]
    pub ca_cert: Option<PathBuf>,
}

impl TrustArgs {
    /// A client for the cluster's web servers.
    pub fn web(&self) -> Result<Web, Failure> {
        Web::new(self.ca_cert.as_deref())
    }

    /// The cluster of the ResourceManager at `rm`, or else of those that the site files name, if any.
    pub fn ask(&self, rm: Option<&str>, local: Option<&ConfSet>) -> Result<Option<Snapshot>, Failure> {
        let addresses = match (rm, local) {
            (Some(rm), _) => rm.split(',').map(str::to_owned).collect(),
            (None, Some(files)) => Endpoints::read(&files.view(View::Client))?
                .map_or_else(Vec::new, |endpoints| {
                    endpoints.managers.into_iter().map(|manager| manager.web).collect()
                }),
            (None, None) => Vec::new(),
        };
        if addresses.is_empty() {
            Ok(None)
        } else {
            rest::snapshot(&self.web()?, &addresses, local).map(Some)
        }
    }
}

/// When a command may use the network.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Network {
    /// Only when given `--rm`.
    OnRequest,
    /// Also when the site files name a ResourceManager, and no other cluster is given.
    FromSiteFiles,
}

/// All that a question is asked against, from files, a snapshot or a live ResourceManager.
pub struct Situation {
    /// The scheduler's and the site's settings.
    pub files: ConfSet,
    /// Whether `files` are a running ResourceManager's, so that refusals of ours do not count.
    pub running: bool,
    /// Whether the calculator could not be found out: answer under both.
    pub calculator_unknown: bool,
    /// `None` if all versions are to be tried.
    pub version: Option<Version>,
    /// `None` if no cluster was given.
    pub cluster: Option<Cluster>,
    /// What the sources did not tell.
    pub assumptions: Vec<Assumption>,
}

impl ClusterArgs {
    /// Gathers the settings, the version and the cluster. The settings are those that the cluster runs on, if
    /// it tells them and `conf` is not a scheduler file.
    pub fn situation(
        &self,
        args: &ConfArgs,
        conf: Option<&Path>,
        network: Network,
    ) -> Result<Situation, Error> {
        let saved = self.offline()?;
        if saved.as_ref().is_some_and(|saved| saved.settings.is_some()) && conf.is_none_or(Path::is_dir) {
            return Situation::running(saved, args);
        }
        let found = args.find(conf)?;
        let snapshot = if saved.is_none() && (self.rm.is_some() || network == Network::FromSiteFiles) {
            let local = local_files(found.as_ref(), args)?;
            self.trust.ask(self.rm.as_deref(), Some(&local)).map_err(offer_nodes)?
        } else {
            saved
        };
        let has_settings = snapshot.as_ref().is_some_and(|snapshot| snapshot.settings.is_some());
        let files = match found {
            Some(found) if found.named_file || (found.has_scheduler && !has_settings) => found.files,
            _ if has_settings => return Situation::running(snapshot, args),
            _ => args.load(conf)?,
        };
        Situation::of(Some(files), snapshot, args)
    }

    /// These very files on the cluster that the flags give, whatever settings that cluster runs on.
    pub fn situation_of(&self, files: ConfSet, args: &ConfArgs) -> Result<Situation, Error> {
        let snapshot = match &self.rm {
            Some(rm) => self.trust.ask(Some(rm), Some(&files))?,
            None => self.offline()?,
        };
        Situation::of(Some(files), snapshot, args)
    }

    /// What the ResourceManager at `url` runs on. `local` supplies the settings that REST does not show.
    pub fn running_at(
        &self,
        url: &str,
        local: Option<&ConfSet>,
        args: &ConfArgs,
    ) -> Result<Situation, Error> {
        Situation::of(None, self.trust.ask(Some(url), local)?, args)
    }

    fn offline(&self) -> Result<Option<Snapshot>, Error> {
        if let Some(path) = &self.cluster {
            return Snapshot::read(path).map(Some);
        }
        if self.nodes.is_empty() {
            return Ok(None);
        }
        let mut findings = Findings::default();
        let nodes = nodes_from_flags(&self.nodes, &mut findings);
        if findings.has_errors() {
            return Err(findings.diagnostics.into());
        }
        if !findings.diagnostics.is_empty() {
            output::tell(&report::diagnostics::human(&findings.diagnostics));
        }
        Ok(Some(Snapshot { nodes, ..Snapshot::default() }))
    }
}

impl Situation {
    /// The snapshot's own settings. They are in force, so where they are stored casts no doubt on them.
    fn running(mut snapshot: Option<Snapshot>, args: &ConfArgs) -> Result<Self, Error> {
        if let Some(settings) = snapshot.as_mut().and_then(|snapshot| snapshot.settings.as_mut()) {
            settings.site.remove(rest::STORE);
        }
        Self::of(None, snapshot, args)
    }

    /// `files` on the snapshot's cluster. With no files, the snapshot's own settings.
    fn of(files: Option<ConfSet>, mut snapshot: Option<Snapshot>, args: &ConfArgs) -> Result<Self, Error> {
        let mut findings = Findings::default();
        let version = args.version(snapshot.as_ref().and_then(|it| it.hadoop.as_deref()), &mut findings)?;
        let settings = snapshot.as_mut().and_then(|snapshot| snapshot.settings.take());
        let running = files.is_none();
        let calculator_unknown = running && settings.as_ref().is_some_and(|it| it.calculator_unknown);
        let files = match (files, settings) {
            (None, settings) => {
                let settings = settings.unwrap_or_default();
                findings.assumptions.extend(settings.assumptions.iter().cloned());
                args.complete(settings.files(RUNNING))?
            }
            (Some(files), Some(settings)) if !files.site_is_known() && files.resource_types.is_none() => {
                ConfSet { yarn_site: settings.files(RUNNING).yarn_site, ..files }
            }
            (Some(files), _) => files,
        };
        let mut cluster = snapshot.map(Snapshot::into_cluster);
        // Reported limits hold only for the settings that they were reported under.
        if let Some(cluster) = cluster.as_mut().filter(|_| !running || changes_limits(&files)) {
            cluster.reported.clear();
        }
        Ok(Self { files, running, calculator_unknown, version, cluster, assumptions: findings.assumptions })
    }
}

fn changes_limits(files: &ConfSet) -> bool {
    files.overrides.iter().flat_map(|changes| &changes.properties).any(|it| it.key.starts_with(PREFIX))
}

/// With no conf directory, `--site` and `-D` can still name a ResourceManager.
pub fn local_files(found: Option<&Found>, args: &ConfArgs) -> Result<ConfSet, Failure> {
    let none = || args.complete(ConfSet::new(Document::from_pairs::<&str, &str>("", [])));
    found.map_or_else(none, |found| Ok(found.files.clone()))
}

fn offer_nodes(failure: Failure) -> Failure {
    Failure {
        help: format!("{}; or describe the cluster with --nodes or --cluster", failure.help),
        ..failure
    }
}
