//! Properties from XML events.

use std::sync::Arc;

use super::syntax::{self, Item};
use crate::conf::rules::{BAD_INCLUDE, MALFORMED_XML};
use crate::conf::{Document, Files, Property, Referenced, decode, java};
use crate::diagnostic::{Assumption, Diagnostic, Source};

pub fn load(source: &Arc<Source>, document: &mut Document, files: &dyn Files, depth: usize) {
    let (mut name, mut value, mut is_final) = (None, None, false);
    let (mut token, mut token_start) = (String::new(), 0);
    let (mut missing, mut in_fallback) = (false, false);
    let result = syntax::read(source.text(), |item, range| match item {
        Item::Start(tag) => {
            let attribute = |key| {
                let found = tag.try_get_attribute(key).ok()??;
                Some((
                    found.normalized_value(quick_xml::XmlVersion::Explicit1_0).ok()?.into_owned(),
                    range.clone(),
                ))
            };
            match tag.local_name().as_ref() {
                "property" => {
                    (name, value) = (attribute("name"), attribute("value"));
                    is_final = attribute("final").is_some_and(|(text, _)| text == "true");
                }
                "name" | "value" | "final" => (token, token_start) = (String::new(), range.end),
                "fallback" => in_fallback = true,
                "include" => match attribute("href").map(|(href, _)| (files.read(&href), href)) {
                    Some((Referenced::Found { name, bytes }, _)) if depth < 4 => {
                        load(&decode(&name, &bytes, &mut document.findings), document, files, depth + 1);
                    }
                    Some((Referenced::Elsewhere, href)) => {
                        document.findings.assume(Assumption::new(href, "no setting that changes the answer"));
                    }
                    found => missing = found.is_some(),
                },
                _ => {}
            }
        }
        Item::Text(text) => token.push_str(text),
        Item::Comment => document.comments.push(source.span(range)),
        Item::End("name") if !token.is_empty() => {
            name = Some((java::trim(&token).into(), token_start..range.start))
        }
        Item::End("value") if !token.is_empty() => value = Some((token.clone(), token_start..range.start)),
        Item::End("final") => is_final = token == "true",
        Item::End("include") => {
            if missing && !in_fallback {
                document.findings.report(
                    Diagnostic::new(&BAD_INCLUDE, "the included file is missing").at(&source.span(range)),
                );
            }
            (missing, in_fallback) = (false, false);
        }
        Item::End("property") if missing || !in_fallback => {
            let Some((key, key_range)) = name.take() else { return };
            let (value, value_range) = value.take().unzip();
            let value_span = source.span(value_range.unwrap_or(range));
            let key_span = source.span(key_range);
            document.properties.push(Arc::new(Property {
                key: key.into(),
                value,
                is_final,
                key_span,
                value_span,
            }));
        }
        Item::End(_) => {}
    });
    if let Err((message, at)) = result {
        document.findings.report(Diagnostic::new(&MALFORMED_XML, message).at(&source.span(at..at + 1)));
    }
}
