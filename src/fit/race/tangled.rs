//! Safe bounds for races in which roles do not take plain turns: some borrow nodes, or reservations cannot be
//! swapped. Each partition is given the worst, or the best, that the other roles could do to it.

use super::{Ask, Block, Held, MASTER, Race, Reserved, first_where};
use crate::resource::Resources;

/// The most usages at which one partition's user limit is tried.
const MOST_TRIES: i64 = 100_000;

/// Another ask that can be in a lane while the one in question waits.
struct Rival<'a> {
    size: &'a Resources,
    /// The fewest and the most of its containers and reservations that are there.
    least: i64,
    most: i64,
    reserved: i64,
}

impl Race<'_> {
    /// Whether the ask at `turn` gets all its containers even if it never swaps a reservation.
    pub(super) fn surely_gets(&self, order: &[usize], turn: usize) -> bool {
        let ask = order[turn];
        let Ask { ref size, count, hoards, .. } = self.asks[ask];
        let beside = order[turn + 1..].iter().filter(|&&other| !self.take_turns(ask, other));
        let others: Vec<usize> = order[..turn].iter().chain(beside).copied().collect();
        let reservable = |lane: usize| {
            self.lanes[lane].nodes.most_reservable(&self.batches(&others, lane), (size, count - 1))
        };
        let sure_in = |lane: usize| {
            let (nodes, rivals) = (self.lanes[lane].nodes, self.rivals(ask, &others, lane));
            // A node that a rival has reserved has less room than that rival's container.
            let closed =
                rivals.iter().map(|rival| rival.reserved.saturating_mul(nodes.most_within(rival.size, size)));
            let closed = closed.fold(0, i64::saturating_add);
            let slots = nodes.sure_slots(&self.batches(&others, lane), (size, count.saturating_add(closed)));
            self.surely_allowed(ask, lane, &rivals, reservable(lane)).min(slots.saturating_sub(closed)).max(0)
        };
        // A role that can neither swap its reservations nor add to them stops once it has one for each container.
        let goes_on = self.swaps || hoards || self.lanes_of(ask).all(|lane| reservable(lane) == 0);
        let sure_lanes = if self.commits_all_proposals(self.asks[ask].lane) { usize::MAX } else { 1 };
        goes_on && self.lanes_of(ask).take(sure_lanes).map(sure_in).sum::<i64>() >= count
    }

    /// Whether the lanes of `ask` cannot take all its containers even with no other role there.
    pub(super) fn never_gets(&self, ask: usize) -> bool {
        let Ask { ref size, count, .. } = self.asks[ask];
        let most_in = |lane: usize| {
            let is_stopped = |count: i64| {
                self.is_stopped_for_good(&self.adding(&self.nothing(), ask, lane, count, 0), ask, lane)
            };
            first_where(count - 1, is_stopped)
                .unwrap_or(count)
                .min(self.lanes[lane].nodes.slots((size, count)))
        };
        self.lanes_of(ask).map(most_in).sum::<i64>() < count
    }

    /// Whether one more container of `ask` is refused on top of `held`, and on top of anything more.
    fn is_stopped_for_good(&self, held: &Held, ask: usize, lane: usize) -> bool {
        let borrowing = lane != self.asks[ask].lane;
        match self.grant(held, ask, lane, Reserved::None) {
            Err(Block::User(limit)) if !self.is_monotonic(lane) => {
                let after = &held.used(lane) + &self.asks[ask].size;
                limit == self.lanes[lane].quota.final_limit(borrowing)
                    || self.levels_exceeded(lane, &after, borrowing).next().is_some()
            }
            result => result.is_err(),
        }
    }

    /// Whether one of two asks is complete, with no reservation left, before the other gets anything.
    fn take_turns(&self, a: usize, b: usize) -> bool {
        a == MASTER || b == MASTER || self.swaps && self.asks[a].lane == self.asks[b].lane
    }

    fn rivals(&self, ask: usize, others: &[usize], lane: usize) -> Vec<Rival<'_>> {
        let rival = |&other: &usize| {
            let Ask { ref size, count, .. } = self.asks[other];
            if self.take_turns(ask, other) {
                let least = if self.lanes_of(other).count() == 1 { count } else { 0 };
                return Rival { size, least, most: count, reserved: 0 };
            }
            let rest: Vec<usize> = (0..self.asks.len()).filter(|&third| third != other).collect();
            let reserved =
                self.lanes[lane].nodes.most_reservable(&self.batches(&rest, lane), (size, count - 1));
            Rival { size, least: 0, most: count + reserved, reserved }
        };
        others.iter().filter(|&&other| self.lanes_of(other).any(|used| used == lane)).map(rival).collect()
    }

    /// How many containers of `ask` the limits of `lane` allow beside `rivals` and its own `reserved` nodes.
    /// Reservations are counted as granted, so that they earn no credit.
    fn surely_allowed(&self, ask: usize, lane: usize, rivals: &[Rival], reserved: i64) -> i64 {
        let count = self.asks[ask].count;
        let with = |held: &Held, rival: &Rival, many: i64| {
            let mut held = held.clone();
            held.granted[lane] += &(rival.size * many);
            held
        };
        let allowed = |held: &Held| {
            self.first_refusal(held, ask, lane, count - 1 + reserved).map_or(count, |(at, _)| at - reserved)
        };
        let worst = rivals.iter().fold(self.nothing(), |held, rival| with(&held, rival, rival.most));
        let at_worst = allowed(&worst);
        let fullest = self.adding(&worst, ask, lane, at_worst - 1 + reserved, 0);
        if self.is_monotonic(lane) || self.is_under_lowest_limit(&fullest, ask, lane) {
            return at_worst;
        }
        // Less usage may be refused where more is not, so each amount that the rivals can hold is tried.
        let tries = rivals
            .iter()
            .map(|rival| rival.most - rival.least + 1)
            .fold(count + reserved, i64::saturating_mul);
        if tries > MOST_TRIES {
            return 0;
        }
        let usages = rivals.iter().fold(vec![self.nothing()], |usages, rival| {
            usages
                .iter()
                .flat_map(|held| (rival.least..=rival.most).map(|many| with(held, rival, many)))
                .collect()
        });
        usages.iter().map(allowed).min().unwrap_or(0)
    }

    /// Whether `held` is within the limit that the user has before the job starts, which only rises.
    fn is_under_lowest_limit(&self, held: &Held, ask: usize, lane: usize) -> bool {
        let borrowing = lane != self.asks[ask].lane;
        let ((used, _), (_, lowest)) =
            (self.user_standing(held, lane, borrowing), self.user_standing(&self.nothing(), lane, borrowing));
        self.lanes[lane].quota.weight == 1.0 && self.calculator.fits(&used, &lowest)
    }
}
