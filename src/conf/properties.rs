//! Java properties files, with positions.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use super::rules::BAD_ESCAPE;
use crate::diagnostic::{Diagnostic, Findings, Source, Span};

/// One `key=value` of a properties file.
#[derive(Clone, Debug)]
pub struct Entry {
    /// With escapes resolved.
    pub key: String,
    /// With escapes resolved and continued lines joined. Blanks at its end are kept, as Java keeps them.
    pub value: String,
    /// Where the key stands.
    pub key_span: Span,
    /// Where the value stands, or would.
    pub value_span: Span,
}

/// Every entry in order, duplicates too, as `java.util.Properties.load` reads them.
pub fn read(source: &Arc<Source>, findings: &mut Findings) -> Vec<Entry> {
    let mut cursor = Cursor { source, chars: source.text().char_indices().peekable(), findings };
    let mut entries = Vec::new();
    loop {
        cursor.skip(|c| is_blank(c) || is_line_end(c));
        match cursor.chars.peek() {
            None => return entries,
            Some((_, '#' | '!')) => cursor.skip(|c| !is_line_end(c)),
            Some(_) => entries.push(cursor.entry()),
        }
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\x0c')
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

struct Cursor<'a> {
    source: &'a Arc<Source>,
    chars: Peekable<std::str::CharIndices<'a>>,
    findings: &'a mut Findings,
}

impl Cursor<'_> {
    fn entry(&mut self) -> Entry {
        let (key, key_range) = self.text(|c| is_blank(c) || matches!(c, '=' | ':'));
        while self.next_in_line(is_blank).is_some() {}
        self.next_in_line(|c| matches!(c, '=' | ':'));
        while self.next_in_line(is_blank).is_some() {}
        let (value, value_range) = self.text(|_| false);
        Entry { key, value, key_span: self.source.span(key_range), value_span: self.source.span(value_range) }
    }

    /// The text up to an unescaped character that `ends` it, or the end of the line.
    fn text(&mut self, ends: fn(char) -> bool) -> (String, Range<usize>) {
        let start = self.offset();
        // Escapes are UTF-16 units, so two of them may make one character.
        let mut units = Vec::new();
        while let Some(c) = self.next_in_line(|c| !ends(c)) {
            match c {
                '\\' => self.escape(&mut units),
                c => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            }
        }
        (String::from_utf16_lossy(&units), start..self.offset())
    }

    fn escape(&mut self, units: &mut Vec<u16>) {
        let Some((at, c)) = self.chars.next() else { return };
        let c = match c {
            'u' => return units.extend(self.code_unit(at - 1)),
            't' => '\t',
            'n' => '\n',
            'r' => '\r',
            'f' => '\x0c',
            c => c,
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }

    fn code_unit(&mut self, start: usize) -> Option<u16> {
        let digits: String = (0..4).map_while(|_| self.next_in_line(|c| c.is_ascii_hexdigit())).collect();
        if digits.len() < 4 {
            let diagnostic = Diagnostic::new(&BAD_ESCAPE, "`\\u` is not followed by four hexadecimal digits");
            let span = self.source.span(start..start + 2);
            self.findings.report(diagnostic.at(&span).help("write a backslash as `\\\\`"));
        }
        u16::from_str_radix(&digits, 16).ok()
    }

    /// The next character of the line if it is `wanted`. A backslash at a line's end continues the line.
    fn next_in_line(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        while let [b'\\', end @ (b'\n' | b'\r'), ..] = self.source.text().as_bytes()[self.offset()..] {
            self.chars.nth(1);
            self.chars.next_if(|&(_, c)| end == b'\r' && c == '\n');
            self.skip(is_blank);
        }
        self.chars.next_if(|&(_, c)| !is_line_end(c) && wanted(c)).map(|(_, c)| c)
    }

    fn skip(&mut self, wanted: fn(char) -> bool) {
        while self.chars.next_if(|&(_, c)| wanted(c)).is_some() {}
    }

    fn offset(&mut self) -> usize {
        self.chars.peek().map_or(self.source.text().len(), |&(at, _)| at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(text: &str) -> (Vec<Entry>, Findings) {
        let mut findings = Findings::default();
        (read(&Source::new("f", text), &mut findings), findings)
    }

    #[test]
    fn separators_comments_escapes_and_continued_lines_read_as_in_java() {
        let text =
            "# c\\\na=1\n ! d\r\nb : 2 \nc 3\nd\ne\\ f==\\u00e9\\t\\\\\ng=x,\\\r\n   #y\nh=\\ud83d\\ude00\\";
        let pairs: Vec<_> = entries(text).0.iter().map(|e| format!("{}|{}", e.key, e.value)).collect();
        assert_eq!(pairs, ["a|1", "b|2 ", "c|3", "d|", "e f|=é\t\\", "g|x,#y", "h|😀"]);
    }

    #[test]
    fn entries_know_their_places() {
        let (entries, _) = entries("a=1\n  key = value\n");
        assert_eq!(entries[1].key_span.to_string(), "f:2:3");
        assert_eq!(entries[1].value_span.text(), "value");
    }

    #[test]
    fn a_windows_path_that_looks_like_an_escape_is_an_error() {
        assert!(entries("dir=C:\\users").1.has_errors());
    }
}
