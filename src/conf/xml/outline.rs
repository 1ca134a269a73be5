//! Where the markup of a file stands, for an editor.

use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::syntax::{self, Sink};
use super::tag::Tag;
use super::{Fault, prolog};
use crate::diagnostic::{Findings, Source};

/// One file without what it includes.
pub struct Outline {
    pub source: Arc<Source>,
    pub encoding: &'static Encoding,
    pub root: Element,
    /// In the order of their ends.
    pub properties: Vec<Element>,
    /// Each run of text, CDATA section and reference, in order.
    pub texts: Vec<Range<usize>>,
    /// The start tags of the open elements, and whether each is a property.
    open: Vec<(Range<usize>, bool)>,
}

/// An element by its tags. Those of an empty-element tag are the same.
#[derive(Default)]
pub struct Element {
    pub start: Range<usize>,
    pub end: Range<usize>,
    /// Whether its parent is the root.
    pub is_top: bool,
}

impl Outline {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Fault> {
        let (source, encoding) = prolog::decode(name, bytes, &mut Findings::default());
        let (root, properties, texts, open) = Default::default();
        let mut outline = Self { source: source.clone(), encoding, root, properties, texts, open };
        syntax::read(&source, encoding, &mut outline)?;
        Ok(outline)
    }

    /// The innermost property that holds an offset.
    pub fn property_at(&self, offset: usize) -> Option<&Element> {
        let ended = self.properties.partition_point(|property| property.end.end <= offset);
        self.properties[ended..].iter().find(|property| property.start.start <= offset)
    }

    /// The pieces of text within a range.
    pub fn texts_in(&self, range: Range<usize>) -> &[Range<usize>] {
        let rest = &self.texts[self.texts.partition_point(|text| text.start < range.start)..];
        &rest[..rest.partition_point(|text| text.end <= range.end)]
    }
}

impl Sink for Outline {
    fn start(&mut self, tag: &Tag) -> Result<(), Fault> {
        self.open.push((tag.place.clone(), tag.name == "property"));
        Ok(())
    }

    fn end(&mut self, end: Range<usize>) -> Result<(), Fault> {
        let Some((start, is_property)) = self.open.pop() else { return Ok(()) };
        let element = Element { start, end, is_top: self.open.len() == 1 };
        if self.open.is_empty() {
            self.root = element;
        } else if is_property {
            self.properties.push(element);
        }
        Ok(())
    }

    fn text(&mut self, _text: &str, place: Range<usize>) {
        // All the pieces of an entity stand where it is referred to.
        if self.texts.last() != Some(&place) {
            self.texts.push(place);
        }
    }
}
