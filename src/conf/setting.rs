//! A value in force, and Hadoop's typed readers of it.

use std::borrow::Cow;

use super::rules::BAD_NUMBER;
use super::{Property, excerpt, java, numbers, retype, variables};
use crate::diagnostic::{Diagnostic, Findings, Origin};

/// A value that was read.
///
/// The typed readers report a value that Hadoop cannot parse, and give `None` for it. They give `None`
/// in silence for a value that is not `known`.
#[derive(Clone, Debug)]
pub struct Setting<'a> {
    /// The property that it came from.
    pub property: &'a Property,
    /// Expanded, and not trimmed.
    pub text: Cow<'a, str>,
    /// False if the true text cannot be known here: say nothing that depends on it.
    pub known: bool,
}

impl Setting<'_> {
    /// The key with the place of its value.
    pub fn origin(&self) -> Origin {
        self.property.origin()
    }

    /// The text as Java's `trim` leaves it.
    pub fn trimmed(&self) -> &str {
        java::trim(&self.text)
    }

    /// Hadoop's `getInt`.
    pub fn int(&self, findings: &mut Findings) -> Option<i32> {
        let kind = "a whole number that fits 32 bits";
        self.number(|text| java::parse_decimal_or_hex(text)?.try_into().ok(), kind, findings)
    }

    /// Hadoop's `getLong`.
    pub fn long(&self, findings: &mut Findings) -> Option<i64> {
        self.number(java::parse_decimal_or_hex, "a whole number that fits 64 bits", findings)
    }

    /// Hadoop's `getFloat`.
    pub fn float(&self, findings: &mut Findings) -> Option<f32> {
        self.number(java::parse_float, "a number", findings)
    }

    /// Hadoop's `getBoolean`: anything but `true` or `false` is `None`, with no complaint.
    pub fn boolean(&self) -> Option<bool> {
        let is = |word| self.known && self.trimmed().eq_ignore_ascii_case(word);
        (is("true") || is("false")).then(|| is("true"))
    }

    fn number<T>(&self, parse: fn(&str) -> Option<T>, kind: &str, findings: &mut Findings) -> Option<T> {
        if !self.known {
            return None;
        }
        let number = parse(self.trimmed());
        if number.is_none() {
            let message = format!("`{}` is not {kind}", excerpt(self.trimmed()));
            let help = self.number_help(|text| parse(text).is_some());
            findings.report(Diagnostic::new(&BAD_NUMBER, message).on(&self.origin()).help(help));
        }
        number
    }

    fn number_help(&self, is_readable: impl Fn(&str) -> bool) -> String {
        let text = self.trimmed();
        let plain = numbers::without_commas(text);
        if let Some(name) = variables::first(text) {
            format!("no setting gives `{}` a value: define it, or write the number", excerpt(&text[name]))
        } else if text.is_empty() {
            "write a number, or remove the property to get the default".into()
        } else if let Some(help) = retype(text) {
            help
        } else if let Some((number, unit)) = numbers::converted(&self.property.key, &plain) {
            format!("write {number}: this setting is {unit}")
        } else if is_readable(&plain) {
            format!("write {}, with no comma", excerpt(&plain))
        } else if java::parse_float(&plain).is_some() {
            "write plain digits within that range, with no decimal point".into()
        } else {
            "convert it to the setting's own unit, and write no unit, percent sign or quotes".into()
        }
    }
}
