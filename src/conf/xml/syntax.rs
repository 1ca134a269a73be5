//! XML text as events with positions.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

/// What the text holds, in order.
pub enum Item<'a> {
    Start(&'a BytesStart<'a>),
    End(&'a str),
    Text(&'a str),
    Comment,
}

/// Gives each item and its place to `take`, up to the first fault.
pub fn read(text: &str, mut take: impl FnMut(Item, Range<usize>)) -> Result<(), (String, usize)> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().enable_all_checks(true);
    reader.config_mut().expand_empty_elements = true;
    let (mut depth, mut roots) = (0, 0);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| (error.to_string(), start))?;
        let range = start..reader.buffer_position() as usize;
        match event {
            Event::Start(tag) => {
                roots += usize::from(depth == 0);
                depth += 1;
                take(Item::Start(&tag), range);
            }
            Event::End(tag) => {
                depth -= 1;
                take(Item::End(tag.local_name().as_ref()), range);
            }
            Event::Text(text) => take(Item::Text(&text.xml10_content()), range),
            Event::CData(text) => take(Item::Text(&text.xml10_content()), range),
            Event::GeneralRef(_) => {
                let text = quick_xml::escape::unescape(&text[range.clone()]);
                take(Item::Text(&text.map_err(|error| (error.to_string(), start))?), range);
            }
            Event::Comment(_) => take(Item::Comment, range.start + 4..range.end - 3),
            Event::Eof if depth == 0 && roots == 1 => return Ok(()),
            Event::Eof => return Err(("the file must hold one whole root element".into(), start)),
            _ => {}
        }
    }
}
