//! The `yarnfit` executable.

use std::process::ExitCode;

fn main() -> ExitCode {
    yarnfit::launch::serve();
    yarnfit::cli::run(std::env::args_os()).into()
}
