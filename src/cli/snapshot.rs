//! `yarnfit snapshot`.

use std::path::PathBuf;

use super::Exit;
use super::args::cluster::{TrustArgs, local_files};
use super::args::conf::ConfArgs;
use super::output::{self, Format};
use crate::diagnostic::{Error, Failure};

#[derive(clap::Args)]
pub struct Args {
    /// Ask this ResourceManager, by its web address [default: those that the site files name]
    #[arg(long, value_name = "URL")]
    rm: Option<String>,
    /// The conf directory, for the address and for the settings that REST does not show
    #[arg(long, value_name = "CONF")]
    conf: Option<PathBuf>,
    /// A snapshot is JSON either way; with json, so is an error
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    trust: TrustArgs,
    #[command(flatten)]
    conf_args: ConfArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let local = local_files(args.conf_args.find(args.conf.as_deref())?.as_ref(), &args.conf_args)?;
    let snapshot = args.trust.ask(args.rm.as_deref(), Some(&local))?.ok_or_else(|| {
        Failure::new("no ResourceManager is named", "give --rm http://HOST:8088, or set $HADOOP_CONF_DIR")
    })?;
    output::print_json(&snapshot)?;
    Ok(Exit::Yes)
}
