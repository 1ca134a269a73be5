//! What holds for every command: help, the man page, completions, JSON on failure, a closed pipe.

use std::process::Stdio;

use crate::common::{Ran, run, yarnfit};

#[test]
fn the_man_page_has_every_command_with_its_flags() {
    let page = run(["man"]).exits(0).stdout;
    for command in ["VALIDATE", "SHOW", "DIFF", "SET", "FIT", "SUBMIT", "STATUS", "LOGS", "KILL", "IMPORT"] {
        assert!(page.contains(&format!(".SH \"YARNFIT {command}\"")), "{command} is missing");
    }
    assert!(page.contains(r"\-\-all\-queues"));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        run(["completions", shell]).exits(0).says("allocation-timeout");
    }
}

#[test]
fn bad_usage_is_still_one_json_document() {
    let ran = run(["fit", "--format", "json", "--no-such-flag"]).exits(2);
    assert!(ran.json()["error"].as_str().unwrap().contains("--no-such-flag"));
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::of(yarnfit(["man"]).stdout(Stdio::from(writer))).exits(0);
    assert_eq!(ran.stderr, "");
}
