//! Diagnostics with their source lines, for a terminal.

use std::fmt::Write;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use rustc_hash::FxHashMap;

use super::excerpt::Excerpt;
use crate::conf::PREFIX;
use crate::diagnostic::{Assumption, Diagnostic, Label, Severity, Span, printable};

/// How many diagnostics of one rule are printed for people. The other formats have them all.
pub const MAX_REPEATS: usize = 20;
/// How many of a diagnostic's other places are quoted.
const MAX_PLACES: usize = 12;
/// How many bytes of a message are printed.
const LONGEST_TEXT: usize = 1000;

/// Diagnostics with their source lines, styled for `anstream`. Each ends with an empty line.
pub fn human(diagnostics: &[Diagnostic]) -> String {
    // Excerpts are already short; the renderer is not to cut them again.
    let renderer = Renderer::styled().term_width(usize::from(u16::MAX));
    let mut totals: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    diagnostics.iter().for_each(|diagnostic| totals.entry(diagnostic.rule.name).or_default().1 += 1);

    let mut text = String::new();
    for diagnostic in diagnostics {
        let (seen, total) = totals.entry(diagnostic.rule.name).or_default();
        *seen += 1;
        if *seen <= MAX_REPEATS {
            let rendered = renderer.render(&[group(diagnostic)]);
            text.extend(rendered.lines().filter(|line| !is_padding(line)).flat_map(|line| [line, "\n"]));
            text.push('\n');
        }
        if *seen == MAX_REPEATS && total > seen {
            let (more, rule) = (*total - *seen, diagnostic.rule.name);
            let _ = writeln!(text, "... and {more} more of {rule}; --format json lists them all.\n");
        }
    }
    text
}

/// The lines that list assumptions; empty if there are none.
pub fn assumptions(assumptions: &[Assumption]) -> String {
    let mut text = String::from(if assumptions.is_empty() { "" } else { "This answer assumes:\n" });
    for Assumption { key, needs } in assumptions.iter().take(MAX_REPEATS) {
        let _ = writeln!(text, "  {}: {}", shown(key), shown(needs));
    }
    if assumptions.len() > MAX_REPEATS {
        let _ = writeln!(
            text,
            "  ... and {} more; --format json lists them all.",
            assumptions.len() - MAX_REPEATS
        );
    }
    text
}

/// Whether the renderer drew this line only to set one snippet off from the next. Each of ours is one line.
fn is_padding(line: &str) -> bool {
    matches!(anstream::adapter::strip_str(line).to_string().trim(), "|" | ":::")
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(shown(&diagnostic.message)).id(diagnostic.rule.name);
    let mut marks: Vec<Mark> =
        diagnostic.place.iter().map(|label| (label, AnnotationKind::Primary)).collect();
    marks.extend(diagnostic.related.iter().take(MAX_PLACES).map(|label| (label, AnnotationKind::Context)));

    let mut group = Group::with_title(title);
    while let Some(&(first, _)) = marks.first() {
        let in_file =
            marks.extract_if(.., |(label, _)| Arc::ptr_eq(label.span.source(), first.span.source()));
        group =
            group.element(origin(&first.span)).elements(quotes(in_file.collect(), diagnostic.key.as_deref()));
    }
    let unquoted = diagnostic.related.len().saturating_sub(MAX_PLACES);
    group
        .elements((unquoted > 0).then(|| Level::NOTE.message(format!("and {unquoted} more"))))
        .elements(diagnostic.help.as_ref().map(|help| Level::HELP.message(shown(help))))
}

type Mark<'a> = (&'a Label, AnnotationKind);

fn origin(span: &Span) -> Origin<'static> {
    let start = span.start();
    Origin::path(shown(span.source().name())).line(start.line).char_column(start.column)
}

/// The marked lines of one file, in order. The renderer gets only these, so a large file costs nothing.
fn quotes(mut marks: Vec<Mark>, key: Option<&str>) -> Vec<Element<'static>> {
    marks.sort_by_key(|(label, _)| label.span.range().start);
    let mut quoted = Vec::new();
    let mut hidden = Vec::new();
    for (label, kind) in marks {
        match Excerpt::of(&label.span, key) {
            Some(excerpt) => {
                // A value often stands on a line of its own, which does not say whose it is.
                let name = key.map(|key| key.trim_start_matches(PREFIX));
                let name = name.filter(|name| {
                    kind == AnnotationKind::Primary
                        && excerpt.text.contains("<value")
                        && !excerpt.text.contains(name)
                });
                let words = Some(&*label.text).filter(|words| !words.is_empty()).or(name).map(shown);
                quoted.push((kind.span(excerpt.mark.clone()).label(words), excerpt));
            }
            None if label.text.is_empty() => {}
            None => {
                let words = format!("line {}: {}", label.span.start().line, shown(&label.text));
                hidden.push(Level::NOTE.message(words).into());
            }
        }
    }
    let lines = quoted.chunk_by(|(_, a), (_, b)| (a.line, &a.text) == (b.line, &b.text)).map(|marks| {
        let (_, Excerpt { line, text, .. }) = &marks[0];
        let annotations = marks.iter().map(|(annotation, _)| annotation.clone());
        Snippet::source(text.clone()).line_start(*line).annotations(annotations).into()
    });
    lines.chain(hidden).collect()
}

/// `text` on one safe line of bounded length.
fn shown(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_TEXT);
    [&*printable(&text[..end]), if end < text.len() { "..." } else { "" }].concat()
}
