//! The plain number that was meant by one with a unit or a comma.

/// `text` in the unit that Hadoop takes `key` in, with that unit's name.
pub(super) fn converted(key: &str, text: &str) -> Option<(f64, &'static str)> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let (number, unit) = (number.parse::<f64>().ok()?, unit.trim().to_ascii_lowercase());
    let ends = |ends: &[&str]| ends.iter().any(|end| key.ends_with(end));
    let seconds = || Some(humantime::parse_duration(&text.to_ascii_lowercase()).ok()?.as_secs_f64());
    if ends(&["-mb"]) {
        let letter = unit.trim_end_matches('b').trim_end_matches('i');
        let power = ["k", "m", "g", "t"].iter().position(|&it| it == letter)?;
        Some(((number * 1024_f64.powi(power as i32 - 1)).ceil(), "in MB"))
    } else if ends(&["-lifetime", "-expiration-time"]) {
        Some((seconds()?.ceil(), "in seconds"))
    } else if ends(&["-ms", ".ms", ".monitoring-interval"]) {
        Some(((seconds()? * 1000.0).round(), "in milliseconds"))
    } else if ends(&["-am-resource-percent", ".user-limit-factor"]) && unit == "%" {
        Some(((number * 1e4).round() / 1e6, "not a percentage"))
    } else {
        None
    }
}

/// `10,000` as `10000`, and `1,5` as `1.5`.
pub(super) fn without_commas(text: &str) -> String {
    let groups_thousands = !text.starts_with('0') && text.split(',').skip(1).all(|group| group.len() == 3);
    text.replace(',', if groups_thousands { "" } else { "." })
}
