//! Hadoop's three readers of a capacity, quirks and all.
//!
//! Each sees the same untrimmed text, in both queue modes, and what any of them throws on refuses the file.
//! Legacy mode takes its numbers from [`percent`], [`weight`] and [`amounts`], the other mode from [`vector`].

use std::ops::Range;

use nom::Offset;

use super::{Portion, Taken, units};
use crate::conf::java;
use crate::resource::{MEMORY, ResourceTypes, Resources};
use crate::version::Version;

/// The part of a value that a reader throws on.
#[derive(Debug, PartialEq)]
pub struct Unreadable(pub Range<usize>);

/// A plain percentage. `None` for the brackets and, if `may_be_weight`, the weights of the other readers.
pub fn percent(text: &str, may_be_weight: bool, version: Version) -> Result<Option<f32>, Unreadable> {
    let is_newer_form = is_vector(text) || may_be_weight && text.ends_with('w');
    if is_bracketed(text) || version.has_weights() && is_newer_form {
        return Ok(None);
    }
    java::parse_float(text).map(Some).ok_or(Unreadable(0..text.len()))
}

/// The weight of a text whose very last character is `w`.
pub fn weight(text: &str) -> Result<Option<f32>, Unreadable> {
    let Some((number, _)) = text.split_once('w').filter(|_| text.ends_with('w')) else { return Ok(None) };
    java::parse_float(number).map(Some).ok_or(Unreadable(0..text.len()))
}

/// Whether `text` has the shape of an absolute capacity of legacy mode.
pub fn is_bracketed(text: &str) -> bool {
    inside_brackets(text).is_some_and(|inside| !inside.contains('%'))
}

/// The amounts in brackets, `None` without memory, whatever else is there. Hadoop converts a custom resource
/// and yet keeps its unit; if one has a unit, the second part has the amounts with that applied again.
pub fn amounts(
    text: &str,
    types: &ResourceTypes,
    version: Version,
) -> Result<(Option<Resources>, Option<Box<Resources>>), Unreadable> {
    let Some(inside) = inside_brackets(text).filter(|_| is_bracketed(text)) else { return Ok((None, None)) };
    let (mut amounts, mut in_base_units) = (types.zero(), types.zero());
    for item in java::trim(inside).split(',') {
        let Some((name, value)) = name_and_value(item) else { continue };
        let Some(index) = index_of(java::trim(name), types) else { continue };
        let (number, unit) = value.split_at(value.trim_end_matches(char::is_alphabetic).len());
        if !units::is_known(unit) && version.drops_unknown_units() {
            continue;
        }
        // A unit converts to mebibytes whatever the resource is.
        let amount = java::parse_long(number)
            .and_then(
                |number| if unit.is_empty() { Some(number) } else { units::convert(number, unit, "Mi") },
            )
            .ok_or_else(|| unreadable(text, value))?;
        amounts[index] = if index == Resources::VCORES { i64::from(amount as i32) } else { amount };
        in_base_units[index] =
            units::in_base(amounts[index], if index > Resources::VCORES { unit } else { "" });
    }
    let in_base_units = (in_base_units != amounts).then(|| Box::new(in_base_units));
    Ok(if amounts.memory() == 0 { (None, None) } else { (Some(amounts), in_base_units) })
}

/// What the newest reader makes of a capacity.
#[derive(Clone, Debug, Default)]
pub struct Vector {
    /// The registered resources.
    pub taken: Taken,
    /// The items whose names are not registered, which it keeps too.
    pub strangers: Vec<(String, Portion)>,
}

impl Vector {
    /// Every value.
    pub fn portions(&self) -> impl Iterator<Item = Portion> {
        self.taken.portions().iter().copied().chain(self.strangers.iter().map(|(_, portion)| *portion))
    }
}

/// Percentages, weights and amounts in any mix. What it does not recognise is nothing, with no complaint.
pub fn vector(text: &str, types: &ResourceTypes, version: Version) -> Result<Vector, Unreadable> {
    if !is_vector(text) {
        return Ok(Vector { taken: uniform(text)?, strangers: Vec::new() });
    }
    let mut portions = vec![Portion::Absolute(0.0); types.names().len()];
    let mut strangers = Vec::new();
    for item in text.split(['[', ',', ']']) {
        let squeezed = item.replace(' ', "");
        let Some((name, value)) = name_and_value(&squeezed) else { continue };
        let suffix = value.replace(is_numeral, "");
        let Some(number) = value.strip_suffix(&suffix) else { continue };
        let portion = portion(number, &suffix).ok_or_else(|| unreadable(text, item.trim()))?;
        match index_of(name, types) {
            Some(index) => portions[index] = portion,
            None => strangers.push((name.to_owned(), portion)),
        }
    }
    if portions[Resources::MEMORY].number() == 0.0 && !version.keeps_vectors_without_memory() {
        return Ok(Vector::default());
    }
    Ok(Vector { taken: Taken::Each(portions), strangers })
}

fn uniform(text: &str) -> Result<Taken, Unreadable> {
    let squeezed = text.split(is_line_end).next().unwrap_or_default().replace(' ', "");
    let (number, suffix) = squeezed.split_at(squeezed.find(|c| !is_numeral(c)).unwrap_or(squeezed.len()));
    if number.is_empty() || !matches!(suffix, "" | "w") {
        return Ok(Taken::Nothing);
    }
    let portion = portion(number, if suffix.is_empty() { "%" } else { suffix });
    portion.map(Taken::Uniform).ok_or(Unreadable(0..text.len()))
}

fn portion(number: &str, suffix: &str) -> Option<Portion> {
    let number = java::parse_float(number)?;
    Some(match suffix {
        "%" => Portion::Percent(number.into()),
        "w" => Portion::Weight(number.into()),
        // The fraction is cut off before the unit is applied, and an unknown unit is passed over.
        unit if !unit.is_empty() && units::is_known(unit) => {
            Portion::Absolute((units::convert(number as i64, unit, "Mi")? as f32).into())
        }
        _ => Portion::Absolute(number.into()),
    })
}

/// Whether `text`, without its blanks, is `[name=value...]`.
fn is_vector(text: &str) -> bool {
    if !text.contains('=') {
        return false;
    }
    let squeezed = text.replace(' ', "");
    let pieces: Vec<&str> = inside_brackets(&squeezed).unwrap_or_default().split('=').collect();
    // What stands between two `=` must end one item and start the next.
    matches!(&pieces[..], [first, middle @ .., last]
        if !first.is_empty() && !last.is_empty() && middle.iter().all(|piece| piece.len() >= 2))
}

fn inside_brackets(text: &str) -> Option<&str> {
    // Java's `$` also matches before one final line end.
    let line = text.strip_suffix("\r\n").or_else(|| text.strip_suffix(is_line_end)).unwrap_or(text);
    let inside = line.strip_prefix('[')?.strip_suffix(']')?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.,-=/ %".contains(c);
    (!inside.is_empty() && inside.chars().all(is_allowed)).then_some(inside)
}

fn name_and_value(item: &str) -> Option<(&str, &str)> {
    let mut pieces = item.trim_end_matches('=').split('=');
    pieces.next().zip(pieces.next())
}

fn index_of(name: &str, types: &ResourceTypes) -> Option<usize> {
    types.index(if name == "memory" { MEMORY } else { name })
}

fn unreadable(text: &str, part: &str) -> Unreadable {
    let start = text.offset(part);
    Unreadable(start..start + part.len())
}

fn is_numeral(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
