//! The scheduler's one step: may this job have one more container in this partition?
//!
//! Each test has the form that Hadoop gives it. Some compare every resource (`fits`) and some only shares
//! of the whole cluster (`compare`); mixing the two up is the easiest way to a wrong answer.

use super::{DEFAULT_LANE, Lane, Race};
use crate::resource::{Calculator, Resources};

/// What the job holds, by lane.
#[derive(Clone, Debug)]
pub struct Held {
    pub granted: Vec<Resources>,
    pub reserved: Vec<Resources>,
}

impl Held {
    /// Reservations count against every limit as granted containers do.
    pub fn used(&self, lane: usize) -> Resources {
        &self.granted[lane] + &self.reserved[lane]
    }
}

/// How many nodes a role has reserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reserved {
    None,
    /// Some, and it may reserve more.
    Some,
    /// One for each container outstanding, and it has not waited long enough to reserve more.
    Enough,
}

/// How a container is come by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// On top of all that the job holds. A node with no room for it is reserved instead.
    Fresh,
    /// In exchange for one of the role's reservations.
    Swap,
}

/// The test that refuses a container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// The queue has no access to the label.
    Closed,
    /// The queue at this level of the lane is full, or is the one that leaves too little headroom.
    Queue(usize),
    /// The user holds more than this limit.
    User(Resources),
}

/// A container that the queues have proposed, and what comes of it when it is committed.
struct Proposal {
    outcome: Result<Way, Block>,
}

/// The most that a queue may hold while others hold what they do, and the level that sets it.
pub struct Ceiling {
    limit: Resources,
    level: usize,
}

/// What is left of a leaf's limit, and the level that set it.
pub struct Headroom {
    pub left: Resources,
    pub limit: Resources,
    level: usize,
}

impl Race<'_> {
    /// Holding nothing.
    pub fn nothing(&self) -> Held {
        let zeros = vec![self.step.map(|_| 0); self.lanes.len()];
        Held { granted: zeros.clone(), reserved: zeros }
    }

    /// Whether and how the queues and the user limit allow one more container of `ask` on a node of `lane`.
    pub fn grant(&self, held: &Held, ask: usize, lane: usize, reserved: Reserved) -> Result<Way, Block> {
        self.propose(held, ask, lane, reserved)?.outcome
    }

    /// Whether a container is proposed at every offer of a node, only to be refused when it is committed. Each
    /// such proposal starts anew the count of missed offers after which a request may borrow.
    pub fn proposes_in_vain(&self, held: &Held, ask: usize, lane: usize, reserved: Reserved) -> bool {
        self.propose(held, ask, lane, reserved).is_ok_and(|proposal| proposal.outcome.is_err())
    }

    /// Whether that can never happen in `lane`, because a container that has headroom is under every maximum.
    pub fn commits_all_proposals(&self, lane: usize) -> bool {
        let by_resource =
            self.swaps || self.version.fits_headroom_by_resource() || self.calculator == Calculator::Memory;
        let is_within = |room: Headroom| self.levels_exceeded(lane, &room.left, false).next().is_none();
        self.headroom(&self.nothing(), lane, false).map_or(true, |room| by_resource && is_within(room))
    }

    fn propose(&self, held: &Held, ask: usize, lane: usize, reserved: Reserved) -> Result<Proposal, Block> {
        let (calculator, size) = (self.calculator, &self.asks[ask].size);
        let borrowing = lane != self.asks[ask].lane;
        let headroom = self.headroom(held, lane, borrowing)?;
        let (user_used, user_limit) = self.user_standing(held, lane, borrowing);
        let over_limit = calculator.compare(self.total, &user_used, &user_limit).is_gt();
        // Hadoop overlooks reservations here by looking at the default partition, whichever the node is in.
        let granted = &self.lanes[DEFAULT_LANE].user_used + &held.granted[DEFAULT_LANE];
        if over_limit && !(self.swaps && calculator.compare(self.total, &granted, &user_limit).is_le()) {
            return Err(Block::User(user_limit));
        }
        if !self.has_headroom(held, lane, size, &headroom) {
            return Err(Block::Queue(headroom.level));
        }

        let short = size - &headroom.left;
        let excess = if over_limit { &user_used - &user_limit } else { size.map(|_| 0) };
        let need = calculator.most(self.total, &short, &excess);
        let must_swap = self.swaps && calculator.any_positive(need);
        if must_swap && (reserved == Reserved::None || !calculator.fits(need, size)) {
            return Err(if need == &short { Block::Queue(headroom.level) } else { Block::User(user_limit) });
        }

        let way = if must_swap || reserved == Reserved::Enough { Way::Swap } else { Way::Fresh };

        // The proposal is tested once more when it is committed. If it fails there, no other is tried.
        let released = if way == Way::Swap { size.clone() } else { size.map(|_| 0) };
        if calculator.compare(self.total, &(&user_used - &released), &user_limit).is_gt() {
            return Ok(Proposal { outcome: Err(Block::User(user_limit)) });
        }
        let after = &(&held.used(lane) + size) - &released;
        let exceeded = self.levels_exceeded(lane, &after, borrowing).next_back();
        Ok(Proposal { outcome: exceeded.map_or(Ok(way), |level| Err(Block::Queue(level))) })
    }

    /// The levels of `lane` whose maximum has no room for `amount` beside what others hold, root first.
    pub fn levels_exceeded(
        &self,
        lane: usize,
        amount: &Resources,
        borrowing: bool,
    ) -> impl DoubleEndedIterator<Item = usize> {
        let lane = &self.lanes[lane];
        (0..lane.levels.len()).filter(move |&index| {
            let level = &lane.levels[index];
            !self.calculator.fits(&(&level.used + amount), if borrowing { lane.total } else { level.max })
        })
    }

    /// What the user holds in the leaf, and the limit that it is tested against before the next container.
    pub fn user_standing(&self, held: &Held, lane: usize, borrowing: bool) -> (Resources, Resources) {
        let used = &self.lanes[lane].user_used + &held.used(lane);
        let limit = self.lanes[lane].quota.limit(&used, self.lanes[lane].others_share, borrowing);
        (used, limit)
    }

    /// What is left of the leaf's limit, if every queue on the way to it is below its own.
    pub fn headroom(&self, held: &Held, lane_index: usize, borrowing: bool) -> Result<Headroom, Block> {
        let (lane, ours) = (&self.lanes[lane_index], held.used(lane_index));
        if !borrowing && !lane.open {
            return Err(Block::Closed);
        }
        let ceilings = lane.ceilings.get_or_init(|| self.ceilings(lane));
        let mut headroom = Err(Block::Closed);
        for (index, (level, ceiling)) in lane.levels.iter().zip(ceilings).enumerate() {
            let (limit, setter) = if borrowing { (lane.total, 0) } else { (&ceiling.limit, ceiling.level) };
            let (used, is_parent) = (&level.used + &ours, index + 1 < ceilings.len());
            if !self.is_below(held, &used, limit, is_parent) {
                return Err(Block::Queue(setter));
            }
            if !is_parent {
                headroom = Ok(Headroom { left: limit - &used, limit: limit.clone(), level: setter });
            }
        }
        headroom
    }

    /// Hands the partition down from root to the leaf, each queue taking off what its other children use.
    fn ceilings(&self, lane: &Lane) -> Vec<Ceiling> {
        let (calculator, mut ceilings) = (self.calculator, Vec::new());
        let (mut handed, mut setter) = (lane.total.clone(), 0);
        for (index, level) in lane.levels.iter().enumerate() {
            let down = |amount: &Resources| {
                if index > 0 { calculator.round_down(amount, self.step) } else { amount.clone() }
            };
            let (max, offered) = match self.version.rounds_child_maximum() {
                true => (down(level.max), handed),
                false => (level.max.clone(), down(&handed)),
            };
            (handed, setter) = match calculator.compare(self.total, &max, &offered).is_lt() {
                true => (max, index),
                false => (down(&offered), setter),
            };
            ceilings.push(Ceiling {
                limit: calculator.least(self.total, level.max, &handed).clone(),
                level: setter,
            });
            if let Some(child) = lane.levels.get(index + 1) {
                handed = &(&handed - &level.used) + &child.used;
            }
        }
        ceilings
    }

    /// Whether `size` fits the headroom once the job's reservations in the lane are given up.
    pub fn has_headroom(&self, held: &Held, lane: usize, size: &Resources, headroom: &Headroom) -> bool {
        let room = if self.swaps { &(&headroom.left + &held.reserved[lane]) } else { &headroom.left };
        if self.version.fits_headroom_by_resource() {
            self.calculator.fits(size, room)
        } else {
            self.calculator.compare(self.total, room, size).is_ge()
        }
    }

    /// Whether a queue is below its limit. It gets credit for reservations in the default partition only,
    /// and a parent, which reads them from its metrics, only for their memory and vcores. A leaf gives the
    /// credit of the first application in line, and stops there if that is not enough.
    fn is_below(&self, held: &Held, used: &Resources, limit: &Resources, is_parent: bool) -> bool {
        let below = |used: &Resources| self.calculator.compare(self.total, used, limit).is_lt();
        below(used)
            || self.swaps && (is_parent || self.is_first_in_leaf) && {
                let mut credit = held.reserved[DEFAULT_LANE].clone();
                if is_parent {
                    credit[Resources::VCORES + 1..].fill(0);
                }
                below(&(used - &credit))
            }
    }
}
