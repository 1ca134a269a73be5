//! The master's thread that talks to the scheduler.

use std::collections::{BTreeSet, HashMap};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::words;
use crate::coordinator::{self, Event};
use crate::job::{Plan, Role};
use crate::launch::master::Events;
use crate::resource::{Amounts, VCORES};
use crate::yarn::rpc::{self, Ask, ContainerId, Reply, Scheduler};

/// The pause between heartbeats just after an ask. It grows with the wait, up to [`IDLE`].
const EAGER: Duration = Duration::from_millis(15);
/// The pause while nothing is wanted. It bounds how late the loss of a container is heard of.
const IDLE: Duration = Duration::from_secs(1);
/// Grants come with the nodes' heartbeats, so a wait shorter than this needs no explaining.
const USUAL_WAIT: Duration = Duration::from_secs(3);

/// What the master's loop wants of the scheduler.
pub enum Order {
    Ask(Vec<(Role, u32)>),
    Release(coordinator::ContainerId),
    /// Hand the scheduler back.
    End,
}

/// The containers that the job holds, by their numbers.
#[derive(Clone, Default)]
pub struct Held(Arc<Mutex<HashMap<coordinator::ContainerId, rpc::Container>>>);

impl Held {
    pub fn get(&self, number: coordinator::ContainerId) -> Option<rpc::Container> {
        self.with(|held| held.get(&number).cloned())
    }

    fn with<T>(&self, action: impl FnOnce(&mut HashMap<coordinator::ContainerId, rpc::Container>) -> T) -> T {
        action(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// What the scheduler has been told and has yet to be told. It does no I/O.
struct Books {
    plan: Plan,
    /// For each role of the plan, whose place there is its priority less one: how many more are wanted.
    wanted: Vec<u32>,
    /// The places whose counts have to be sent.
    unsent: BTreeSet<usize>,
    unsent_releases: Vec<ContainerId>,
    /// Released, and not yet reported as ended.
    releasing: BTreeSet<ContainerId>,
}

impl Books {
    fn new(plan: Plan) -> Self {
        let wanted = vec![0; plan.roles.len()];
        Self {
            plan,
            wanted,
            unsent: BTreeSet::new(),
            unsent_releases: Vec::new(),
            releasing: BTreeSet::new(),
        }
    }

    fn ask(&mut self, counts: &[(Role, u32)]) {
        let count = |role| counts.iter().find(|&&(named, _)| named == role).map_or(0, |&(_, count)| count);
        self.wanted = self.plan.roles.iter().map(|request| count(request.role)).collect();
        self.unsent = (0..self.wanted.len()).collect();
    }

    fn release(&mut self, id: ContainerId) {
        self.releasing.insert(id);
        self.unsent_releases.push(id);
    }

    /// Counts a grant. The scheduler counts down too, and a count sent again could cross a further grant
    /// and bring one too many. So only a zero is sent, which ends any surplus.
    fn granted(&mut self, priority: i32) -> Option<Role> {
        let place = usize::try_from(priority).ok()?.checked_sub(1)?;
        let wanted = self.wanted.get_mut(place)?;
        *wanted = wanted.saturating_sub(1);
        if *wanted == 0 {
            self.unsent.insert(place);
        }
        self.plan.roles.get(place).map(|request| request.role)
    }

    fn send_all_again(&mut self) {
        self.unsent = (0..self.wanted.len()).collect();
        self.unsent_releases = self.releasing.iter().copied().collect();
    }

    /// What the next heartbeat carries: all roles in one call, with priorities that rise as the plan says.
    fn take_unsent(&mut self) -> (Vec<Ask<'_>>, Vec<ContainerId>) {
        let unsent = std::mem::take(&mut self.unsent);
        let all = self.plan.roles.iter().zip(&self.wanted).zip(1..).enumerate();
        let asks = all.filter(|(place, _)| unsent.contains(place));
        let asks =
            asks.map(|(_, ((role, &count), priority))| Ask { priority, request: &role.request, count });
        (asks.collect(), std::mem::take(&mut self.unsent_releases))
    }

    /// The size of the next container that is wanted.
    fn next_wanted(&self) -> Option<&Amounts> {
        self.plan
            .roles
            .iter()
            .zip(&self.wanted)
            .find(|&(_, &count)| count > 0)
            .map(|(role, _)| &role.request.size)
    }
}

/// Carries orders to the scheduler, and its news to the master's loop.
pub struct Heartbeat {
    scheduler: Scheduler,
    books: Books,
    held: Held,
    events: Events,
    /// Gives the link to a container's logs.
    log_link: Box<dyn Fn(&rpc::Container) -> String + Send>,
    /// When there was last an ask or a grant.
    progress: Instant,
    explanation: String,
}

impl Heartbeat {
    pub fn new(
        scheduler: Scheduler,
        plan: Plan,
        held: Held,
        events: Events,
        log_link: impl Fn(&rpc::Container) -> String + Send + 'static,
    ) -> Self {
        let (books, log_link) = (Books::new(plan), Box::new(log_link));
        Self {
            scheduler,
            books,
            held,
            events,
            log_link,
            progress: Instant::now(),
            explanation: String::new(),
        }
    }

    /// Beats until it is told to end, or the scheduler refuses.
    pub fn run(mut self, orders: &Receiver<Order>) -> Scheduler {
        while self.take_orders(orders) {
            let (asks, releases) = self.books.take_unsent();
            match self.scheduler.allocate(&asks, &releases) {
                Ok(reply) => self.absorb(reply),
                Err(error)
                    if error.is("InvalidResourceRequestException")
                        || error.is("InvalidLabelResourceRequestException") =>
                {
                    self.events.send(Event::Abort(format!("YARN refuses the request: {}", error.cause)));
                    break;
                }
                Err(error) => {
                    // The application was killed or given up. Only the ResourceManager's record says which,
                    // so the client must not hear an outcome from us. Tasks end when their link to us drops.
                    eprintln!("error: {error}");
                    std::process::exit(1);
                }
            }
        }
        self.scheduler
    }

    /// Waits for an order or for the time of the next beat. False if it is time to end.
    fn take_orders(&mut self, orders: &Receiver<Order>) -> bool {
        let pause = match self.books.next_wanted() {
            Some(_) => (self.progress.elapsed() / 100).clamp(EAGER, IDLE),
            None => IDLE,
        };
        let first = match orders.recv_timeout(pause) {
            Ok(order) => order,
            Err(error) => return error == RecvTimeoutError::Timeout,
        };
        for order in std::iter::once(first).chain(orders.try_iter()) {
            match order {
                Order::Ask(counts) => {
                    self.books.ask(&counts);
                    self.progress = Instant::now();
                    self.explanation.clear();
                }
                Order::Release(number) => {
                    if let Some(container) = self.held.with(|held| held.remove(&number)) {
                        self.books.release(container.id);
                    }
                }
                Order::End => return false,
            }
        }
        true
    }

    fn absorb(&mut self, reply: Reply) {
        let number = |id: ContainerId| id.number.cast_unsigned();
        if reply.restarted {
            eprintln!("registered again: the ResourceManager has restarted or failed over");
            self.books.send_all_again();
            self.progress = Instant::now();
        }
        for container in reply.granted {
            self.progress = Instant::now();
            let Some(role) = self.books.granted(container.priority) else {
                self.books.release(container.id);
                continue;
            };
            let (id, name, host) = (number(container.id), container.id.to_string(), container.host.clone());
            let logs = (self.log_link)(&container);
            self.held.with(|held| held.insert(id, container));
            self.events.send(Event::Granted(coordinator::Container { id, role, host, name, logs }));
        }
        for id in reply.preempting {
            self.events.send(Event::Preempting(number(id)));
        }
        for ended in reply.completed {
            self.books.releasing.remove(&ended.id);
            if self.held.with(|held| held.remove(&number(ended.id))).is_some() {
                self.events
                    .send(Event::Ended(number(ended.id), words::ending(ended.exit, &ended.diagnostics)));
            }
        }
        if let Some(headroom) = reply.headroom {
            self.explain(&headroom);
        }
    }

    fn explain(&mut self, headroom: &Amounts) {
        let Some(size) = self.books.next_wanted().filter(|_| self.progress.elapsed() > USUAL_WAIT) else {
            return;
        };
        // The default calculator does not count vcores, and leaves any number in their place.
        let is_short = size.iter().any(|(name, amount)| name != VCORES && amount > headroom.get(name));
        let explanation = if is_short {
            format!("the queue has {headroom} left for you, and the next container needs {size}")
        } else {
            format!("the scheduler has not found room for {size}")
        };
        if explanation != self.explanation {
            self.explanation.clone_from(&explanation);
            self.events.send(Event::Waiting(explanation));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Job, RoleSpec};

    /// Asks for two parameter servers and then three workers.
    fn asking() -> Books {
        let mut job = Job::default();
        job.roles.insert(Role::Ps, RoleSpec::default());
        let mut plan = Plan::unordered(&job);
        plan.roles.reverse();
        let mut books = Books::new(plan);
        books.ask(&[(Role::Ps, 2), (Role::Worker, 3)]);
        books
    }

    fn sent(books: &mut Books) -> Vec<(i32, u32)> {
        books.take_unsent().0.iter().map(|ask| (ask.priority, ask.count)).collect()
    }

    #[test]
    fn counts_are_sent_once_in_the_plans_order_and_again_only_at_zero() {
        let mut books = asking();
        assert_eq!(sent(&mut books), [(1, 2), (2, 3)]);
        assert_eq!(books.granted(1), Some(Role::Ps));
        assert_eq!(sent(&mut books), []);
        books.granted(1);
        assert_eq!(sent(&mut books), [(1, 0)]);
        assert_eq!((books.granted(0), books.granted(3)), (None, None));
    }

    #[test]
    fn a_new_resource_manager_hears_what_is_still_wanted_and_released() {
        let (mut books, id) = (asking(), "container_1_0001_01_000002".parse().unwrap());
        books.granted(2);
        books.release(id);
        books.take_unsent();
        books.send_all_again();
        let (asks, releases) = books.take_unsent();
        assert_eq!((asks.iter().map(|ask| ask.count).collect::<Vec<_>>(), releases), (vec![2, 2], vec![id]));
    }
}
