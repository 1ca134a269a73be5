//! Resource vectors indexed by a site's registered types.

use std::fmt;
use std::ops::{Add, AddAssign, Deref, DerefMut, Mul, Sub, SubAssign};

use super::{Amounts, MEMORY, VCORES};

/// The resource types that a site registers: memory, vcores, then the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceTypes {
    names: Vec<String>,
}

impl ResourceTypes {
    /// Memory and vcores, followed by each of `others` once.
    pub fn new<S: AsRef<str>>(others: impl IntoIterator<Item = S>) -> Self {
        let mut names = vec![MEMORY.to_owned(), VCORES.to_owned()];
        for name in others {
            if !names.iter().any(|known| known == name.as_ref()) {
                names.push(name.as_ref().to_owned());
            }
        }
        Self { names }
    }

    /// The names, in index order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The index of a type, if it is registered.
    pub fn index(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Nothing of any type.
    pub fn zero(&self) -> Resources {
        self.names.iter().map(|_| 0).collect()
    }

    /// `amounts` by index. As on a real node, types that are not registered are dropped.
    pub fn vector(&self, amounts: &Amounts) -> Resources {
        self.names.iter().map(|name| amounts.get(name)).collect()
    }

    /// `resources` by name.
    pub fn amounts(&self, resources: &Resources) -> Amounts {
        self.names.iter().map(String::as_str).zip(resources.iter().copied()).collect()
    }
}

/// One amount for each of a site's [`ResourceTypes`]. Derefs to a slice; arithmetic saturates.
///
/// `Ord` is only for sorting and maps. "Fits" and "less" are questions for a [`Calculator`](super::Calculator).
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resources(Store);

/// `fit` copies vectors all the time, so those of an ordinary site are plain arrays. Unused places are 0.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Store {
    Few(u8, [i64; FEW]),
    Many(Vec<i64>),
}

const FEW: usize = 4;

impl Resources {
    /// The index of memory.
    pub const MEMORY: usize = 0;
    /// The index of vcores.
    pub const VCORES: usize = 1;

    /// Memory in MB.
    pub fn memory(&self) -> i64 {
        self[Self::MEMORY]
    }

    /// Whether every amount is 0.
    pub fn is_zero(&self) -> bool {
        self.iter().all(|&amount| amount == 0)
    }

    /// `f` of each amount.
    #[inline]
    pub fn map(&self, mut f: impl FnMut(i64) -> i64) -> Self {
        let mut result = self.clone();
        result.iter_mut().for_each(|amount| *amount = f(*amount));
        result
    }

    /// `f` of each amount and its counterpart in `other`.
    #[inline]
    pub fn zip_with(&self, other: &Self, mut f: impl FnMut(i64, i64) -> i64) -> Self {
        let mut result = self.clone();
        result.iter_mut().zip(other.iter()).for_each(|(a, &b)| *a = f(*a, b));
        result
    }

    /// Each amount times `factor`, truncated, as Hadoop's `Resources.multiply` does.
    pub fn scaled(&self, factor: f64) -> Self {
        self.map(|amount| (amount as f64 * factor) as i64)
    }

    /// The smaller amount of each resource.
    pub fn each_min(&self, other: &Self) -> Self {
        self.zip_with(other, i64::min)
    }

    /// The larger amount of each resource.
    pub fn each_max(&self, other: &Self) -> Self {
        self.zip_with(other, i64::max)
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Deref for Resources {
    type Target = [i64];
    #[inline]
    fn deref(&self) -> &[i64] {
        match &self.0 {
            Store::Few(length, amounts) => &amounts[..usize::from(*length).min(FEW)],
            Store::Many(amounts) => amounts,
        }
    }
}

impl DerefMut for Resources {
    #[inline]
    fn deref_mut(&mut self) -> &mut [i64] {
        match &mut self.0 {
            Store::Few(length, amounts) => &mut amounts[..usize::from(*length).min(FEW)],
            Store::Many(amounts) => amounts,
        }
    }
}

impl FromIterator<i64> for Resources {
    fn from_iter<I: IntoIterator<Item = i64>>(amounts: I) -> Self {
        let (mut amounts, mut first, mut length) = (amounts.into_iter().fuse(), [0; FEW], 0);
        for (place, amount) in first.iter_mut().zip(amounts.by_ref()) {
            (*place, length) = (amount, length + 1);
        }
        Self(match amounts.next() {
            None => Store::Few(length, first),
            Some(next) => Store::Many(first.into_iter().chain([next]).chain(amounts).collect()),
        })
    }
}

impl Add for &Resources {
    type Output = Resources;
    #[inline]
    fn add(self, other: Self) -> Resources {
        self.zip_with(other, i64::saturating_add)
    }
}

impl Sub for &Resources {
    type Output = Resources;
    #[inline]
    fn sub(self, other: Self) -> Resources {
        self.zip_with(other, i64::saturating_sub)
    }
}

impl Mul<i64> for &Resources {
    type Output = Resources;
    #[inline]
    fn mul(self, times: i64) -> Resources {
        self.map(|amount| amount.saturating_mul(times))
    }
}

impl AddAssign<&Resources> for Resources {
    fn add_assign(&mut self, other: &Resources) {
        *self = &*self + other;
    }
}

impl SubAssign<&Resources> for Resources {
    fn sub_assign(&mut self, other: &Resources) {
        *self = &*self - other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_of_any_length_keeps_its_amounts() {
        for length in 1..=7 {
            let vector: Resources = (1..=length).collect();
            assert_eq!(&(&vector + &vector)[..], (1..=length).map(|amount| 2 * amount).collect::<Vec<_>>());
        }
    }
}
