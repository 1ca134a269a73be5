//! The DOCTYPE. Only its entities change what Hadoop reads; the rest has to be well-formed.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while1};
use nom::character::complete::{char, multispace0, multispace1, one_of};
use nom::combinator::{map, opt, recognize, verify};
use nom::multi::{many0_count, many1_count};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::entities::{self, Entities, Meaning};
use super::tag::{is_name, is_name_char};
use super::{Fault, Fragment, head, is_blank, syntax};
use crate::conf::rules::OVER_LIMIT;
use crate::diagnostic::Diagnostic;

/// The deepest that the brackets of an element's declaration may nest.
const MAX_DEPTH: usize = 32;

type Parsed<'a, T = &'a str> = IResult<&'a str, T, ()>;

/// Reads a whole DOCTYPE into `entities`, and gives the address of its external part.
pub fn read<'a>(file: &Fragment, raw: &'a str, entities: &mut Entities) -> Result<Option<&'a str>, Fault> {
    let start = (tag("<!DOCTYPE"), multispace1, qualified_name);
    let mut header = delimited(start, opt(preceded(multispace1, external_id)), multispace0);
    let (mut rest, address) = header.parse(raw).map_err(|_| malformed(file, raw))?;
    if let Some(subset) = rest.strip_prefix('[') {
        rest = subset.trim_start_matches(is_blank);
        while !rest.starts_with(']') {
            rest = declaration(file, rest, entities)?.trim_start_matches(is_blank);
        }
        rest = rest[1..].trim_start_matches(is_blank);
    }
    if rest == ">" { Ok(address) } else { Err(malformed(file, rest)) }
}

/// Reads the declaration at the start of `input`, and gives what follows it.
fn declaration<'a>(file: &Fragment, input: &'a str, entities: &mut Entities) -> Result<&'a str, Fault> {
    if let Ok((rest, raw)) = between("<!--", "-->", input) {
        syntax::comment(file, raw)?;
        Ok(rest)
    } else if let Ok((rest, raw)) = between("<?", "?>", input) {
        syntax::check_instruction(file, raw)?;
        Ok(rest)
    } else if let Ok((rest, (name, literal))) = entity(quoted, input) {
        entities.declare(name, Meaning::Text(entities::replacement(file, literal)?));
        Ok(rest)
    } else if let Ok((rest, (name, address))) = entity(external_id, input) {
        entities.declare(name, Meaning::External(address.into()));
        Ok(rest)
    } else {
        alt((element, attribute_list)).parse(input).map(|(rest, _)| rest).map_err(|_| unread(file, input))
    }
}

fn unread(file: &Fragment, input: &str) -> Fault {
    let words = || input.split(is_blank).filter(|word| !word.is_empty());
    let what = match (words().next(), words().nth(1)) {
        (Some("<!ATTLIST"), _) => "default values of attributes",
        (Some("<!NOTATION"), _) => "notations",
        (Some("<!ENTITY"), Some("%")) => "parameter entities",
        _ => return malformed(file, input),
    };
    let message = format!("yarnfit does not read {what}, so it cannot tell what Hadoop makes of this file");
    let diagnostic = Diagnostic::new(&OVER_LIMIT, message).at(&file.span(head(input)));
    diagnostic.help("remove the declaration, and write out what it stands for").into()
}

fn malformed(file: &Fragment, rest: &str) -> Fault {
    let help = r#"remove it, or write <!DOCTYPE configuration [<!ENTITY name "text">]>"#;
    file.malformed(head(rest), "the DOCTYPE is malformed here", help)
}

fn between<'a>(open: &str, close: &str, input: &'a str) -> Parsed<'a> {
    recognize((tag(open), take_until(close), tag(close))).parse(input)
}

fn entity<'a>(value: fn(&str) -> Parsed, input: &'a str) -> Parsed<'a, (&'a str, &'a str)> {
    let name = delimited(multispace1, verify(token, is_name), multispace1);
    delimited(tag("<!ENTITY"), (name, value), end).parse(input)
}

/// Gives the address.
fn external_id(input: &str) -> Parsed<'_> {
    let is_public =
        |id: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || " \r\n-'()+,./:=?;!*#@$_%".contains(c));
    let public = recognize((tag("PUBLIC"), multispace1, verify(quoted, is_public)));
    preceded((alt((tag("SYSTEM"), public)), multispace1), quoted).parse(input)
}

fn element(input: &str) -> Parsed<'_> {
    let text = || (char('('), multispace0, tag("#PCDATA"));
    let mixed = recognize((text(), many0_count((padded('|'), qualified_name)), multispace0, tag(")*")));
    let only_text = recognize((text(), multispace0, char(')')));
    let children = verify(|input| particle(input, 0), |group: &str| group.starts_with('('));
    let content = alt((tag("EMPTY"), tag("ANY"), mixed, only_text, children));
    recognize((tag("<!ELEMENT"), multispace1, qualified_name, multispace1, content, end)).parse(input)
}

/// A name, or a sequence or choice in brackets, with how often it may occur.
fn particle(input: &str, depth: usize) -> Parsed<'_> {
    if depth > MAX_DEPTH {
        return Err(nom::Err::Failure(()));
    }
    let inner = |input| particle(input, depth + 1);
    let more = |separator| many1_count((padded(separator), inner));
    let group =
        recognize((char('('), multispace0, inner, opt(alt((more(','), more('|')))), multispace0, char(')')));
    recognize((alt((qualified_name, group)), opt(one_of("?*+")))).parse(input)
}

/// An attribute list that gives no default.
fn attribute_list(input: &str) -> Parsed<'_> {
    const TYPES: [&str; 8] = ["CDATA", "ID", "IDREF", "IDREFS", "ENTITY", "ENTITIES", "NMTOKEN", "NMTOKENS"];
    let choice = recognize((padded('('), token, many0_count((padded('|'), token)), multispace0, char(')')));
    let kind = alt((verify(token, |word: &str| TYPES.contains(&word)), choice));
    let presence = alt((tag("#REQUIRED"), tag("#IMPLIED")));
    let attribute = (multispace1, qualified_name, multispace1, kind, multispace1, presence);
    recognize((tag("<!ATTLIST"), multispace1, qualified_name, many0_count(attribute), end)).parse(input)
}

fn qualified_name(input: &str) -> Parsed<'_> {
    let name = || verify(token, is_name);
    recognize((name(), opt((char(':'), name())))).parse(input)
}

fn token(input: &str) -> Parsed<'_> {
    take_while1(is_name_char).parse(input)
}

fn quoted(input: &str) -> Parsed<'_> {
    let within = |quote| delimited(char(quote), take_till(move |c| c == quote), char(quote));
    alt((within('"'), within('\''))).parse(input)
}

fn padded<'a>(c: char) -> impl Parser<&'a str, Output = char, Error = ()> {
    delimited(multispace0, char(c), multispace0)
}

fn end(input: &str) -> Parsed<'_, ()> {
    map((multispace0, char('>')), drop).parse(input)
}
