//! How jobs get onto a YARN cluster, and how later commands find them there.

use std::path::PathBuf;

use super::cluster::TrustArgs;
use super::conf::ConfArgs;
use crate::conf::{ConfSet, View};
use crate::diagnostic::{Error, Failure};
use crate::launch::Manifest;
use crate::launch::yarn::{Gateway, NodeBinary, Staged};

#[derive(clap::Args)]
struct StagingArg {
    /// A folder of your own that the nodes can read, for uploads [default: your home on the cluster's file system]
    #[arg(long, value_name = "DIR", env = "YARNFIT_STAGING")]
    staging: Option<String>,
}

/// The flags of `submit` that only YARN needs.
#[derive(clap::Args)]
#[command(next_help_heading = "On YARN")]
pub struct YarnArgs {
    #[command(flatten)]
    area: StagingArg,
    /// The yarnfit binary that runs on the nodes [default: this one]
    #[arg(long, value_name = "FILE", env = "YARNFIT_NODE_BINARY")]
    node_binary: Option<PathBuf>,
    /// Upload that binary even if it looks as if the nodes cannot run it
    #[arg(long)]
    no_node_check: bool,
}

impl YarnArgs {
    /// Uploads what the job needs, and completes `manifest`.
    pub fn stage(
        &self,
        files: &ConfSet,
        trust: &TrustArgs,
        manifest: &mut Manifest,
    ) -> Result<Staged, Error> {
        let gateway = Gateway::new(&files.view(View::Client), trust.web()?, self.area.staging.clone())?;
        let binary = NodeBinary { path: self.node_binary.clone(), unchecked: self.no_node_check };
        Ok(Staged::new(gateway, &binary, manifest)?)
    }

    /// The flags with which `status`, `logs` and `kill` find a job that was submitted with these.
    pub fn to_find_again(&self, conf: Option<&std::path::Path>, args: &ConfArgs) -> String {
        let paths = conf
            .map(|path| ("--conf", path))
            .into_iter()
            .chain(args.site.iter().map(|path| ("--site", &**path)));
        let flags = paths.map(|(flag, path)| (flag, path.display().to_string()));
        // Other settings may hold passwords, and do not say where the cluster is.
        let addresses = args.define.iter().filter(|pair| {
            let key = pair.split('=').next().unwrap_or_default();
            key == "fs.defaultFS" || key.starts_with("yarn.resourcemanager.") && !key.contains("password")
        });
        let flags = flags.chain(addresses.map(|pair| ("-D", pair.clone())));
        let flags = flags.chain(self.area.staging.clone().map(|folder| ("--staging", folder)));
        flags
            .map(|(flag, value)| format!(" {flag} {}", shlex::try_quote(&value).unwrap_or_default()))
            .collect()
    }
}

/// The cluster that `status`, `logs` and `kill` ask.
#[derive(clap::Args)]
pub struct GatewayArgs {
    /// The cluster's conf directory [default: $YARN_CONF_DIR, $HADOOP_CONF_DIR, ...]
    #[arg(long, value_name = "CONF")]
    conf: Option<PathBuf>,
    #[command(flatten)]
    area: StagingArg,
    #[command(flatten)]
    trust: TrustArgs,
    #[command(flatten)]
    conf_args: ConfArgs,
}

impl GatewayArgs {
    pub fn open(&self) -> Result<Gateway, Error> {
        let found = self.conf_args.find(self.conf.as_deref())?.ok_or_else(|| {
            Failure::new("there is no Hadoop conf directory", "pass --conf, or set HADOOP_CONF_DIR")
        })?;
        Ok(Gateway::new(&found.files.view(View::Client), self.trust.web()?, self.area.staging.clone())?)
    }
}
