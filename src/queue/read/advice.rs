//! How to rewrite a capacity that Hadoop cannot read.

use super::quoted;
use crate::conf::retype;
use crate::queue::capacity::{self, Capacity, Measure, units};
use crate::version::Version;

/// How to write what was meant so that Hadoop reads it.
pub fn advice(text: &str, name: &str, version: Version) -> String {
    if let Some(help) = retype(text) {
        return help;
    }
    let too_new =
        "weights, and percentages in brackets, need Hadoop 3.4; write a plain percentage".to_owned();
    match capacity::parse(text) {
        Ok(Capacity::Uniform(value)) => match value.measure {
            Measure::Percent => format!("write {}", value.number),
            Measure::Weight | Measure::Absolute("W") if name != "capacity" => {
                "a maximum cannot be a weight; write a percentage".to_owned()
            }
            Measure::Weight | Measure::Absolute("W") if !version.has_weights() => too_new,
            Measure::Weight | Measure::Absolute("W") => {
                format!("write {}w, with nothing after it", value.number)
            }
            Measure::Absolute(unit) => {
                format!("an amount goes in brackets: [memory={},vcores=...]", amount(value.number, unit))
            }
        },
        Ok(Capacity::Vector(items)) => {
            let item = |item: &capacity::Item| match item.quantity.measure {
                Measure::Absolute(unit) => {
                    Some(format!("{}={}", item.name, amount(item.quantity.number, unit)))
                }
                _ if !version.has_weights() => None,
                Measure::Percent => Some(format!("{}={}%", item.name, item.quantity.number)),
                Measure::Weight => Some(format!("{}={}w", item.name, item.quantity.number)),
            };
            let items: Option<Vec<String>> = items.iter().map(item).collect();
            items.map_or(too_new, |items| format!("write [{}], on one line", quoted(&items.join(","))))
        }
        Err(error) => {
            format!("{error}; write a percentage such as 50, or amounts such as [memory=4Gi,vcores=4]")
        }
    }
}

/// A whole amount that Hadoop reads as `number` `unit` was meant.
fn amount(number: f64, unit: &str) -> String {
    let binary = format!("{}i", unit.chars().next().unwrap_or('M').to_ascii_uppercase());
    let unit = if units::is_known(unit) { unit } else { &binary };
    match units::convert(1, unit, "Mi").filter(|&size| size > 1 && number.fract() != 0.0) {
        Some(size) => format!("{}", (number * size as f64).round()),
        None => format!("{}{}", number.round(), if units::is_known(unit) { unit } else { "" }),
    }
}
