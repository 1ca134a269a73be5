//! What `set` did to a file, with its effects.

use serde::Serialize;

use super::Report;
use crate::conf::edit::Edits;
use crate::conf::{ConfSet, Document, PREFIX, View, excerpt};
use crate::diagnostic::printable;
use crate::report::table;

/// The edits of one file.
#[derive(Debug)]
pub struct Edited {
    file: String,
    edits: Vec<Edit>,
    fate: Fate,
    report: Report,
}

/// What became of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It holds the new settings.
    Written,
    /// It held them already.
    Unchanged,
    /// Writing was not asked for.
    Previewed,
    /// Hadoop would or might refuse the result.
    Refused,
}

#[derive(Debug, Serialize)]
struct Edit {
    key: String,
    old: Option<String>,
    new: Option<String>,
}

impl Edited {
    /// `old` is the files before `edits`, and `report` the effects.
    pub fn new(old: &ConfSet, edits: &Edits, fate: Fate, report: Report) -> Self {
        let own = ConfSet::new(Document::clone(&old.scheduler)).view(View::Start);
        // Only a scheduler key is sure to hold no secret.
        let shown = |key: &str, value: Option<&String>| {
            value.map(
                |value| if key.starts_with("yarn.scheduler.") { value.clone() } else { "(hidden)".into() },
            )
        };
        let edit = |(key, new): (&String, &Option<String>)| Edit {
            key: key.clone(),
            old: shown(key, own.property(key).and_then(|property| property.value.as_ref())),
            new: shown(key, new.as_ref()),
        };
        Self {
            file: old.scheduler.source.name().into(),
            edits: edits.iter().map(edit).collect(),
            fate,
            report,
        }
    }

    /// For a terminal.
    pub fn human(&self) -> String {
        let shown = |value: &Option<String>| value.as_deref().map_or("not set".into(), excerpt).into_owned();
        let row = |Edit { key, old, new }: &Edit| {
            vec![key.trim_start_matches(PREFIX).into(), shown(old), shown(new)]
        };
        let edits = table::plain(&["key", "before", "after"], self.edits.iter().map(row));
        let file = printable(&self.file);
        let fate = match self.fate {
            Fate::Written => format!("Wrote {file}."),
            Fate::Unchanged => format!("{file} has these settings already."),
            Fate::Previewed => format!("Nothing was written: add --write to change {file}."),
            Fate::Refused => "Nothing was written.".into(),
        };
        format!("Edits\n{edits}\n{}{fate}\n", self.report.human())
    }

    /// For programs: the fields of a diff, and `file`, `written` and `edits`.
    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Json<'a, D> {
            file: &'a str,
            written: bool,
            edits: &'a [Edit],
            #[serde(flatten)]
            diff: D,
        }
        Json {
            file: &self.file,
            written: self.fate == Fate::Written,
            edits: &self.edits,
            diff: self.report.json(),
        }
    }
}
