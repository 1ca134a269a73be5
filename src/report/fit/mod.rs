//! The answer of `fit`.

mod human;
mod survey;

use serde_json::{Value, json};

pub use survey::Survey;

use crate::conf::PREFIX;
use crate::diagnostic::Diagnostic;
use crate::fit::{Answer, Now, Reason};
use crate::remedy::Remedy;
use crate::version::Version;

/// An answer with all that is printed beside it.
pub struct Report {
    /// The job's name.
    pub job: String,
    /// Whose behaviour was predicted.
    pub version: Version,
    /// The answer.
    pub answer: Answer,
    /// What would make the job fit.
    pub remedies: Vec<Remedy>,
    /// The errors of a scheduler file on which no ResourceManager starts.
    pub errors: Vec<Diagnostic>,
    /// The scheduler file; `None` if the settings are a ResourceManager's own.
    pub conf: Option<String>,
}

impl Report {
    /// The whole report as one JSON object.
    pub fn json(&self) -> Value {
        let remedy = |remedy: &Remedy| {
            let mut object = json!(remedy);
            if let Some(command) = self.set_command(remedy) {
                object["command"] = command.into();
            }
            object
        };
        let mut object = answer_json(&self.answer);
        object["hadoop"] = json!(self.version);
        object["partitions"] = json!(self.answer.standings);
        object["remedies"] = self.remedies.iter().map(remedy).collect();
        object["assumptions"] = json!(self.answer.assumptions);
        if !self.errors.is_empty() {
            object["diagnostics"] = super::diagnostics::json(&self.errors);
        }
        object
    }

    /// The command that makes a remedy's change, if it is one of the scheduler file alone.
    fn set_command(&self, remedy: &Remedy) -> Option<String> {
        let assignments: Vec<String> = remedy.change.assignments().collect();
        if assignments.is_empty() || !remedy.change.settings().all(|(key, _)| key.starts_with(PREFIX)) {
            return None;
        }
        let words = ["yarnfit", "set", self.conf.as_deref().unwrap_or("CONF")]
            .into_iter()
            .chain(assignments.iter().map(String::as_str));
        // shlex quotes every word with `=` in it, which only the first word of a command needs.
        let quoted = words.map(|word| match word.split_once('=') {
            Some((key, value)) => {
                Some(format!("{}={}", shlex::try_quote(key).ok()?, shlex::try_quote(value).ok()?))
            }
            None => Some(shlex::try_quote(word).ok()?.into_owned()),
        });
        Some(quoted.collect::<Option<Vec<_>>>()?.join(" "))
    }
}

fn answer_json(answer: &Answer) -> Value {
    json!({
        "verdict": answer.verdict.name(),
        "now": answer.now.map(Now::name),
        "queue": answer.queue,
        "demand": answer.demand,
        "order": answer.plan.roles.iter().map(|role| role.role).collect::<Vec<_>>(),
        "reasons": answer.reasons.iter().map(reason_json).collect::<Vec<_>>(),
    })
}

fn reason_json(reason: &Reason) -> Value {
    let when = if reason.only_now { "now" } else { "always" };
    let mut object = json!({"limit": reason.limit.name(), "message": reason.message, "when": when});
    if let Some(figures) = &reason.figures {
        object["resource"] = json!(figures.resource);
        object["needed"] = figures.needed.into();
        object["allowed"] = figures.allowed.into();
    }
    if let Some(queue) = &reason.queue {
        object["queue"] = json!(queue);
    }
    object["partition"] = json!(reason.partition);
    if let Some(origin) = &reason.origin {
        let start = origin.span.start();
        object["key"] = json!(origin.key);
        object["file"] = origin.span.source().name().into();
        object["line"] = start.line.into();
        object["column"] = start.column.into();
    }
    object
}
