//! What must hold in whatever order things happen.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Something that the cluster or the user does. An index picks a role or a task.
#[derive(Clone, Debug)]
enum Step {
    /// Grants all and has all call in, so that the later stages are reached often.
    Start,
    Grant(Index),
    Tell(Index, News),
    End(Index, Ending),
    Void(Index),
    Preempt(Index),
    /// News from a wrapper of the attempt before.
    Stale(Index, News),
    Wait,
    Stop,
}

fn news() -> impl Strategy<Value = News> + Clone {
    let exit = |code| Just(News::Exited(Exit { code: Some(code), ..Exit::default() }));
    let ready = Just(News::Ready { port: 7, tensorboard: None });
    prop_oneof![4 => ready, 10 => exit(0), 2 => exit(1), 1 => Just(News::Interrupted), 1 => Just(News::Disconnected)]
}

fn step() -> impl Strategy<Value = Step> {
    let endings = vec![Ending::Preempted, Ending::NodeLost, Ending::Exited(137, String::new())];
    prop_oneof![
        8 => Just(Step::Start),
        8 => any::<Index>().prop_map(Step::Grant),
        40 => (any::<Index>(), news()).prop_map(|(task, news)| Step::Tell(task, news)),
        4 => (any::<Index>(), prop::sample::select(endings)).prop_map(|(task, ending)| Step::End(task, ending)),
        2 => any::<Index>().prop_map(Step::Void),
        2 => any::<Index>().prop_map(Step::Preempt),
        4 => (any::<Index>(), news()).prop_map(|(task, news)| Step::Stale(task, news)),
        4 => Just(Step::Wait),
        1 => Just(Step::Stop),
    ]
}

fn roles() -> impl Strategy<Value = Vec<(Role, u32)>> {
    let present =
        |counts: [u32; 4]| Role::ALL.into_iter().zip(counts).filter(|&(_, count)| count > 0).collect();
    [0..=1u32, 1..=3, 0..=2, 0..=1].prop_map(present).prop_shuffle()
}

fn take(world: &mut World, roles: &[(Role, u32)], step: Step) -> Vec<Action> {
    let tasks: Vec<String> = world.launched.keys().map(ToString::to_string).collect();
    match step {
        Step::Start => world.start(),
        Step::Grant(role) => world.grant(role.get(roles).0),
        Step::Stop => world.send(Event::Stop),
        Step::Wait => {
            world.now = world.coordinator.deadline().unwrap_or(world.now);
            world.send(Event::Tick)
        }
        _ if tasks.is_empty() => Vec::new(),
        Step::Tell(task, news) => world.tell(task.get::<String>(&tasks), news),
        Step::End(task, ending) => world.end(task.get::<String>(&tasks), ending),
        Step::Void(task) => world.send(Event::Void(world.container(task.get::<String>(&tasks)))),
        Step::Preempt(task) => world.send(Event::Preempting(world.container(task.get::<String>(&tasks)))),
        Step::Stale(task, news) => {
            let before = world.status();
            let task = task.get::<String>(&tasks).parse().unwrap();
            assert_eq!(world.send(Event::Task { attempt: before.attempt - 1, task, news }), []);
            assert_eq!(world.status(), before);
            Vec::new()
        }
    }
}

/// Whether this role's tasks run until they are stopped.
fn serves(role: Role, roles: &[(Role, u32)]) -> bool {
    let has = |role| roles.iter().any(|&(present, _)| present == role);
    role == Role::Ps || (role == Role::Worker && has(Role::Chief) && has(Role::Ps))
}

/// Whether the step takes a chief, worker or parameter server from a training that is not over.
fn dooms(world: &World, roles: &[(Role, u32)], step: &Step) -> bool {
    let victim = match step {
        Step::Tell(_, News::Ready { .. } | News::Exited(Exit { code: Some(0), .. })) => return false,
        Step::Tell(task, _) | Step::End(task, _) | Step::Preempt(task) => task,
        _ => return false,
    };
    let tasks = world.status().tasks;
    let trains = |task: &TaskStatus| task.state == TaskState::Running && task.id.role != Role::Evaluator;
    trains(victim.get(&tasks)) && tasks.iter().any(|task| trains(task) && !serves(task.id.role, roles))
}

/// Checks what must hold after every step.
fn check(world: &World, actions: &[Action], roles: &[(Role, u32)]) {
    let status = world.status();
    let order = |counts: &[(Role, u32)]| counts.iter().map(|&(role, _)| role).collect::<Vec<_>>();
    assert_eq!(order(&world.asked), order(roles));
    // No container lies idle, and none is kept from an earlier attempt.
    assert!(world.held.values().all(|seat| seat.is_some_and(|(attempt, _)| attempt == status.attempt)));
    for action in actions {
        if let Action::Start(spec) = action {
            for (&task, &(attempt, container)) in &world.launched {
                assert_eq!(
                    (attempt, spec.address(task)),
                    (status.attempt, Some(&*format!("n{container}:7")))
                );
            }
            assert!(spec.to_json().is_ok());
        }
    }
    let is_training = status.tasks.iter().any(|task| task.state == TaskState::Running);
    assert!(world.is_finished || is_training || world.coordinator.deadline().is_some(), "the job hangs");
    assert!(!world.is_finished || (world.held.is_empty() && world.wanted().is_none()));
    let mut deciders =
        status.tasks.iter().filter(|task| task.id.role != Role::Evaluator && !serves(task.id.role, roles));
    assert!(status.state != State::Succeeded || deciders.all(|task| task.state == TaskState::Succeeded));
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_ordering_leaks_a_container_hangs_or_succeeds_wrongly(
        roles in roles(),
        retries in 0..3u32,
        steps in prop::collection::vec(step(), 0..60),
    ) {
        let mut world = World::new(&roles, |policy| policy.retries = retries);
        let mut doomed_attempt = 0;
        // In the end the user gives up, and the cluster stays silent.
        for step in steps.into_iter().chain([Step::Stop, Step::Wait]) {
            if !world.is_finished {
                if dooms(&world, &roles, &step) {
                    doomed_attempt = world.status().attempt;
                }
                let actions = take(&mut world, &roles, step);
                check(&world, &actions, &roles);
            }
        }
        let status = world.status();
        prop_assert!(world.is_finished && (status.state, status.attempt) != (State::Succeeded, doomed_attempt));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// The queue holds one of them, and grants each a container a second.
    #[test]
    fn two_jobs_that_each_hold_half_of_a_queue_both_finish(seeds in any::<[u64; 2]>(), half in 1..8u32) {
        let quick = |policy: &mut Policy| policy.allocation_timeout = 30 * SECOND;
        let mut jobs = seeds.map(|seed| World::seeded(&[(Role::Worker, 2 * half)], quick, seed));
        for second in 0..3600 {
            for turn in 0..2 {
                let has_room = jobs.iter().map(|job| job.held.len() as u32).sum::<u32>() < 2 * half;
                let job = &mut jobs[turn];
                job.now = second * SECOND;
                job.send(Event::Tick);
                if has_room && job.wanted().is_some() {
                    job.grant(Role::Worker);
                }
                if job.held.len() as u32 == 2 * half {
                    job.start();
                    (0..2 * half).for_each(|index| _ = job.exit(&format!("worker:{index}"), 0));
                }
            }
            if jobs.iter().all(|job| job.is_finished) {
                break;
            }
        }
        for job in &jobs {
            job.assert_ended(State::Succeeded, "");
        }
        prop_assert!(jobs.iter().any(|job| job.status().attempt > 1), "they did block each other");
    }
}
