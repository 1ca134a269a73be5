//! hops-tensorflow's command line, where it is more than another spelling of a flag of ours.

use std::ffi::OsString;
use std::path::Path;

use clap::CommandFactory;

use super::flags::{self, Flags};
use super::typed;
use crate::diagnostic::Diagnostic;
use crate::import::{AMBIGUOUS, IGNORED};
use crate::job::draft::{Draft, Key};
use crate::job::{Attachment, Role};

/// The flags of ours that hops-tensorflow also had, under the same name.
const COMMON: &[&str] = &[
    "workers",
    "memory",
    "vcores",
    "gpus",
    "python",
    "env",
    "files",
    "protocol",
    "tensorboard",
    "queue",
    "name",
    "debug",
];

/// Its flags that mean nothing here, and whether each takes a value.
const MEANINGLESS: &[(&str, bool)] = &[
    ("am_jar", true),
    ("log_properties", true),
    ("hdfs_user", true),
    ("domain", true),
    ("create", false),
    ("view_acls", true),
    ("modify_acls", true),
    ("keep_containers_across_application_attempts", false),
    ("attempt_failures_validity_interval", true),
];

const HEADING: &str = "As in hops-tensorflow";

#[derive(clap::Args)]
pub struct HopsArgs {
    /// Ship this script and run it with --python. With no JOB, the defaults are then 1 PS and 1024 MB a task
    #[arg(long, value_name = "SCRIPT", hide_short_help = true, help_heading = HEADING)]
    main: Option<String>,
    /// The script's arguments: every word up to the next flag of yarnfit
    #[arg(long, value_name = "WORD", requires = "main", hide_short_help = true, help_heading = HEADING)]
    args: Vec<String>,
    #[arg(long = "max_app_attempts", hide = true, conflicts_with = "retries", value_parser = clap::value_parser!(u32).range(1..))]
    max_app_attempts: Option<u32>,
    /// Written by `respell`.
    #[arg(long, hide = true)]
    hops_meaningless: Vec<String>,
    /// Written by `respell`.
    #[arg(long, hide = true)]
    hops_ambiguous: Vec<String>,
}

impl HopsArgs {
    pub fn has_main(&self) -> bool {
        self.main.is_some()
    }

    /// The job that flags alone start from: hops-tensorflow's if there is a `--main`, which it required.
    pub fn defaults(&self) -> Draft {
        let mut draft = Draft::new(Path::new(""));
        if let Some(main) = &self.main {
            let at = typed("--main", main);
            draft.default_to(192, 1024, 1);
            draft.set(Key::Instances(Role::Ps), "1", &at);
            draft.set(Key::Name, main.rsplit('/').find(|part| !part.is_empty()).unwrap_or("job"), &at);
        }
        draft
    }

    /// `rest`, the words after `--`, are more arguments for `--main`.
    pub fn apply(&self, flags: &Flags, rest: &[String], draft: &mut Draft) {
        if let Some(main) = &self.main {
            let at = typed("--main", main);
            let python = flags.values(Key::Python).next().unwrap_or("python").to_owned();
            let script = draft.attach(main, None, false, &at);
            draft.set_command(None, [&[python, script], &self.args[..], rest].concat(), &at);
            for file in flags.values(Key::File).flat_map(|file| Attachment::parse(file, Path::new(""))) {
                // Python finds a module through the directory that holds it, and a zip or an egg by its own name.
                draft.set(Key::PythonPath, if file.name.ends_with(".py") { "." } else { &file.name }, &at);
            }
        }
        if let Some(attempts) = self.max_app_attempts {
            let at = typed("--max_app_attempts", &attempts.to_string());
            draft.set(Key::Retries, &(attempts - 1).to_string(), &at);
        }
        for flag in &self.hops_meaningless {
            let message = format!("hops-tensorflow's --{flag} has no meaning here, and is ignored");
            draft.report(Diagnostic::new(&IGNORED, message).help("leave it out"));
        }
        for flag in &self.hops_ambiguous {
            let message = format!("--{flag} after --args could be yarnfit's flag or the script's");
            let help = format!("for yarnfit, put it before --args; for the script, write --args=--{flag}");
            draft.report(Diagnostic::new(&AMBIGUOUS, message).help(help));
        }
    }
}

/// Rewrites the spellings that only hops-tensorflow had, where the parser cannot take them as they are.
pub fn respell(words: Vec<OsString>) -> Vec<OsString> {
    let subcommand = words.get(1).and_then(|word| word.to_str());
    let Some(subcommand) = ["fit", "submit", "import"].into_iter().find(|&name| subcommand == Some(name))
    else {
        return words;
    };
    let mut known = None;
    let mut respelt = Vec::with_capacity(words.len());
    let mut in_args = false;
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next_if(|word| word != "--") {
        let text = word.to_string_lossy();
        let flag = text.strip_prefix("--").and_then(|flag| flag.split('=').next()).unwrap_or_default();
        if let Some(&(_, takes_value)) = MEANINGLESS.iter().find(|&&(name, _)| name == flag) {
            words.next_if(|_| takes_value && !text.contains('='));
            respelt.push(format!("--hops-meaningless={flag}").into());
        } else if in_args
            && !known.get_or_insert_with(|| flags_of(subcommand)).iter().any(|name| name == flag)
        {
            respelt.push(joined("--args=", &word));
            continue;
        } else if in_args && flags::has(flag) && !COMMON.contains(&flag) {
            // hops-tensorflow would have handed it to the script.
            respelt.push(format!("--hops-ambiguous={flag}").into());
            continue;
        } else if let Some(place) = words.next_if(|next| {
            text == "--tensorboard" && ["workers", "job", "off"].iter().any(|place| next == place)
        }) {
            respelt.push(joined("--tensorboard=", &place));
        } else if text != "--args" {
            respelt.push(word.clone());
        }
        in_args = flag == "args";
    }
    respelt.extend(words);
    respelt
}

fn joined(flag: &str, value: &OsString) -> OsString {
    [flag.as_ref(), value.as_os_str()].into_iter().collect()
}

/// Every long flag of a subcommand, in every spelling.
fn flags_of(subcommand: &str) -> Vec<String> {
    let mut command = crate::cli::Cli::command();
    command.build();
    let args = command.find_subcommand(subcommand).into_iter().flat_map(clap::Command::get_arguments);
    let names = args.flat_map(|arg| arg.get_all_aliases().into_iter().flatten().chain(arg.get_long()));
    names.chain(["help"]).map(str::to_owned).collect()
}
