//! Source text, places in it, and what we have to say about them.
//!
//! Bad input is a [`Diagnostic`], what we could not know is an [`Assumption`], and only a failing
//! environment is a [`Failure`].

mod source;
mod text;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use source::{Position, Source, Span};
pub(crate) use text::unless_meant;
pub use text::{closest, count, printable};

/// One thing that is wrong with, or worth knowing about, an input.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The rule that it breaks.
    pub rule: &'static Rule,
    /// The rule's severity, unless the check chose another.
    pub severity: Severity,
    /// What is wrong, quoting the value.
    pub message: String,
    /// A concrete fix.
    pub help: Option<String>,
    /// The setting concerned, as the file spells it.
    pub key: Option<String>,
    /// The place to change.
    pub place: Option<Label>,
    /// The other places involved.
    pub related: Vec<Label>,
}

impl Diagnostic {
    /// A diagnostic with the rule's severity and no place yet.
    pub fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            rule,
            severity: rule.severity,
            message,
            help: None,
            key: None,
            place: None,
            related: Vec::new(),
        }
    }

    /// Sets the place to change.
    pub fn at(mut self, span: &Span) -> Self {
        self.place = Some(Label { span: span.clone(), text: String::new() });
        self
    }

    /// Sets the key and the place from the setting concerned.
    pub fn on(self, origin: &Origin) -> Self {
        self.key(&*origin.key).at(&origin.span)
    }

    /// Sets the words that stand under the place.
    pub fn label(mut self, text: impl Into<String>) -> Self {
        if let Some(place) = &mut self.place {
            place.text = text.into();
        }
        self
    }

    /// Names the setting concerned.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Adds another place that is involved.
    pub fn also(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.related.push(Label { span: span.clone(), text: text.into() });
        self
    }

    /// Adds the fix.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Overrides the rule's severity.
    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Whether the input is refused because of this.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// A place with the words that stand under it.
#[derive(Clone, Debug)]
pub struct Label {
    /// The place.
    pub span: Span,
    /// May be empty.
    pub text: String,
}

/// The setting that a value came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The whole key.
    pub key: std::sync::Arc<str>,
    /// Where its value stands.
    pub span: Span,
}

/// How much a diagnostic matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Legal and often deliberate, but worth knowing.
    Note,
    /// Accepted, but ignored or not what was meant.
    Warning,
    /// Refused.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A kind of diagnostic. Each stands beside its check; `lint::rules` lists them all.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// The name that users see, allow and look up: `children-sum`.
    pub name: &'static str,
    /// The usual severity.
    pub severity: Severity,
    /// One line.
    pub summary: &'static str,
    /// What Hadoop does and how to fix it, in Markdown.
    pub explanation: &'static str,
}

/// Defines a `static` [`Rule`] for each entry, and `RULES`, which lists them.
///
/// An entry is `NAME: Severity "name", "summary", "explanation";`.
macro_rules! rules {
    ($($id:ident: $severity:ident $name:literal, $summary:literal, $explanation:literal;)*) => {
        $(
            #[doc = $summary]
            pub(crate) static $id: $crate::diagnostic::Rule = $crate::diagnostic::Rule {
                name: $name,
                severity: $crate::diagnostic::Severity::$severity,
                summary: $summary,
                explanation: $explanation,
            };
        )*
        pub(crate) static RULES: &[&$crate::diagnostic::Rule] = &[$(&$id),*];
    };
}
pub(crate) use rules;

/// Something that we could not see, and that must be true for an answer to hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Assumption {
    /// The setting, variable or file: `yarn.resource-types`.
    pub key: String,
    /// What it must be or have: `yarn.io/gpu`.
    pub needs: String,
}

impl Assumption {
    /// `key` must be or have `needs`.
    pub fn new(key: impl Into<String>, needs: impl Into<String>) -> Self {
        Self { key: key.into(), needs: needs.into() }
    }
}

/// Where a step that never fails puts what it finds on the way.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// In the order found.
    pub diagnostics: Vec<Diagnostic>,
    /// In the order found, each once.
    pub assumptions: Vec<Assumption>,
    assumed: rustc_hash::FxHashSet<Assumption>,
}

impl Findings {
    /// Adds a diagnostic.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Adds an assumption, unless it is there already.
    pub fn assume(&mut self, assumption: Assumption) {
        if self.assumed.insert(assumption.clone()) {
            self.assumptions.push(assumption);
        }
    }

    /// Adds all that another step found.
    pub fn extend(&mut self, other: Findings) {
        self.diagnostics.extend(other.diagnostics);
        other.assumptions.into_iter().for_each(|assumption| self.assume(assumption));
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// The environment failed us: a file is missing, a server does not answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// The operation, the address or path, and the cause.
    pub message: String,
    /// The next step.
    pub help: String,
}

impl Failure {
    /// What failed, and what to do next.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

/// Why an input could not be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It could not be fetched.
    #[error(transparent)]
    Failed(#[from] Failure),
    /// It was fetched, and is wrong. At least one diagnostic is an error.
    #[error("{}", .0.iter().find(|d| d.is_error()).map_or("bad input", |d| &d.message))]
    Invalid(Vec<Diagnostic>),
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Invalid(diagnostics)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}
