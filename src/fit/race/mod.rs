//! The race of node heartbeats for one job's containers.
//!
//! YARN never picks a node: whichever reports first gets the next container, or is reserved for it. So a job
//! has two questions, "can it stall?" and "can it complete?", each over all orders of heartbeats. `gates` is
//! the one step that the scheduler takes. `bounds` answers from a few such steps where roles take plain
//! turns, and `tangled` where they do not, with `packing` for what fits on the nodes; `search` tries every order
//! where that is not enough.
//! Nothing here knows of settings, files or words.

mod bounds;
mod gates;
mod packing;
mod search;
mod tangled;
#[cfg(test)]
mod tests;

pub use bounds::first_where;
pub use gates::{Block, Held, Reserved, Way};
pub use packing::{NodeKind, Nodes};

use std::cell::{Cell, OnceCell};

use crate::queue::UserQuota;
use crate::resource::{Calculator, Resources};
use crate::version::Version;

/// One job in one leaf, on nodes in a given state.
pub struct Race<'a> {
    pub version: Version,
    pub calculator: Calculator,
    /// The minimum allocation.
    pub step: &'a Resources,
    /// The whole cluster.
    pub total: &'a Resources,
    /// Whether a reservation may be given up for room on another node.
    pub swaps: bool,
    /// Whether no other application runs in the leaf.
    pub is_first_in_leaf: bool,
    /// The default partition first, then each that the job asks for or may borrow.
    pub lanes: Vec<Lane<'a>>,
    /// The application master first, then the roles.
    pub asks: &'a [Ask],
    /// What is left of [`SEARCH_BUDGET`].
    pub budget: Cell<usize>,
    /// What each search that is cut short may still spend on random games.
    pub sampling: usize,
}

/// How many node states the searches of one race may visit in all: about a second's worth.
pub const SEARCH_BUDGET: usize = 6_000_000;
/// The index of the application master in [`Race::asks`].
pub const MASTER: usize = 0;
/// The index of the default partition in [`Race::lanes`].
pub const DEFAULT_LANE: usize = 0;

/// One partition, as the job meets it.
pub struct Lane<'a> {
    pub total: &'a Resources,
    /// Whether requests with no label may borrow its nodes.
    pub lends: bool,
    /// Whether the leaf and all its ancestors have access to the label.
    pub open: bool,
    /// From root down to the leaf.
    pub levels: Vec<Level<'a>>,
    /// One for each level, worked out on first use.
    pub ceilings: OnceCell<Vec<gates::Ceiling>>,
    pub quota: UserQuota,
    /// What the user's other jobs hold in the leaf.
    pub user_used: Resources,
    /// The sum of the largest shares of the leaf's other users.
    pub others_share: f32,
    pub nodes: Nodes<'a>,
}

/// One queue on the way to the leaf.
pub struct Level<'a> {
    pub max: &'a Resources,
    /// What other jobs hold in it.
    pub used: Resources,
}

/// The containers of one role, or the application master's.
#[derive(Clone, Debug)]
pub struct Ask {
    /// After rounding.
    pub size: Resources,
    pub count: i64,
    /// The lane of its label.
    pub lane: usize,
    /// Whether it may take nodes of lanes that lend.
    pub borrows: bool,
    /// Whether waiting lets it hold more reservations than it has containers outstanding.
    pub hoards: bool,
}

/// A state in which no heartbeat gives the job anything more.
#[derive(Clone, Debug)]
pub struct Stall {
    /// The ask whose turn it is.
    pub ask: usize,
    /// How many containers of each ask are granted.
    pub granted: Vec<i64>,
    /// How many nodes the ask has reserved.
    pub reserved: i64,
    pub held: Held,
    /// What refuses the next container, or `None` if no node has room for it.
    pub block: Option<Block>,
}

/// The answer to "is there an order of heartbeats that...".
#[derive(Clone, Debug)]
pub enum Found<T> {
    Yes(T),
    No,
    /// There were too many to try.
    CutShort,
}

impl<T> Found<T> {
    pub fn is_no(&self) -> bool {
        matches!(self, Self::No)
    }

    fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::CutShort) { other() } else { self }
    }
}

impl From<bool> for Found<()> {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes(()) } else { Self::No }
    }
}

impl Race<'_> {
    /// Can the job stall if it asks in `order`, which lists every ask and starts with the master?
    pub fn can_stall(&self, order: &[usize]) -> Found<Stall> {
        self.stall_by_bounds(order).or_else(|| self.stall_by_search(order))
    }

    /// Can the job get all its containers if it asks in `order`?
    pub fn can_complete(&self, order: &[usize]) -> Found<()> {
        self.completion_by_bounds(order).or_else(|| self.completion_by_search(order))
    }

    /// The lanes whose nodes can serve `ask`, its own first.
    fn lanes_of(&self, ask: usize) -> impl Iterator<Item = usize> {
        let Ask { lane, borrows, .. } = self.asks[ask];
        std::iter::once(lane)
            .chain((0..self.lanes.len()).filter(move |&other| borrows && self.lanes[other].lends))
    }
}
