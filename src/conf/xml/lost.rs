//! Warnings for the settings that Hadoop drops without a word while it reads a file.

use crate::conf::excerpt;
use crate::conf::rules::LOST_SETTING;
use crate::diagnostic::{Diagnostic, Span};

/// A name, or a name and a value, inside the element that `tag` starts, which is no property.
pub fn outside_property(tag: &Span) -> Diagnostic {
    let message = format!("Hadoop ignores a setting that stands in `<{}>`", excerpt(name_of(tag)));
    Diagnostic::new(&LOST_SETTING, message).at(tag).help("put it in `<property>`, spelt in lower case")
}

/// A `tag` in a property that lacks the element `meant`.
pub fn misspelt(tag: &Span, meant: &str) -> Diagnostic {
    let message =
        format!("Hadoop ignores `<{}>`, so this property has no `<{meant}>`", excerpt(name_of(tag)));
    Diagnostic::new(&LOST_SETTING, message).at(tag).help(format!("write `<{meant}>`"))
}

/// A `value` in a property that has no name.
pub fn nameless(value: &Span) -> Diagnostic {
    Diagnostic::new(&LOST_SETTING, "Hadoop ignores a property that has no name")
        .at(value)
        .help("add `<name>`")
}

/// Two elements of one `kind` in one property.
pub fn repeated(kind: &str, earlier: &Span, later: &Span) -> Diagnostic {
    Diagnostic::new(&LOST_SETTING, format!("this {kind} is lost, since its property has another"))
        .at(earlier)
        .also(later, format!("the {kind} that counts"))
        .help("give each setting a `<property>` of its own")
}

/// The `key` of a property that holds the `inner` one.
pub fn nested(key: &Span, inner: &Span) -> Diagnostic {
    Diagnostic::new(&LOST_SETTING, "this property is lost, since another starts inside it")
        .at(key)
        .also(inner, "the inner property")
        .help("close it with `</property>` before the next one")
}

/// A fallback that belongs to no include.
pub fn stray_fallback(tag: &Span) -> Diagnostic {
    Diagnostic::new(&LOST_SETTING, "Hadoop ignores the properties that follow a fallback outside an include")
        .at(tag)
        .help("move it inside its include, or remove it")
}

/// The name in a start tag.
pub fn name_of(tag: &Span) -> &str {
    tag.text().split(|c| super::is_blank(c) || "</>".contains(c)).find(|word| !word.is_empty()).unwrap_or("")
}
