//! Takes a job through every gate on a cluster in one state, and picks the order of asking.

use std::borrow::Cow;

use super::admission::Activation;
use super::entry::Entry;
use super::explain::Explainer;
use super::ground::{Ledger, Pools};
use super::race::{Found, Race, SEARCH_BUDGET, Stall};
use super::requests::Requests;
use super::{Answer, Limit, Reason, Verdict};
use crate::cluster::Cluster;
use crate::job::{Job, Plan, Role};
use crate::queue::{Limits, Refusal, User};
use crate::resource::{GPU, MEMORY};

/// The order in which roles are asked for.
pub type Order = Vec<Role>;

/// How long to search where bounds leave the answer open.
#[derive(Clone, Copy)]
pub enum Effort {
    /// For the question that was asked.
    Full,
    /// For one of many guesses, which can be passed over.
    Quick,
}

impl Effort {
    fn search_budget(self, job: &Job) -> usize {
        /// With more tasks than this a search may find an example, but will hardly prove that there is none.
        const FEW_TASKS: u32 = 48;
        match (self, job.roles.values().map(|role| role.instances).sum::<u32>() <= FEW_TASKS) {
            (Self::Full, true) => SEARCH_BUDGET,
            (Self::Full, false) => SEARCH_BUDGET / 4,
            (Self::Quick, true) => SEARCH_BUDGET / 50,
            (Self::Quick, false) => 0,
        }
    }
}

/// A queue tree on a cluster that is idle, or that has its usage.
pub struct Stage<'a> {
    pub cluster: &'a Cluster,
    pub limits: Limits<'a>,
    pub pools: &'a Pools<'a>,
    pub ledger: Ledger<'a>,
    pub effort: Effort,
}

impl Stage<'_> {
    /// The verdict in this state for the best of `orders`, and the earliest of equals.
    pub fn assess(&self, job: &Job, user: &User, orders: &[Order]) -> Answer {
        self.enter(job, user, |entry| assess(entry, orders)).unwrap_or_else(|refusal| {
            let reason = Reason::from(refusal);
            Answer::because(job, verdict_of(std::slice::from_ref(&reason)), reason)
        })
    }

    /// The queue and the verdict, if one of `orders` is sure to be granted. Spends no time on why not.
    pub fn grants(&self, job: &Job, user: &User, orders: &[Order]) -> Option<(String, Verdict)> {
        let granted = |entry: &Entry| {
            let (requests, illegal) = Requests::of(entry);
            if !illegal.is_empty() || !entry.refusals().is_empty() {
                return None;
            }
            let race = entry.race(&requests);
            let sure = matches!(entry.activation(&requests, &race), Activation::Sure)
                && orders.iter().any(|order| race.can_stall(&requests.indices(order)).is_no());
            sure.then(|| (entry.queue().path.clone(), entry.kind_of_yes(&requests)))
        };
        self.enter(job, user, granted).ok().flatten()
    }

    fn enter<T>(&self, job: &Job, user: &User, then: impl FnOnce(&Entry) -> T) -> Result<T, Refusal> {
        let (tree, leaf) = self.limits.scheduler.place(&job.queue, &job.name, user)?;
        let is_new = matches!(tree, Cow::Owned(_));
        let limits = if is_new { &tree.limits(self.cluster) } else { &self.limits };
        Ok(then(&Entry {
            limits,
            pools: self.pools,
            ledger: &self.ledger,
            leaf,
            is_new,
            job,
            user,
            search_budget: self.effort.search_budget(job),
        }))
    }
}

fn assess(entry: &Entry, orders: &[Order]) -> Answer {
    let (requests, illegal) = Requests::of(entry);
    let demand = requests.demands().map(|(_, demand)| demand).reduce(|sum, demand| &sum + &demand);
    let mut answer = Answer {
        verdict: Verdict::Never,
        now: None,
        queue: entry.queue().path.clone(),
        demand: demand.map(|demand| entry.amounts(&demand)).unwrap_or_default(),
        plan: Plan::unordered(entry.job),
        reasons: entry.refusals(),
        assumptions: Vec::new(),
        standings: entry.standings(&requests),
        most_granted: None,
    };
    if !illegal.is_empty() {
        answer.reasons.extend(illegal);
        answer.verdict = verdict_of(&answer.reasons);
        return answer;
    }

    let race = entry.race(&requests);
    let Outcome { mut verdict, order, mut reasons, most_granted } =
        Outcome::of(&Explainer { entry, requests: &requests, race: &race }, orders);
    match entry.activation(&requests, &race) {
        Activation::Sure => {}
        Activation::Held(reason) => answer.reasons.push(reason),
        Activation::Unsure(reason) => {
            verdict = verdict.max(Verdict::MayStall);
            reasons.push(reason);
        }
    }
    if answer.reasons.is_empty() {
        (answer.verdict, answer.most_granted) = (verdict, most_granted);
    } else {
        answer.verdict = verdict.max(verdict_of(&answer.reasons));
    }
    answer.reasons.extend(reasons);
    answer.plan.roles.sort_by_key(|role| order.iter().position(|&other| other == role.role));
    answer
}

/// The verdict on a job that these reasons keep out.
fn verdict_of(reasons: &[Reason]) -> Verdict {
    if reasons.iter().all(|reason| reason.limit == Limit::NotKnown) {
        Verdict::Unknown
    } else {
        Verdict::Never
    }
}

/// How the race ends for the best order.
struct Outcome<'a> {
    verdict: Verdict,
    order: &'a [Role],
    reasons: Vec<Reason>,
    most_granted: Option<u64>,
}

impl<'a> Outcome<'a> {
    fn of(explainer: &Explainer, orders: &'a [Order]) -> Self {
        let Explainer { entry, requests, race } = *explainer;
        let outcome = |verdict, order, reasons| Self { verdict, order, reasons, most_granted: None };
        let mut stalls = Vec::new();
        for order in orders {
            match race.can_stall(&requests.indices(order)) {
                Found::No => return outcome(entry.kind_of_yes(requests), order, Vec::new()),
                Found::Yes(stall) => stalls.push(Some(stall)),
                Found::CutShort => stalls.push(None),
            }
        }
        let mut open = None;
        let mut possible = None;
        for (order, stall) in orders.iter().zip(&stalls) {
            // Once one order can complete, the only question left is whether another always does.
            match (stall, possible.is_some()) {
                (Some(_), true) => {}
                _ => match (race.can_complete(&requests.indices(order)), stall) {
                    (Found::No, _) => {}
                    (Found::Yes(()), Some(stall)) => possible = Some((order, stall)),
                    (_, None) => return Self::cut_short(order),
                    (Found::CutShort, Some(_)) => open = open.or(Some(order)),
                },
            }
        }
        match (possible, open) {
            (Some((order, stall)), _) => outcome(Verdict::MayStall, order, explainer.may_stall(stall)),
            (None, Some(order)) => Self::cut_short(order),
            (None, None) => Self::never(explainer, orders),
        }
    }

    /// Explains the order that gets furthest.
    fn never(explainer: &Explainer, orders: &'a [Order]) -> Self {
        let (race, requests): (&Race, _) = (explainer.race, explainer.requests);
        let granted = |stall: &Stall| stall.granted.iter().sum::<i64>();
        let stalls =
            orders.iter().filter_map(|order| Some((order, race.furthest(&requests.indices(order))?)));
        let (order, reasons, most_granted) = match stalls.min_by_key(|(_, stall)| -granted(stall)) {
            Some((order, stall)) => (
                &order[..],
                explainer.never(&stall, &requests.indices(order)),
                granted(&stall).try_into().ok(),
            ),
            None => (
                &[][..],
                vec![Reason::new(Limit::Nodes, "the nodes and queues cannot hold all its containers")],
                None,
            ),
        };
        Self { verdict: Verdict::Never, order, reasons, most_granted }
    }

    fn cut_short(order: &'a [Role]) -> Self {
        let message = "the job is so close to a limit that its fate depends on where each container lands, and there \
                       are too many ways to try them all. A slightly smaller job gets an answer";
        Self {
            verdict: Verdict::Unknown,
            order,
            reasons: vec![Reason::new(Limit::Search, message)],
            most_granted: None,
        }
    }
}

/// Every order of a job's roles. The first has the smallest containers first: the user limit may be passed
/// by the last container, so that one should be the largest.
pub fn orders(job: &Job) -> Vec<Order> {
    let mut roles: Order = job.roles.keys().copied().collect();
    roles.sort_by_key(|role| {
        let size = &job.roles[role].request.size;
        (size.get(GPU), size.get(MEMORY), *role == Role::Worker)
    });
    permutations(&roles)
}

fn permutations(roles: &[Role]) -> Vec<Order> {
    if roles.len() <= 1 {
        return vec![roles.to_vec()];
    }
    let starting_with = |&first: &Role| {
        let rest: Order = roles.iter().copied().filter(|&role| role != first).collect();
        permutations(&rest).into_iter().map(move |rest| [vec![first], rest].concat())
    };
    roles.iter().flat_map(starting_with).collect()
}
