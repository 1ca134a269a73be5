//! Changes settings in an XML file, and leaves every other byte as it is.

mod splice;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use rustc_hash::FxHashMap;

use super::shape::Shape;
use super::xml::{self, Outline};
use super::{ConfSet, Document, PREFIX, Property, View, excerpt};
use crate::diagnostic::{Error, Failure, closest};
use splice::Editor;

/// What to do, by whole key: give it a value, or remove it.
pub type Edits = BTreeMap<String, Option<String>>;

/// The whole key for one that may lack [`PREFIX`], such as `root.test.capacity`.
pub fn whole_key(key: &str, scheduler: &Document) -> String {
    let is_whole = key.starts_with("yarn.")
        || (!key.starts_with("root.") && scheduler.properties.iter().any(|property| &*property.key == key));
    if is_whole { key.into() } else { format!("{PREFIX}{key}") }
}

/// Edits `bytes`, which `files.scheduler` was read from. Gives the new bytes, and the files with them.
///
/// The result is read back, and given only if Hadoop would find the edits in it and no other change.
pub fn apply(files: &ConfSet, bytes: &[u8], edits: &Edits) -> Result<(Vec<u8>, ConfSet), Error> {
    let document = &*files.scheduler;
    let name = document.source.name();
    if Shape::of(name, bytes) != Shape::Xml {
        return Err(
            Failure::new(format!("{name} is not XML"), "edit it, and compare with `yarnfit diff`").into()
        );
    }
    let outline = Outline::read(name, bytes).map_err(|fault| Error::from(*fault))?;
    if encode(outline.source.text(), outline.encoding, bytes) != bytes {
        let message = format!("{name} would not keep its bytes in {}", outline.encoding.name());
        return Err(Failure::new(message, "save it as UTF-8 first").into());
    }
    let mut written: FxHashMap<&str, Vec<&Property>> = FxHashMap::default();
    for property in document.properties.iter().filter(|property| edits.contains_key(&*property.key)) {
        written.entry(&property.key).or_default().push(property);
    }
    let mut editor = Editor::new(&outline, document);
    for (key, value) in edits {
        let written = written.get(&**key).map_or(&[][..], Vec::as_slice);
        match value {
            Some(value) => set(&mut editor, document, key, value, written)?,
            None => unset(&mut editor, document, key, written)?,
        }
    }
    let bytes = encode(&editor.finish(), outline.encoding, bytes);
    let edited = ConfSet { scheduler: ConfSet::read(name, &bytes, &*files.files).scheduler, ..files.clone() };
    check(files, &edited, edits)?;
    Ok((bytes, edited))
}

fn set(
    editor: &mut Editor,
    document: &Document,
    key: &str,
    value: &str,
    written: &[&Property],
) -> Result<(), Failure> {
    if value.is_empty() {
        let help = "use --unset to remove it; for an ACL that admits nobody, give one blank";
        return Err(Failure::new(format!("Hadoop would ignore an empty value for {key}"), help));
    }
    if !key.chars().chain(value.chars()).all(xml::is_legal) {
        return Err(Failure::new(
            format!("the setting {key} holds a character that XML forbids"),
            "remove it",
        ));
    }
    // Nothing after a final property counts.
    let counted = written.split_inclusive(|property| property.is_final).next().unwrap_or_default();
    match counted.iter().rfind(|property| property.value.is_some()).or(counted.last()) {
        Some(property) if property.value.as_deref() == Some(value) => {}
        Some(property) => editor.replace_value(own(document, property)?, value),
        None => editor.add(key, value),
    }
    Ok(())
}

fn unset(editor: &mut Editor, document: &Document, key: &str, written: &[&Property]) -> Result<(), Failure> {
    if written.is_empty() {
        let keys = document.properties.iter().map(|property| short(&property.key));
        let help =
            closest(short(key), keys).map_or("check the key".into(), |near| format!("did you mean {near}?"));
        return Err(Failure::new(format!("{} does not set {}", document.source.name(), excerpt(key)), help));
    }
    for property in written {
        editor.remove(own(document, property)?);
    }
    Ok(())
}

fn short(key: &str) -> &str {
    key.strip_prefix(PREFIX).unwrap_or(key)
}

/// The property, if it stands in the document's own file.
fn own<'a>(document: &Document, property: &'a Property) -> Result<&'a Property, Failure> {
    if Arc::ptr_eq(property.key_span.source(), &document.source) {
        return Ok(property);
    }
    let message = format!("{} is set in an included file, at {}", property.key, property.key_span);
    Err(Failure::new(message, "change it there, and check the result with `yarnfit validate`"))
}

/// Whether `new` differs from `old` by the edits alone, and the ResourceManager would follow them.
fn check(old: &ConfSet, new: &ConfSet, edits: &Edits) -> Result<(), Failure> {
    let own_values = |files: &ConfSet| {
        let conf = ConfSet::new(Document::clone(&files.scheduler)).view(View::Start);
        conf.properties().map(|property| (property.key.clone(), property.value.clone())).collect()
    };
    let (mut expected, found): (FxHashMap<Arc<str>, Option<String>>, _) = (own_values(old), own_values(new));
    for (key, value) in edits {
        match value {
            Some(_) => expected.insert(key.as_str().into(), value.clone()),
            None => expected.remove(key.as_str()),
        };
    }
    let without_padding = |value: &Option<String>| value.as_deref().map(|value| value.trim().to_owned());
    let is_kept = |(key, value)| {
        found.get(key).is_some_and(|it| it == value || without_padding(it) == without_padding(value))
    };
    if expected.len() != found.len() || !expected.iter().all(is_kept) {
        let message = format!("this change cannot be made alone in {}", old.scheduler.source.name());
        return Err(Failure::new(
            message,
            "entities or nested properties are in the way: edit the file by hand",
        ));
    }
    let mut sites = new.layers(View::Site).into_iter().flat_map(|site| &site.properties).map(|it| &**it);
    match sites.find(|property| property.is_final && edits.get(&*property.key).is_some_and(Option::is_some)) {
        Some(Property { key, key_span, .. }) => Err(Failure::new(
            format!("{key} is final at {key_span}, so Hadoop would ignore the change"),
            "change it there",
        )),
        None => Ok(()),
    }
}

/// The bytes of `text`, after the byte-order mark that `original` has.
fn encode(text: &str, encoding: &'static Encoding, original: &[u8]) -> Vec<u8> {
    let mut bytes = original[..Encoding::for_bom(original).map_or(0, |(_, length)| length)].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend_from_slice(&encoding.encode(text).0);
    }
    bytes
}
