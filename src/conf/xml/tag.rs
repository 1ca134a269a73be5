//! Start tags: names, attributes and namespaces.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::events::BytesStart;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entities::Entities;
use super::{Fault, Fragment, head, is_blank, over_limit};
use crate::conf::{excerpt, range_in};

// Hadoop's parser takes at least this much.
const MAX_ATTRIBUTES: usize = 1000;
const MAX_ATTRIBUTE_BYTES: usize = 512 << 10;

const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";
const XMLNS_NAMESPACE: &str = "http://www.w3.org/2000/xmlns/";

/// A start tag as Hadoop sees it: without prefixes, and without namespace declarations.
pub struct Tag<'a> {
    pub name: &'a str,
    pub place: Range<usize>,
    attributes: Vec<Attribute<'a>>,
}

impl Tag<'_> {
    /// The last attribute of that name, whatever its prefix.
    pub fn attribute(&self, name: &str) -> Option<&Attribute<'_>> {
        self.attributes.iter().rfind(|attribute| split(attribute.name).1 == name)
    }
}

pub struct Attribute<'a> {
    name: &'a str,
    pub value: Cow<'a, str>,
    /// What stands between the quotes.
    pub place: Range<usize>,
}

/// Every attribute of a start tag, namespace declarations too.
pub fn attributes<'a>(
    fragment: &Fragment,
    start: &'a BytesStart,
    entities: &mut Entities,
) -> Result<Vec<Attribute<'a>>, Fault> {
    let (raw, name) = (&**start, start.name().into_inner());
    check_name(fragment, name, "correct the tag; in text, write `<` as `&lt;`")?;
    let mut attributes = Vec::new();
    if raw.len() == name.len() {
        return Ok(attributes);
    }
    let help = r#"write each attribute as name="value", after a blank, and end the tag with `>`"#;
    let malformed = || fragment.malformed(name, "this tag is malformed", help);
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| malformed())?;
        let (name, written) = (attribute.key.into_inner(), &raw[range_in(raw, &attribute.value)]);
        check_name(fragment, name, help)?;
        if !raw[..range_in(raw, name).start].ends_with(is_blank) {
            return Err(malformed());
        }
        let value = entities.attribute_value(fragment, written)?;
        if attributes.len() == MAX_ATTRIBUTES || value.len() > MAX_ATTRIBUTE_BYTES {
            let what =
                format!("{MAX_ATTRIBUTES} attributes in a tag, or {} KiB in one", MAX_ATTRIBUTE_BYTES >> 10);
            return Err(over_limit(&fragment.span(name), what));
        }
        attributes.push(Attribute { name, value, place: fragment.place(written) });
    }
    Ok(attributes)
}

/// The namespace prefixes in scope. Hadoop ignores namespaces, but its parser does not.
#[derive(Default)]
pub struct Namespaces {
    /// What each prefix has been bound to, innermost last.
    bindings: FxHashMap<String, Vec<Namespace>>,
    /// A number for each address, since an address may be long.
    numbers: FxHashMap<String, usize>,
    /// Each declared prefix with the depth of its element.
    declared: Vec<(usize, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    None,
    Xml,
    Declarations,
    Numbered(usize),
}

impl Namespaces {
    /// Takes in the declarations of an element, and checks its prefixes.
    pub fn enter<'a>(
        &mut self,
        fragment: &Fragment,
        depth: usize,
        raw: &str,
        name: &'a str,
        mut attributes: Vec<Attribute<'a>>,
    ) -> Result<Tag<'a>, Fault> {
        if !attributes.is_empty() {
            attributes.iter().try_for_each(|attribute| self.declare(fragment, depth, attribute))?;
            self.check_distinct(fragment, &attributes)?;
            attributes.retain(|attribute| declared_prefix(attribute.name).is_none());
        }
        Ok(Tag { name: self.resolve(fragment, name)?.1, place: fragment.place(raw), attributes })
    }

    /// Drops the declarations of the element at `depth`.
    pub fn leave(&mut self, depth: usize) {
        while let Some((_, prefix)) = self.declared.pop_if(|(at, _)| *at == depth) {
            self.bindings.get_mut(&prefix).and_then(Vec::pop);
        }
    }

    fn declare(&mut self, fragment: &Fragment, depth: usize, attribute: &Attribute) -> Result<(), Fault> {
        let Some(prefix) = declared_prefix(attribute.name) else { return Ok(()) };
        let uri = &*attribute.value;
        let is_reserved =
            (prefix == "xml") != (uri == XML_NAMESPACE) || prefix == "xmlns" || uri == XMLNS_NAMESPACE;
        if is_reserved || (uri.is_empty() && !prefix.is_empty()) {
            let message = "this namespace declaration is empty, or uses a reserved name";
            return Err(fragment.malformed(attribute.name, message, "remove it"));
        }
        let next = self.numbers.len();
        let number = *self.numbers.entry(uri.into()).or_insert(next);
        self.bindings.entry(prefix.into()).or_default().push(Namespace::Numbered(number));
        self.declared.push((depth, prefix.into()));
        Ok(())
    }

    fn check_distinct(&self, fragment: &Fragment, attributes: &[Attribute]) -> Result<(), Fault> {
        let mut seen = FxHashSet::default();
        for &Attribute { name, .. } in attributes {
            let expanded = match declared_prefix(name) {
                Some(prefix) => (Namespace::Declarations, prefix),
                None => self.resolve(fragment, name)?,
            };
            if !seen.insert(expanded) {
                let message = format!("the attribute `{}` is given twice", excerpt(name));
                return Err(fragment.malformed(name, message, "remove one"));
            }
        }
        Ok(())
    }

    /// The namespace that a name's prefix stands for, and the rest of the name.
    fn resolve<'a>(&self, fragment: &Fragment, name: &'a str) -> Result<(Namespace, &'a str), Fault> {
        match split(name) {
            (None, local) => Ok((Namespace::None, local)),
            (Some("xml"), local) => Ok((Namespace::Xml, local)),
            (Some(prefix), local) => match self.bindings.get(prefix).and_then(|bound| bound.last()) {
                Some(&namespace) => Ok((namespace, local)),
                None => Err(undeclared(fragment, prefix, local)),
            },
        }
    }
}

fn undeclared(fragment: &Fragment, prefix: &str, local: &str) -> Fault {
    let shown = excerpt(prefix);
    let help = match local {
        "include" | "fallback" => {
            format!(r#"add xmlns:{shown}="http://www.w3.org/2001/XInclude" to the root element"#)
        }
        _ => format!("remove the prefix, or add an xmlns:{shown} attribute to the root element"),
    };
    fragment.malformed(prefix, format!("the namespace prefix `{shown}` is not declared"), help)
}

/// The prefix that an attribute declares, which is empty for the default namespace.
fn declared_prefix(attribute: &str) -> Option<&str> {
    match split(attribute) {
        (None, "xmlns") => Some(""),
        (Some("xmlns"), prefix) => Some(prefix),
        _ => None,
    }
}

fn split(name: &str) -> (Option<&str>, &str) {
    match name.bytes().position(|byte| byte == b':') {
        Some(colon) => (Some(&name[..colon]), &name[colon + 1..]),
        None => (None, name),
    }
}

fn check_name(fragment: &Fragment, name: &str, help: &str) -> Result<(), Fault> {
    let (prefix, local) = split(name);
    if is_name(local) && prefix.is_none_or(is_name) {
        return Ok(());
    }
    // Not the name itself: a stray `<` may be part of a password.
    let message = "no XML name stands here";
    Err(fragment.malformed(head(name), message, help))
}

/// Whether `text` is a name with no prefix.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c| is_letter(c) || c == '_') && text.chars().all(is_name_char)
}

pub fn is_name_char(c: char) -> bool {
    is_letter(c) || matches!(c, '0'..='9' | '_' | '-' | '.' | '·')
}

/// The common scripts among the letters of XML 1.0's fourth edition, which Hadoop's parser follows.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic()
        || matches!(c, 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ı' | 'А'..='я' | 'ぁ'..='ん' | 'ァ'..='ヺ' | '一'..='龥' | '가'..='힣')
}
