//! A named text, and ranges in it that know their line and column.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The decoded text of one input.
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters stand before each block of bytes.
    block_starts: OnceLock<Vec<usize>>,
}

/// Columns on a line that is longer than this come from counts by block, so that a file of one line stays linear.
const BLOCK: usize = 1024;

impl Source {
    /// `name` is what messages call the text: a path, a URL or `-D`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            block_starts: OnceLock::new(),
        })
    }

    /// What messages call this text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The span of a byte range, moved inside the text and onto character boundaries if need be.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        Span { source: Arc::clone(self), start, end: self.text.ceil_char_boundary(range.end).max(start) }
    }

    /// The line, from 1, that holds a byte offset.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, counted from 1, with its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        start(line.saturating_sub(1))..start(line)
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let start = self.line_range(line).start;
        let before = match &self.text.as_bytes()[start..offset] {
            near if near.len() <= BLOCK => characters(near),
            _ => self.characters_before(offset) - self.characters_before(start),
        };
        Position { line, column: before + 1 }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let starts = self.block_starts.get_or_init(|| {
            let ends = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += characters(block);
                Some(*sum)
            });
            std::iter::once(0).chain(ends).collect()
        });
        starts[offset / BLOCK] + characters(&bytes[offset - offset % BLOCK..offset])
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends =
                memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
        })
    }
}

/// How many characters start in these bytes of UTF-8.
fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl fmt::Debug for Source {
    // Not the text: site files hold passwords.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}

/// A range of bytes in a [`Source`]. Displays as `name:line:column`.
#[derive(Clone)]
pub struct Span {
    source: Arc<Source>,
    start: usize,
    end: usize,
}

impl Span {
    /// All of a text that stands in no file, such as a flag's value.
    pub fn detached(name: impl Into<String>, text: &str) -> Self {
        Source::new(name, text).span(0..text.len())
    }

    /// The text that this span is part of.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// Its byte offsets in the source.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The text that it covers.
    pub fn text(&self) -> &str {
        &self.source.text[self.range()]
    }

    /// Where it starts.
    pub fn start(&self) -> Position {
        self.source.position(self.start)
    }

    /// Where the character after it stands.
    pub fn end(&self) -> Position {
        self.source.position(self.end)
    }

    /// The span of `part` of `value`, which was read from this span. If escapes or variables made the
    /// value differ from the text, offsets do not carry over, and this is the whole span.
    pub fn within(&self, value: &str, part: Range<usize>) -> Span {
        if self.text() == value {
            self.source.span(self.start + part.start..self.start + part.end)
        } else {
            self.clone()
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.start();
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 1.
    pub column: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once_and_columns_count_characters() {
        let source = Source::new("f", "a\r\nb\rc\nGröße x");
        assert_eq!(source.span(3..4).to_string(), "f:2:1");
        assert_eq!(source.span(5..6).to_string(), "f:3:1");
        assert_eq!(source.span(15..16).to_string(), "f:4:7");
    }

    #[test]
    fn columns_are_right_far_along_a_line() {
        let source = Source::new("f", format!("ü\n{}x", "aö".repeat(3000)));
        assert_eq!(source.span(9003..9004).to_string(), "f:2:6001");
    }

    #[test]
    fn a_range_off_the_text_or_inside_a_character_is_moved() {
        let source = Source::new("f", "ö");
        assert_eq!(source.span(1..1).text(), "ö");
        assert_eq!(source.span(7..9).text(), "");
    }

    #[test]
    fn a_part_of_an_escaped_value_is_the_whole_span() {
        assert_eq!(Span::detached("f", "a,b").within("a,b", 2..3).text(), "b");
        assert_eq!(Span::detached("f", "&#97;,b").within("a,b", 2..3).text(), "&#97;,b");
    }
}
