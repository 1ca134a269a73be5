//! Which cluster a question is about.

use std::path::{Path, PathBuf};

use super::conf::ConfArgs;
use crate::cli::output;
use crate::cluster::Cluster;
use crate::conf::ConfSet;
use crate::diagnostic::{Assumption, Error, Findings};
use crate::load::snapshot::{Snapshot, nodes_from_flags};
use crate::report;
use crate::version::Version;

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterArgs {
    /// Nodes, as count=4,memory=64g,vcores=16,gpus=4,label=gpu; any other key is a resource name
    #[arg(long, value_name = "SPEC", conflicts_with_all = ["rm", "cluster"])]
    pub nodes: Vec<String>,
    /// Ask this ResourceManager, by its web address
    #[arg(long, value_name = "URL", conflicts_with = "cluster")]
    pub rm: Option<String>,
    /// Read the cluster from a snapshot
    #[arg(long, value_name = "FILE")]
    pub cluster: Option<PathBuf>,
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
    /// Gathers the settings, the version and the cluster.
    pub fn situation(
        &self,
        args: &ConfArgs,
        conf: Option<&Path>,
        _network: Network,
    ) -> Result<Situation, Error> {
        self.situation_of(args.load(conf)?, args)
    }

    /// These very files on the cluster that the flags give, whatever settings that cluster runs on.
    pub fn situation_of(&self, files: ConfSet, args: &ConfArgs) -> Result<Situation, Error> {
        let snapshot = self.given()?;
        let mut findings = Findings::default();
        let version = args.version(snapshot.as_ref().and_then(|it| it.hadoop.as_deref()), &mut findings)?;
        let cluster = snapshot.map(|snapshot| Cluster { reported: Vec::new(), ..snapshot.into_cluster() });
        let assumptions = findings.assumptions;
        Ok(Situation { files, running: false, calculator_unknown: false, version, cluster, assumptions })
    }

    fn given(&self) -> Result<Option<Snapshot>, Error> {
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
