//! XML text as events with positions.
//!
//! quick-xml finds the markup. It lets much through that Hadoop's parser refuses, which is checked here.

use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;
use quick_xml::errors::{Error, SyntaxError};
use quick_xml::events::{BytesStart, Event};

use super::entities::{Entities, Meaning};
use super::tag::{self, Namespaces, Tag};
use super::{Fault, Fragment, dtd, head, is_blank, over_limit, prolog};
use crate::conf::excerpt;
use crate::diagnostic::{Source, Span};

/// The deepest that elements may nest. Hadoop's parser has the same limit.
const MAX_DEPTH: usize = 1000;

/// Takes what a file holds, in order. Places are byte ranges of the file.
pub trait Sink {
    /// A start tag, or an empty-element tag.
    fn start(&mut self, tag: &Tag) -> Result<(), Fault>;
    /// An end tag. An empty element ends with the tag that started it.
    fn end(&mut self, place: Range<usize>) -> Result<(), Fault>;
    /// A run of text, a CDATA section or a character reference, and what it means.
    fn text(&mut self, text: &str, place: Range<usize>);
    /// The inside of a comment.
    fn comment(&mut self, _place: Range<usize>) {}
    /// An external entity or DTD, which is not loaded.
    fn external(&mut self, _address: &str, _span: Span) -> Result<(), Fault> {
        Ok(())
    }
}

/// Gives all that a file holds to `sink`, up to the first fault.
pub fn read(source: &Arc<Source>, encoding: &'static Encoding, sink: &mut impl Sink) -> Result<(), Fault> {
    let file = Fragment::whole(source);
    let body = prolog::check(&file, encoding)?;
    let mut reader = Reader {
        sink,
        entities: Entities::default(),
        namespaces: Namespaces::default(),
        depth: 0,
        stage: Stage::Start,
    };
    reader.content(&file, body)?;
    if reader.stage < Stage::Root {
        let help = "write the properties between <configuration> and </configuration>";
        return Err(file.malformed(&body[body.len()..], "the file holds no XML element", help));
    }
    Ok(())
}

/// The last of the things that a file has only one of.
#[derive(PartialEq, PartialOrd)]
enum Stage {
    Start,
    Doctype,
    Root,
}

struct Reader<'s, S> {
    sink: &'s mut S,
    entities: Entities,
    namespaces: Namespaces,
    depth: usize,
    stage: Stage,
}

impl<S: Sink> Reader<'_, S> {
    /// Reads the `body` of a fragment, which must close each element that it opens.
    fn content(&mut self, fragment: &Fragment, body: &str) -> Result<(), Fault> {
        // quick-xml would skip a byte-order mark here.
        let (marks, body) = body.split_at(body.len() - body.trim_start_matches('\u{feff}').len());
        self.text(fragment, marks, marks)?;
        let mut events = quick_xml::Reader::from_str(body);
        events.config_mut().check_end_names = false;
        events.config_mut().allow_unmatched_ends = true;
        let mut open = Vec::new();
        loop {
            let rest = &body[events.buffer_position() as usize..];
            let event = events.read_event().map_err(|error| unreadable(fragment, rest, &error))?;
            let raw = &body[body.len() - rest.len()..events.buffer_position() as usize];
            match event {
                Event::Start(tag) => open.push(self.start(fragment, raw, &tag)?),
                Event::End(tag) => {
                    check_end(fragment, raw, &tag, open.pop())?;
                    self.end(fragment, raw)?;
                }
                Event::Empty(tag) => {
                    self.start(fragment, raw, &tag)?;
                    self.end(fragment, raw)?;
                }
                Event::Text(text) if raw.contains('\r') => self.text(fragment, raw, &text.xml10_content())?,
                Event::Text(_) => self.text(fragment, raw, raw)?,
                Event::CData(text) => self.data(fragment, raw, &text.xml10_content())?,
                Event::GeneralRef(_) => self.reference(fragment, raw)?,
                Event::Comment(_) => self.sink.comment(fragment.place(comment(fragment, raw)?)),
                Event::Decl(_) | Event::PI(_) => check_instruction(fragment, raw)?,
                Event::DocType(_) => self.doctype(fragment, raw)?,
                Event::Eof => return open.pop().map_or(Ok(()), |name| Err(unclosed(fragment, name))),
            }
        }
    }

    /// Gives the element's name.
    fn start<'a>(&mut self, fragment: &Fragment, raw: &'a str, start: &BytesStart) -> Result<&'a str, Fault> {
        let name = &raw[1..=start.name().as_ref().len()];
        if self.depth == 0 && std::mem::replace(&mut self.stage, Stage::Root) == Stage::Root {
            let help = "move it inside the one <configuration> element";
            return Err(fragment.malformed(raw, "an element stands after the end of the root element", help));
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(over_limit(&fragment.span(raw), format!("{MAX_DEPTH} levels of elements")));
        }
        let attributes = tag::attributes(fragment, start, &mut self.entities)?;
        let tag = self.namespaces.enter(fragment, self.depth, raw, name, attributes)?;
        self.sink.start(&tag)?;
        Ok(name)
    }

    fn end(&mut self, fragment: &Fragment, raw: &str) -> Result<(), Fault> {
        self.namespaces.leave(self.depth);
        self.depth -= 1;
        self.sink.end(fragment.place(raw))
    }

    fn text(&mut self, fragment: &Fragment, raw: &str, text: &str) -> Result<(), Fault> {
        if self.depth == 0 && raw.chars().all(is_blank) {
            return Ok(());
        }
        if let Some(at) = raw.as_bytes().windows(3).position(|three| three == b"]]>") {
            return Err(fragment.malformed(
                &raw[at..at + 3],
                "XML does not allow `]]>` in text",
                "write `]]&gt;`",
            ));
        }
        self.data(fragment, raw, text)
    }

    fn data(&mut self, fragment: &Fragment, raw: &str, text: &str) -> Result<(), Fault> {
        self.check_inside_root(fragment, raw)?;
        self.sink.text(text, fragment.place(raw));
        Ok(())
    }

    fn reference(&mut self, fragment: &Fragment, raw: &str) -> Result<(), Fault> {
        self.check_inside_root(fragment, raw)?;
        match self.entities.enter(fragment, raw)? {
            Meaning::Character(c) => self.sink.text(c.encode_utf8(&mut [0; 4]), fragment.place(raw)),
            Meaning::External(address) => self.sink.external(&address, fragment.span(raw))?,
            Meaning::Text(text) => {
                self.content(&fragment.entity(raw, &text), &text)?;
                self.entities.leave();
            }
        }
        Ok(())
    }

    fn doctype(&mut self, fragment: &Fragment, raw: &str) -> Result<(), Fault> {
        if std::mem::replace(&mut self.stage, Stage::Doctype) != Stage::Start {
            let message = "a DOCTYPE may stand only once, before the root element";
            return Err(fragment.malformed(head(raw), message, "move or remove it"));
        }
        if let Some(address) = dtd::read(fragment, raw, &mut self.entities)? {
            self.sink.external(address, fragment.span(address))?;
        }
        Ok(())
    }

    fn check_inside_root(&self, fragment: &Fragment, raw: &str) -> Result<(), Fault> {
        if self.depth > 0 {
            return Ok(());
        }
        let side = if self.stage == Stage::Root { "after the end of" } else { "before" };
        let message = format!("text stands {side} the root element");
        let help = "remove it, or put it between `<!--` and `-->`";
        Err(fragment.malformed(head(raw.trim_start_matches(is_blank)), message, help))
    }
}

/// The inside of a whole comment.
pub fn comment<'a>(fragment: &Fragment, raw: &'a str) -> Result<&'a str, Fault> {
    let rest = &raw["<!--".len()..];
    match rest.find("--") {
        Some(at) if &rest[at..] == "-->" => Ok(&rest[..at]),
        found => {
            let help = "write `- -`; a comment cannot hold another comment either";
            let dashes = found.map_or(raw, |at| &rest[at..at + 2]);
            Err(fragment.malformed(dashes, "XML does not allow `--` inside a comment", help))
        }
    }
}

/// Checks a whole processing instruction.
pub fn check_instruction(fragment: &Fragment, raw: &str) -> Result<(), Fault> {
    let target = raw["<?".len()..raw.len() - "?>".len()].split(is_blank).next().unwrap_or_default();
    if target.eq_ignore_ascii_case("xml") {
        let message = "the XML declaration must be the very first thing in the file, in lower case";
        let help =
            r#"start the file with <?xml version="1.0"?>, with not even a blank line or a comment before it"#;
        return Err(fragment.malformed(&raw[.."<?xml".len()], message, help));
    }
    if !tag::is_name(target) {
        return Err(fragment.malformed(head(raw), "`<?` is not followed by a name and a blank", "remove it"));
    }
    Ok(())
}

fn check_end(fragment: &Fragment, raw: &str, name: &str, open: Option<&str>) -> Result<(), Fault> {
    match open {
        Some(open) if open == name => Ok(()),
        Some(open) => {
            let (found, due) = (excerpt(name), excerpt(open));
            let message = format!("`</{found}>` stands where `</{due}>` is due");
            let fault =
                fragment.malformed(raw, message, format!("close `<{due}>` first, or correct the spelling"));
            Err(fault.also(&fragment.span(open), "opened here").into())
        }
        None => Err(fragment.malformed(raw, format!("`</{}>` closes nothing", excerpt(name)), "remove it")),
    }
}

fn unclosed(fragment: &Fragment, name: &str) -> Fault {
    let help = format!("add `</{}>`, and check that the file was not cut short", excerpt(name));
    fragment.malformed(name, format!("`<{}>` is never closed", excerpt(name)), help)
}

/// What quick-xml found wrong with the start of `rest`.
fn unreadable(fragment: &Fragment, rest: &str, error: &Error) -> Fault {
    let (message, help) = match error {
        _ if rest.starts_with('&') => return super::entities::bare_ampersand(fragment, rest),
        Error::Syntax(SyntaxError::UnclosedComment) => ("this comment is not whole", "write `<!-- ... -->`"),
        Error::Syntax(SyntaxError::UnclosedCData) => {
            ("this CDATA section is not whole", "write `<![CDATA[...]]>`")
        }
        Error::Syntax(SyntaxError::UnclosedPI | SyntaxError::UnclosedXmlDecl) => {
            ("`<?` is never closed", "add `?>`")
        }
        _ if rest.starts_with("<!") => ("`<!` starts no whole comment or DOCTYPE", "correct or remove it"),
        _ => ("this tag is never closed", "add the missing `>` or quote; in text, write `<` as `&lt;`"),
    };
    fragment.malformed(head(rest), message, help)
}
