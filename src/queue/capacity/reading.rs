//! What one Hadoop makes of a queue's capacities.

use std::fmt;
use std::ops::Range;

use super::readers::Vector;
use crate::diagnostic::{Origin, Span};
use crate::queue::{QueueId, Scheduler};
use crate::resource::Resources;

/// A queue's capacity and maximum in one partition.
#[derive(Clone, Debug)]
pub struct Allotment {
    /// Empty for the default partition.
    pub label: String,
    /// `capacity`.
    pub capacity: Reading,
    /// `maximum-capacity`.
    pub maximum: Reading,
    /// The maximum in brackets that holds for it, which may be its parent's.
    pub(in crate::queue) ceiling: Option<Resources>,
    /// The percentages multiplied down from root, as Hadoop has them before it weighs or sizes anything.
    pub(in crate::queue) nominal: Nominal,
}

/// A capacity and a maximum as fractions of the partition.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::queue) struct Nominal {
    pub share: f32,
    pub max_share: f32,
}

impl Nominal {
    /// A child's fractions of these. What is not above 0, NaN too, gives 0.
    pub fn times(self, capacity: f32, maximum: f32) -> Self {
        let part = |fraction: f32, whole: f32| if fraction > 0.0 { fraction * whole } else { 0.0 };
        Self { share: part(capacity, self.share), max_share: part(maximum, self.max_share) }
    }
}

impl Allotment {
    /// One with no keys: 0%, and at most 100%.
    pub(in crate::queue) fn unset(label: &str) -> Self {
        let (capacity, maximum) = (Reading::default(), Reading { percent: 100.0, ..Reading::default() });
        Self { label: label.to_owned(), capacity, maximum, ceiling: None, nominal: Nominal::default() }
    }
}

/// One `capacity` or `maximum-capacity` setting. [`Scheduler::taken`] says what Hadoop makes of it.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// `None` if it is not set. It may be a template's.
    pub origin: Option<Origin>,
    /// Expanded, and not trimmed. Empty if it is not set.
    pub text: String,
    /// The plain percentage, or its default.
    pub(in crate::queue) percent: f32,
    /// The weight of legacy mode.
    pub(in crate::queue) weight: Option<f32>,
    /// Whether it has the shape of an absolute value of legacy mode.
    pub(in crate::queue) bracketed: bool,
    /// The absolute value of legacy mode.
    pub(in crate::queue) amounts: Option<Resources>,
    /// The same with the units of custom resources applied, if there are any.
    pub(in crate::queue) in_base_units: Option<Box<Resources>>,
    /// The value outside legacy mode.
    pub(in crate::queue) vector: Vector,
    /// Whether it was refused or cannot be known here, so that nothing more should be said about it.
    pub(in crate::queue) doubtful: bool,
}

impl Reading {
    /// The place in the file of a range of [`text`](Self::text).
    pub fn span(&self, range: Range<usize>) -> Option<Span> {
        self.origin.as_ref().map(|origin| origin.span.within(&self.text, range))
    }

    /// The amounts as Hadoop compares them on a cluster of `total`. Only with no nodes does it heed units.
    pub(in crate::queue) fn compared_on(&self, total: &Resources) -> Option<&Resources> {
        self.in_base_units.as_deref().filter(|_| total.is_zero()).or(self.amounts.as_ref())
    }

    /// The percentage over 100, in Hadoop's 32-bit floats.
    pub(in crate::queue) fn fraction(&self) -> f32 {
        self.percent / 100.0
    }
}

/// What Hadoop computes with.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Taken {
    /// The key is not set, or Hadoop ignores its value.
    #[default]
    Nothing,
    /// The same for every resource.
    Uniform(Portion),
    /// One for each registered resource type, in their order.
    Each(Vec<Portion>),
}

impl Taken {
    /// The value for the resource type with this index.
    pub fn get(&self, resource: usize) -> Option<Portion> {
        match self {
            Self::Nothing => None,
            Self::Uniform(portion) => Some(*portion),
            Self::Each(portions) => portions.get(resource).copied(),
        }
    }

    /// The values that it holds: none, one for all resources, or one for each.
    pub fn portions(&self) -> &[Portion] {
        match self {
            Self::Nothing => &[],
            Self::Uniform(portion) => std::slice::from_ref(portion),
            Self::Each(portions) => portions,
        }
    }

    pub(in crate::queue) fn percent(percent: f32) -> Self {
        Self::Uniform(Portion::Percent(percent.into()))
    }

    fn absolute(amounts: &Resources) -> Self {
        Self::Each(amounts.iter().map(|&amount| Portion::Absolute(amount as f64)).collect())
    }
}

/// `nothing`, `50%`, or `[4096, 50%, 2w]`.
impl fmt::Display for Taken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.portions().iter().map(Portion::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Nothing => f.write_str("nothing"),
            Self::Uniform(_) => f.write_str(&values),
            Self::Each(_) => write!(f, "[{values}]"),
        }
    }
}

/// How much of one resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Portion {
    /// An amount; memory is in MB.
    Absolute(f64),
    /// A percentage of the parent.
    Percent(f64),
    /// A weight among siblings.
    Weight(f64),
}

impl Portion {
    /// The number, whatever it measures.
    pub fn number(self) -> f64 {
        let (Self::Absolute(number) | Self::Percent(number) | Self::Weight(number)) = self;
        number
    }
}

/// `4096`, `50%` or `2w`.
impl fmt::Display for Portion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Absolute(amount) => write!(f, "{amount}"),
            Self::Percent(percent) => write!(f, "{}%", percent as f32),
            Self::Weight(weight) => write!(f, "{}w", weight as f32),
        }
    }
}

impl Scheduler {
    /// The capacity and the maximum of one of `queue`'s allotments, as this version and queue mode take them.
    pub fn taken(&self, queue: QueueId, allotment: &Allotment) -> (Taken, Taken) {
        let Allotment { capacity, maximum, .. } = allotment;
        if !self.global.legacy_mode {
            return (capacity.vector.taken.clone(), maximum.vector.taken.clone());
        }
        if self[queue].absolute && queue != QueueId::ROOT {
            let guarantee = capacity.amounts.clone().unwrap_or_else(|| self.global.types.zero());
            return (
                Taken::absolute(&guarantee),
                maximum.amounts.as_ref().map_or(Taken::Nothing, Taken::absolute),
            );
        }
        let plain = |reading: &Reading| match reading.origin.is_none() || reading.text.contains(['[', 'w']) {
            true => Taken::Nothing,
            false => Taken::percent(reading.percent),
        };
        match capacity.weight {
            _ if queue == QueueId::ROOT => {
                (Taken::percent(100.0), maximum.amounts.as_ref().map_or(plain(maximum), Taken::absolute))
            }
            Some(weight) => (Taken::Uniform(Portion::Weight(weight.into())), plain(maximum)),
            None => (plain(capacity), plain(maximum)),
        }
    }
}
