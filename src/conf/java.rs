//! Java's readers of text.

/// `String.trim`.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

/// `String.split` on one character: empty pieces at the end are dropped.
pub fn split(text: &str, separator: char) -> Vec<&str> {
    match text.trim_end_matches(separator) {
        "" if !text.is_empty() => Vec::new(),
        text => text.split(separator).collect(),
    }
}

/// `Long.parseLong`: plain decimal, not trimmed.
pub fn parse_long(text: &str) -> Option<i64> {
    text.parse().ok()
}

/// Hadoop's whole numbers: decimal, or hexadecimal after `0x`.
pub(super) fn parse_decimal_or_hex(text: &str) -> Option<i64> {
    let (sign, rest) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    match hex_digits(rest) {
        Some(digits) => i64::from_str_radix(&format!("{sign}{digits}"), 16).ok(),
        None => parse_long(text),
    }
}

/// `Float.parseFloat`.
pub fn parse_float(text: &str) -> Option<f32> {
    parse_real(text, |wide| wide as f32)
}

/// `Double.parseDouble`.
pub fn parse_double(text: &str) -> Option<f64> {
    parse_real(text, |wide| wide)
}

/// Decimal digits go straight to `T`, since rounding twice can give another number.
fn parse_real<T: std::str::FromStr>(text: &str, narrow: fn(f64) -> T) -> Option<T> {
    let text = trim(text);
    if matches!(unsigned(text), "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let text = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    if let Some(digits) = hex_digits(unsigned(text)) {
        return parse_hex_real(digits).map(|size| narrow(if text.starts_with('-') { -size } else { size }));
    }
    // Rust also reads words such as `inf`.
    unsigned(text).starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| text.parse().ok())?
}

/// What follows `0x` in a number such as `0x1.8p3`.
fn parse_hex_real(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent_is_digits = unsigned(exponent).bytes().all(|byte| byte.is_ascii_digit());
    if whole.len() + fraction.len() == 0 || !exponent_is_digits {
        return None;
    }
    let mut digits = whole.chars().chain(fraction.chars());
    let value = digits.try_fold(0.0, |value, digit| Some(value * 16.0 + f64::from(digit.to_digit(16)?)))?;
    let exponent = exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
    Some(if value == 0.0 { value } else { value * exponent.exp2() })
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix('0')?.strip_prefix(['x', 'X'])
}

/// Where a Java `HashMap` that has held `entries` keeps `key`.
pub(crate) fn hash_bucket(key: &str, entries: usize) -> usize {
    let hash = key.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    (hash ^ hash >> 16) as usize % (entries * 4).div_ceil(3).next_power_of_two().max(16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_follow_javas_grammar() {
        let read =
            [(" 5 ", 5.0), ("+.5", 0.5), ("5.", 5.0), ("1e2f", 100.0), ("50D", 50.0), ("-0x1.8p1", -3.0)];
        for (text, number) in read {
            assert_eq!(parse_float(text), Some(number), "{text}");
        }
        assert_eq!(parse_float("-Infinity"), Some(f32::NEG_INFINITY));
        assert!(parse_float("NaN").is_some_and(f32::is_nan));
        for text in
            ["", ".", "inf", "nan", "Infinityf", "1e", "5ff", "0x10", "0x1p1.5", "1_0", "5,0", "5\u{a0}"]
        {
            assert_eq!(parse_float(text), None, "{text}");
        }
    }

    #[test]
    fn whole_numbers_may_be_hexadecimal_and_are_never_octal() {
        let read = [("010", Some(10)), ("+7", Some(7)), ("-0x1F", Some(-31)), ("0x-1", Some(-1))];
        let refused = ["+0x1", "-0x-1", "0x", "5.0", "9223372036854775808"].map(|text| (text, None));
        for (text, number) in read.into_iter().chain(refused) {
            assert_eq!(parse_decimal_or_hex(text), number, "{text}");
        }
    }

    #[test]
    fn split_drops_empty_pieces_at_the_end_only() {
        assert_eq!(split(",a,,b,,", ','), ["", "a", "", "b"]);
        assert_eq!(split("", ','), [""]);
        assert!(split(",,", ',').is_empty());
    }
}
