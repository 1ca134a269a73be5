//! Resource vectors indexed by a site's registered types.

use std::ops::{Add, AddAssign, Deref, DerefMut, Mul, Sub, SubAssign};

use smallvec::SmallVec;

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
        Resources(SmallVec::from_elem(0, self.names.len()))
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
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resources(SmallVec<[i64; 4]>);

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
    pub fn map(&self, mut f: impl FnMut(i64) -> i64) -> Self {
        let mut result = self.clone();
        result.iter_mut().for_each(|amount| *amount = f(*amount));
        result
    }

    /// `f` of each amount and its counterpart in `other`.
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

impl Clone for Resources {
    // A plain copy; the derived clone goes element by element, and the search clones a great deal.
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Deref for Resources {
    type Target = [i64];
    fn deref(&self) -> &[i64] {
        &self.0
    }
}

impl DerefMut for Resources {
    fn deref_mut(&mut self) -> &mut [i64] {
        &mut self.0
    }
}

impl FromIterator<i64> for Resources {
    fn from_iter<I: IntoIterator<Item = i64>>(amounts: I) -> Self {
        Self(amounts.into_iter().collect())
    }
}

impl Add for &Resources {
    type Output = Resources;
    fn add(self, other: Self) -> Resources {
        self.zip_with(other, i64::saturating_add)
    }
}

impl Sub for &Resources {
    type Output = Resources;
    fn sub(self, other: Self) -> Resources {
        self.zip_with(other, i64::saturating_sub)
    }
}

impl Mul<i64> for &Resources {
    type Output = Resources;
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
