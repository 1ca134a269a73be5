//! `yarnfit explain`.

use serde_json::{Value, json};

use super::Exit;
use super::output::{self, Format};
use crate::diagnostic::{Error, Rule};
use crate::lint;
use crate::report::table;

#[derive(clap::Args)]
pub struct Args {
    /// The name in a diagnostic's brackets, such as children-sum
    rule: Option<String>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    match (args.rule.as_deref().map(lint::rule).transpose()?, args.format) {
        (Some(Rule { name, severity, summary, explanation }), Format::Human) => {
            output::print(&format!("{severity}[{name}]: {summary}\n\n{explanation}\n"))
        }
        (Some(rule), Format::Json) => output::print_json(&entry(rule)),
        (None, Format::Human) => {
            let row = |rule: &Rule| vec![rule.name.into(), rule.severity.to_string(), rule.summary.into()];
            output::print(&table::plain(&["rule", "severity", "summary"], lint::rules().map(row)))
        }
        (None, Format::Json) => {
            output::print_json(&json!({ "rules": lint::rules().map(entry).collect::<Vec<_>>() }))
        }
    }?;
    Ok(Exit::Yes)
}

fn entry(Rule { name, severity, summary, explanation }: &Rule) -> Value {
    json!({ "rule": name, "severity": severity, "summary": summary, "explanation": explanation })
}
