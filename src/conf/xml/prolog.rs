//! The XML declaration, and the characters that a file may hold.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{char, multispace0, multispace1};
use nom::combinator::{opt, verify};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::{Fault, Fragment, head};
use crate::conf::decode::decode_as;
use crate::conf::rules::BAD_ENCODING;
use crate::diagnostic::{Diagnostic, Findings, Source};

/// The text of a file in the encoding that it declares, and that encoding.
pub fn decode(name: &str, bytes: &[u8], findings: &mut Findings) -> (Arc<Source>, &'static Encoding) {
    let declared = declaration(bytes).ok().and_then(|(_, (_, label))| encoding_for(label?));
    decode_as(declared.map_or(UTF_8, Encoding::output_encoding), name, bytes, findings)
}

/// Checks the declaration, if there is one, and every character. Gives the text after the declaration.
pub fn check<'a>(file: &Fragment<'a>, encoding: &'static Encoding) -> Result<&'a str, Fault> {
    check_characters(file)?;
    if !file.text.strip_prefix("<?xml").is_some_and(|rest| rest.starts_with(super::is_blank)) {
        return Ok(file.text);
    }
    let Ok((rest, (version, label))) = declaration(file.text.as_bytes()) else {
        let help = r#"write <?xml version="1.0" encoding="UTF-8"?>"#;
        return Err(file.malformed(&file.text[.."<?xml".len()], "the XML declaration is malformed", help));
    };
    if version == b"1.1" {
        // It forbids some of these, and takes the others for line ends.
        refuse_first(file, |c| matches!(c, '\x7f'..='\u{9f}' | '\u{2028}'))?;
    }
    if let Some(label) = label.and_then(|label| str::from_utf8(label).ok()) {
        check_label(file, label, encoding)?;
    }
    Ok(&file.text[file.text.len() - rest.len()..])
}

/// Whether XML 1.0 allows a character.
pub fn is_legal(c: char) -> bool {
    super::is_blank(c) || (c >= ' ' && !matches!(c, '\u{fffe}' | '\u{ffff}'))
}

fn check_characters(file: &Fragment) -> Result<(), Fault> {
    // With no early exit this compiles to vector code. U+FFFE and U+FFFF start with the byte 0xEF.
    let is_suspect =
        |byte: u8| (byte < b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r') | (byte == 0xef);
    if !file.text.bytes().fold(false, |any, byte| any | is_suspect(byte)) {
        return Ok(());
    }
    refuse_first(file, |c| !is_legal(c))
}

fn refuse_first(file: &Fragment, is_illegal: fn(char) -> bool) -> Result<(), Fault> {
    let Some((at, c)) = file.text.char_indices().find(|&(_, c)| is_illegal(c)) else { return Ok(()) };
    let help = match c {
        '\0' => "save the file as UTF-8; UTF-16 is read only with a byte-order mark",
        _ => "remove it",
    };
    let message = format!("XML does not allow the character U+{:04X}", u32::from(c));
    Err(file.malformed(head(&file.text[at..]), message, help))
}

fn check_label(file: &Fragment, label: &str, actual: &'static Encoding) -> Result<(), Fault> {
    let is_wide = |encoding| encoding == UTF_16LE || encoding == UTF_16BE;
    let is_ascii = ["ascii", "us-ascii"].iter().any(|name| label.eq_ignore_ascii_case(name));
    let names_byte_order = label.ends_with(['e', 'E']);
    let problem = match encoding_for(label.as_bytes()) {
        None => "which is not a known encoding".into(),
        Some(declared) if is_wide(declared) != is_wide(actual) => {
            format!("but is saved as {}", actual.name())
        }
        Some(declared) if is_wide(declared) && names_byte_order && declared != actual => {
            format!("but is saved as {}", actual.name())
        }
        Some(_) if is_ascii && !file.text.is_ascii() => "but holds other characters".into(),
        Some(_) => return Ok(()),
    };
    let diagnostic = Diagnostic::new(&BAD_ENCODING, format!("the file declares `{label}`, {problem}"));
    Err(diagnostic.at(&file.span(label)).help("save the file as UTF-8, and declare that").into())
}

/// The encoding that a name stands for, if Java knows that name too.
fn encoding_for(label: &[u8]) -> Option<&'static Encoding> {
    const ALIASES: [&str; 10] = [
        "utf8",
        "utf-16",
        "iso-8859-1",
        "iso8859-1",
        "iso-8859-9",
        "latin1",
        "cp1252",
        "us-ascii",
        "ascii",
        "gb2312",
    ];
    const WEB_ONLY: [&str; 6] =
        ["macintosh", "x-mac-cyrillic", "x-user-defined", "iso-8859-8-i", "iso-8859-10", "iso-8859-14"];
    let is = |name: &&str| label.eq_ignore_ascii_case(name.as_bytes());
    let encoding = Encoding::for_label_no_replacement(label)?;
    (ALIASES.iter().any(is) || (is(&encoding.name()) && !WEB_ONLY.iter().any(is))).then_some(encoding)
}

/// The version, and the name of the encoding.
type Declaration<'a> = (&'a [u8], Option<&'a [u8]>);

/// `<?xml ... ?>`.
fn declaration(input: &[u8]) -> IResult<&[u8], Declaration<'_>, ()> {
    let version = verify(field("version"), |value: &[u8]| matches!(value, b"1.0" | b"1.1"));
    let standalone = verify(field("standalone"), |value: &[u8]| matches!(value, b"yes" | b"no"));
    let end = (opt(standalone), multispace0, tag("?>"));
    delimited(tag("<?xml"), (version, opt(field("encoding"))), end).parse(input)
}

fn field<'a>(name: &'static str) -> impl Parser<&'a [u8], Output = &'a [u8], Error = ()> {
    let word = || take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    let quoted = |quote| delimited(char(quote), word(), char(quote));
    preceded((multispace1, tag(name), multispace0, char('='), multispace0), alt((quoted('"'), quoted('\''))))
}
