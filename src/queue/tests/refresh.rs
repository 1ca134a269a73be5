use super::*;
use crate::cluster::Usage;

const ONLY_A: &str = "root.queues=a; root.a.capacity=100;";

fn refreshed(old: &str, new: &str, cluster: &Cluster) -> (Scheduler, Vec<Diagnostic>) {
    let (scheduler, findings) = started(&with_site(old, "")).refresh(&with_site(new, ""), cluster);
    (scheduler, errors(findings))
}

#[test]
fn removing_a_running_branch_gives_one_error_with_the_steps() {
    let old = format!("{HALVES}root.b.queues=x; root.b.x.capacity=100");
    let (_, errors) = refreshed(&old, ONLY_A, &cluster());
    assert_eq!(blame(&errors), ["not-stopped root.queues"]);
    let help = errors[0].help.as_deref().unwrap();
    assert!(help.starts_with("first refresh with root.b.state = STOPPED"));
}

#[test]
fn errors_of_the_file_and_of_the_change_come_together() {
    let (_, errors) = refreshed(HALVES, "root.queues=a; root.a.capacity=50", &cluster());
    assert_eq!(blame(&errors), ["children-sum root.a.capacity", "not-stopped root.queues"]);
}

#[test]
fn a_stopped_queue_with_applications_cannot_be_removed_yet() {
    let old = format!("{HALVES}root.b.state=STOPPED");
    assert!(refreshed(&old, ONLY_A, &cluster()).1.is_empty());
    let usage = Some(vec![Usage { queue: "root.b".into(), applications: 1, ..Usage::default() }]);
    let (_, errors) = refreshed(&old, ONLY_A, &Cluster { usage, ..cluster() });
    assert_eq!(errors[0].message, "root.b is removed while it is still draining");
}

#[test]
fn a_stopped_queue_stays_stopped_until_the_file_starts_it() {
    let is_running = |new: &str| {
        let (scheduler, _) = refreshed(&format!("{HALVES}root.b.state=STOPPED"), new, &cluster());
        scheduler[scheduler.find("b").unwrap()].running.value
    };
    assert!(!is_running(HALVES));
    assert!(is_running(&format!("{HALVES}root.b.state=RUNNING")));
}

#[test]
fn a_created_queue_outlives_a_refresh_and_keeps_out_percent_siblings() {
    let settings = "root.queues=a; root.a.capacity=100; root.a.auto-queue-creation-v2.enabled=true;";
    let running = started(&with_site(settings, "")).with_created(&["root.a.bob"]).unwrap();
    assert!(!running.refresh(&with_site(settings, ""), &cluster()).1.has_errors());
    let listed = with_site(&format!("{settings}root.a.queues=x; root.a.x.capacity=100"), "");
    assert_eq!(errors(running.refresh(&listed, &cluster()).1)[0].rule.name, "mixed-capacities");
}
