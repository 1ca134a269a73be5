//! `yarnfit set`.

use std::path::{Path, PathBuf};

use super::args::cluster::{ClusterArgs, Situation};
use super::args::conf::{ConfArgs, split_setting};
use super::output::Format;
use super::{Exit, diff};
use crate::conf::edit::{self, Edits};
use crate::conf::{ConfSet, Document};
use crate::diagnostic::{Error, Failure};
use crate::diff::Question;
use crate::load;
use crate::queue::User;
use crate::report::diagnostics;
use crate::report::diff::{Edited, Fate, Report};

#[derive(clap::Args)]
pub struct Args {
    /// A scheduler file in XML, or its conf directory
    #[arg(value_name = "CONF")]
    path: PathBuf,
    /// Such as root.test.capacity=40; yarn.scheduler.capacity. may be left out
    #[arg(value_name = "KEY=VALUE", required_unless_present = "unset")]
    settings: Vec<String>,
    /// Remove this setting
    #[arg(long, value_name = "KEY")]
    unset: Vec<String>,
    /// Write the file, if Hadoop accepts the result
    #[arg(long)]
    write: bool,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    conf: ConfArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    if args.write && args.path == Path::new("-") {
        return Err(Failure::new("standard input cannot be written", "name the file").into());
    }
    let path = load::conf::scheduler_path(&args.path);
    let before = load::read(&path, "scheduler file")?;
    let files = args.conf.complete(load::conf::with_scheduler(&path, &before)?)?;
    if files.scheduler.findings.has_errors() {
        return refuse(&files.scheduler, args.format);
    }
    let edits = edits(&args, &files)?;
    let old = args.cluster.situation_of(files, &args.conf)?;
    let (after, new) = edit::apply(&old.files, &before, &edits)?;
    let (report, exit) = effects(&old, &new);
    let fate = match exit {
        Exit::Yes if after == before => Fate::Unchanged,
        Exit::Yes if args.write => load::conf::replace(&path, &before, &after).map(|()| Fate::Written)?,
        Exit::Yes => Fate::Previewed,
        _ => Fate::Refused,
    };
    let edited = Edited::new(&old.files, &edits, fate, report);
    args.format.print(|| edited.human(), || edited.json())?;
    Ok(exit)
}

fn effects(old: &Situation, new: &ConfSet) -> (Report, Exit) {
    let (cluster, user) = (old.cluster.as_ref(), &User::default());
    let question = Question { old: &old.files, old_is_live: false, new, cluster, jobs: &[], user };
    diff::ask(&question, old, |verdict, _| Exit::yes_if(verdict.new_starts))
}

fn edits(args: &Args, files: &ConfSet) -> Result<Edits, Failure> {
    let sets = args.settings.iter().map(|word| split_setting(word).map(|(key, value)| (key, Some(value))));
    let mut edits = Edits::new();
    for edit in sets.chain(args.unset.iter().map(|key| Ok((key.trim(), None)))) {
        let (given, value) = edit?;
        let key = edit::whole_key(given, &files.scheduler);
        if files.overrides.iter().flat_map(|it| &it.properties).any(|it| *it.key == key) {
            let message = format!("-D overrides {given}, so its new value would not be checked");
            return Err(Failure::new(message, "leave that -D out"));
        }
        if edits.insert(key, value.map(Into::into)).is_some() {
            return Err(Failure::new(format!("{given} is given twice"), "give each key once"));
        }
    }
    Ok(edits)
}

/// For a file that cannot be read, and so cannot be edited.
fn refuse(document: &Document, format: Format) -> Result<Exit, Error> {
    let found = &document.findings.diagnostics;
    format.print(|| diagnostics::human(found) + "Nothing was written.\n", || serde_json::json!({ "accepted": false, "written": false, "diagnostics": diagnostics::json(found) }))?;
    Ok(Exit::No)
}
