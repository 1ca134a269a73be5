//! The JSON form of the rules, read as leniently as Hadoop's Jackson reads it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Action, BAD_JSON, Fallback, MappingRule, Matcher, narrowed};
use crate::conf::java;
use crate::diagnostic::{Diagnostic, Findings, Origin, closest};
use crate::version::Version;

const SHAPE: &str = r#"write {"rules": [{"type": "user", "matches": "*", "policy": "specified"}]}"#;

#[derive(Clone, Copy)]
enum Policy {
    /// Places in this queue.
    Fixed(&'static str),
    /// Places in this queue below `parentQueue`.
    Below(&'static str),
    Default,
    Custom,
    SetDefault,
    Reject,
}

const POLICIES: [(&str, Policy); 11] = [
    ("specified", Policy::Fixed("%specified")),
    ("user", Policy::Below("%user")),
    ("primaryGroup", Policy::Below("%primary_group")),
    ("secondaryGroup", Policy::Below("%secondary_group")),
    ("primaryGroupUser", Policy::Below("%primary_group.%user")),
    ("secondaryGroupUser", Policy::Below("%secondary_group.%user")),
    ("applicationName", Policy::Below("%application")),
    ("defaultQueue", Policy::Default),
    ("custom", Policy::Custom),
    ("setDefaultQueue", Policy::SetDefault),
    ("reject", Policy::Reject),
];
type Matching = fn(String) -> Matcher;
const TYPES: [(&str, Matching); 3] =
    [("user", Matcher::User), ("group", Matcher::Group), ("application", Matcher::Application)];
const FALLBACKS: [(&str, Fallback); 3] =
    [("skip", Fallback::Skip), ("reject", Fallback::Reject), ("placeDefault", Fallback::Default)];

/// The rules in `text`, which stands at `origin`. Those that Hadoop cannot read are reported.
pub(super) fn rules(
    text: &str,
    origin: &Origin,
    version: Version,
    findings: &mut Findings,
) -> Vec<MappingRule> {
    let json = Json { text, origin, version };
    let items = json.items().map_err(|fault| findings.report(*fault)).unwrap_or_default();
    let rule = |item: &RawValue| {
        let mut rule = Fields {
            object: json.object(item.get()).map_err(|fault| findings.report(*fault)).ok()?,
            faults: Vec::new(),
        };
        let read = rule.read().filter(|_| rule.faults.is_empty());
        findings.diagnostics.append(&mut rule.faults);
        read
    };
    items.into_iter().filter_map(rule).collect()
}

/// The offset at which reading `text` failed, and the cause without its place.
pub(crate) fn fault_of(text: &str, error: &serde_json::Error) -> (usize, String) {
    let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let words = error.to_string();
    (line + error.column(), words.rsplit_once(" at line ").map_or(&*words, |(cause, _)| cause).to_owned())
}

#[derive(Clone, Copy)]
struct Json<'a> {
    text: &'a str,
    origin: &'a Origin,
    version: Version,
}

struct Object<'a> {
    json: Json<'a>,
    text: &'a str,
    fields: BTreeMap<String, &'a RawValue>,
}

impl<'a> Json<'a> {
    fn items(self) -> Result<Vec<&'a RawValue>, Box<Diagnostic>> {
        // Only the first value is read: Hadoop does not look at what follows it.
        let first = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(self.text));
        let top = self.object(first.map_err(|error| self.malformed(&error))?.get())?;
        let Some(list) = top.fields.get("rules") else { return Ok(Vec::new()) };
        serde_json::from_str(list.get())
            .map_err(|_| self.fault(list.get(), "`rules` is not a list".into(), SHAPE))
    }

    fn object(self, text: &'a str) -> Result<Object<'a>, Box<Diagnostic>> {
        let fields = serde_json::from_str(text)
            .map_err(|_| self.fault(text, "this is not a JSON object".into(), SHAPE))?;
        Ok(Object { json: self, text, fields })
    }

    fn malformed(self, error: &serde_json::Error) -> Box<Diagnostic> {
        let (end, cause) = fault_of(self.text, error);
        let span = self.origin.span.within(self.text, end.saturating_sub(1)..end);
        Diagnostic::new(&BAD_JSON, format!("the mapping rules are not JSON: {cause}"))
            .on(self.origin)
            .at(&span)
            .help("correct it here; JSON has double quotes, no comments and no comma before ] or }")
            .into()
    }

    fn fault(self, part: &str, message: String, help: &str) -> Box<Diagnostic> {
        Diagnostic::new(&BAD_JSON, message).on(&narrowed(self.origin, self.text, part)).help(help).into()
    }
}

/// One rule's object, and what is wrong with it so far.
struct Fields<'a> {
    object: Object<'a>,
    faults: Vec<Diagnostic>,
}

impl Fields<'_> {
    fn read(&mut self) -> Option<MappingRule> {
        let (matcher, action) = (self.matcher(), self.action());
        let fallback = self.word("fallbackResult", &FALLBACKS).unwrap_or(Fallback::Skip);
        let Object { json, text, .. } = self.object;
        Some(MappingRule {
            matcher: matcher?,
            action: action?,
            fallback,
            origin: narrowed(json.origin, json.text, text),
        })
    }

    fn matcher(&mut self) -> Option<Matcher> {
        self.require("type");
        self.require("matches");
        let (kind, name) = (self.word("type", &TYPES), self.text("matches")?);
        if name.is_empty() {
            return self.refuse("matches", "`matches` is empty".into(), "give a name, or * for every user");
        }
        match kind?(name) {
            Matcher::User(name) if name == "*" => Some(Matcher::All),
            Matcher::Group(name) if name == "*" => {
                self.refuse("matches", "a group cannot be matched with *".into(), "make the rule's type user")
            }
            matcher => Some(matcher),
        }
    }

    fn action(&mut self) -> Option<Action> {
        self.require("policy");
        let (parent, custom, value) =
            (self.text("parentQueue"), self.text("customPlacement"), self.text("value"));
        let create = self.create().unwrap_or(true);
        let queue = match self.word("policy", &POLICIES)? {
            Policy::Reject => return Some(Action::Reject),
            Policy::Default => return Some(Action::Place { queue: "%default".to_owned(), create: false }),
            Policy::SetDefault => {
                self.require("value");
                return value.map(Action::SetDefault);
            }
            Policy::Custom => {
                self.require("customPlacement");
                custom?
            }
            Policy::Fixed(queue) => queue.to_owned(),
            Policy::Below(leaf) => {
                parent.map_or_else(|| leaf.to_owned(), |parent| format!("{parent}.{leaf}"))
            }
        };
        Some(Action::Place { queue, create })
    }

    fn create(&mut self) -> Option<bool> {
        let (quoted, text) = (self.raw("create")?.starts_with('"'), self.text("create")?);
        match java::trim(&text) {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            "null" => None,
            "" if text.is_empty() || self.object.json.version.takes_blank_json_booleans() => None,
            number if !quoted && !number.contains(['.', 'e', 'E']) => {
                Some(number.trim_start_matches('-') != "0")
            }
            _ => self.refuse("create", format!("`create` is `{text}`"), "write true or false"),
        }
    }

    fn word<T: Copy>(&mut self, field: &str, words: &[(&str, T)]) -> Option<T> {
        let text = self.text(field)?;
        words.iter().find(|(word, _)| *word == text).map(|&(_, meaning)| meaning).or_else(|| {
            let words: Vec<&str> = words.iter().map(|&(word, _)| word).collect();
            let help = match closest(&text, words.iter().copied()) {
                Some(meant) => format!("did you mean {meant}?"),
                None => format!("use one of {}", words.join(", ")),
            };
            self.refuse(field, format!("`{text}` is not a {field}"), &help)
        })
    }

    /// A string. A number or a boolean counts as its text.
    fn text(&mut self, field: &str) -> Option<String> {
        match self.raw(field)? {
            raw if raw.starts_with(['[', '{']) => self.refuse(
                field,
                format!("`{field}` is not a string"),
                "give one value, and one rule for each",
            ),
            raw => Some(serde_json::from_str(raw).unwrap_or_else(|_| raw.to_owned())),
        }
    }

    fn raw(&self, field: &str) -> Option<&str> {
        self.object.fields.get(field).map(|raw| raw.get()).filter(|&raw| raw != "null")
    }

    fn require(&mut self, field: &str) {
        if self.raw(field).is_none() {
            let near =
                closest(field, self.object.fields.keys().map(String::as_str)).filter(|&near| near != field);
            let help =
                near.map_or_else(|| format!("add \"{field}\""), |near| format!("rename {near} to {field}"));
            self.refuse::<()>(field, format!("this rule has no `{field}`"), &help);
        }
    }

    fn refuse<T>(&mut self, field: &str, message: String, help: &str) -> Option<T> {
        let fault = self.object.json.fault(self.raw(field).unwrap_or(self.object.text), message, help);
        self.faults.push(*fault);
        None
    }
}
