//! Hadoop's two resource calculators, with their rounding.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Resources;

/// How the scheduler compares resource vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Calculator {
    /// `DefaultResourceCalculator`: only memory counts.
    #[default]
    Memory,
    /// `DominantResourceCalculator`: every resource counts, by its share of a total.
    Dominant,
}

impl Calculator {
    /// The Java class that selects this calculator.
    pub fn class(self) -> &'static str {
        match self {
            Self::Memory => "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
            Self::Dominant => "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
        }
    }

    /// The amounts that this calculator looks at.
    pub fn counted(self, resources: &Resources) -> &[i64] {
        match self {
            Self::Memory => &resources[..1],
            Self::Dominant => resources,
        }
    }

    /// Whether every counted amount of `a` is at most that of `b`.
    pub fn fits(self, a: &Resources, b: &Resources) -> bool {
        self.first_over(a, b).is_none()
    }

    /// The index of the first counted resource of which `a` has more than `b`.
    pub fn first_over(self, a: &Resources, b: &Resources) -> Option<usize> {
        self.counted(a).iter().zip(b.iter()).position(|(a, b)| a > b)
    }

    /// Whether any counted amount is above 0.
    pub fn any_positive(self, resources: &Resources) -> bool {
        self.counted(resources).iter().any(|&amount| amount > 0)
    }

    /// Hadoop's order on whole vectors: by shares of `total`, largest share first. This is not
    /// [`fits`](Self::fits): a vector can be less than another and still not fit in it.
    pub fn compare(self, total: &Resources, a: &Resources, b: &Resources) -> Ordering {
        if self == Self::Memory {
            return a.memory().cmp(&b.memory());
        }
        if total.is_zero() {
            return self.fits(b, a).cmp(&self.fits(a, b));
        }
        let largest = |resources| shares(total, resources).fold(f64::MIN, f64::max);
        let sorted = |resources| {
            let mut shares: SmallVec<[f64; 4]> = shares(total, resources).collect();
            shares.sort_unstable_by(|a, b| b.total_cmp(a));
            shares
        };
        let by_all = || {
            if a == b {
                Ordering::Equal
            } else {
                sorted(a).partial_cmp(&sorted(b)).unwrap_or(Ordering::Equal)
            }
        };
        largest(a).total_cmp(&largest(b)).then_with(by_all)
    }

    /// The lesser operand, whole; `a` on a tie.
    pub fn least<'a>(self, total: &Resources, a: &'a Resources, b: &'a Resources) -> &'a Resources {
        if self.compare(total, a, b).is_le() { a } else { b }
    }

    /// The greater operand, whole; `a` on a tie.
    pub fn most<'a>(self, total: &Resources, a: &'a Resources, b: &'a Resources) -> &'a Resources {
        if self.compare(total, a, b).is_ge() { a } else { b }
    }

    /// The largest `a[i] / b[i]`, in 32-bit floats as Hadoop's `ratio`; 0 / 0 is 0.
    pub fn ratio(self, a: &Resources, b: &Resources) -> f32 {
        let each = self.counted(a).iter().zip(b.iter());
        each.map(|(&a, &b)| if a == 0 && b == 0 { 0.0 } else { a as f32 / b as f32 }).fold(0.0, f32::max)
    }

    /// The index of the resource of which `a` has the largest share of `total`, and that share.
    pub fn dominant(self, total: &Resources, a: &Resources) -> (usize, f64) {
        let each =
            self.counted(a).iter().zip(total.iter()).enumerate().filter(|(_, (_, total))| **total != 0);
        each.map(|(index, (&amount, &total))| (index, amount as f64 / total as f64))
            .fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The size that a request is granted: at least `step`, a multiple of it, and at most `cap`.
    pub fn normalize(self, asked: &Resources, step: &Resources, cap: &Resources) -> Resources {
        self.rebuilt(asked.each_max(step).zip_with(step, round_up).each_min(cap))
    }

    /// Each amount rounded up to a multiple of `step`.
    pub fn round_up(self, resources: &Resources, step: &Resources) -> Resources {
        self.rebuilt(resources.zip_with(step, round_up))
    }

    /// Each amount rounded towards 0 to a multiple of `step`.
    pub fn round_down(self, resources: &Resources, step: &Resources) -> Resources {
        self.rebuilt(
            resources.zip_with(step, |amount, step| amount.checked_div(step).map_or(amount, |n| n * step)),
        )
    }

    /// Hadoop's `multiplyAndNormalizeUp`. The two calculators round the product differently.
    pub fn times_up(self, resources: &Resources, factor: f64, step: &Resources) -> Resources {
        let product = resources.map(|amount| match self {
            Self::Memory => (amount as f64 * factor + 0.5) as i64,
            Self::Dominant => ((amount as f64 * factor) as f32).ceil() as i64,
        });
        self.round_up(&product, step)
    }

    /// What the memory-only calculator makes of any result: its memory, with one vcore if it has any.
    fn rebuilt(self, mut resources: Resources) -> Resources {
        if self == Self::Memory {
            let vcores = i64::from(resources.memory() > 0);
            resources[1..].fill(0);
            resources[Resources::VCORES] = vcores;
        }
        resources
    }
}

/// Shares of the resources that `total` has.
#[inline]
fn shares(total: &Resources, resources: &Resources) -> impl Iterator<Item = f64> {
    let present = resources.iter().zip(total.iter()).filter(|(_, total)| **total != 0);
    present.map(|(&amount, &total)| amount as f64 / total as f64)
}

fn round_up(amount: i64, step: i64) -> i64 {
    amount.saturating_add(step.saturating_sub(1)).checked_div(step).map_or(amount, |n| n.saturating_mul(step))
}

#[cfg(test)]
mod tests {
    use super::Calculator::{Dominant, Memory};
    use super::*;

    fn r(amounts: &[i64]) -> Resources {
        amounts.iter().copied().collect()
    }

    #[test]
    fn a_vector_can_be_less_than_one_that_it_does_not_fit_in() {
        let (total, a, b) = (r(&[1000, 100, 10]), r(&[500, 1, 0]), r(&[100, 1, 6]));
        assert_eq!(Dominant.compare(&total, &a, &b), Ordering::Less);
        assert!(!Dominant.fits(&a, &b));
        assert_eq!(Memory.compare(&total, &a, &b), Ordering::Greater);
    }

    #[test]
    fn on_an_empty_cluster_only_a_vector_that_is_larger_all_round_is_greater() {
        let none = r(&[0, 0]);
        assert_eq!(Dominant.compare(&none, &r(&[2, 2]), &r(&[2, 1])), Ordering::Greater);
        assert_eq!(Dominant.compare(&none, &r(&[9, 1]), &r(&[2, 2])), Ordering::Equal);
    }

    #[test]
    fn the_memory_calculator_grants_one_vcore_whatever_was_asked() {
        let (step, cap) = (r(&[1024, 1]), r(&[8000, 4]));
        assert_eq!(Memory.normalize(&r(&[1025, 3]), &step, &cap), r(&[2048, 1]));
        assert_eq!(Dominant.normalize(&r(&[7500, 3]), &step, &cap), r(&[8000, 3]));
    }
}
