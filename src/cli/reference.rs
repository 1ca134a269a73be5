//! `completions` and `man`, both made from the definition of the flags.

use std::io;

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use clap_mangen::Man;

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
    let text = match command {
        Command::Completions { shell } => rendered(|out| {
            clap_complete::generate(shell, &mut Cli::command(), "yarnfit", out);
            Ok(())
        }),
        Command::Man => man_page(),
    };
    output::print(
        &text.map_err(|error| Failure::new(format!("cannot make the text: {error}"), "use --help"))?,
    )?;
    Ok(Exit::Yes)
}

/// One page, with a section for each subcommand.
fn man_page() -> io::Result<String> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let top = Man::new(cli.clone());
    let mut page = rendered(|out| {
        top.render_title(out)?;
        top.render_name_section(out)?;
        top.render_synopsis_section(out)?;
        top.render_extra_section(out)
    })?
    .replace(".SH EXTRA", ".SH \"EXIT STATUS\"");
    for command in cli.get_subcommands() {
        let man = Man::new(command.clone());
        let section = rendered(|out| {
            man.render_description_section(out)?;
            man.render_synopsis_section(out)?;
            man.render_options_section(out)
        })?;
        let title = format!(".SH \"YARNFIT {}\"", command.get_name().to_uppercase());
        page += &section.replace("\n.SH ", "\n.SS ").replacen(".SS DESCRIPTION", &title, 1);
    }
    Ok(page)
}

fn rendered(render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<String> {
    let mut bytes = Vec::new();
    render(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
