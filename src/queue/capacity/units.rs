//! The units that Hadoop knows in a capacity.

/// Each unit as a fraction of the base unit.
const UNITS: [(&str, i64, i64); 15] = [
    ("p", 1, 1_000_000_000_000),
    ("n", 1, 1_000_000_000),
    ("u", 1, 1_000_000),
    ("m", 1, 1_000),
    ("", 1, 1),
    ("k", 1_000, 1),
    ("M", 1_000_000, 1),
    ("G", 1_000_000_000, 1),
    ("T", 1_000_000_000_000, 1),
    ("P", 1_000_000_000_000_000, 1),
    ("Ki", 1 << 10, 1),
    ("Mi", 1 << 20, 1),
    ("Gi", 1 << 30, 1),
    ("Ti", 1 << 40, 1),
    ("Pi", 1 << 50, 1),
];

/// Whether Hadoop knows `unit`. It knows the empty one.
pub fn is_known(unit: &str) -> bool {
    fraction(unit).is_some()
}

/// `value` in another unit, truncated. `None` for an unknown unit, or where Hadoop's 64 bits overflow.
pub fn convert(value: i64, from: &str, to: &str) -> Option<i64> {
    let (from, to) = (fraction(from)?, fraction(to)?);
    let (times, over) = (from.0.checked_mul(to.1)?, from.1.checked_mul(to.0)?);
    match value.checked_mul(times) {
        Some(product) => Some(product / over),
        None if times < over => None,
        None => value.checked_mul(times / over),
    }
}

/// `value` `unit` with no unit, as far as 64 bits hold it.
pub fn in_base(value: i64, unit: &str) -> i64 {
    fraction(unit).map_or(value, |(times, over)| value.saturating_mul(times) / over)
}

fn fraction(unit: &str) -> Option<(i64, i64)> {
    UNITS.iter().find(|(name, ..)| *name == unit).map(|&(_, times, over)| (times, over))
}

#[cfg(test)]
mod tests {
    use super::convert;

    #[test]
    fn conversion_truncates_and_never_wraps() {
        assert_eq!(convert(12, "G", "Mi"), Some(11444));
        assert_eq!(convert(4096, "m", "Mi"), Some(0));
        assert_eq!(convert(1 << 40, "Gi", "Mi"), Some(1 << 50));
        assert_eq!(convert(i64::MAX, "Gi", "Mi"), None);
        assert_eq!(convert(1, "GB", "Mi"), None);
    }
}
