//! Decides a race without playing it.
//!
//! If reservations can be swapped and nothing is borrowed, the roles of a partition take plain turns, and
//! limits and nodes can be judged apart. In its turn a role gets fresh containers and reservations until one
//! limit is reached; from then on it can only swap. So it stalls in one of three ways: the limit comes before
//! its last container, the earlier roles have left too few slots, or it reserves its way up to the limit and
//! the swap is refused. A swap is hardest for the last container, when the least is reserved.
//!
//! Other races get the safe bounds of `tangled`, and what those leave open goes to the search.

use super::packing::Batch;
use super::{Ask, Block, Found, Held, Lane, MASTER, Race, Reserved, Stall};
use crate::resource::Calculator;

/// Up to this many containers, trying each count is as quick as halving.
const FEW: i64 = 8;

impl Race<'_> {
    pub(super) fn stall_by_bounds(&self, order: &[usize]) -> Found<Stall> {
        if !self.takes_plain_turns() {
            return if (0..order.len()).all(|turn| self.surely_gets(order, turn)) {
                Found::No
            } else {
                Found::CutShort
            };
        }
        let mut result = Found::No;
        for turn in 0..order.len() {
            match self.stall_in_turn(order, turn) {
                Found::Yes(stall) => return Found::Yes(stall),
                Found::CutShort => result = Found::CutShort,
                Found::No => {}
            }
        }
        result
    }

    pub(super) fn completion_by_bounds(&self, order: &[usize]) -> Found<()> {
        if !self.takes_plain_turns() {
            return if (0..self.asks.len()).any(|ask| self.never_gets(ask)) {
                Found::No
            } else {
                Found::CutShort
            };
        }
        let limited = |turn: usize| {
            let Ask { lane, count, .. } = self.asks[order[turn]];
            self.first_refusal(&self.holding(&order[..turn]), order[turn], lane, count - 1).is_some()
        };
        if (0..order.len()).any(limited) {
            return Found::No;
        }
        let mut result = Found::Yes(());
        for (index, lane) in self.lanes.iter().enumerate() {
            match lane.nodes.can_hold(&self.batches(order, index)) {
                Found::No => return Found::No,
                Found::CutShort => result = Found::CutShort,
                Found::Yes(()) => {}
            }
        }
        result
    }

    /// The furthest that a job which cannot complete gets in `order`, as far as bounds can tell.
    pub fn furthest(&self, order: &[usize]) -> Option<Stall> {
        if !self.takes_plain_turns() {
            return self.furthest_by_search(order);
        }
        (0..order.len()).find_map(|turn| {
            let (ask, before) = (order[turn], &order[..turn]);
            let Ask { ref size, lane, count, .. } = self.asks[ask];
            let refusal = self.first_refusal(&self.holding(before), ask, lane, count - 1);
            let allowed = refusal.as_ref().map_or(count, |&(at, _)| at);
            let overfull = |wanted: i64| {
                let batches = [self.batches(before, lane), vec![(size, wanted)]].concat();
                self.lanes[lane].nodes.can_hold(&batches).is_no()
            };
            match first_where(allowed, overfull) {
                Some(too_many) => Some(self.stall(before, ask, (too_many - 1).max(0), 0, None)),
                None => refusal.map(|(at, block)| self.stall(before, ask, at, 0, Some(block))),
            }
        })
    }

    /// Holding every container of `asks`, each in its own lane.
    pub fn holding(&self, asks: &[usize]) -> Held {
        let mut held = self.nothing();
        for ask in asks.iter().map(|&ask| &self.asks[ask]) {
            held.granted[ask.lane] += &(&ask.size * ask.count);
        }
        held
    }

    /// The containers of those of `asks` that can land in `lane`.
    pub fn batches(&self, asks: &[usize], lane: usize) -> Vec<Batch<'_>> {
        let here = asks.iter().filter(|&&ask| self.lanes_of(ask).any(|other| other == lane));
        here.map(|&ask| (&self.asks[ask].size, self.asks[ask].count)).collect()
    }

    fn takes_plain_turns(&self) -> bool {
        self.swaps && (0..self.asks.len()).all(|ask| self.lanes_of(ask).count() == 1)
    }

    fn stall_in_turn(&self, order: &[usize], turn: usize) -> Found<Stall> {
        let ask = order[turn];
        let Ask { ref size, lane, count, hoards, .. } = self.asks[ask];
        // Roles in other partitions advance side by side, so by the time this one is stuck they are done.
        let elsewhere =
            order[turn + 1..].iter().filter(|&&other| ask != MASTER && self.asks[other].lane != lane);
        let before: Vec<usize> = order[..turn].iter().chain(elsewhere).copied().collect();
        let (held, earlier, nodes) =
            (self.holding(&before), self.batches(&before, lane), self.lanes[lane].nodes);

        // Any number that the role's reservations cannot exceed will do; a close one only saves steps.
        let reservable = match hoards {
            false => 1,
            true if self.is_monotonic(lane) => nodes.count(),
            true => nodes.most_reservable(&earlier, (size, count - 1)),
        };
        let mut result = Found::No;
        if let Some((limit, block)) = self.first_refusal(&held, ask, lane, count - 1 + reservable) {
            if limit < count {
                return Found::Yes(self.stall(&before, ask, limit, 0, Some(block)));
            }
            // Credit for reservations can, rarely, let a role past the point where containers stop.
            if self.grant(&self.adding(&held, ask, lane, 0, limit), ask, lane, Reserved::None).is_ok()
                && limit < count + nodes.most_reservable(&earlier, (size, count - 1))
            {
                return Found::CutShort;
            }
            let (reserved, how_many) =
                (limit - (count - 1), if hoards { Reserved::Some } else { Reserved::Enough });
            if let Err(block) =
                self.grant(&self.adding(&held, ask, lane, count - 1, reserved), ask, lane, how_many)
            {
                match nodes.can_reserve(&earlier, (size, count - 1), reserved) {
                    Found::Yes(()) => {
                        return Found::Yes(self.stall(&before, ask, count - 1, reserved, Some(block)));
                    }
                    Found::CutShort => result = Found::CutShort,
                    Found::No => {}
                }
            }
        }
        match nodes.can_crowd_out(&earlier, (size, count)) {
            Found::Yes(slots) => Found::Yes(self.stall(&before, ask, slots, 0, None)),
            Found::CutShort => Found::CutShort,
            Found::No => result,
        }
    }

    /// The fewest containers of `ask`, up to `most`, at which one more is refused on top of `held`.
    pub(super) fn first_refusal(
        &self,
        held: &Held,
        ask: usize,
        lane: usize,
        most: i64,
    ) -> Option<(i64, Block)> {
        let refusal =
            |count: i64| self.grant(&self.adding(held, ask, lane, count, 0), ask, lane, Reserved::None).err();
        let at = if most > FEW && self.is_monotonic(lane) {
            first_where(most, |count| refusal(count).is_some())?
        } else {
            (0..=most).find(|&count| refusal(count).is_some())?
        };
        Some((at, refusal(at)?))
    }

    /// Whether a user who is stopped at some usage is stopped at any higher one too. The limit is built from
    /// shares of the partition and tested on shares of the cluster; where the two differ, or a weight is
    /// rounded, it may not be so.
    pub(super) fn is_monotonic(&self, lane: usize) -> bool {
        let Lane { total, quota, .. } = &self.lanes[lane];
        let same_shares = self.calculator == Calculator::Memory || *total == self.total;
        quota.weight == 1.0 && (same_shares || quota.is_plain_cap())
    }

    pub(super) fn adding(&self, held: &Held, ask: usize, lane: usize, granted: i64, reserved: i64) -> Held {
        let (mut held, size) = (held.clone(), &self.asks[ask].size);
        held.granted[lane] += &(size * granted);
        held.reserved[lane] += &(size * reserved);
        held
    }

    fn stall(&self, before: &[usize], ask: usize, own: i64, reserved: i64, block: Option<Block>) -> Stall {
        let count = |index| {
            if index == ask { own } else { i64::from(before.contains(&index)) * self.asks[index].count }
        };
        let held = self.adding(&self.holding(before), ask, self.asks[ask].lane, own, reserved);
        Stall { ask, granted: (0..self.asks.len()).map(count).collect(), reserved, held, block }
    }
}

/// The least number up to `most` that passes `test`, which holds for all above it too.
pub fn first_where(most: i64, mut test: impl FnMut(i64) -> bool) -> Option<i64> {
    if !test(most) {
        return None;
    }
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = low + (high - low) / 2;
        if test(middle) { high = middle } else { low = middle + 1 }
    }
    Some(high)
}
