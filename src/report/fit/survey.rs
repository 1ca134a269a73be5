//! One job against every queue.

use serde_json::{Value, json};

use super::answer_json;
use crate::diagnostic::{Assumption, Findings};
use crate::fit::{Answer, Figures, Now, Reason};
use crate::report::{diagnostics, table};
use crate::resource::{MEMORY, display_amount, short_name};
use crate::version::Version;

/// The answers for one job in every leaf queue.
pub struct Survey {
    /// Whose behaviour was predicted.
    pub version: Version,
    /// Each leaf's path with the answer when it is asked for.
    pub rows: Vec<(String, Answer)>,
}

impl Survey {
    /// One row a queue.
    pub fn human(&self) -> String {
        let with_now = self.rows.iter().any(|(_, answer)| answer.now.is_some());
        let row = |(path, answer): &(String, Answer)| {
            let queue =
                if *path == answer.queue { path.clone() } else { format!("{path} -> {}", answer.queue) };
            let now = with_now.then(|| answer.now.map_or("", Now::name).to_owned());
            let cells = [
                Some(queue),
                Some(answer.verdict.name().to_owned()),
                now,
                Some(answer.reasons.first().map(brief).unwrap_or_default()),
            ];
            cells.into_iter().flatten().collect()
        };
        let header: &[&str] = if with_now {
            &["queue", "verdict", "now", "binding limit"]
        } else {
            &["queue", "verdict", "binding limit"]
        };
        let (table, assumptions) =
            (table::plain(header, self.rows.iter().map(row)), diagnostics::assumptions(&self.assumptions()));
        format!(
            "{table}\n{assumptions}Predicted for Hadoop {}. --queue gives one queue's reasons and remedies.\n",
            self.version
        )
    }

    /// The same as one JSON object.
    pub fn json(&self) -> Value {
        let row = |(path, answer): &(String, Answer)| {
            let mut object = answer_json(answer);
            object["asked"] = json!(path);
            object
        };
        let mut object = json!({"hadoop": self.version, "assumptions": self.assumptions()});
        object["queues"] = self.rows.iter().map(row).collect();
        object
    }

    fn assumptions(&self) -> Vec<Assumption> {
        let mut findings = Findings::default();
        self.rows
            .iter()
            .flat_map(|(_, answer)| &answer.assumptions)
            .for_each(|assumption| findings.assume(assumption.clone()));
        findings.assumptions
    }
}

fn brief(reason: &Reason) -> String {
    let name = reason.limit.name();
    let Some(Figures { resource, needed, allowed }) = &reason.figures else { return name.to_owned() };
    let unit = if resource == MEMORY { String::new() } else { format!(" {}", short_name(resource)) };
    format!("{name}: {} of {}{unit}", display_amount(resource, *needed), display_amount(resource, *allowed))
}
