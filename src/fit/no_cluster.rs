//! The answer when the nodes are not known: what the settings alone decide, found by asking about clusters
//! that we make up.

use super::ground::Pools;
use super::planner::idle_stage;
use super::race::first_where;
use super::stage::{Effort, Stage, orders};
use super::{Answer, Limit, Reason, Standing, Verdict};
use crate::cluster::{Cluster, Node};
use crate::diagnostic::Assumption;
use crate::job::Job;
use crate::queue::{Scheduler, User};
use crate::resource::{Amounts, Calculator, MEMORY};

/// Of each resource on the one node of each partition of a cluster that is larger than any real one.
const BOUNDLESS: i64 = 1 << 44;
/// A guarantee below this on that cluster is an absolute one.
const FIXED: i64 = 1 << 30;
/// The smallest cluster is looked for in steps of the demand divided by this.
const STEPS: i64 = 4;
/// And up to this many times the demand.
const MOST_TIMES: i64 = 4096;

pub fn answer(scheduler: &Scheduler, job: &Job, user: &User) -> Answer {
    let boundless = boundless(scheduler, job);
    let mut answer = on(scheduler, &boundless, |stage| stage.assess(job, user, &orders(job)));
    let standings = std::mem::take(&mut answer.standings);
    answer.most_granted = None;

    let calculator = scheduler.global.calculator.value;
    let needed = |standing: &Standing| {
        let counted =
            standing.demand.iter().filter(|&(name, _)| calculator == Calculator::Dominant || name == MEMORY);
        counted
            .filter(|&(_, amount)| amount > 0)
            .map(|(name, amount)| (amount, standing.guarantee.get(name)))
            .collect::<Vec<_>>()
    };
    let needs: Vec<(i64, i64)> = standings.iter().flat_map(needed).collect();
    let is_absolute = !needs.is_empty() && needs.iter().all(|&(_, guarantee)| guarantee < FIXED);
    let has_guarantee = needs.iter().any(|&(_, guarantee)| (1..FIXED).contains(&guarantee));
    answer.reasons.retain(|reason| match reason.limit {
        // An absolute guarantee is next to no share of a boundless cluster.
        Limit::QueueApplications | Limit::UserApplications => !has_guarantee,
        Limit::UserLimit => calculator == Calculator::Memory,
        Limit::QueueMaximum => {
            reason.figures.as_ref().is_some_and(|figures| figures.needed > figures.allowed)
        }
        Limit::Nodes | Limit::NodeSize | Limit::Reservations | Limit::Search => false,
        _ => true,
    });
    if !answer.reasons.is_empty() {
        return answer;
    }

    let queue = scheduler.find(&answer.queue).map(|leaf| &scheduler[leaf]);
    let factor = queue.map_or(1.0, |queue| {
        let weight = queue.user_weights.get(&user.name).map_or(1.0, |weight| weight.value);
        let lifted = queue.has_no_factor(scheduler.version);
        f64::from(if lifted { weight } else { queue.user_limit_factor.value * weight }).min(1.0)
    });
    if is_absolute && needs.iter().all(|&(amount, guarantee)| amount as f64 <= guarantee as f64 * factor) {
        answer.verdict = Verdict::Fits;
        let needs =
            "enough to honour every absolute guarantee, each with room for the job's largest container";
        answer.assumptions.push(Assumption::new("nodes", needs));
    } else {
        answer.verdict = Verdict::Unknown;
        let smallest = match smallest(scheduler, job, user, &standings) {
            Some(nodes) => format!("The smallest cluster that might do has about {}", describe(&nodes)),
            None => "No cluster shaped like the job would do, however large".to_owned(),
        };
        let message = format!(
            "the queue's limits depend on the nodes. {smallest}. Give the real ones with --nodes \
             count=4,memory=64g,vcores=16,gpus=4, or use --cluster or --rm"
        );
        answer.reasons.push(Reason::new(Limit::NoCluster, message));
    }
    answer
}

fn on<T>(scheduler: &Scheduler, cluster: &Cluster, ask: impl FnOnce(&Stage) -> T) -> T {
    ask(&idle_stage(scheduler, cluster, &Pools::new(scheduler, cluster, false), Effort::Quick))
}

fn boundless(scheduler: &Scheduler, job: &Job) -> Cluster {
    let size: Amounts = scheduler.global.types.names().iter().map(|name| (name, BOUNDLESS)).collect();
    let asked = job
        .roles
        .values()
        .map(|spec| &spec.request)
        .chain([&job.am])
        .filter_map(|request| request.label.as_deref());
    let defaults = scheduler.queues.iter().map(|queue| queue.default_label.value.as_str());
    let configured =
        scheduler.queues.iter().flat_map(|queue| &queue.capacities).map(|allotment| &*allotment.label);
    let labels: std::collections::BTreeSet<&str> =
        asked.chain(defaults).chain(configured).chain([""]).collect();
    let node = |label: &str| Node { label: label.to_owned(), ..Node::new(1, size.clone()) };
    Cluster { nodes: labels.into_iter().map(node).collect(), ..Cluster::default() }
}

/// One node a partition, each the least multiple of the job's demand there on which the job is granted.
fn smallest(scheduler: &Scheduler, job: &Job, user: &User, standings: &[Standing]) -> Option<Vec<Node>> {
    let nodes = |extra_steps: i64| {
        let node = |standing: &Standing| {
            let scaled = |(name, amount): (&str, i64)| {
                (
                    name.to_owned(),
                    amount.saturating_mul(STEPS + extra_steps).saturating_add(STEPS - 1) / STEPS,
                )
            };
            Node {
                label: standing.partition.clone(),
                ..Node::new(1, standing.demand.iter().map(scaled).collect())
            }
        };
        standings.iter().map(node).collect::<Vec<_>>()
    };
    let grants = |extra_steps: i64| {
        let cluster = Cluster { nodes: nodes(extra_steps), ..Cluster::default() };
        on(scheduler, &cluster, |stage| stage.grants(job, user, &orders(job))).is_some()
    };
    let doublings =
        std::iter::successors(Some(1), |times| Some(times * 2)).take_while(|&times| times <= MOST_TIMES);
    let enough = doublings.map(|times| (times - 1) * STEPS).find(|&steps| grants(steps))?;
    first_where(enough, grants).map(nodes)
}

fn describe(nodes: &[Node]) -> String {
    let partition = |node: &Node| match node.label.as_str() {
        "" => node.resources.to_string(),
        label => format!("{} labelled `{label}`", node.resources),
    };
    nodes.iter().map(partition).collect::<Vec<_>>().join(", and ")
}
