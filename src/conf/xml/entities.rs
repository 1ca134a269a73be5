//! `&...;`: characters and declared entities, with a bound on what they expand to.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Fault, Fragment, head, is_blank, over_limit, prolog, tag};
use crate::conf::excerpt;

/// The deepest that entities may refer to each other.
const MAX_DEPTH: usize = 32;

/// The most entities that one file may expand. Hadoop's parser has the same limit.
const MAX_EXPANSIONS: usize = 100_000;

/// The most text that the entities of one file may expand to.
const MAX_BYTES: usize = 4 << 20;

/// What a reference stands for.
#[derive(Clone)]
pub enum Meaning {
    Character(char),
    /// Text that is read as XML in its turn.
    Text(Rc<str>),
    /// The file at this address.
    External(Rc<str>),
}

/// The entities that one file declares, and how far it has expanded them.
#[derive(Default)]
pub struct Entities {
    declared: FxHashMap<String, Meaning>,
    /// The text of each entity that is being read.
    open: Vec<Rc<str>>,
    expansions: usize,
    bytes: usize,
}

impl Entities {
    /// The first declaration of a name counts.
    pub fn declare(&mut self, name: &str, meaning: Meaning) {
        self.declared.entry(name.into()).or_insert(meaning);
    }

    /// What a whole `reference` stands for. Once a `Meaning::Text` has been read, call `leave`.
    pub fn enter(&mut self, fragment: &Fragment, reference: &str) -> Result<Meaning, Fault> {
        let meaning = self.look_up(fragment, reference)?;
        let Meaning::Text(text) = &meaning else { return Ok(meaning) };
        if self.open.iter().any(|open| Rc::ptr_eq(open, text)) {
            let message = format!("the entity `{}` refers to itself", excerpt(reference));
            return Err(fragment.malformed(reference, message, "break the cycle in the DOCTYPE"));
        }
        self.open.push(text.clone());
        self.expansions += 1;
        self.bytes += text.len();
        if self.open.len() > MAX_DEPTH || self.expansions > MAX_EXPANSIONS || self.bytes > MAX_BYTES {
            let what =
                format!("{MAX_DEPTH} levels, {MAX_EXPANSIONS} uses or {} MiB of entities", MAX_BYTES >> 20);
            return Err(over_limit(&fragment.span(reference), what));
        }
        Ok(meaning)
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    /// What an attribute's value means: references are replaced, and line ends and tabs become blanks.
    pub fn attribute_value<'a>(
        &mut self,
        fragment: &Fragment,
        written: &'a str,
    ) -> Result<Cow<'a, str>, Fault> {
        if let Some(at) = written.find('<') {
            let help = "write `&lt;`, or add the missing quote";
            return Err(fragment.malformed(head(&written[at..]), "an attribute's value holds `<`", help));
        }
        if !written.contains(['&', '\t', '\n', '\r']) {
            return Ok(written.into());
        }
        let mut value = String::new();
        for piece in pieces(fragment, written) {
            let (text, reference) = piece?;
            value.push_str(&text.replace("\r\n", " ").replace(is_blank, " "));
            let Some(reference) = reference else { break };
            match self.enter(fragment, reference)? {
                Meaning::Character(c) => value.push(c),
                Meaning::Text(text) => {
                    value.push_str(&self.attribute_value(&fragment.entity(reference, &text), &text)?);
                    self.leave();
                }
                Meaning::External(_) => {
                    let message = "an attribute's value refers to an external entity";
                    return Err(fragment.malformed(reference, message, "write the text out"));
                }
            }
        }
        Ok(value.into())
    }

    fn look_up(&self, fragment: &Fragment, reference: &str) -> Result<Meaning, Fault> {
        let name = &reference[1..reference.len() - 1];
        if name.starts_with('#') {
            return character(fragment, reference).map(Meaning::Character);
        }
        let predefined = quick_xml::escape::resolve_xml_entity(name).and_then(|text| text.chars().next());
        predefined.map(Meaning::Character).or_else(|| self.declared.get(name).cloned()).ok_or_else(|| {
            if !tag::is_name(name) {
                return bare_ampersand(fragment, reference);
            }
            // Not its name: the `&` may be part of a password.
            let message =
                "this entity is not declared; XML has only `&amp;`, `&lt;`, `&gt;`, `&quot;` and `&apos;`";
            fragment.malformed(reference, message, "write the character itself, or `&amp;` for a plain `&`")
        })
    }
}

/// The text that an entity declared as `written` stands for. Only its characters are replaced at once.
pub fn replacement(fragment: &Fragment, written: &str) -> Result<Rc<str>, Fault> {
    if let Some(at) = written.find('%') {
        return Err(fragment.malformed(head(&written[at..]), "an entity's value holds `%`", "write `&#37;`"));
    }
    let mut value = String::new();
    for piece in pieces(fragment, written) {
        let (text, reference) = piece?;
        value.push_str(text);
        match reference {
            Some(reference) if reference.starts_with("&#") => value.push(character(fragment, reference)?),
            Some(reference) if tag::is_name(&reference[1..reference.len() - 1]) => value.push_str(reference),
            Some(reference) => return Err(bare_ampersand(fragment, reference)),
            None => {}
        }
    }
    Ok(value.into())
}

/// For an `&` at the start of `rest` that starts no reference.
pub fn bare_ampersand(fragment: &Fragment, rest: &str) -> Fault {
    fragment.malformed(head(rest), "XML does not allow a bare `&`", "write `&amp;`")
}

/// Each run of plain text, with the reference that follows it.
fn pieces<'a>(
    fragment: &Fragment,
    written: &'a str,
) -> impl Iterator<Item = Result<(&'a str, Option<&'a str>), Fault>> {
    let mut rest = Some(written);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(start) = text.find('&') else { return Some(Ok((text, None))) };
        let (text, tail) = text.split_at(start);
        let Some(end) = tail.find(';') else { return Some(Err(bare_ampersand(fragment, tail))) };
        rest = Some(&tail[end + 1..]);
        Some(Ok((text, Some(&tail[..=end]))))
    })
}

/// The character of `&#10;` or `&#xA;`.
fn character(fragment: &Fragment, reference: &str) -> Result<char, Fault> {
    let number = &reference["&#".len()..reference.len() - 1];
    let (digits, radix) = number.strip_prefix('x').map_or((number, 10), |digits| (digits, 16));
    let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
    code.and_then(char::from_u32).filter(|&c| prolog::is_legal(c)).ok_or_else(|| {
        let message = "this is not a character that XML allows";
        fragment.malformed(reference, message, "remove it, or write `&amp;` for a plain `&`")
    })
}
