//! The `key=value` settings of another tool's job file, taken one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{AMBIGUOUS, IGNORED, UNSUPPORTED, VARIABLE};
use crate::conf::{Conf, ConfSet, Document, Property, View};
use crate::diagnostic::{Diagnostic, Findings, Origin, Rule, closest};
use crate::job::KEY;
use crate::job::draft::{Draft, Key};
use crate::job::size::parse_memory;

/// The most settings that a file may have.
const MAX_SETTINGS: usize = 1000;

/// A file's settings, and the draft that they go into.
pub struct Settings<'a> {
    pub draft: &'a mut Draft,
    /// All of the file, for what has no better place.
    pub file: Origin,
    conf: Conf,
    left: BTreeMap<Arc<str>, Arc<Property>>,
    /// Every key that was looked for: the ones that a leftover may be a misspelling of.
    known: BTreeSet<String>,
}

/// A setting that was taken, trimmed and with its variables replaced.
pub struct Taken {
    pub text: String,
    pub at: Origin,
}

impl Taken {
    /// The items of a comma-separated value.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.text.split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    pub fn diagnostic(&self, rule: &'static Rule, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(rule, message).on(&self.at)
    }
}

impl<'a> Settings<'a> {
    /// `None` if the file is broken as a file, which `draft` is then told.
    pub fn new(mut document: Document, draft: &'a mut Draft) -> Option<Self> {
        let file = Origin { key: "".into(), span: document.source.span(0..0) };
        if document.properties.len() > MAX_SETTINGS {
            let message = format!("the file has more than the limit of {MAX_SETTINGS} settings");
            document
                .findings
                .report(Diagnostic::new(&UNSUPPORTED, message).help("check that this is a job file"));
        }
        let is_broken = document.findings.has_errors();
        if is_broken {
            // Which parts of it are environment values is not known.
            draft.conceal(document.source.span(0..document.source.text().len()));
        }
        document.findings.diagnostics.drain(..).for_each(|diagnostic| draft.report(diagnostic));
        if is_broken {
            return None;
        }
        let mut files = ConfSet::new(document);
        // As its own site, the file leaves a variable that it does not define as it is.
        files.yarn_site = Some(files.scheduler.clone());
        let conf = files.view(View::Client);
        let left = conf.properties().map(|property| (property.key.clone(), property.clone())).collect();
        Some(Self { draft, file, conf, left, known: BTreeSet::new() })
    }

    /// Sets `key` from whichever of `spellings` the file has.
    pub fn set(&mut self, key: Key, spellings: &[impl AsRef<str>]) {
        if let Some(taken) = self.take_any(spellings) {
            self.draft.set(key, &taken.text, &taken.at);
        }
    }

    /// The setting under whichever of `spellings` the file has. Two that differ are an error.
    pub fn take_any(&mut self, spellings: &[impl AsRef<str>]) -> Option<Taken> {
        let mut all: Vec<_> = spellings.iter().filter_map(|key| self.take(key.as_ref())).collect();
        let first = all.first()?;
        let same =
            |a: &str, b: &str| a == b || (parse_memory(a).is_ok() && parse_memory(a) == parse_memory(b));
        if let Some(other) = all.iter().find(|other| !same(&other.text, &first.text)) {
            let message = format!("`{}` and `{}` say different things", first.at.key, other.at.key);
            self.draft.report(
                first
                    .diagnostic(&AMBIGUOUS, message)
                    .also(&other.at.span, "the other")
                    .help("keep one of them"),
            );
        }
        Some(all.swap_remove(0))
    }

    /// A setting that is not empty. A variable that is left in it is an error.
    pub fn take(&mut self, key: &str) -> Option<Taken> {
        let taken = self.take_shell_line(key)?;
        self.without_variables(taken, false)
    }

    /// A setting that is not empty, in which `${name}` may be left for a shell.
    pub fn take_shell_line(&mut self, key: &str) -> Option<Taken> {
        self.expand(key, false).filter(|taken| !taken.text.is_empty())
    }

    /// A setting whose value no diagnostic may show.
    pub fn take_secret(&mut self, key: &str) -> Option<Taken> {
        let taken = self.expand(key, true)?;
        self.without_variables(taken, true)
    }

    fn expand(&mut self, key: &str, is_secret: bool) -> Option<Taken> {
        self.known.insert(key.to_owned());
        let property = self.left.remove(key)?;
        if is_secret {
            self.draft.conceal(property.value_span.clone());
        }
        let setting = self.conf.read(&property, &mut Findings::default());
        let taken = Taken { text: setting.text.trim().to_owned(), at: property.origin() };
        if setting.known { Some(taken) } else { self.without_variables(taken, is_secret) }
    }

    fn without_variables(&mut self, taken: Taken, is_secret: bool) -> Option<Taken> {
        let Some((name, _)) = taken.text.split_once("${").and_then(|(_, rest)| rest.split_once('}')) else {
            return Some(taken);
        };
        let variable = if is_secret { "a variable".to_owned() } else { format!("`${{{name}}}`") };
        let message = format!("`{}` uses {variable}, which has no value in this file", taken.at.key);
        self.draft.report(
            taken.diagnostic(&VARIABLE, message).help("define it in this file, or write the value out"),
        );
        None
    }

    /// Whether the file gives `key` a value.
    pub fn has(&self, key: &str) -> bool {
        self.conf
            .property(key)
            .and_then(|property| property.value.as_deref())
            .is_some_and(|value| !value.trim().is_empty())
    }

    /// The keys that have not been taken yet.
    pub fn keys(&self) -> Vec<Arc<str>> {
        self.left.keys().cloned().collect()
    }

    /// Drops the keys that match a pattern, in which one `*` stands for anything. They change nothing.
    pub fn skip(&mut self, patterns: &[&str]) {
        self.known
            .extend(patterns.iter().filter(|pattern| !pattern.contains('*')).map(|&key| key.to_owned()));
        self.left.retain(|key, _| !patterns.iter().any(|pattern| matches(pattern, key)));
    }

    /// Refuses the keys that match `pattern`, unless their value is empty or one of the `harmless` ones.
    pub fn refuse(&mut self, pattern: &str, harmless: &[&str], help: &str) {
        self.object(
            &UNSUPPORTED,
            pattern,
            harmless,
            "would change the job, and yarnfit does not honour it",
            help,
        );
    }

    /// Likewise warns that they are ignored.
    pub fn warn(&mut self, pattern: &str, harmless: &[&str], help: &str) {
        self.object(&IGNORED, pattern, harmless, "is ignored", help);
    }

    fn object(&mut self, rule: &'static Rule, pattern: &str, harmless: &[&str], what: &str, help: &str) {
        if !pattern.contains('*') {
            self.known.insert(pattern.to_owned());
        }
        for (key, property) in self.left.extract_if(.., |key, _| matches(pattern, key)) {
            let text = self.conf.read(&property, &mut Findings::default()).text;
            if !text.trim().is_empty()
                && !harmless.iter().any(|value| value.eq_ignore_ascii_case(text.trim()))
            {
                self.draft.conceal(property.value_span.clone());
                let diagnostic = Diagnostic::new(rule, format!("`{key}` {what}"));
                self.draft.report(diagnostic.at(&property.key_span).key(&*key).help(help));
            }
        }
    }

    /// Accounts for what is left. A misspelling is an error, and so is an unknown key that matches one of
    /// `ours`. Another is ignored with a warning, unless it is there to be a variable.
    pub fn finish(mut self, ours: &[&str]) {
        let values = self.conf.properties().filter_map(|property| property.value.as_deref());
        let variables: BTreeSet<_> = values
            .flat_map(|value| value.split("${").skip(1).filter_map(|rest| rest.split('}').next()))
            .collect();
        self.left.retain(|key, _| !variables.contains(&**key));
        for (key, property) in self.left {
            let diagnostic = match meant(&key, &self.known) {
                Some(meant) => Diagnostic::new(&KEY, format!("unknown key `{key}`"))
                    .help(format!("did you mean `{meant}`?")),
                None if ours.iter().any(|pattern| matches(pattern, &key)) => Diagnostic::new(
                    &UNSUPPORTED,
                    format!("`{key}` may change the job, and yarnfit does not know it"),
                )
                .help("correct it or remove it"),
                None => Diagnostic::new(&IGNORED, format!("`{key}` is ignored"))
                    .help("remove it, if nothing else reads it"),
            };
            self.draft.conceal(property.value_span.clone());
            self.draft.report(diagnostic.at(&property.key_span).key(&*key));
        }
    }
}

/// The known key that `key` is a slip for. Keys share long parts, so only a very near one counts.
fn meant<'k>(key: &str, known: &'k BTreeSet<String>) -> Option<&'k str> {
    let near = closest(key, known.iter().map(String::as_str))
        .filter(|near| strsim::osa_distance(&key.to_lowercase(), &near.to_lowercase()) <= 2);
    let with_prefix = |prefix| known.get(&format!("{prefix}{key}")).map(String::as_str);
    near.or_else(|| ["tony.", "num_", "worker_"].into_iter().find_map(with_prefix))
}

fn matches(pattern: &str, key: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => key.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => key == pattern,
    }
}
