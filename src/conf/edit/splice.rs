//! The smallest changes of text that add, change and remove a property.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use crate::conf::xml::{Element, Outline, is_blank};
use crate::conf::{Document, Property, java, range_in};

/// Gathers changes to one file, all by their places in its present text.
pub struct Editor<'a> {
    outline: &'a Outline,
    document: &'a Document,
    text: &'a str,
    line_end: &'a str,
    splices: Vec<(Range<usize>, String)>,
    /// New properties for a file that has none to go by.
    appended: String,
}

impl<'a> Editor<'a> {
    pub fn new(outline: &'a Outline, document: &'a Document) -> Self {
        let text = outline.source.text();
        let first_line = &text[outline.source.line_range(1)];
        let line_end = ["\r\n", "\r"].into_iter().find(|end| first_line.ends_with(end)).unwrap_or("\n");
        Self { outline, document, text, line_end, splices: Vec::new(), appended: String::new() }
    }

    pub fn replace_value(&mut self, property: &Property, value: &str) {
        let place = property.value_span.range();
        let quote = self.text[..place.start].chars().next_back().filter(|c| matches!(c, '"' | '\''));
        match (&property.value, quote) {
            (None, _) if place == property.key_span.range() => self.add(&property.key, value),
            (None, _) if self.text[place.clone()].ends_with("/>") => {
                self.splices.push((place, format!("<value>{}</value>", self.escape(value, None))));
            }
            (_, Some(_)) => self.splices.push((place, self.escape(value, quote))),
            (old, None) => self.replace_text(place, old.as_deref().unwrap_or_default(), value),
        }
    }

    /// Adds a property after the one whose key is most like its own, in the same style.
    pub fn add(&mut self, key: &str, value: &str) {
        let name = format!("<name>{}</name>", self.escape(key, None));
        let value = format!("<value>{}</value>", self.escape(value, None));
        let Some(neighbour) = self.neighbour(key) else {
            let line_end = self.line_end;
            return self.appended.extend(["  <property>", &name, &value, "</property>", line_end]);
        };
        let inside = self.text.get(neighbour.start.end..neighbour.end.start).unwrap_or_default();
        let last_break = |blanks: &'a str| blanks.rfind(self.line_end).map_or(blanks, |at| &blanks[at..]);
        let before = last_break(&inside[..inside.len() - inside.trim_start_matches(is_blank).len()]);
        let after = last_break(&inside[inside.trim_end_matches(is_blank).len()..]);
        let property = format!("<property>{before}{name}{before}{value}{after}</property>");
        let (at, text) = match (self.indent_before(neighbour.start.start), self.next_line(neighbour.end.end))
        {
            (Some(indent), Some(next)) => (next, format!("{indent}{property}{}", self.line_end)),
            _ => (neighbour.end.end, property),
        };
        self.splices.push((at..at, text));
    }

    /// Removes a property, with its lines if it has them to itself.
    pub fn remove(&mut self, property: &Property) {
        let Some(element) = self.outline.property_at(property.key_span.range().start) else { return };
        let (start, end) = (element.start.start, element.end.end);
        let rest = self.rest_of_line(end);
        let place = match self.indent_before(start) {
            Some(indent) if rest.chars().all(is_blank) => start - indent.len()..end + rest.len(),
            _ => start..end,
        };
        self.splices.push((place, String::new()));
    }

    /// The text with the changes made. One that overlaps an earlier one is left out.
    pub fn finish(mut self) -> String {
        self.append_to_root();
        self.splices.sort_by_key(|(place, _)| (place.start, place.end));
        let (mut edited, mut done) = (String::with_capacity(self.text.len()), 0);
        for (place, text) in &self.splices {
            if let Some(kept) = self.text.get(done..place.start) {
                edited.extend([kept, text]);
                done = place.end;
            }
        }
        edited + &self.text[done..]
    }

    /// Replaces the text of a value element. Its comments stay, and so does the padding around a number.
    fn replace_text(&mut self, inside: Range<usize>, old: &str, new: &str) {
        let mut pieces: Vec<_> =
            self.outline.texts_in(inside.clone()).iter().map(|it| &self.text[it.clone()]).collect();
        let is_number = |text| java::parse_float(text).is_some();
        if is_number(old) && is_number(new) && java::trim(new) == new {
            pieces = pieces.into_iter().map(java::trim).filter(|piece| !piece.is_empty()).collect();
        }
        let host = pieces.iter().position(|piece| !java::trim(piece).is_empty()).unwrap_or(0);
        if pieces.is_empty() {
            pieces.push(&self.text[inside.start..inside.start]);
        }
        for (index, piece) in pieces.into_iter().enumerate() {
            let fits_cdata = !new.contains("]]>") && !new.contains('\r') && new.is_ascii();
            let text = match piece.starts_with("<![CDATA[") && fits_cdata {
                _ if index != host => String::new(),
                true => format!("<![CDATA[{}]]>", new.replace('\n', self.line_end)),
                false => self.escape(new, None),
            };
            self.splices.push((range_in(self.text, piece), text));
        }
    }

    /// The last of the root's own properties whose keys share the most dotted parts with `key`.
    fn neighbour(&self, key: &str) -> Option<&'a Element> {
        let own = self
            .document
            .properties
            .iter()
            .filter(|it| Arc::ptr_eq(it.key_span.source(), &self.document.source));
        let shared = |other: &str| key.split('.').zip(other.split('.')).take_while(|(a, b)| a == b).count();
        let elements = own
            .filter_map(|it| Some((shared(&it.key), self.outline.property_at(it.key_span.range().start)?)));
        elements
            .filter(|(_, element)| element.is_top)
            .max_by_key(|&(shared, _)| shared)
            .map(|(_, element)| element)
    }

    fn append_to_root(&mut self) {
        let Element { start, end, .. } = &self.outline.root;
        if self.appended.is_empty() {
            return;
        }
        let appended = std::mem::take(&mut self.appended);
        self.splices.push(if start == end {
            let name =
                self.text[start.start + 1..].split(|c| is_blank(c) || c == '/').next().unwrap_or_default();
            (end.end - "/>".len()..end.end, format!(">{}{appended}</{name}>", self.line_end))
        } else {
            (end.start..end.start, appended)
        });
    }

    /// The blanks that a line has before `at`, if it has nothing else there.
    fn indent_before(&self, at: usize) -> Option<&'a str> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.ends_with(['\n', '\r']).then(|| &self.text[before.len()..at])
    }

    /// Where the next line starts, if at most one whole comment follows `at` on this one.
    fn next_line(&self, at: usize) -> Option<usize> {
        let rest = self.rest_of_line(at);
        let comment = rest.trim().strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->"));
        (rest.trim().is_empty() || comment.is_some_and(|inside| !inside.contains("--")))
            .then_some(at + rest.len())
    }

    fn rest_of_line(&self, at: usize) -> &'a str {
        let source = &self.outline.source;
        &self.text[at..source.line_range(source.line_of(at)).end]
    }

    /// `text` for an element, or for an attribute between that `quote`.
    fn escape(&self, text: &str, quote: Option<char>) -> String {
        let is_unicode = self.outline.encoding.output_encoding() == encoding_rs::UTF_8;
        let mut escaped = String::new();
        for c in text.chars() {
            match c {
                '&' => escaped.push_str("&amp;"),
                '<' => escaped.push_str("&lt;"),
                '>' => escaped.push_str("&gt;"),
                '\n' if quote.is_none() => escaped.push_str(self.line_end),
                '\t' if quote.is_none() => escaped.push(c),
                _ if c.is_control() || Some(c) == quote || !(c.is_ascii() || is_unicode) => {
                    let _ = write!(escaped, "&#{};", u32::from(c));
                }
                _ => escaped.push(c),
            }
        }
        escaped
    }
}
