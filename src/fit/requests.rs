//! What YARN makes of each request: whether it is legal, its label, and its size after rounding.

use super::entry::Entry;
use super::race::{Ask, DEFAULT_LANE};
use super::{Limit, Reason};
use crate::job::{Request, Role};
use crate::queue::Partition;
use crate::resource::{Calculator, Resources, display_amount, short_name};

/// A job's requests as the scheduler holds them.
pub struct Requests {
    /// The application master first, then the roles in their natural order.
    pub asks: Vec<Ask>,
    /// The role of each ask; `None` for the master.
    pub roles: Vec<Option<Role>>,
    /// For each lane, its index among the cluster's partitions.
    pub partitions: Vec<usize>,
}

impl Requests {
    /// Gives every reason for which YARN would refuse a request, with the requests as far as they go.
    pub fn of(entry: &Entry) -> (Self, Vec<Reason>) {
        let mut requests = Self { asks: Vec::new(), roles: Vec::new(), partitions: vec![0] };
        let mut reasons = Vec::new();
        let roles = entry.job.roles.iter().map(|(&role, spec)| (Some(role), &spec.request, spec.instances));
        for (role, request, count) in std::iter::once((None, &entry.job.am, 1)).chain(roles) {
            let check = Check { entry, role, request };
            reasons.extend(check.uncounted().chain(check.oversized()));
            let partition = check.partition().map_err(|reason| reasons.push(*reason)).unwrap_or(0);
            let lane = requests.lane(partition);
            let size = check.rounded();
            let borrows = lane == DEFAULT_LANE && (role.is_some() || entry.switches().master_borrows());
            requests.asks.push(Ask {
                hoards: hoards(entry, &size),
                size,
                count: count.into(),
                lane,
                borrows,
            });
            requests.roles.push(role);
        }
        if requests.asks.iter().any(|ask| ask.borrows) {
            let lenders =
                entry.limits.partitions.iter().enumerate().filter(|(_, partition)| lends(partition));
            lenders.for_each(|(partition, _)| _ = requests.lane(partition));
        }
        (requests, reasons)
    }

    /// The sum of the asks for each partition that is asked for.
    pub fn demands(&self) -> impl Iterator<Item = (usize, Resources)> {
        self.partitions.iter().enumerate().filter_map(|(lane, &partition)| {
            let sizes = self.asks.iter().filter(|ask| ask.lane == lane).map(|ask| &ask.size * ask.count);
            Some((partition, sizes.reduce(|sum, size| &sum + &size)?))
        })
    }

    /// The indices of the asks when the roles are asked for in `order`.
    pub fn indices(&self, order: &[Role]) -> Vec<usize> {
        let roles = std::iter::once(None).chain(order.iter().copied().map(Some));
        roles.filter_map(|role| self.roles.iter().position(|&other| other == role)).collect()
    }

    fn lane(&mut self, partition: usize) -> usize {
        self.partitions.iter().position(|&known| known == partition).unwrap_or_else(|| {
            self.partitions.push(partition);
            self.partitions.len() - 1
        })
    }
}

/// Whether requests with no label may borrow a partition's nodes.
pub fn lends(partition: &Partition) -> bool {
    !partition.exclusive && !partition.label.is_empty() && partition.nodes > 0
}

/// What to call one container of a role, or the application master.
pub fn noun(role: Option<Role>) -> &'static str {
    match role {
        None => "application master",
        Some(Role::Ps) => "parameter server",
        Some(role) => role.name(),
    }
}

/// Hadoop lets a starved request reserve more nodes the smaller it is beside the largest container.
fn hoards(entry: &Entry, size: &Resources) -> bool {
    let (calculator, largest) = (entry.calculator(), &entry.queue().maximum_allocation.value);
    let spread = calculator.ratio(&(largest - &entry.scheduler().global.minimum_allocation), largest);
    calculator.ratio(size, largest).min(spread) < 1.0
}

struct Check<'a> {
    entry: &'a Entry<'a>,
    role: Option<Role>,
    request: &'a Request,
}

impl Check<'_> {
    /// YARN drops a resource that it does not know, and starts the task without it.
    fn uncounted(&self) -> impl Iterator<Item = Reason> {
        let global = &self.entry.scheduler().global;
        let unknown = self
            .request
            .size
            .iter()
            .filter(|&(name, amount)| amount > 0 && global.types.index(name).is_none());
        unknown.map(|(name, amount)| {
            let also = match global.calculator.value {
                Calculator::Memory => ", and the scheduler needs the DominantResourceCalculator",
                Calculator::Dominant => "",
            };
            let message = format!(
                "the {} asks for {amount} of {name}, which YARN does not count here and would silently leave out: \
                 yarn.resource-types must list it{also}",
                noun(self.role)
            );
            Reason::new(Limit::ResourceType, message).figures(name, amount, 0)
        })
    }

    /// Every resource is tested, also those that the calculator ignores.
    fn oversized(&self) -> impl Iterator<Item = Reason> {
        let (entry, scheduler) = (self.entry, self.entry.scheduler());
        let (asked, cap) = (scheduler.global.types.vector(&self.request.size), self.cap());
        (0..asked.len()).filter(|&index| asked[index] > cap[index]).collect::<Vec<_>>().into_iter().map(
            move |index| {
                let name = entry.resource_name(index);
                let (needed, allowed) =
                    (display_amount(name, asked[index]), display_amount(name, cap[index]));
                let start = format!("one {} asks for {needed} ({}), but", noun(self.role), short_name(name));
                let reason = if entry.pools.largest.as_ref().is_some_and(|node| node[index] == cap[index]) {
                    Reason::new(Limit::NodeSize, format!("{start} no node has more than {allowed}"))
                } else {
                    let message =
                        format!("{start} a container in {} may have at most {allowed}", entry.queue().path);
                    Reason::new(Limit::MaximumAllocation, message)
                        .origin(scheduler.allocation_origin(entry.leaf, index))
                };
                reason.figures(name, asked[index], cap[index]).of_queue(&entry.queue().path, "")
            },
        )
    }

    /// Rounding up stops at the site's and the nodes' largest container, but may pass the queue's.
    fn rounded(&self) -> Resources {
        let global = &self.entry.scheduler().global;
        let asked = global.types.vector(&self.request.size);
        // A size that is refused is shown as asked, not cut down.
        let cap = self.site_cap().each_max(&asked);
        global.calculator.value.normalize(&asked, &global.minimum_allocation, &cap)
    }

    fn cap(&self) -> Resources {
        // The master is tested before a queue is created for the job.
        if self.role.is_none() && self.entry.is_new {
            return self.site_cap();
        }
        self.site_cap().each_min(&self.entry.queue().maximum_allocation.value)
    }

    fn site_cap(&self) -> Resources {
        let site = &self.entry.scheduler().global.maximum_allocation;
        self.entry.pools.largest.as_ref().map_or_else(|| site.clone(), |node| site.each_min(node))
    }

    fn partition(&self) -> Result<usize, Box<Reason>> {
        let (entry, queue) = (self.entry, self.entry.queue());
        let own = match self.role {
            Some(_) => self.request.label.clone(),
            None => self
                .request
                .label
                .clone()
                .filter(|label| !label.is_empty())
                .or_else(|| entry.switches().master_label()),
        };
        let label = own.as_deref().unwrap_or(&queue.default_label.value).trim();
        if label.is_empty() {
            return Ok(0);
        }
        let origin = if own.is_some() { None } else { queue.default_label.origin.as_ref() };
        let refused = |limit, why: String, origin| {
            let message = format!("the {} needs the node label `{label}`, but {why}", noun(self.role));
            Err(Box::new(Reason::new(limit, message).origin(origin).of_queue(&queue.path, label)))
        };
        let partition =
            entry.limits.partition(label).filter(|&index| entry.limits.partitions[index].nodes > 0);
        if !entry.scheduler().global.labels_enabled {
            refused(Limit::Label, "yarn.node-labels.enabled is off".to_owned(), origin)
        } else if !queue.may_use(label) {
            refused(Limit::Label, format!("{} has no access to it", queue.path), queue.labels.origin.as_ref())
        } else if let Some(setting) = entry.switches().enforcement_of(label) {
            let why = "the site rewrites requests for enforced partitions, which is not modelled";
            refused(Limit::NotKnown, why.to_owned(), Some(&setting.origin()))
        } else {
            partition.map_or_else(|| refused(Limit::Label, "no node has it".to_owned(), origin), Ok)
        }
    }
}
