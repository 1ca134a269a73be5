//! The grammar of a capacity, in nom.
//!
//! ```text
//! capacity = quantity | "[" item ("," item)* ","? "]"
//! item     = name "=" quantity
//! quantity = number ("%" | "w" | unit)?
//! ```

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{alpha0, char, multispace0};
use nom::combinator::{cut, eof, map_res, opt, rest_len};
use nom::error::{ContextError, ErrorKind, FromExternalError, ParseError, context};
use nom::multi::separated_list1;
use nom::number::complete::recognize_float;
use nom::sequence::{delimited, preceded, terminated};
use nom::{Finish, Offset, Parser};

use super::{Capacity, Item, Measure, Quantity, SyntaxError};

/// Reads a percentage, a weight, or a vector of percentages, weights and amounts over any resource names.
/// White space may stand around every part.
///
/// ```
/// use yarnfit::queue::capacity::{Capacity, Measure, parse};
///
/// let Ok(Capacity::Uniform(weight)) = parse(" 3w") else { panic!("one value is uniform") };
/// assert_eq!((weight.number, weight.measure, weight.range), (3.0, Measure::Weight, 1..3));
///
/// let error = parse("[memory=4Gi vcores=2]").unwrap_err();
/// assert_eq!(error.to_string(), "expected `,` or `]`");
/// assert_eq!(error.range, 12..13);
/// ```
pub fn parse(text: &str) -> Result<Capacity<'_>, SyntaxError> {
    let uniform = quantity(text, Measure::Percent).map(Capacity::Uniform);
    let capacity = context("a number or `[`", alt((vector(text).map(Capacity::Vector), uniform)));
    match terminated(padded(capacity), context("the end of the value", eof)).parse(text).finish() {
        Ok((_, capacity)) => Ok(capacity),
        Err(Stop { rest, expected }) => {
            let start = text.len() - rest.len();
            let range = start..start + rest.chars().next().map_or(0, char::len_utf8);
            Err(SyntaxError { range, expected: expected.unwrap_or("a capacity") })
        }
    }
}

fn vector<'a>(whole: &'a str) -> impl Parser<&'a str, Output = Vec<Item<'a>>, Error = Stop<'a>> {
    let items = separated_list1(char(','), padded(item(whole)));
    let end = (opt(char(',')), multispace0, context("`,` or `]`", char(']')));
    preceded(char('['), cut(terminated(items, end)))
}

fn item<'a>(whole: &'a str) -> impl Parser<&'a str, Output = Item<'a>, Error = Stop<'a>> {
    let name = context("a resource name", take_while1(|c: char| c.is_alphanumeric() || "_-./".contains(c)));
    let value = context("a number", quantity(whole, Measure::Absolute("")));
    (name, cut(preceded(padded(context("`=`", char('='))), value))).map(move |(name, quantity)| Item {
        name,
        name_range: place(whole, name),
        quantity,
    })
}

/// `bare` is what a number with no suffix measures.
fn quantity<'a>(
    whole: &'a str,
    bare: Measure<'a>,
) -> impl Parser<&'a str, Output = Quantity<'a>, Error = Stop<'a>> {
    let suffix = preceded(multispace0, alt((tag("%"), alpha0)));
    // Places come from lengths: at the very end of the input, nom's empty rest may point elsewhere.
    (rest_len, map_res(recognize_float, str::parse), suffix, rest_len).map(
        move |(before, number, suffix, after)| {
            let measure = match suffix {
                "" => bare,
                "%" => Measure::Percent,
                "w" => Measure::Weight,
                unit => Measure::Absolute(unit),
            };
            let text = &whole[whole.len() - before..whole.len() - after];
            Quantity { number, measure, range: place(whole, text.trim_end()) }
        },
    )
}

fn padded<'a, P: Parser<&'a str, Error = Stop<'a>>>(
    parser: P,
) -> impl Parser<&'a str, Output = P::Output, Error = Stop<'a>> {
    delimited(multispace0, parser, multispace0)
}

fn place(whole: &str, part: &str) -> Range<usize> {
    let start = whole.offset(part);
    start..start + part.len()
}

/// Where parsing stopped, with the innermost expectation.
struct Stop<'a> {
    rest: &'a str,
    expected: Option<&'static str>,
}

impl<'a> ParseError<&'a str> for Stop<'a> {
    fn from_error_kind(rest: &'a str, _: ErrorKind) -> Self {
        Self { rest, expected: None }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> ContextError<&'a str> for Stop<'a> {
    fn add_context(_: &'a str, expected: &'static str, other: Self) -> Self {
        Self { expected: other.expected.or(Some(expected)), ..other }
    }
}

impl<'a, E> FromExternalError<&'a str, E> for Stop<'a> {
    fn from_external_error(rest: &'a str, kind: ErrorKind, _: E) -> Self {
        Self::from_error_kind(rest, kind)
    }
}

#[cfg(test)]
mod tests {
    use super::Measure::{Absolute, Percent, Weight};
    use super::*;

    /// Each value as (name, number, measure, the text at its place).
    fn values(text: &str) -> Vec<(&str, f64, Measure<'_>, &str)> {
        match parse(text).unwrap() {
            Capacity::Uniform(all) => vec![("", all.number, all.measure, &text[all.range])],
            Capacity::Vector(items) => (items.into_iter())
                .map(|Item { name_range, quantity, .. }| {
                    (&text[name_range], quantity.number, quantity.measure, &text[quantity.range])
                })
                .collect(),
        }
    }

    #[test]
    fn a_bare_number_is_a_percentage_alone_and_an_amount_in_brackets() {
        assert_eq!(values("\n 33.5 \n"), [("", 33.5, Percent, "33.5")]);
        assert_eq!(values("[vcores=6]"), [("vcores", 6.0, Absolute(""), "6")]);
    }

    #[test]
    fn a_value_at_the_very_end_keeps_its_whole_place() {
        assert_eq!(values("12.25"), [("", 12.25, Percent, "12.25")]);
        assert_eq!(values("10w"), [("", 10.0, Weight, "10w")]);
    }

    #[test]
    fn measures_mix_over_any_names_and_every_value_keeps_its_place() {
        assert_eq!(
            values("[memory-mb = 1.5 Gi , vcores=50%,example.com/größe=2w,]"),
            [
                ("memory-mb", 1.5, Absolute("Gi"), "1.5 Gi"),
                ("vcores", 50.0, Percent, "50%"),
                ("example.com/größe", 2.0, Weight, "2w"),
            ]
        );
    }

    #[test]
    fn an_error_says_where_and_what_was_expected() {
        for (text, range, expected) in [
            ("", 0..0, "a number or `[`"),
            ("fifty", 0..1, "a number or `[`"),
            ("5,5", 1..2, "the end of the value"),
            ("[]", 1..2, "a resource name"),
            ("[memory]", 7..8, "`=`"),
            ("[memory=1,vcores=é]", 17..19, "a number"),
            ("[memory ", 8..8, "`=`"),
            ("[memory=1Gi", 11..11, "`,` or `]`"),
            ("[memory=1", 9..9, "`,` or `]`"),
        ] {
            assert_eq!(parse(text), Err(SyntaxError { range, expected }), "{text}");
        }
    }
}
