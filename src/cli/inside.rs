//! The hidden subcommands that run inside containers.

use super::Exit;
use crate::diagnostic::Error;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command) -> Result<Exit, Error> {
    match command {}
}
