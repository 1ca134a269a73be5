//! The hidden subcommands that run inside containers. Each gets its brief as data, never as arguments.

use super::Exit;
use crate::diagnostic::Error;
use crate::launch::{local, task, yarn};

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(hide = true, name = local::MASTER_COMMAND)]
    LocalMaster,
    #[command(hide = true, name = local::CONTAINER_COMMAND)]
    LocalContainer,
    #[command(hide = true, name = task::WRAPPER_COMMAND)]
    TaskWrapper,
    #[command(hide = true, name = yarn::MASTER_COMMAND)]
    YarnMaster,
    #[command(hide = true, name = yarn::TASK_COMMAND)]
    YarnTask,
}

pub fn run(command: Command) -> Result<Exit, Error> {
    std::process::exit(match command {
        Command::LocalMaster => local::master(),
        Command::LocalContainer => local::container(),
        Command::TaskWrapper => task::wrap(),
        Command::YarnMaster => yarn::master(),
        Command::YarnTask => yarn::task(),
    }?)
}
