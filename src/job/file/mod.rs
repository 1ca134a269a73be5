//! Our own job file, which is TOML.

mod write;

use std::borrow::Cow;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub use write::to_toml;

use super::draft::{Draft, Key, Part, SIZES};
use super::{KEY, Role, SYNTAX, VALUE};
use crate::diagnostic::{Diagnostic, Origin, Source, Span, closest};

/// The job's keys that take one value.
const SINGLE: &[(&str, Key)] = &[
    ("name", Key::Name),
    ("queue", Key::Queue),
    ("label", Key::Label),
    ("allocation_timeout", Key::AllocationTimeout),
    ("wait_timeout", Key::WaitTimeout),
    ("run_timeout", Key::RunTimeout),
    ("retries", Key::Retries),
    ("priority", Key::Priority),
    ("output", Key::Output),
    ("tensorboard", Key::TensorBoard),
    ("python", Key::Python),
    ("protocol", Key::Protocol),
    ("port_range", Key::PortRange),
    ("debug", Key::Debug),
];
/// The job's keys that take a list.
const LISTS: &[(&str, Key)] =
    &[("files", Key::File), ("archives", Key::Archive), ("tags", Key::Tag), ("python_path", Key::PythonPath)];
const TABLES: &[&str] = &["env", "am", "chief", "worker", "ps", "evaluator"];
const ROLE_KEYS: &[&str] = &["instances", "memory", "vcores", "gpus", "label", "resources", "command", "env"];

type Value<'a> = Spanned<DeValue<'a>>;

/// Tells `draft` what a job file says, and what is wrong with it.
pub fn read(source: &Arc<Source>, draft: &mut Draft) {
    let mut reader = Reader { source, draft };
    match DeTable::parse(source.text()) {
        Ok(table) if table.get_ref().is_empty() => {
            let message = format!("the job file {} has no keys", source.name());
            draft.report(
                Diagnostic::new(&SYNTAX, message)
                    .help("check the file, or leave it out and give the job by flags"),
            );
        }
        Ok(table) => reader.job(table.get_ref()),
        Err(error) => reader.malformed(&error),
    }
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    draft: &'a mut Draft,
}

impl Reader<'_> {
    fn job(&mut self, table: &DeTable<'_>) {
        // First, so that a role's own variables are laid over these.
        if let Some(env) = table.get("env") {
            self.env(None, env);
        }
        for (name, at, value) in self.entries(table) {
            if let Some(key) = lookup(SINGLE, name) {
                self.set(key, name, value);
            } else if let Some(key) = lookup(LISTS, name) {
                let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
                items.iter().for_each(|item| self.set(key, name, item));
            } else if let Some(part) = Part::named(name) {
                self.part(part, &at, value);
            } else if name == "command" {
                self.command(None, value);
            } else if name != "env" {
                self.unknown(name, &at, value, None);
            }
        }
    }

    fn part(&mut self, part: Part, header: &Origin, value: &Value<'_>) {
        let Some(table) = self.table(value, "a role is a table: write [worker], and under it instances = 4")
        else {
            return;
        };
        if let Part::Tasks(role) = part {
            self.draft.set(Key::Instances(role), "1", header);
        }
        for (name, at, value) in self.entries(table) {
            match (name, lookup(SIZES, name), part) {
                (_, Some(resource), _) => self.set(Key::Size(part, resource), name, value),
                ("label", ..) => self.set(Key::LabelOf(part), name, value),
                ("resources", ..) => self.resources(part, value, table),
                ("instances", _, Part::Tasks(role)) => self.set(Key::Instances(role), name, value),
                ("command", _, Part::Tasks(role)) => self.command(Some(role), value),
                ("env", _, Part::Tasks(role)) => self.env(Some(role), value),
                _ => self.unknown(name, &at, value, Some(part)),
            }
        }
    }

    fn resources(&mut self, part: Part, value: &Value<'_>, role: &DeTable<'_>) {
        let Some(table) = self.table(value, "resources are a table: { \"yarn.io/fpga\" = 1 }") else {
            return;
        };
        for (name, at, value) in self.entries(table) {
            if let Some((key, _)) =
                SIZES.iter().find(|&&(key, resource)| resource == name && role.contains_key(key))
            {
                let message = format!("`{name}` is also given by `{key}`");
                self.draft.report(Diagnostic::new(&VALUE, message).on(&at).help("keep one of them"));
            } else if let Some(text) = self.text(name, value) {
                self.draft.set_size(part, name, &text, &self.origin(name, value));
            }
        }
    }

    fn command(&mut self, role: Option<Role>, value: &Value<'_>) {
        let Some(items) = value.get_ref().as_array() else {
            let help = r#"write ["python3", "train.py"], or ["bash", "-c", "..."] for a shell line"#;
            let diagnostic = Diagnostic::new(&VALUE, "a command is a list of words, which no shell reads");
            return self.draft.report(diagnostic.on(&self.origin("command", value)).help(help));
        };
        if let Some(words) =
            items.iter().map(|item| self.text("command", item).map(Cow::into_owned)).collect()
        {
            self.draft.set_command(role, words, &self.origin("command", value));
        }
    }

    fn env(&mut self, role: Option<Role>, value: &Value<'_>) {
        self.conceal(value);
        let Some(table) = self.table(value, "env is a table: { SEED = \"7\" }") else { return };
        for (name, at, value) in self.entries(table) {
            if let Some(text) = self.text("env", value) {
                self.draft.set_env(role, name, &text, &at);
            }
        }
    }

    fn set(&mut self, key: Key, name: &str, value: &Value<'_>) {
        if let Some(text) = self.text(name, value) {
            self.draft.set(key, &text, &self.origin(name, value));
        }
    }

    /// One value as it was typed, so that quotes around a number make no difference.
    fn text<'v>(&mut self, name: &str, value: &'v Value<'_>) -> Option<Cow<'v, str>> {
        match value.get_ref() {
            DeValue::String(text) => Some(text.as_ref().into()),
            DeValue::Integer(number) => Some(number.to_string().into()),
            DeValue::Array(_) | DeValue::Table(_) => {
                self.conceal(value);
                let message = format!("`{name}` needs text or a number here, not a list or a table");
                self.draft.report(Diagnostic::new(&VALUE, message).on(&self.origin(name, value)));
                None
            }
            _ => Some(self.span(value).text().to_owned().into()),
        }
    }

    fn table<'v, 'i>(&mut self, value: &'v Value<'i>, otherwise: &str) -> Option<&'v DeTable<'i>> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            self.conceal(value);
            self.draft.report(Diagnostic::new(&VALUE, otherwise).at(&self.span(value)));
        }
        table
    }

    fn unknown(&mut self, name: &str, at: &Origin, value: &Value<'_>, within: Option<Part>) {
        // It may be a misspelt `env`, or a variable that strayed out of it.
        self.conceal(value);
        let is_job_key = job_keys().any(|key| key == name);
        let help = match within {
            Some(Part::Am) if ROLE_KEYS.contains(&name) => {
                "the application master has only sizes and a label".into()
            }
            Some(_) if is_job_key => format!("`{name}` is a key of the job: move it above the first [table]"),
            None if ROLE_KEYS.contains(&name) => {
                format!("`{name}` is a key of a role: move it under [worker]")
            }
            Some(_) => suggest(name, ROLE_KEYS.to_vec()),
            None => suggest(name, job_keys().collect()),
        };
        self.draft.report(Diagnostic::new(&KEY, format!("unknown key `{name}`")).on(at).help(help));
    }

    /// Keys stay readable.
    fn conceal(&mut self, value: &Value<'_>) {
        match value.get_ref() {
            DeValue::Table(table) => table.values().for_each(|value| self.conceal(value)),
            DeValue::Array(items) => items.iter().for_each(|item| self.conceal(item)),
            _ => self.draft.conceal(self.span(value)),
        }
    }

    fn malformed(&mut self, error: &toml::de::Error) {
        let at = self.source.span(error.span().unwrap_or(0..0));
        // Where the variables are is not known, so the line is shown only if it cannot hold one.
        let line = self.source.span(self.source.line_range(self.source.line_of(at.range().start)));
        let key = line.text().split_once('=').map(|(key, _)| key.trim());
        let plain_key = key.filter(|key| {
            !TABLES.contains(key) && job_keys().chain(ROLE_KEYS.iter().copied()).any(|known| known == *key)
        });
        let message = format!("the job file is not valid TOML: {}", error.message().trim_end());
        let diagnostic = Diagnostic::new(&SYNTAX, message).at(&at).help(syntax_help(line.text()));
        self.draft.report(Diagnostic { key: plain_key.map(str::to_owned), ..diagnostic });
        if plain_key.is_none() && (key.is_some() || !line.text().starts_with('[')) {
            self.draft.conceal(line);
        }
    }

    /// Each key with its place and its value, in the order of the file.
    fn entries<'v, 'i>(&self, table: &'v DeTable<'i>) -> Vec<(&'v str, Origin, &'v Value<'i>)> {
        let mut entries: Vec<_> = table
            .iter()
            .map(|(key, value)| (&**key.get_ref(), self.origin(key.get_ref(), key), value))
            .collect();
        entries.sort_by_key(|(_, at, _)| at.span.range().start);
        entries
    }

    fn origin<T>(&self, key: &str, spanned: &Spanned<T>) -> Origin {
        Origin { key: key.into(), span: self.span(spanned) }
    }

    fn span<T>(&self, spanned: &Spanned<T>) -> Span {
        self.source.span(spanned.span())
    }
}

fn syntax_help(line: &str) -> &'static str {
    if line.contains(['“', '”', '‘', '’']) {
        "this line has curly quotes: retype them as straight ones"
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        "this line has a no-break or other special space: retype it as a plain one"
    } else {
        "write one `key = value` a line and each key once, with text in quotes: memory = \"8g\""
    }
}

fn job_keys<'a>() -> impl Iterator<Item = &'a str> {
    SINGLE.iter().chain(LISTS).map(|&(name, _)| name).chain(["command"]).chain(TABLES.iter().copied())
}

fn lookup<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|&&(known, _)| known == name).map(|&(_, value)| value)
}

fn suggest(name: &str, known: Vec<&str>) -> String {
    match closest(name, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys here are {}", known.join(", ")),
    }
}
