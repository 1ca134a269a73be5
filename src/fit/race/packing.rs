//! What fits on the nodes of one partition, over every way in which earlier containers can land.
//!
//! Each question is first put to bounds that cost one pass over the nodes. Where they leave it open, a
//! table over "how many of each role are placed so far" settles it, node by node, unless that is too large.

use super::Found;
use crate::resource::Resources;

/// The most table entries that one question may compute.
const MOST_WORK: i64 = 30_000_000;

/// Nodes that are alike. The vectors hold only the resources that the calculator counts.
#[derive(Clone, Debug)]
pub struct NodeKind {
    pub total: Resources,
    pub free: Resources,
    pub count: i64,
}

/// The nodes of one partition.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    pub kinds: &'a [NodeKind],
    /// A node with less free than this is offered to nobody.
    pub step: &'a Resources,
}

/// A number of containers of one size.
pub type Batch<'a> = (&'a Resources, i64);

/// Whether a node's `space` has room for `size`.
#[inline]
pub fn holds(space: &Resources, size: &Resources) -> bool {
    space.iter().zip(size.iter()).all(|(space, size)| size <= space)
}

impl Nodes<'_> {
    /// How many of the batch fit, with no others.
    pub fn slots(&self, (size, wanted): Batch) -> i64 {
        let mut sum = 0_i64;
        for kind in self.kinds {
            sum = sum.saturating_add(self.slots_in(&kind.free, size).saturating_mul(kind.count));
            if sum >= wanted {
                return wanted;
            }
        }
        sum
    }

    /// How many of the batch are sure to fit wherever `earlier` land.
    pub fn sure_slots(&self, earlier: &[Batch], (size, wanted): Batch) -> i64 {
        let counted = self.kinds.first().map_or(0, |kind| kind.free.len());
        // One earlier container spoils at most as many slots as it is wide, in the resource where it is widest.
        let spoils = |other: &Resources| {
            let each = other[..counted].iter().zip(size.iter());
            each.filter_map(|(&other, &size)| other.saturating_add(size - 1).checked_div(size))
                .max()
                .unwrap_or(0)
        };
        let spoilt = earlier
            .iter()
            .fold(0_i64, |sum, &(other, count)| sum.saturating_add(spoils(other).saturating_mul(count)));
        self.slots((size, wanted.saturating_add(spoilt))) - spoilt
    }

    /// Can `earlier` land so that fewer than `wanted` of `size` fit? If so, how few.
    pub fn can_crowd_out(&self, earlier: &[Batch], (size, wanted): Batch) -> Found<i64> {
        if self.sure_slots(earlier, (size, wanted)) >= wanted {
            return Found::No;
        }
        let alone = self.slots((size, wanted));
        if alone < wanted {
            return Found::Yes(alone);
        }
        match self.best(earlier, |_, free| -self.slots_in(free, size).min(wanted)) {
            Found::Yes(least) if -least < wanted => Found::Yes(-least),

            Found::CutShort => Found::CutShort,
            _ => Found::No,
        }
    }

    /// Is there a way to place all of `batches`?
    pub fn can_hold(&self, batches: &[Batch]) -> Found<()> {
        let mut batches = batches.to_vec();
        batches.sort_by_key(|&(_, count)| count);
        let Some((&(size, wanted), rest)) = batches.split_last() else { return Found::Yes(()) };
        if (0..batches.len()).all(|next| self.sure_slots(&batches[..next], batches[next]) >= batches[next].1)
        {
            return Found::Yes(());
        }
        if batches.iter().any(|&batch| self.slots(batch) < batch.1) {
            return Found::No;
        }
        if self.first_fit(self.kinds.to_vec(), batches.clone()) {
            return Found::Yes(());
        }
        match self.best(rest, |_, free| self.slots_in(free, size).min(wanted)) {
            Found::Yes(most) => (most >= wanted).into(),
            Found::No => Found::No,

            Found::CutShort => Found::CutShort,
        }
    }

    /// Whether any node would have room for `size` if it were empty.
    pub fn any_as_large_as(&self, size: &Resources) -> bool {
        self.kinds.iter().any(|kind| holds(&kind.total, size))
    }

    /// How many nodes there are.
    pub fn count(&self) -> i64 {
        self.kinds.iter().map(|kind| kind.count).sum()
    }

    /// A number of nodes that `size` cannot exceed in reservations, once `earlier` and `own` of its kind are placed.
    pub fn most_reservable(&self, earlier: &[Batch], batch: Batch) -> i64 {
        let filled: i64 = self.fill_to_reserve(batch).iter().sum();
        self.with_earlier(filled, earlier, batch.0)
    }

    /// Can `earlier` and `own` containers of `size` land so that it can reserve `wanted` nodes?
    pub fn can_reserve(&self, earlier: &[Batch], (size, own): Batch, wanted: i64) -> Found<()> {
        if wanted > self.count() {
            return Found::No;
        }
        let filled = self.fill_to_reserve((size, own));
        let reservable = filled.iter().sum();
        if self.with_earlier(reservable, earlier, size) < wanted {
            return Found::No;
        }

        let untouched = self.kinds.iter().zip(filled).filter(|(kind, filled)| kind.count > *filled);
        let untouched =
            untouched.map(|(kind, filled)| NodeKind { count: kind.count - filled, ..kind.clone() });
        if reservable >= wanted && self.first_fit(untouched.collect(), earlier.to_vec()) {
            return Found::Yes(());
        }
        let all: Vec<Batch> = earlier.iter().copied().chain([(size, own)]).collect();
        match self.best(&all, |kind, free| self.is_reservable(&kind.total, free, size).into()) {
            Found::Yes(most) => (most >= wanted).into(),
            Found::No => Found::No,
            Found::CutShort => Found::CutShort,
        }
    }

    /// A number of containers of `size` that a node with no room for `other` cannot exceed.
    pub fn most_within(&self, other: &Resources, size: &Resources) -> i64 {
        let most_on_a_node = self.kinds.iter().map(|kind| self.slots_in(&kind.free, size)).max().unwrap_or(0);
        let counted = self.kinds.first().map_or(0, |kind| kind.free.len());
        let lacking = other[..counted].iter().zip(size.iter()).filter(|(other, _)| **other > 0);
        lacking
            .map(|(other, size)| (other - 1).checked_div(*size).unwrap_or(i64::MAX))
            .max()
            .unwrap_or(0)
            .min(most_on_a_node)
    }

    /// Whether a node that is offered has no room for `size` now, but would have if it were empty.
    pub fn is_reservable(&self, total: &Resources, free: &Resources, size: &Resources) -> bool {
        holds(free, self.step) && !holds(free, size) && holds(total, size)
    }

    fn slots_in(&self, free: &Resources, size: &Resources) -> i64 {
        if !holds(free, self.step) || !holds(free, size) {
            return 0;
        }
        free.iter().zip(size.iter()).filter_map(|(free, size)| free.checked_div(*size)).min().unwrap_or(0)
    }

    /// How many nodes of each kind a batch can reserve once it has filled those that take the fewest of it.
    fn fill_to_reserve(&self, (size, mut left): Batch) -> Vec<i64> {
        let mut filled = vec![0; self.kinds.len()];
        let mut candidates = Vec::new();
        for (index, kind) in self.kinds.iter().enumerate() {
            let slots = self.slots_in(&kind.free, size);
            if slots <= left && self.is_reservable(&kind.total, &(&kind.free - &(size * slots)), size) {
                candidates.push((slots, index));
            }
        }
        candidates.sort_unstable();
        for (slots, index) in candidates {
            filled[index] = left.checked_div(slots).unwrap_or(i64::MAX).min(self.kinds[index].count);
            left -= filled[index] * slots;
        }
        filled
    }

    /// Each earlier container makes at most one more node reservable.
    fn with_earlier(&self, reservable: i64, earlier: &[Batch], size: &Resources) -> i64 {
        let large = self.kinds.iter().filter(|kind| holds(&kind.total, size)).map(|kind| kind.count).sum();
        (reservable + earlier.iter().map(|&(_, count)| count).sum::<i64>()).min(large)
    }

    /// Whether `batches` fit on `kinds` when the scarcest goes first and each fills node after node.
    fn first_fit(&self, mut kinds: Vec<NodeKind>, mut batches: Vec<Batch>) -> bool {
        batches.sort_by_cached_key(|&(size, _)| self.slots((size, i64::MAX)));
        batches.into_iter().all(|(size, mut left)| {
            for index in 0..kinds.len() {
                while left > 0 && kinds[index].count > 0 {
                    let each = self.slots_in(&kinds[index].free, size).min(left);
                    let Some(nodes) = left.checked_div(each) else { break };
                    let kind = &mut kinds[index];
                    let count = nodes.min(kind.count);
                    let filled =
                        NodeKind { total: kind.total.clone(), free: &kind.free - &(size * each), count };
                    (left, kind.count) = (left - count * each, kind.count - count);
                    kinds.push(filled);
                }
            }
            left == 0
        })
    }

    /// The highest sum of `score` over all nodes, among the ways to place exactly `batches`. `No` if there is none.
    fn best(&self, batches: &[Batch], score: impl Fn(&NodeKind, &Resources) -> i64) -> Found<i64> {
        let containers: i64 = batches.iter().map(|&(_, count)| count).sum();
        let entries = batches.iter().fold(1_i64, |entries, &(_, count)| entries.saturating_mul(count + 1));
        let work = self.kinds.iter().fold(0_i64, |work, kind| {
            let each = batches.iter().map(|&(size, count)| self.slots_in(&kind.free, size).min(count) + 1);
            work.saturating_add(each.fold(kind.count.min(containers), i64::saturating_mul))
        });
        if entries.saturating_mul(work.max(1)) > MOST_WORK {
            return Found::CutShort;
        }

        let mut table = Table::new(batches);
        let mut untouched = 0_i64;
        for kind in self.kinds {
            let base = score(kind, &kind.free);
            untouched = untouched.saturating_add(base.saturating_mul(kind.count));
            let loads = self.loads(&kind.free, batches);
            let gains: Vec<_> =
                loads.into_iter().map(|(counts, free)| (counts, score(kind, &free) - base)).collect();
            for _ in 0..kind.count.min(containers) {
                if !table.add_node(&gains) {
                    break;
                }
            }
        }
        table.full().map_or(Found::No, |gain| Found::Yes(untouched.saturating_add(gain)))
    }

    /// Every mix of `batches` that one node can take, as counts, with the space that it leaves.
    fn loads(&self, free: &Resources, batches: &[Batch]) -> Vec<(Vec<i64>, Resources)> {
        let mut loads = vec![(Vec::new(), free.clone())];
        for &(size, most) in batches {
            let extend = |(counts, free): (Vec<i64>, Resources)| {
                (0..=self.slots_in(&free, size).min(most))
                    .map(move |count| ([&counts[..], &[count]].concat(), &free - &(size * count)))
            };
            loads = loads.into_iter().flat_map(extend).collect();
        }
        loads
    }
}

/// The best gain for each combination of counts placed so far, indexed in mixed radix.
struct Table {
    radices: Vec<i64>,
    gains: Vec<Option<i64>>,
}

impl Table {
    fn new(batches: &[Batch]) -> Self {
        let radices: Vec<i64> = batches.iter().map(|&(_, count)| count + 1).collect();
        let mut gains = vec![None; radices.iter().product::<i64>() as usize];
        gains[0] = Some(0);
        Self { radices, gains }
    }

    /// Lets one more node take any one of `loads`. False if that changes nothing.
    fn add_node(&mut self, loads: &[(Vec<i64>, i64)]) -> bool {
        let offset = |counts: &[i64]| {
            counts.iter().zip(&self.radices).fold(0, |at, (count, radix)| at * radix + count)
        };
        let offsets: Vec<usize> = loads.iter().map(|(counts, _)| offset(counts) as usize).collect();
        let mut room = vec![0; self.radices.len()];
        let mut changed = false;
        // Downwards, so that no entry that this node has raised is used again.
        for from in (0..self.gains.len()).rev() {
            let Some(before) = self.gains[from] else { continue };
            let mut rest = from as i64;
            for (room, radix) in room.iter_mut().zip(&self.radices).rev() {
                (*room, rest) = (radix - 1 - rest % radix, rest / radix);
            }
            for ((counts, gain), offset) in loads.iter().zip(&offsets) {
                if counts.iter().zip(&room).all(|(count, room)| count <= room)
                    && self.gains[from + offset] < Some(before + gain)
                {
                    (self.gains[from + offset], changed) = (Some(before + gain), true);
                }
            }
        }
        changed
    }

    fn full(&self) -> Option<i64> {
        self.gains.last().copied().flatten()
    }
}
