//! Files that look like a scheduler's and are not: a Fair Scheduler's, a template, or half a merge.

use memchr::memmem;

use crate::conf::Document;
use crate::conf::rules::NOT_CAPACITY_SCHEDULER;
use crate::diagnostic::{Diagnostic, Severity, Span};

/// Says what else the document is. One sentence then stands in for all that is wrong with it.
pub fn tell_apart(document: &mut Document) {
    let Some(diagnostic) =
        conflict(document).or_else(|| fair_scheduler(document)).or_else(|| template(document))
    else {
        return;
    };
    if diagnostic.is_error() {
        document.findings.diagnostics.clear();
    }
    document.findings.report(diagnostic);
}

fn conflict(document: &Document) -> Option<Diagnostic> {
    let fault = document.findings.diagnostics.iter().find(|it| it.is_error())?;
    let marker = outside_comments(document, "<<<<<<< ")?;
    let help = "keep one side, and remove the lines that start with <<<<<<<, ======= and >>>>>>>";
    Some(Diagnostic::new(fault.rule, "the file holds git's conflict markers").at(&marker).help(help))
}

fn fair_scheduler(document: &Document) -> Option<Diagnostic> {
    let root = document.properties.is_empty().then(|| outside_comments(document, "<allocations"))??;
    let message = "this is a Fair Scheduler file, and yarnfit reads the Capacity Scheduler's";
    let help = "convert it with Hadoop's `yarn fs2cs`, and check the capacity-scheduler.xml that it writes";
    Some(Diagnostic::new(&NOT_CAPACITY_SCHEDULER, message).at(&root).help(help))
}

/// Hadoop takes a placeholder for plain text, so it is only a warning where the queues do not depend on it.
fn template(document: &Document) -> Option<Diagnostic> {
    let statement = outside_comments(document, "{%").or_else(|| outside_comments(document, "<%"));
    let expression = outside_comments(document, "{{");
    let any = statement.clone().or(expression)?;
    let mut placeholders = document.properties.iter().filter_map(|property| {
        let holds = |text: &str| text.contains("{{") || text.contains("{%");
        let shapes_queues = property.key.ends_with(".queues") || property.key.ends_with(".capacity");
        match property.value.as_deref() {
            _ if holds(&property.key) => Some((property.key_span.clone(), true)),
            Some(value) if holds(value) => Some((property.value_span.clone(), shapes_queues)),
            _ => None,
        }
    });
    let (span, severity) = match placeholders.clone().find(|&(_, is_fatal)| is_fatal) {
        Some((span, _)) => (span, Severity::Error),
        None if document.findings.has_errors() || document.properties.is_empty() => (any, Severity::Error),
        None => (statement.or_else(|| Some(placeholders.next()?.0))?, Severity::Warning),
    };
    let diagnostic =
        Diagnostic::new(&NOT_CAPACITY_SCHEDULER, "this is a template that has not been rendered");
    Some(
        diagnostic
            .at(&span)
            .severity(severity)
            .help("render it, and pipe the result to `yarnfit validate -`"),
    )
}

/// The first `mark` in the document's own text that stands in no comment.
fn outside_comments(document: &Document, mark: &str) -> Option<Span> {
    let source = &document.source;
    let own = document.comments.iter().filter(|comment| std::sync::Arc::ptr_eq(comment.source(), source));
    let mut comments = own.map(Span::range).peekable();
    let at = memmem::find_iter(source.text().as_bytes(), mark).find(|&at| {
        while comments.next_if(|comment| comment.end <= at).is_some() {}
        comments.peek().is_none_or(|comment| at < comment.start)
    })?;
    Some(source.span(at..at + mark.len()))
}
