//! Properties from XML events, as Hadoop's `Configuration` makes them.
//!
//! Hadoop keeps one property in the making and looks at no element's parent. So the root's name and
//! unknown wrappers do not matter, and an inner property overwrites the outer one.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use super::syntax::Sink;
use super::tag::Tag;
use super::whole::{Unread, Whole};
use super::{Fault, lost};
use crate::conf::{Property, java, range_in};
use crate::diagnostic::{Diagnostic, Source, Span, closest};

/// Makes the properties of one file.
pub struct Loader<'a, 'w> {
    whole: &'a mut Whole<'w>,
    source: &'a Arc<Source>,
    /// The open elements, with their start tags.
    open: Vec<(Element, Range<usize>)>,
    open_properties: usize,
    open_fields: usize,
    /// The text since the last field started.
    text: String,
    draft: Draft,
    unread: Option<Unread>,
    in_fallback: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Property,
    Field(Field),
    Include,
    Fallback,
    Other,
}

/// An element whose text Hadoop reads.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    Value,
    Final,
    Remark,
}

/// The property in the making.
#[derive(Clone, Default)]
struct Draft {
    key: Option<(Arc<str>, Span)>,
    value: Option<(String, Span)>,
    is_final: bool,
    /// A value element that holds nothing.
    blank: Option<Span>,
    /// The start tag of a child that Hadoop does not know.
    stranger: Option<Span>,
    /// Whether an inner property has added this very one already.
    is_added: bool,
}

impl Sink for Loader<'_, '_> {
    fn start(&mut self, tag: &Tag) -> Result<(), Fault> {
        let element = match tag.name {
            "property" => Element::Property,
            "name" => Element::Field(Field::Name),
            "value" => Element::Field(Field::Value),
            "final" => Element::Field(Field::Final),
            "source" | "tag" => Element::Field(Field::Remark),
            "include" => Element::Include,
            "fallback" => Element::Fallback,
            _ => Element::Other,
        };
        self.check_place(element, tag);
        self.open.push((element, tag.place.clone()));
        match element {
            Element::Property => self.start_property(tag),
            Element::Field(_) => {
                self.open_fields += 1;
                self.text.clear();
            }
            Element::Include => self.start_include(tag)?,
            Element::Fallback => self.in_fallback = true,
            Element::Other => {}
        }
        Ok(())
    }

    fn end(&mut self, place: Range<usize>) -> Result<(), Fault> {
        match self.open.pop() {
            Some((Element::Property, _)) => self.end_property(),
            Some((Element::Field(field), start)) => {
                self.end_field(field, if start == place { place } else { start.end..place.start })
            }
            Some((Element::Include, _)) => {
                let has_fallback = take(&mut self.in_fallback);
                if let Some(unread) = self.unread.take() {
                    self.whole.finish_include(unread, has_fallback);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn text(&mut self, text: &str, _place: Range<usize>) {
        if self.open_fields > 0 {
            self.text.push_str(text);
        }
    }

    fn comment(&mut self, place: Range<usize>) {
        self.whole.document.comments.push(self.source.span(place));
    }

    fn external(&mut self, address: &str, span: Span) -> Result<(), Fault> {
        // A DTD stands outside the elements, and holds no property.
        self.whole.document.is_partial |= !self.open.is_empty();
        self.whole.external(address, &span)
    }
}

impl<'a, 'w> Loader<'a, 'w> {
    pub fn new(whole: &'a mut Whole<'w>, source: &'a Arc<Source>) -> Self {
        Self {
            whole,
            source,
            open: Vec::new(),
            open_properties: 0,
            open_fields: 0,
            text: String::new(),
            draft: Draft::default(),
            unread: None,
            in_fallback: false,
        }
    }

    fn start_property(&mut self, tag: &Tag) {
        let field =
            |name| tag.attribute(name).map(|found| (&*found.value, self.source.span(found.place.clone())));
        self.open_properties += 1;
        self.draft = Draft {
            key: field("name").map(|(key, span)| (key.into(), span)),
            value: field("value").map(|(value, span)| (value.into(), span)),
            is_final: field("final").is_some_and(|(text, _)| text == "true"),
            ..Draft::default()
        };
    }

    fn start_include(&mut self, tag: &Tag) -> Result<(), Fault> {
        let Some(href) = tag.attribute("href") else { return Ok(()) };
        let unread = self.whole.include(&href.value, self.source.span(href.place.clone()))?;
        self.draft.is_added = false;
        // Hadoop forgets an unread include when one inside it is not read either.
        if let Some(outer) = unread.and_then(|unread| self.unread.replace(unread)) {
            self.whole.finish_include(outer, true);
        }
        Ok(())
    }

    fn end_field(&mut self, field: Field, inside: Range<usize>) -> Result<(), Fault> {
        self.open_fields -= 1;
        self.draft.is_added = false;
        let span = self.source.span(inside);
        self.whole.keep(self.text.len(), &span)?;
        let lost = match field {
            Field::Name if !self.text.is_empty() => {
                let key = java::trim(&self.text);
                let is_padded = key.len() < self.text.len();
                let span = if is_padded { span.within(&self.text, range_in(&self.text, key)) } else { span };
                replace(&mut self.draft.key, key.into(), span, "name")
            }
            Field::Value if !self.text.is_empty() => {
                replace(&mut self.draft.value, self.text.clone(), span, "value")
            }
            Field::Value => {
                self.draft.blank = Some(span);
                None
            }
            Field::Final => {
                self.draft.is_final = self.text == "true";
                None
            }
            Field::Name | Field::Remark => None,
        };
        if let Some(lost) = lost.filter(|_| self.open_properties > 0) {
            self.whole.warn(*lost);
        }
        Ok(())
    }

    fn end_property(&mut self) -> Result<(), Fault> {
        self.open_properties -= 1;
        let draft = take(&mut self.draft);
        let is_skipped = self.in_fallback && self.unread.is_none();
        if self.open_properties > 0 {
            // The outer property goes on from what the inner one leaves.
            self.draft = Draft { is_added: draft.is_added || !is_skipped, stranger: None, ..draft.clone() };
            let copied = draft.value.as_ref().map(|(value, span)| self.whole.keep(value.len(), span));
            copied.transpose()?;
        }
        if draft.is_added || is_skipped {
            return Ok(());
        }
        if let Some(lost) = draft.lost() {
            self.whole.warn(lost);
            if draft.value.is_none() && !draft.is_final {
                return Ok(());
            }
        }
        let Draft { key: Some((key, key_span)), value, is_final, blank, .. } = draft else { return Ok(()) };
        self.whole.keep(0, &key_span)?;
        let (value, value_span) = value.unzip();
        let value_span = value_span.or(blank).unwrap_or_else(|| key_span.clone());
        self.whole.document.properties.push(Arc::new(Property {
            key,
            value,
            is_final,
            key_span,
            value_span,
        }));
        Ok(())
    }

    /// Warns of an element that loses a setting by standing where it does.
    fn check_place(&mut self, element: Element, tag: &Tag) {
        let Some((parent, parent_tag)) = self.open.last() else { return };
        let span = |place: &Range<usize>| self.source.span(place.clone());
        let is_outside = self.open_properties == 0;
        let lost = match element {
            Element::Property => {
                let outer = self.draft.key.as_ref().filter(|_| !is_outside && !self.draft.is_added);
                outer.map(|(key, key_span)| lost::nested(key_span, &span(&tag.place)).key(&**key))
            }
            Element::Fallback if *parent != Element::Include => Some(lost::stray_fallback(&span(&tag.place))),
            _ if is_outside && tag.name.eq_ignore_ascii_case("name") => {
                Some(lost::outside_property(&span(parent_tag)))
            }
            _ if is_outside && tag.attribute("name").and(tag.attribute("value")).is_some() => {
                Some(lost::outside_property(&span(&tag.place)))
            }
            Element::Other if *parent == Element::Property && tag.name != "description" => {
                self.draft.stranger.get_or_insert_with(|| span(&tag.place));
                None
            }
            _ => None,
        };
        if let Some(lost) = lost {
            self.whole.warn(lost);
        }
    }
}

impl Draft {
    /// The warning for a finished property that lacks a part.
    fn lost(&self) -> Option<Diagnostic> {
        let Some((key, _)) = &self.key else {
            let misspelt = self.stranger.as_ref().map(|tag| lost::misspelt(tag, "name"));
            return misspelt.or_else(|| Some(lost::nameless(&self.value.as_ref()?.1)));
        };
        let tag = self.stranger.as_ref()?;
        let lacks_value = self.value.is_none() && self.blank.is_none();
        let meant = if lacks_value { "value" } else { closest(lost::name_of(tag), ["final"])? };
        Some(lost::misspelt(tag, meant).key(&**key))
    }
}

/// Fills a `slot`, and gives the warning for what was in it.
fn replace<T>(slot: &mut Option<(T, Span)>, text: T, span: Span, kind: &str) -> Option<Box<Diagnostic>> {
    let lost = slot.as_ref().map(|(_, earlier)| lost::repeated(kind, earlier, &span).into());
    *slot = Some((text, span));
    lost
}
