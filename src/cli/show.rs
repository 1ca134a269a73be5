//! `yarnfit show`.

use super::Exit;
use crate::diagnostic::Error;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<Exit, Error> {
    todo!()
}
