use super::*;
use crate::job::Role::{Chief, Evaluator, Ps, Worker};

fn running(roles: &[(Role, u32)]) -> World {
    let mut world = World::new(roles, |_| {});
    world.start();
    world
}

#[test]
fn all_roles_are_asked_for_at_once_in_the_order_of_the_plan() {
    let mut world = World::new(&[(Ps, 1), (Worker, 2)], |_| {});
    assert_eq!(world.asked, [(Ps, 1), (Worker, 2)]);
    world.grant(Worker);
    world.send(Event::Waiting("the queue is full".to_owned()));
    assert_eq!(world.coordinator.waiting().unwrap(), "waiting for 2 of 3 containers: the queue is full");
    let Some(Action::Start(spec)) = world.start().pop() else { panic!("the barrier is shut") };
    assert_eq!(spec.to_json().unwrap(), r#"{"worker":["n1:7","n3:7"],"ps":["n2:7"]}"#);
    assert_eq!(world.grant(Worker), [Action::Release(4)]);
}

#[test]
fn each_kind_of_job_ends_by_its_own_rule() {
    let kinds: [(&[_], &[_], &[_]); 4] = [
        (&[(Chief, 1), (Worker, 1)], &["chief", "worker"], &[]),
        (&[(Chief, 1), (Worker, 1), (Ps, 1)], &["chief"], &["worker", "ps"]),
        (&[(Worker, 2), (Ps, 1)], &["worker:1", "worker:0"], &["ps"]),
        (&[(Worker, 1), (Ps, 1)], &["ps", "worker"], &[]),
    ];
    for (roles, exiting, stopped) in kinds {
        let mut world = running(roles);
        for (number, task) in exiting.iter().enumerate() {
            assert_eq!(stops(&world.exit(task, 0)), number + 1 == exiting.len(), "{roles:?} {task}");
        }
        stopped.iter().for_each(|task| _ = world.exit(task, 143));
        world.assert_ended(State::Succeeded, "");
    }
}

#[test]
fn the_first_failure_is_the_one_reported_whatever_its_role() {
    let all = ["chief:0", "worker:0", "ps:0"];
    for (number, first) in all.iter().enumerate() {
        let mut world = running(&[(Chief, 1), (Worker, 1), (Ps, 1)]);
        assert!(stops(&world.exit(first, 3)));
        all.iter().filter(|task| *task != first).for_each(|task| _ = world.exit(task, 1));
        world.assert_ended(State::Failed, &format!("{first} on n{} exited with status 3", number + 1));
        assert_eq!(world.status().failure.unwrap().stderr, [*first]);
    }
}

#[test]
fn the_evaluator_gets_its_grace_and_cannot_fail_the_job() {
    let mut world = running(&[(Worker, 1), (Evaluator, 1)]);
    assert!(!stops(&world.exit("worker", 0)));
    assert_eq!(world.wait(), 60 * SECOND);
    world.exit("evaluator", 143);
    world.assert_ended(State::Succeeded, "");

    let mut world = running(&[(Worker, 1), (Evaluator, 1)]);
    assert!(!stops(&world.exit("evaluator", 1)));
    world.exit("worker", 0);
    world.assert_ended(State::Succeeded, "");
}

#[test]
fn a_task_that_ignores_the_order_to_stop_loses_its_container() {
    let mut world = running(&[(Worker, 1), (Ps, 1)]);
    world.exit("worker", 0);
    assert_eq!(world.wait(), 20 * SECOND);
    world.assert_ended(State::Succeeded, "");
}

#[test]
fn retries_restart_every_task_and_then_run_out() {
    let mut world = World::new(&[(Worker, 2)], |policy| policy.retries = 1);
    for _ in 0..2 {
        assert_eq!(world.asked, [(Worker, 2)]);
        world.start();
        world.exit("worker:1", 9);
        world.exit("worker:0", 143);
    }
    world.assert_ended(State::Failed, "worker:1 on n4 exited with status 9");
}

#[test]
fn a_checkpoint_and_exit_0_under_preemption_is_no_success_and_costs_no_retry() {
    let mut world = running(&[(Worker, 1)]);
    assert!(stops(&world.send(Event::Preempting(world.container("worker")))));
    assert_eq!(world.held.len(), 1, "it keeps its container while it checkpoints");
    world.exit("worker", 0);
    world.start();
    world.tell("worker", News::Interrupted);
    world.exit("worker", 0);
    world.end("worker", Ending::Preempted);
    world.start();
    world.exit("worker", 0);
    world.assert_ended(State::Succeeded, "");
    assert_eq!(world.status().attempt, 3);
}

#[test]
fn a_failure_that_a_lost_peer_explains_costs_no_retry() {
    let mut world = running(&[(Worker, 2)]);
    world.exit("worker:0", 1);
    world.end("worker:1", Ending::NodeLost);
    assert_eq!((world.status().attempt, world.wanted()), (2, Some(Worker)));
}

#[test]
fn a_node_that_falls_silent_counts_as_lost() {
    let mut world = running(&[(Worker, 1)]);
    world.tell("worker", News::Disconnected);
    world.wait();
    assert_eq!((world.status().attempt, world.held.len()), (2, 0));
}

#[test]
fn interruptions_have_a_cap_of_their_own() {
    let mut world = World::new(&[(Worker, 1)], |_| {});
    for _ in 0..=MAX_INTERRUPTIONS {
        world.start();
        world.end("worker", Ending::Preempted);
    }
    let why = "worker:0 on n51 was preempted, and the job has been interrupted 50 times before";
    world.assert_ended(State::Failed, why);
}

#[test]
fn the_schedulers_reason_replaces_the_signal_that_the_task_saw() {
    let mut world = running(&[(Worker, 1)]);
    world.tell("worker", News::Interrupted);
    world.exit("worker", 143);
    assert!(!world.is_finished);
    world.end("worker", Ending::OverMemory("3 GB of 2 GB".to_owned()));
    world.assert_ended(State::Failed, "worker:0 on n1 went over its memory limit (3 GB of 2 GB)");
    assert_eq!(world.status().failure.unwrap().stderr, ["worker"]);
}

#[test]
fn a_wrapper_that_cannot_run_or_never_calls_fails_the_job() {
    let mut world = World::new(&[(Worker, 1)], |_| {});
    world.grant(Worker);
    world.end("worker", Ending::Exited(126, String::new()));
    world.assert_ended(
        State::Failed,
        "worker:0 on n1 could not start: the yarnfit binary cannot run on that node",
    );

    let mut world = World::new(&[(Worker, 1)], |_| {});
    world.grant(Worker);
    world.wait();
    world.assert_ended(State::Failed, "worker:0 on n1 did not start within 30m");
}

#[test]
fn a_void_grant_is_asked_for_again_within_the_attempt() {
    let mut world = World::new(&[(Worker, 2)], |_| {});
    world.grant(Worker);
    world.grant(Worker);
    world.send(Event::Void(1));
    assert_eq!(world.asked, [(Worker, 1)]);
    assert!(matches!(world.start().pop(), Some(Action::Start(_))));
    assert_eq!((world.status().attempt, world.container("worker:0")), (1, 3));
}

#[test]
fn a_partial_grant_is_given_back_until_the_wait_is_over() {
    let mut world = World::new(&[(Worker, 2)], |policy| policy.wait_timeout = Duration::from_hours(1));
    world.now = 100 * SECOND;
    world.send(Event::Waiting("no node has room".to_owned()));
    world.grant(Worker);
    assert_eq!(world.wait(), 600 * SECOND, "the timeout counts from the first grant");
    assert_eq!((world.held.len(), world.wanted()), (0, None));
    assert!((SECOND..=10 * SECOND).contains(&world.wait()));
    assert_eq!(world.asked, [(Worker, 2)]);
    world.wait();
    assert_eq!(world.now, Duration::from_hours(1));
    world
        .assert_ended(State::Failed, "after 1h it was still waiting for 2 of 2 containers: no node has room");
}

#[test]
fn the_run_timeout_and_a_stop_request_end_the_job_despite_its_retries() {
    let mut world =
        World::new(&[(Worker, 1)], |policy| (policy.retries, policy.run_timeout) = (5, Some(SECOND)));
    world.start();
    world.wait();
    world.exit("worker", 0);
    world.assert_ended(State::Failed, "it ran past its time limit of 1s");

    let mut world = World::new(&[(Worker, 2)], |policy| policy.retries = 5);
    world.start();
    world.exit("worker:0", 1);
    world.send(Event::Stop);
    world.exit("worker:1", 143);
    world.assert_ended(State::Killed, "it was stopped on request");
}

#[test]
fn a_job_that_lands_in_another_queue_asks_for_nothing() {
    let in_queue = |path: &str| World::new(&[(Worker, 1)], |policy| policy.queue = Some(path.to_owned()));
    assert_eq!(in_queue("root.a.test").wanted(), Some(Worker));
    let world = in_queue("root.latest");
    assert_eq!((world.status().state, world.wanted()), (State::Failed, None));
    assert!(
        world
            .status()
            .message
            .unwrap()
            .contains("in the queue test, but its fit was checked for root.latest")
    );
}

#[test]
fn a_job_of_20_000_tasks_runs_to_its_end() {
    let mut world = running(&[(Worker, 20_000)]);
    (0..20_000).for_each(|index| _ = world.exit(&format!("worker:{index}"), 0));
    world.assert_ended(State::Succeeded, "");
}
