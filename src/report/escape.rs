//! Keeps users' text as text inside markup.

use crate::diagnostic::printable;

/// For text and quoted attributes in HTML and SVG.
pub fn markup(text: &str) -> String {
    let legal = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    quick_xml::escape::escape(legal).into_owned()
}

/// For a line or table cell of GitHub's Markdown.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in printable(text).chars() {
        match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' | '!' => {
                escaped.extend(['\\', c])
            }
            // GitHub makes mentions, references and links of these even when they are escaped.
            '@' | '#' | ':' => escaped.extend([c, '\u{2060}']),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_name_stays_text() {
        assert_eq!(markup("<a href=\"x\">\x1b&"), "&lt;a href=&quot;x&quot;&gt;\\u{1b}&amp;");
        assert_eq!(markdown("a|<b>[x](y) @z"), "a\\|\\<b\\>\\[x\\](y) @\u{2060}z");
    }
}
