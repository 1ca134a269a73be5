//! The `yarnfit` executable.

use std::process::ExitCode;

fn main() -> ExitCode {
    yarnfit::cli::run(std::env::args_os()).into()
}
