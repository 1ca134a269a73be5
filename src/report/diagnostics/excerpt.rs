//! Decides how much of a source line may be quoted.
//!
//! Site files hold passwords and job files hold environment values, perhaps all on one line. So XML is
//! quoted one element at a time, other text only if nothing on the line hints at a secret, and a place
//! that may itself lie in a secret is not quoted at all.

use std::ops::Range;

use crate::conf::secrets::{HARMLESS, hints_at_secret};
use crate::diagnostic::{Span, printable};

/// How many bytes are quoted on each side of a mark.
const CONTEXT: usize = 100;
/// How many bytes of a mark are quoted.
const LONGEST_MARK: usize = 160;
/// Stands for what was left out.
const GAP: &str = "...";

/// A part of one line, safe to print.
#[derive(Debug, PartialEq)]
pub struct Excerpt {
    pub line: usize,
    pub text: String,
    /// The bytes of `text` that stand for the span.
    pub mark: Range<usize>,
}

impl Excerpt {
    /// The text around `span`, which concerns the setting `key`. `None` if it must not be shown.
    pub fn of(span: &Span, key: Option<&str>) -> Option<Self> {
        let text = span.source().text();
        let start = span.range().end - span.text().trim_start().len();
        let start = if start == span.range().end { span.range().start } else { start };
        let number = span.source().line_of(start);
        let line = span.source().line_range(number);
        let line = line.start..line.start + text[line].trim_end_matches(['\r', '\n']).len();
        let mark = start.min(line.end)..span.range().end.min(line.end);

        let allowed = match text.trim_start().starts_with('<') {
            true => quotable_xml(text, &line, &mark, key),
            false => quotable_text(text, &line, &mark, key),
        }?;
        Some(Self::cut(text, number, &line, allowed, mark))
    }

    fn cut(
        text: &str,
        number: usize,
        line: &Range<usize>,
        allowed: Range<usize>,
        mark: Range<usize>,
    ) -> Self {
        let from = text.ceil_char_boundary(allowed.start.max(mark.start.saturating_sub(CONTEXT)));
        let mark_end = text.floor_char_boundary(mark.end.min(mark.start + LONGEST_MARK));
        let to = text.floor_char_boundary(allowed.end.min(mark_end + CONTEXT));
        let shown = |range: Range<usize>| printable(&text[range].replace('\t', "    ")).into_owned();
        let gap = |left_out: &str| if left_out.trim().is_empty() { "" } else { GAP };

        let before = [gap(&text[line.start..from]), &shown(from..mark.start)].concat();
        let marked = shown(mark.start..mark_end);
        let mark = before.len()..before.len() + marked.len();
        Self {
            line: number,
            text: [&before, &marked, &shown(mark_end..to), gap(&text[to..line.end])].concat(),
            mark,
        }
    }
}

/// The part of a line of XML that may be shown for `mark`.
fn quotable_xml(
    text: &str,
    line: &Range<usize>,
    mark: &Range<usize>,
    key: Option<&str>,
) -> Option<Range<usize>> {
    let element = element(text, line, mark);
    let is_harmless = match key {
        Some(key) => {
            key.starts_with(HARMLESS) || !hints_at_secret(key) && !hints_at_secret(&text[element.clone()])
        }
        None => is_outside_site_settings(&text[..element.end]) && !hints_at_secret(&text[element.clone()]),
    };
    // What is said of a site key's name needs no value, which an attribute would bring along.
    let is_site_name = key.is_some_and(|key| !key.starts_with(HARMLESS) && key == &text[mark.clone()]);
    let has_value = text[element.clone()].contains("value");
    is_harmless.then(|| if is_site_name && has_value { mark.clone() } else { element })
}

/// The same for other text. With no key to go by, any hint before the line's end rules it out.
fn quotable_text(
    text: &str,
    line: &Range<usize>,
    mark: &Range<usize>,
    key: Option<&str>,
) -> Option<Range<usize>> {
    match key {
        Some(key) if hints_at_secret(key) && !key.starts_with(HARMLESS) => None,
        Some(_) if hints_at_secret(&text[line.clone()]) => Some(mark.clone()),
        None if hints_at_secret(&text[..line.end]) => None,
        _ => Some(line.clone()),
    }
}

/// From the tag that opens before `mark` to the one that closes after it, with the line's indentation.
fn element(text: &str, line: &Range<usize>, mark: &Range<usize>) -> Range<usize> {
    let (before, marked, after) =
        (&text[line.start..mark.start], &text[mark.clone()], &text[mark.end..line.end]);
    let opens = if marked.starts_with('<') { before.len() } else { before.rfind('<').unwrap_or(0) };
    let closes = if marked.ends_with('>') { 0 } else { after.find('>').map_or(after.len(), |at| at + 1) };
    let start = if before[..opens].trim().is_empty() { 0 } else { opens };
    line.start + start..mark.end + closes
}

/// Whether XML that starts with `before` has reached no value yet, or last named one of the scheduler's.
fn is_outside_site_settings(before: &str) -> bool {
    let name = ["<name>", "name="].iter().filter_map(|tag| Some(before.rfind(tag)? + tag.len())).max();
    match name {
        Some(at) => before[at..].trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(HARMLESS),
        None => !before.contains("value"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Source;

    /// The excerpt for the first `marked` in `text`, with the mark in braces.
    fn quote(text: &str, marked: &str, key: Option<&str>) -> Option<String> {
        let at = text.find(marked).unwrap();
        let Excerpt { mut text, mark, .. } =
            Excerpt::of(&Source::new("f", text).span(at..at + marked.len()), key)?;
        text.insert(mark.end, '}');
        text.insert(mark.start, '{');
        Some(text)
    }

    #[test]
    fn an_ordinary_line_is_quoted_whole() {
        assert_eq!(
            quote("<c>\r\n\t<value>60</value>\r\n", "60", Some("a")).unwrap(),
            "    <value>{60}</value>"
        );
        assert_eq!(quote("a = 1\nmemory = 8g # big\n", "8g", None).unwrap(), "memory = {8g} # big");
    }

    #[test]
    fn a_neighbour_on_the_same_line_is_left_out() {
        let site = "<c><value>hunter2</value><value>60</value><value>hunter3</value></c>";
        assert_eq!(quote(site, "60", Some("a")).unwrap(), "...<value>{60}</value>...");
        let job = "worker = { env = { A = 'hunter2' }, gpus = -1 }";
        assert_eq!(quote(job, "-1", Some("worker.gpus")).unwrap(), "...{-1}...");
    }

    #[test]
    fn a_place_that_may_lie_in_a_secret_is_not_quoted() {
        assert_eq!(quote("<name>ldap.bind</name>\n<value>hunter&2</value>", "&", None), None);
        assert_eq!(quote("<c><Property name='ldap.bind' value='hunter2'/>", "Property", None), None);
        assert_eq!(quote("[env]\nA = hunter2", "hunter2", None), None);
        assert_eq!(quote("[env]\nA = 7", "7", Some("env.A")), None);
        let scheduler = "<name>yarn.scheduler.capacity.root.env.x</name>\n<value>a&b</value>";
        assert_eq!(quote(scheduler, "&", None).unwrap(), "<value>a{&}b</value>");
    }

    #[test]
    fn a_long_line_is_cut_and_control_characters_are_escaped() {
        let long = format!("{0}\x1b!{0}", "ö".repeat(5000));
        assert_eq!(
            quote(&long, "!", None).unwrap(),
            format!("...{}\\u{{1b}}{{!}}{}...", "ö".repeat(49), "ö".repeat(50))
        );
    }

    #[test]
    fn a_value_on_a_line_of_its_own_is_quoted_from_that_line() {
        assert_eq!(quote("<value>\n  50\n</value>", "\n  50\n", Some("a")).unwrap(), "  {50}");
    }
}
