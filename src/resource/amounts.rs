//! Amounts by resource name, and how people read them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// YARN's name for memory, which is counted in MB (2^20 bytes).
pub const MEMORY: &str = "memory-mb";
/// YARN's name for virtual cores.
pub const VCORES: &str = "vcores";
/// YARN's name for GPUs.
pub const GPU: &str = "yarn.io/gpu";

/// Amounts keyed by YARN's resource names. A name that is absent counts as 0. Sums saturate.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Amounts(BTreeMap<String, i64>);

impl Amounts {
    /// Memory in MB, and vcores.
    pub fn new(memory: i64, vcores: i64) -> Self {
        Self::default().with(MEMORY, memory).with(VCORES, vcores)
    }

    /// The same with one amount set.
    pub fn with(mut self, name: &str, amount: i64) -> Self {
        self.set(name, amount);
        self
    }

    /// Sets one amount.
    pub fn set(&mut self, name: &str, amount: i64) {
        self.0.insert(name.to_owned(), amount);
    }

    /// The amount of one resource.
    pub fn get(&self, name: &str) -> i64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// Adds `other`, `times` over.
    pub fn add(&mut self, other: &Amounts, times: i64) {
        for (name, amount) in other.iter() {
            self.set(name, self.get(name).saturating_add(amount.saturating_mul(times)));
        }
    }

    /// Names and amounts, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(name, &amount)| (name.as_str(), amount))
    }

    /// Whether every amount is 0.
    pub fn is_zero(&self) -> bool {
        self.0.values().all(|&amount| amount == 0)
    }
}

impl<S: Into<String>> FromIterator<(S, i64)> for Amounts {
    fn from_iter<I: IntoIterator<Item = (S, i64)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, amount)| (name.into(), amount)).collect())
    }
}

/// `12 GiB, 6 vcores, 10 GPUs`, leaving out what is 0.
impl fmt::Display for Amounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut present: Vec<_> = self.iter().filter(|&(_, amount)| amount != 0).collect();
        present.sort_by_key(|&(name, _)| (name != MEMORY, name != VCORES));
        let words: Vec<String> = present
            .into_iter()
            .map(|(name, amount)| match name {
                MEMORY => display_amount(name, amount),
                VCORES => crate::diagnostic::count(amount, "vcore"),
                GPU => crate::diagnostic::count(amount, "GPU"),
                _ => format!("{amount} {name}"),
            })
            .collect();
        if words.is_empty() { f.write_str("nothing") } else { f.write_str(&words.join(", ")) }
    }
}

/// One amount, exactly: `12 GiB`, `1.5 GiB`, `71679 MB`, or a bare count for all but memory.
pub fn display_amount(name: &str, amount: i64) -> String {
    const TIB: i64 = 1 << 20;
    match name {
        MEMORY if amount == 0 => "0".to_owned(),
        MEMORY if amount % TIB == 0 => format!("{} TiB", amount / TIB),
        MEMORY if amount >= 1024 && amount % 256 == 0 => format!("{} GiB", amount as f64 / 1024.0),
        MEMORY => format!("{amount} MB"),
        _ => amount.to_string(),
    }
}

/// What people call a resource: `memory`, `vcores`, `gpus`, or else its name.
pub fn short_name(name: &str) -> &str {
    match name {
        MEMORY => "memory",
        GPU => "gpus",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_read_as_people_say_them_and_stay_exact() {
        assert_eq!(Amounts::new(12288, 1).with(GPU, 10).to_string(), "12 GiB, 1 vcore, 10 GPUs");
        assert_eq!(Amounts::new(71679, 0).with("fpga", 2).to_string(), "71679 MB, 2 fpga");
        assert_eq!(display_amount(MEMORY, 1536), "1.5 GiB");
    }

    #[test]
    fn sums_near_the_top_of_the_range_do_not_wrap() {
        let mut sum = Amounts::new(1, 1);
        sum.add(&Amounts::new(i64::MAX - 1, 1), 3);
        assert_eq!(sum, Amounts::new(i64::MAX, 4));
    }
}
