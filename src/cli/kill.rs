//! `yarnfit kill`.

use super::args::yarn::GatewayArgs;
use super::output::{self, Format};
use super::{Exit, status};
use crate::diagnostic::Error;
use crate::yarn::rpc::ApplicationId;

#[derive(clap::Args)]
pub struct Args {
    /// The application's id
    #[arg(value_name = "APP")]
    application: ApplicationId,
    /// Give the tasks no time
    #[arg(long)]
    force: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    gateway: GatewayArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let mut gateway = args.gateway.open()?;
    let mut record = gateway.record(args.application)?;
    if record.state.is_over() {
        output::tell(&format!("{} had already ended\n", record.id));
    } else {
        record = gateway.kill(&record, args.force)?;
    }
    status::print(&record, &gateway.report(&record), args.format)?;
    gateway.tidy();
    Ok(Exit::Yes)
}
