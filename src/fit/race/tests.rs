//! The bounds must say what playing every game says.

use std::cell::Cell;

use super::*;
use crate::cluster::{Cluster, Node};
use crate::conf::{ConfSet, Document, PREFIX};
use crate::queue::{QueueId, Scheduler};
use crate::resource::{Amounts, GPU};

/// A seeded race that is small enough to play out, and near its limits.
struct Setup {
    scheduler: Scheduler,
    cluster: Cluster,
    asks: Vec<Ask>,
    swaps: bool,
    is_first_in_leaf: bool,
}

impl Setup {
    fn random(rng: &mut fastrand::Rng) -> Self {
        let calculator = if rng.bool() { Calculator::Dominant } else { Calculator::Memory };
        let share = rng.u32(10..=90);
        let settings = [
            ("root.queues", "a,b".to_owned()),
            ("root.a.capacity", share.to_string()),
            ("root.b.capacity", (100 - share).to_string()),
            ("root.a.maximum-capacity", rng.u32(share..=100).to_string()),
            ("root.a.user-limit-factor", rng.u32(1..=3).to_string()),
            ("root.a.minimum-user-limit-percent", rng.choice([25, 100]).unwrap().to_string()),
            ("root.a.user-settings.alice.weight", rng.choice(["1", "1", "1", "0.5"]).unwrap().to_owned()),
            ("resource-calculator", calculator.class().to_owned()),
        ];
        let mut files = ConfSet::new(Document::from_pairs(
            "test",
            settings.map(|(key, value)| (format!("{PREFIX}{key}"), value)),
        ));
        let types = if calculator == Calculator::Dominant { GPU } else { "" };
        files.sites.push(Document::from_pairs("site", [("yarn.resource-types", types)]).into());
        let scheduler = Scheduler::start(&files, rng.choice(Version::ALL).unwrap()).0;

        let amounts = |rng: &mut fastrand::Rng, most: i64| {
            Amounts::new(1024 * rng.i64(most / 3..=most).max(1), rng.i64(most / 3..=most).max(1))
                .with(GPU, rng.i64(0..=most / 4))
        };
        let mut nodes: Vec<Node> =
            (0..rng.u32(1..=2)).map(|_| Node::new(rng.u32(1..=3), amounts(rng, 16))).collect();
        if rng.u32(..3) == 0 {
            nodes.push(Node {
                label: "spare".to_owned(),
                exclusive: false,
                ..Node::new(1, amounts(rng, 16))
            });
        }
        let counts: Vec<i64> =
            std::iter::once(1).chain((0..rng.u32(1..=2)).map(|_| rng.i64(1..=4))).collect();
        let ask = |(index, count)| Ask {
            size: scheduler.global.types.vector(&amounts(rng, if index == MASTER { 3 } else { 6 })),
            count,
            lane: DEFAULT_LANE,
            borrows: index != MASTER,
            hoards: rng.u32(..5) > 0,
        };
        let asks = counts.into_iter().enumerate().map(ask).collect();
        Self {
            scheduler,
            cluster: Cluster { nodes, ..Cluster::default() },
            asks,
            swaps: rng.u32(..5) > 0,
            is_first_in_leaf: rng.bool(),
        }
    }

    fn race<T>(&self, then: impl FnOnce(&Race) -> T) -> T {
        let (global, limits) = (&self.scheduler.global, self.scheduler.limits(&self.cluster));
        let pools = crate::fit::ground::Pools::new(&self.scheduler, &self.cluster, false);
        let leaf = self.scheduler.find("a").unwrap();
        let lane = |index: usize| Lane {
            total: &limits.partitions[index].total,
            lends: index != DEFAULT_LANE,
            open: true,
            levels: [QueueId::ROOT, leaf]
                .map(|id| Level { max: &limits.of(id, index).max, used: global.types.zero() })
                .into(),
            ceilings: OnceCell::new(),
            quota: limits.user_quota(leaf, index, "alice"),
            user_used: global.types.zero(),
            others_share: 0.0,
            nodes: Nodes {
                kinds: pools.of(&limits.partitions[index].label),
                step: &global.minimum_allocation,
            },
        };
        then(&Race {
            version: self.scheduler.version,
            calculator: global.calculator.value,
            step: &global.minimum_allocation,
            total: &limits.total,
            swaps: self.swaps,
            is_first_in_leaf: self.is_first_in_leaf,
            lanes: (0..limits.partitions.len()).map(lane).collect(),
            asks: &self.asks,
            budget: Cell::new(SEARCH_BUDGET),
            sampling: 0,
        })
    }
}

fn decided<T>(found: &Found<T>) -> Option<bool> {
    (!matches!(found, Found::CutShort)).then(|| !found.is_no())
}

#[test]
fn whatever_the_bounds_decide_the_search_confirms() {
    let mut outcomes = std::collections::BTreeMap::<_, u32>::new();
    for seed in 0..300 {
        let mut setup = Setup::random(&mut fastrand::Rng::with_seed(seed));
        let order: Vec<usize> = (0..setup.asks.len()).collect();
        // The last role grows until the job cannot complete, so that every limit is met on the way.
        for count in 1..=5 {
            setup.asks[order.len() - 1].count = count;
            let (played, bounded) = setup.race(|race| {
                let played =
                    (decided(&race.stall_by_search(&order)), decided(&race.completion_by_search(&order)));
                (
                    played,
                    (decided(&race.stall_by_bounds(&order)), decided(&race.completion_by_bounds(&order))),
                )
            });
            let merged = (bounded.0.or(played.0), bounded.1.or(played.1));
            assert_eq!(merged, played, "seed {seed}: {:?}", setup.asks);
            *outcomes.entry(bounded).or_default() += 1;
            if played.1 == Some(false) {
                break;
            }
        }
    }
    for (stalls, completes) in [(false, true), (true, true), (true, false)] {
        let cases = outcomes.get(&(Some(stalls), Some(completes))).copied().unwrap_or(0);
        assert!(cases > 4, "too few cases of each outcome: {outcomes:?}");
    }
}
