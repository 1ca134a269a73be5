//! Puts a stall into words and numbers.

use super::entry::Entry;
use super::race::{Block, Held, Nodes, Race, Stall};
use super::requests::{Requests, noun};
use super::{Limit, Reason};
use crate::cluster::Usage;
use crate::diagnostic::{Origin, count};
use crate::queue::QueueId;
use crate::resource::{Amounts, Calculator, Resources, display_amount, short_name};

/// How many of those who hold a resource are named.
const HOLDERS_NAMED: usize = 3;

pub struct Explainer<'a> {
    pub entry: &'a Entry<'a>,
    pub requests: &'a Requests,
    pub race: &'a Race<'a>,
}

impl Explainer<'_> {
    /// Why a job that can complete may stall all the same.
    pub fn may_stall(&self, stall: &Stall) -> Vec<Reason> {
        let what = noun(self.requests.roles[stall.ask]);
        let mut cause = self.cause(stall);
        if stall.reserved == 0 {
            cause.message.insert_str(0, "if the first containers land badly: ");
            return vec![cause];
        }
        let message = format!(
            "while it waits for a {what}, the job can reserve {} with no room for one. Reservations count as \
             usage, and YARN may then refuse to trade one for a free node",
            count(stall.reserved, "node"),
        );
        vec![Reason::new(Limit::Reservations, message), cause]
    }

    /// Why a job cannot complete: what stops it first in `order`, then what would stop it after that.
    pub fn never(&self, stall: &Stall, order: &[usize]) -> Vec<Reason> {
        let mut reasons = vec![self.cause(stall)];
        // Borrowed nodes lift these limits, and with no node to run on they say nothing.
        let telling = reasons[0].limit != Limit::NodeSize && !self.race.lanes.iter().any(|lane| lane.lends);
        for lane in (0..self.race.lanes.len()).filter(|_| telling) {
            let Some(&last) = order.iter().rfind(|&&ask| self.race.asks[ask].lane == lane) else { continue };
            let mut held = self.race.holding(order);
            let exceeded: Vec<usize> =
                self.race.levels_exceeded(lane, &held.granted[lane], false).rev().collect();
            // A maximum that is the whole partition says no more than root's does.
            let levels = &self.race.lanes[lane].levels;
            let own = exceeded
                .into_iter()
                .filter(|&level| level == 0 || levels[level].max != levels[level - 1].max);
            reasons.extend(own.map(|level| self.maximum(lane, level, &held.granted[lane])));
            held.granted[lane] -= &self.race.asks[last].size;
            let (used, limit) = self.race.user_standing(&held, lane, false);
            if self.race.calculator.compare(self.race.total, &used, &limit).is_gt()
                && !self.race.lanes[lane].quota.lifted
            {
                reasons.push(self.user_limit(&held, last, &limit));
            }
            if self.race.lanes[lane].nodes.can_hold(&self.race.batches(order, lane)).is_no() {
                let message = format!("the job's containers do not all pack onto {}", self.nodes_of(lane));
                reasons.push(Reason {
                    partition: self.label(lane).to_owned(),
                    ..Reason::new(Limit::Nodes, message)
                });
            }
        }
        let mut seen = Vec::new();
        reasons.retain(|reason| {
            let what = (reason.limit, reason.queue.clone(), reason.partition.clone());
            !seen.contains(&what) && {
                seen.push(what);
                true
            }
        });
        reasons
    }

    fn cause(&self, stall: &Stall) -> Reason {
        let ask = &self.race.asks[stall.ask];
        let every: Vec<usize> = (0..self.race.asks.len()).collect();
        // With no reservations in play, the figures are those of the whole job and not of its first part.
        let whole = self.race.holding(&every);
        match &stall.block {
            _ if !self.race.lanes[ask.lane].nodes.any_as_large_as(&ask.size)
                && !self.race.lanes.iter().any(|lane| lane.lends) =>
            {
                self.no_such_node(stall.ask)
            }
            None => self.no_room(stall),
            Some(Block::Closed) => {
                let (path, label) = (&self.entry.queue().path, self.label(ask.lane));
                let message =
                    format!("{path} or one of its ancestors has no access to the node label `{label}`");
                Reason::new(Limit::Label, message).of_queue(path, label)
            }
            Some(Block::Queue(level)) => {
                let needed = whole.granted[ask.lane].each_max(&(&stall.held.used(ask.lane) + &ask.size));
                self.maximum(ask.lane, *level, &needed)
            }
            Some(Block::User(limit)) if stall.reserved > 0 => self.user_limit(&stall.held, stall.ask, limit),
            Some(Block::User(limit)) => {
                let mut before_last = stall.held.clone();
                before_last.granted[ask.lane] += &(&ask.size * (ask.count - 1 - stall.granted[stall.ask]));
                self.user_limit(&before_last, stall.ask, limit)
            }
        }
    }

    fn no_such_node(&self, ask: usize) -> Reason {
        let (lane, size) = (self.race.asks[ask].lane, &self.race.asks[ask].size);
        let step = self.race.step;
        let labels = self.entry.limits.partitions.iter().map(|partition| partition.label.as_str());
        let mut others =
            labels.filter(|label| Nodes { kinds: self.entry.pools.of(label), step }.any_as_large_as(size));
        let hint = others.next().map(|label| match label {
            "" => ". Nodes with no label are".to_owned(),
            label => format!(". Nodes labelled `{label}` are"),
        });
        let message = format!(
            "none of {} is large enough for one {} ({}){}",
            self.nodes_of(lane),
            noun(self.requests.roles[ask]),
            self.entry.amounts(size),
            hint.unwrap_or_default()
        );
        Reason { partition: self.label(lane).to_owned(), ..Reason::new(Limit::NodeSize, message) }
    }

    fn no_room(&self, stall: &Stall) -> Reason {
        let (ask, got) = (&self.race.asks[stall.ask], stall.granted[stall.ask]);
        let (what, size) = (noun(self.requests.roles[stall.ask]), self.entry.amounts(&ask.size));
        let share = match (got, ask.count) {
            (0, _) => format!("no {what}"),
            _ => format!("only {got} of the {}", count(ask.count, what)),
        };
        let beside = self.race.asks.iter().zip(&stall.granted).filter(|(other, _)| other.lane == ask.lane);
        let others = beside.map(|(_, granted)| granted).sum::<i64>() - got;
        let beside = if others > 0 {
            format!(", beside {} of the job", count(others, "other container"))
        } else {
            String::new()
        };
        let label = self.label(ask.lane);
        let scarce = self.race.calculator.dominant(self.race.lanes[ask.lane].total, &ask.size).0;
        let holders =
            self.entry.holders(QueueId::ROOT, label, self.entry.resource_name(scarce), |row| Some(&row.used));
        let message =
            format!("there is room for {share} ({size}) on {}{beside}.{holders}", self.nodes_of(ask.lane));
        Reason {
            partition: label.to_owned(),
            ..Reason::new(Limit::Nodes, message).figures("containers", ask.count, got)
        }
    }

    /// The job needs `ours` of the queue at `level`. Root's maximum is the partition itself.
    fn maximum(&self, lane: usize, level: usize, ours: &Resources) -> Reason {
        let (calculator, id, label) = (self.race.calculator, self.entry.path()[level], self.label(lane));
        let (max, others) =
            (self.race.lanes[lane].levels[level].max, &self.race.lanes[lane].levels[level].used);
        let (needed, rounded) = (others + ours, calculator.round_down(max, self.race.step));
        let (index, allowed) = match calculator.first_over(&needed, max) {
            Some(index) => (index, max[index]),
            None => {
                let index = calculator.first_over(&needed, &rounded);
                let index = index.unwrap_or_else(|| calculator.dominant(max, &needed).0);
                (index, rounded[index])
            }
        };
        let (name, path) = (self.entry.resource_name(index), &self.entry.scheduler()[id].path);
        let amount = |amount| display_amount(name, amount);
        let has = match (level, label) {
            (0, _) => format!("in all there is {} on {}", amount(allowed), self.nodes_of(lane)),
            (_, "") => format!("{path} may hold at most {}", amount(allowed)),
            _ => format!("{path} may hold at most {} of the label `{label}`", amount(allowed)),
        };
        let in_use = if others[index] > 0 {
            format!(", of which {} is in use", amount(others[index]))
        } else {
            String::new()
        };
        let holders = self.entry.holders(id, label, name, |row| Some(&row.used));
        let message = format!(
            "the job needs {}, and {has}{in_use}.{holders}",
            Amounts::default().with(name, ours[index])
        );
        let reason = match level {
            0 => Reason { partition: label.to_owned(), ..Reason::new(Limit::Nodes, message) },
            _ => Reason::new(Limit::QueueMaximum, message)
                .origin(self.entry.maximum_origin(id, label))
                .of_queue(path, label),
        };
        reason.figures(name, needed[index], allowed)
    }

    /// The user holds `held` of this job before a container of `ask`, which is more than `limit`.
    fn user_limit(&self, held: &Held, ask: usize, limit: &Resources) -> Reason {
        let (entry, calculator, lane) = (self.entry, self.race.calculator, self.race.asks[ask].lane);
        let (queue, label) = (entry.queue(), self.label(lane));
        let used = &self.race.lanes[lane].user_used + &held.used(lane);
        let (index, share) = calculator.dominant(self.race.total, &used);
        let (name, before) = (entry.resource_name(index), noun(self.requests.roles[ask]));
        let rule = match queue.user_limit_factor.value {
            _ if self.race.lanes[lane].quota.lifted => "at the queue's maximum".to_owned(),
            1.0 => "near the guarantee".to_owned(),
            factor => format!("near {factor} times the guarantee"),
        };
        let (limit_words, used_words) = match calculator {
            Calculator::Memory => (display_amount(name, limit[index]), display_amount(name, used[index])),
            Calculator::Dominant => {
                let (by, limit_share) = calculator.dominant(self.race.total, limit);
                let [limit_share, share] = percents_apart(limit_share, share);
                let whole = if self.race.lanes[lane].total == self.race.total {
                    "cluster"
                } else {
                    "cluster with all its labels"
                };
                let limit_name = short_name(entry.resource_name(by));
                (
                    format!("{limit_share} of the {whole} (by {limit_name})"),
                    format!("{share} (by {})", short_name(name)),
                )
            }
        };
        let (user, own) = (&entry.user.name, |row| {
            Some(row).filter(|row: &&Usage| row.user == entry.user.name).map(|row| &row.used)
        });
        let who = if self.race.lanes[lane].user_used.is_zero() {
            "the job would hold".to_owned()
        } else {
            format!("{user} would hold")
        };
        let message = format!(
            "one user stops {rule}, however idle the cluster is. That is {limit_words}, and {who} {used_words} before its \
             last {before}.{}",
            entry.holders(entry.leaf, label, name, own),
        );
        let weight = queue
            .user_weights
            .get(user)
            .filter(|weight| weight.value < 1.0)
            .and_then(|weight| weight.origin.as_ref());
        let origin = weight
            .or(queue.user_limit_factor.origin.as_ref())
            .or_else(|| entry.capacity_origin(entry.leaf, label));
        Reason::new(Limit::UserLimit, message)
            .figures(name, used[index], limit[index])
            .origin(origin)
            .of_queue(&queue.path, label)
    }

    fn label(&self, lane: usize) -> &str {
        self.entry.label(self.requests.partitions[lane])
    }

    fn nodes_of(&self, lane: usize) -> String {
        let partitions = &self.entry.limits.partitions;
        let nodes = count(partitions[self.requests.partitions[lane]].nodes, "node");
        match self.label(lane) {
            "" if partitions.iter().skip(1).any(|partition| partition.nodes > 0) => {
                format!("the {nodes} with no label")
            }
            "" => format!("the {nodes}"),
            label => format!("the {nodes} labelled `{label}`"),
        }
    }
}

impl<'a> Entry<'a> {
    /// A sentence that names who holds the most of `resource` in a queue, or nothing if nobody does.
    pub fn holders(
        &self,
        queue: QueueId,
        label: &str,
        resource: &str,
        amount: impl Fn(&'a Usage) -> Option<&'a Amounts>,
    ) -> String {
        let rows = self.ledger.rows(queue).filter(|row| row.partition == label);
        let mut rows: Vec<_> = rows
            .filter_map(|row| Some((amount(row)?.get(resource), row)))
            .filter(|&(held, _)| held > 0)
            .collect();
        if rows.is_empty() {
            return String::new();
        }
        let more = rows.len().saturating_sub(HOLDERS_NAMED);
        rows.sort_by_key(|&(held, _)| std::cmp::Reverse(held));
        let named = rows.iter().take(HOLDERS_NAMED).map(|(held, row)| {
            format!("{} in {} ({})", row.user, row.queue, Amounts::default().with(resource, *held))
        });
        let named: Vec<String> = named.chain((more > 0).then(|| format!("{more} more"))).collect();
        format!(" Used by {}.", named.join(", "))
    }

    pub fn capacity_origin(&self, queue: QueueId, label: &str) -> Option<&'a Origin> {
        self.scheduler()[queue].allotment(label)?.capacity.origin.as_ref()
    }

    /// A maximum that is not set follows from the capacity, or from the lack of one.
    fn maximum_origin(&self, queue: QueueId, label: &str) -> Option<&'a Origin> {
        let own =
            self.scheduler()[queue].allotment(label).and_then(|allotment| allotment.maximum.origin.as_ref());
        own.or_else(|| self.capacity_origin(queue, label)).or(self.scheduler()[queue].labels.origin.as_ref())
    }
}

/// Two shares as percentages, with as many decimals as it takes to tell them apart.
fn percents_apart(a: f64, b: f64) -> [String; 2] {
    let with = |decimals: usize| [a, b].map(|share| format!("{:.decimals$}%", share * 100.0));
    (0..=3).map(with).find(|[a, b]| a != b).unwrap_or_else(|| with(0))
}
