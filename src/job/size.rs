//! Memory sizes, counts and times as people type them.

use std::time::Duration;

/// A bare memory size below this many MB is taken for a forgotten unit.
const SMALLEST_BARE_MB: i64 = 64;

/// The longest time limit: 100 years, so that adding it to a clock cannot overflow.
const LONGEST_SECONDS: u64 = 100 * 366 * 86_400;

/// A memory size in MB (2^20 bytes), rounded up: `8g`, `8 GiB`, `1.5G`, `512m`, or a bare number of MB.
///
/// Every unit is binary, as it is in Java and YARN. The error is a sentence for the user.
///
/// ```
/// use yarnfit::job::size::parse_memory;
///
/// assert_eq!(parse_memory("1.5 GiB"), Ok(1536));
/// assert!(parse_memory("8").unwrap_err().contains("did you mean 8g?"));
/// ```
pub fn parse_memory(text: &str) -> Result<i64, String> {
    let text = text.trim();
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let not_a_size = || format!("`{text}` is not a memory size such as 8g, 1.5 GiB or 8192 (MB)");
    let kib_per_unit: u128 = match unit.trim_start().to_ascii_lowercase().as_str() {
        "k" | "kb" | "ki" | "kib" => 1,
        "" | "m" | "mb" | "mi" | "mib" => 1 << 10,
        "g" | "gb" | "gi" | "gib" => 1 << 20,
        "t" | "tb" | "ti" | "tib" => 1 << 30,
        _ => return Err(not_a_size()),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if number.is_empty() || number == "." || fraction.contains('.') {
        return Err(not_a_size());
    }
    let megabytes = (|| {
        let kib = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(kib_per_unit)?;
        let divisor = 10_u128.checked_pow(fraction.len().try_into().ok()?)?.checked_mul(1024)?;
        i64::try_from(kib.div_ceil(divisor)).ok()
    })();
    match megabytes {
        None => Err(format!("the memory size `{text}` is too large")),
        Some(mb) if unit.is_empty() && (1..SMALLEST_BARE_MB).contains(&mb) => Err(format!(
            "a bare memory size is in MB, and {number} MB is very little: did you mean {number}g?"
        )),
        Some(mb) => Ok(mb),
    }
}

/// A whole number from 0 to `most`.
pub fn parse_count(text: &str, most: i64) -> Result<i64, String> {
    let text = text.trim();
    let count = text.parse().ok().filter(|count| (0..=most).contains(count));
    count.ok_or_else(|| format!("`{text}` is not a whole number from 0 to {most}"))
}

/// A time: bare seconds, or `90s`, `10m`, `2h`, `1h 30m`.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    // In `humantime`, `M` is months; nobody means that of a job.
    let time =
        text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(&text.to_lowercase()));
    match time {
        Ok(time) if time.as_secs() <= LONGEST_SECONDS => Ok(time),
        Ok(_) => Err(format!("`{text}` is longer than the limit of 100 years")),
        Err(_) => Err(format!("`{text}` is not a time such as 90 (seconds), 90s, 10m or 2h")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_size_is_binary() {
        for text in ["8g", "8G", "8 GiB", "8gb", " 8Gi ", "8192", "8192m", "8192 MB", "8.0g", "8388608k"] {
            assert_eq!(parse_memory(text), Ok(8192), "{text}");
        }
        assert_eq!(parse_memory(".5t"), Ok(512 * 1024));
        assert_eq!(parse_memory("8m"), Ok(8));
    }

    #[test]
    fn a_part_of_a_megabyte_is_rounded_up() {
        assert_eq!(parse_memory("1.1g"), Ok(1127));
    }

    #[test]
    fn what_is_not_a_size_is_refused() {
        for text in ["", "g", ".", "-1g", "1,5g", "8,192", "1.2.3g", "8x", "1e3", "8g 2", "８g"] {
            assert!(parse_memory(text).unwrap_err().contains("not a memory size"), "{text}");
        }
    }

    #[test]
    fn sizes_near_the_top_of_the_range_do_not_wrap() {
        assert_eq!(parse_memory("9223372036854775807"), Ok(i64::MAX));
        for text in ["9223372036854775808", "9007199254740992g", &"9".repeat(60)] {
            assert!(parse_memory(text).unwrap_err().contains("too large"), "{text}");
        }
    }

    #[test]
    fn a_time_is_seconds_unless_it_has_a_unit() {
        for text in ["600", "600s", "10m", "10M", "10 min"] {
            assert_eq!(parse_time(text), Ok(Duration::from_secs(600)), "{text}");
        }
        assert!(parse_time("-1").is_err() && parse_time("18446744073709551615").is_err());
    }
}
