//! `completions` and `man`, both made from the definition of the flags.

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use super::{Cli, Exit, output};
use crate::diagnostic::{Error, Failure};

#[derive(Subcommand)]
pub enum Command {
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the man page
    Man,
}

pub fn run(command: Command) -> Result<Exit, Error> {
    let mut text = Vec::new();
    match command {
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "yarnfit", &mut text)
        }
        Command::Man => clap_mangen::Man::new(Cli::command())
            .render(&mut text)
            .map_err(|error| Failure::new(format!("cannot make the man page: {error}"), "use --help"))?,
    }
    output::print(&String::from_utf8_lossy(&text))?;
    Ok(Exit::Yes)
}
