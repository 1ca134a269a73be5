//! Plays a race under every order of heartbeats, depth first.
//!
//! Nodes in the same state are interchangeable, so a state only counts them. Every move grants or reserves,
//! so play always ends. A role's leftover reservations go as soon as it is complete: YARN drops each at its
//! node's next heartbeat, and until then they only rule out moves.

use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::packing::holds;
use super::{Ask, Found, Held, MASTER, Race, Reserved, SEARCH_BUDGET, Stall, Way};
use crate::resource::Resources;

/// What the gates of one move cost, counted in node states.
const STEP_COST: usize = 16;

impl Race<'_> {
    pub(super) fn stall_by_search(&self, order: &[usize]) -> Found<Stall> {
        Search::new(self, order).run(Temper::Hostile, |search, end| match search.stall(end) {
            Some(stall) => ControlFlow::Break(stall),
            None => ControlFlow::Continue(()),
        })
    }

    pub(super) fn completion_by_search(&self, order: &[usize]) -> Found<()> {
        Search::new(self, order).run(Temper::Kind, |search, end| match search.waiting(end).next() {
            Some(_) => ControlFlow::Continue(()),
            None => ControlFlow::Break(()),
        })
    }

    /// Where the first game ends in which no node is reserved without need.
    pub(super) fn furthest_by_search(&self, order: &[usize]) -> Option<Stall> {
        self.budget.set(SEARCH_BUDGET);
        match Search::new(self, order).run(Temper::Kind, |search, end| ControlFlow::Break(search.stall(end)))
        {
            Found::Yes(stall) => stall,
            _ => None,
        }
    }
}

/// Which moves are tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Temper {
    Kind,
    Hostile,
}

impl Temper {
    fn likes(self, step: &Move) -> bool {
        matches!(step, Move::Reserve { .. }) == (self == Self::Hostile)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    lane: usize,
    total: Resources,
    free: Resources,
    reserved_for: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    /// By ask.
    granted: Vec<i64>,
    /// What is granted in each lane.
    used: Vec<Resources>,
    /// Indices into [`Search::nodes`], sorted, with how many nodes are so. Full nodes are left out.
    nodes: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
enum Move {
    Reserve { ask: usize, node: u32 },
    Grant { ask: usize, node: u32, instead_of: Option<u32> },
}

impl Move {
    fn node(self) -> u32 {
        let (Self::Reserve { node, .. } | Self::Grant { node, .. }) = self;
        node
    }
}

struct Search<'a> {
    race: &'a Race<'a>,
    order: &'a [usize],
    nodes: Vec<Node>,
    indices: FxHashMap<Node, u32>,
}

impl<'a> Search<'a> {
    fn new(race: &'a Race<'a>, order: &'a [usize]) -> Self {
        Self { race, order, nodes: Vec::new(), indices: FxHashMap::default() }
    }

    /// Shows `judge` each state in which play can end, until it has seen what it wants.
    fn run<T>(mut self, temper: Temper, judge: impl Fn(&Self, &State) -> ControlFlow<T>) -> Found<T> {
        self.exhaust(temper, &judge).or_else(|| self.sample(temper, &judge))
    }

    /// Plays whole games at random. Going depth first only ever varies the last moves of a long game.
    fn sample<T>(&mut self, temper: Temper, judge: impl Fn(&Self, &State) -> ControlFlow<T>) -> Found<T> {
        let (start, mut rng) = (self.start(), fastrand::Rng::with_seed(0));
        let (mut state, mut budget) = (start.clone(), self.race.sampling);
        // A stubborn game keeps to the nodes of one partition for as long as it can.
        let (mut stubborn, mut lane) = (false, 0);
        while let Some(left) = budget.checked_sub(state.nodes.len() + STEP_COST) {
            budget = left;
            let (mut moves, ends) = self.moves(&state);
            if ends && let ControlFlow::Break(found) = judge(self, &state) {
                return Found::Yes(found);
            }
            rng.shuffle(&mut moves);
            let in_lane = |step: &Move| stubborn && self.nodes[step.node() as usize].lane == lane;
            match moves.iter().max_by_key(|step| (temper.likes(step), in_lane(step))) {
                Some(&step) => state = self.after(&state, step),
                None => {
                    (state, stubborn, lane) = (start.clone(), rng.bool(), rng.usize(..self.race.lanes.len()))
                }
            }
        }
        Found::CutShort
    }

    fn exhaust<T>(&mut self, temper: Temper, judge: impl Fn(&Self, &State) -> ControlFlow<T>) -> Found<T> {
        let mut seen = FxHashSet::default();
        let mut stack: Vec<(State, Vec<Move>)> = Vec::new();
        let mut next = Some(self.start());
        loop {
            if let Some(state) = next.take().filter(|state| seen.insert(state.clone())) {
                let (mut moves, ends) = self.moves(&state);
                if ends && let ControlFlow::Break(found) = judge(self, &state) {
                    return Found::Yes(found);
                }
                moves.sort_by_key(|step| temper.likes(step));
                stack.push((state, moves));
            }
            let Some((state, moves)) = stack.last_mut() else { return Found::No };
            self.race.budget.set(self.race.budget.get().saturating_sub(state.nodes.len() + STEP_COST));
            match moves.pop() {
                _ if self.race.budget.get() == 0 => return Found::CutShort,
                Some(step) => next = Some(self.after(state, step)),
                None => drop(stack.pop()),
            }
        }
    }

    fn start(&mut self) -> State {
        let race = self.race;
        let mut state =
            State { granted: vec![0; race.asks.len()], used: race.nothing().granted, nodes: Vec::new() };
        for (lane, kinds) in race.lanes.iter().map(|lane| lane.nodes.kinds).enumerate() {
            for kind in kinds {
                let node =
                    Node { lane, total: kind.total.clone(), free: kind.free.clone(), reserved_for: None };
                self.add(&mut state, node, kind.count as u32);
            }
        }
        state
    }

    /// The asks with containers outstanding, in turn. The roles are asked for once the master runs.
    fn waiting(&self, state: &State) -> impl Iterator<Item = usize> {
        let asked = if state.granted[MASTER] == 0 { &self.order[..1] } else { self.order };
        asked.iter().copied().filter(|&ask| state.granted[ask] < self.race.asks[ask].count)
    }

    /// What any node's heartbeat can do, and whether play can end here.
    fn moves(&self, state: &State) -> (Vec<Move>, bool) {
        let held = self.held(state);
        let with = |patient: bool| {
            let lanes =
                (0..self.race.lanes.len()).filter(|&lane| self.idle_nodes(state, lane).next().is_some());
            lanes.flat_map(|lane| self.moves_in(state, &held, lane, patient)).collect::<Vec<_>>()
        };
        // A role that has reserved all it needs may reserve more once it has waited; in the end it always has.
        let mut moves = with(true);
        let ends = moves.iter().all(|&step| self.is_starved_borrowing(state, &held, step));
        if self.waiting(state).any(|ask| self.race.asks[ask].hoards && self.is_covered(state, ask)) {
            moves.extend(with(false));
        }
        (moves, ends)
    }

    fn moves_in(&self, state: &State, held: &Held, lane: usize, patient: bool) -> Vec<Move> {
        let race = self.race;

        let turn = |borrowing: bool| {
            let suits =
                |ask: usize| if borrowing { race.asks[ask].borrows } else { race.asks[ask].lane == lane };
            let in_the_way = |ask: usize| {
                let fits = |room| race.has_headroom(held, lane, &race.asks[ask].size, &room);
                race.version.tests_headroom_before_label()
                    && !race.headroom(held, lane, borrowing).is_ok_and(fits)
            };
            let mut eager = self
                .waiting(state)
                .filter(|&ask| race.swaps || self.standing(state, ask, patient) != Reserved::Enough);
            let ask = eager.find(|&ask| suits(ask) || in_the_way(ask)).filter(|&ask| suits(ask))?;
            Some((ask, race.grant(held, ask, lane, self.standing(state, ask, patient)).ok()?))
        };
        let turns = [turn(false), if race.lanes[lane].lends { turn(true) } else { None }];

        let mut moves = Vec::new();
        for (node, Node { total, free, .. }) in self.idle_nodes(state, lane) {
            let before = moves.len();
            for &(ask, way) in turns.iter().flatten() {
                let fresh = way == Way::Fresh;
                let size = &race.asks[ask].size;
                if fresh && holds(free, size) {
                    moves.push(Move::Grant { ask, node, instead_of: None });
                } else if fresh && holds(total, size) {
                    moves.push(Move::Reserve { ask, node });
                } else if holds(free, size) {
                    let given_up = self.reservations(state, ask).map(|(other, _)| Some(other));
                    moves.extend(given_up.map(|instead_of| Move::Grant { ask, node, instead_of }));
                }
                if moves.len() > before {
                    break;
                }
            }
        }
        moves
    }

    /// Whether `step` borrows a node while the ask's own partition keeps it from ever having missed enough offers.
    fn is_starved_borrowing(&self, state: &State, held: &Held, step: Move) -> bool {
        let (Move::Reserve { ask, node } | Move::Grant { ask, node, .. }) = step;
        let Ask { ref size, lane, .. } = self.race.asks[ask];
        self.nodes[node as usize].lane != lane
            && self.idle_nodes(state, lane).any(|(_, node)| holds(&node.total, size))
            && self.race.proposes_in_vain(held, ask, lane, self.standing(state, ask, true))
    }

    fn standing(&self, state: &State, ask: usize, patient: bool) -> Reserved {
        match self.reservations(state, ask).next() {
            None => Reserved::None,
            Some(_) if !self.is_covered(state, ask) || patient && self.race.asks[ask].hoards => {
                Reserved::Some
            }
            Some(_) => Reserved::Enough,
        }
    }

    fn after(&mut self, state: &State, step: Move) -> State {
        let mut next = state.clone();
        match step {
            Move::Reserve { ask, node } => {
                self.change(&mut next, node, 1, |node| node.reserved_for = Some(ask))
            }
            Move::Grant { ask, node, instead_of } => {
                let size = &self.race.asks[ask].size;
                next.granted[ask] += 1;
                next.used[self.nodes[node as usize].lane] += size;
                self.change(&mut next, node, 1, |node| node.free -= size);
                let released: Vec<(u32, u32)> = if next.granted[ask] == self.race.asks[ask].count {
                    self.reservations(state, ask).collect()
                } else {
                    instead_of.map(|other| (other, 1)).into_iter().collect()
                };
                for (other, count) in released {
                    self.change(&mut next, other, count, |node| node.reserved_for = None);
                }
            }
        }
        next
    }

    fn change(&mut self, state: &mut State, index: u32, count: u32, edit: impl FnOnce(&mut Node)) {
        state.nodes.iter_mut().filter(|entry| entry.0 == index).for_each(|entry| entry.1 -= count);
        state.nodes.retain(|entry| entry.1 > 0);
        let mut node = self.nodes[index as usize].clone();
        edit(&mut node);
        self.add(state, node, count);
    }

    fn add(&mut self, state: &mut State, node: Node, count: u32) {
        if !holds(&node.free, self.race.step) {
            return;
        }
        let index = *self.indices.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() as u32 - 1
        });
        match state.nodes.binary_search_by_key(&index, |entry| entry.0) {
            Ok(at) => state.nodes[at].1 += count,
            Err(at) => state.nodes.insert(at, (index, count)),
        }
    }

    fn idle_nodes(&self, state: &State, lane: usize) -> impl Iterator<Item = (u32, &Node)> {
        let all = state.nodes.iter().map(|&(index, _)| (index, &self.nodes[index as usize]));
        all.filter(move |(_, node)| node.lane == lane && node.reserved_for.is_none())
    }

    fn reservations(&self, state: &State, ask: usize) -> impl Iterator<Item = (u32, u32)> {
        state
            .nodes
            .iter()
            .copied()
            .filter(move |&(index, _)| self.nodes[index as usize].reserved_for == Some(ask))
    }

    fn reserved(&self, state: &State, ask: usize) -> i64 {
        self.reservations(state, ask).map(|(_, count)| i64::from(count)).sum()
    }

    /// Whether `ask` has a reservation for each container outstanding.
    fn is_covered(&self, state: &State, ask: usize) -> bool {
        state.granted[ask] + self.reserved(state, ask) >= self.race.asks[ask].count
    }

    fn held(&self, state: &State) -> Held {
        let mut held = Held { granted: state.used.clone(), reserved: self.race.nothing().reserved };
        for &(index, count) in &state.nodes {
            if let Node { lane, reserved_for: Some(ask), .. } = self.nodes[index as usize] {
                held.reserved[lane] += &(&self.race.asks[ask].size * count.into());
            }
        }
        held
    }

    fn stall(&self, state: &State) -> Option<Stall> {
        let (race, ask) = (self.race, self.waiting(state).next()?);
        let (held, lane) = (self.held(state), race.asks[ask].lane);
        let has_room = self.idle_nodes(state, lane).any(|(_, node)| holds(&node.free, &race.asks[ask].size));
        let block = race.grant(&held, ask, lane, Reserved::None).err();
        let reserved = if has_room { self.reserved(state, ask) } else { 0 };
        Some(Stall { ask, granted: state.granted.clone(), reserved, held, block: block.filter(|_| has_room) })
    }
}
