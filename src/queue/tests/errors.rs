use super::*;
use crate::queue::{MAX_DEPTH, MAX_PATH_BYTES, MAX_QUEUES};

fn check(settings: &str) -> Vec<Diagnostic> {
    errors_of(&with_site(settings, ""), Version::V3_4)
}

#[test]
fn a_wrong_sum_points_at_every_child_and_gives_a_value_that_mends_it() {
    let [error] = &check("root.queues=default,test; root.default.capacity=60; root.test.capacity=50")[..]
    else {
        panic!("one error")
    };
    assert_eq!(error.message, "the children of root add up to 110%, not 100%");
    assert_eq!(error.help.as_deref(), Some("take 10 away, for example root.test = 40"));
    assert_eq!(error.place.as_ref().unwrap().span.text(), "50");
    assert_eq!((error.related[0].span.text(), &*error.related[0].text), ("60", "root.default"));
}

#[test]
fn independent_mistakes_are_all_reported() {
    let errors = check(
        "root.queues=a,b; root.a.capacity=50; root.b.capacity=40; root.a.state=PAUSED;
         root.b.ordering-policy=fiar; root.b.maximum-allocation-mb=9000; maximum-applications=many",
    );
    assert_eq!(
        blame(&errors),
        [
            "bad-state root.a.state",
            "allocation-above-cluster root.b.maximum-allocation-mb",
            "unknown-class root.b.ordering-policy",
            "bad-number maximum-applications",
            "children-sum root.b.capacity",
        ]
    );
}

#[test]
fn one_mistake_gives_one_error() {
    let tree = "root.queues=a,b,c; root.a.capacity=50; root.b.capacity=25; root.c.capacity=25;
                root.c.queues=x,y; root.c.x.capacity=50; root.c.y.capacity=50;";
    for (mistake, error) in [
        ("root.c.capacity=25%", "bad-capacity root.c.capacity"),
        ("root.c.capacity=250", "capacity-range root.c.capacity"),
        ("root.c.capacity=0", "children-sum root.c.capacity"),
        ("root.queues=a,b,c,\n", "bad-queue-name root.queues"),
        ("root.c.x.capacity=[memory=1024]", "mixed-capacities root.c.x.capacity"),
        ("root.user-settings.bob.weight=2", "user-weight root.user-settings.bob.weight"),
        (
            "root.c.default-node-label-expression=gpu; root.c.accessible-node-labels=ssd",
            "label-access root.c.default-node-label-expression",
        ),
        ("root.c.x.state=RUNNING; root.c.y.state=RUNNING; root.c.state=STOPPED", "bad-state root.c.x.state"),
        ("maximum-am-resource-percent=10%", "bad-number maximum-am-resource-percent"),
    ] {
        assert_eq!(blame(&check(&format!("{tree}{mistake}"))), [error], "{mistake}");
    }
    let older = errors_of(&with_site(&format!("{tree}root.c.maximum-capacity=10"), ""), Version::V3_3);
    assert_eq!(blame(&older), ["above-maximum root.c.maximum-capacity"]);
}

#[test]
fn an_unreadable_capacity_is_marked_in_place_and_its_fix_is_accepted() {
    for (written, marked, fixed) in [
        ("[memory=1.5Gi,vcores=4]", "1.5Gi", "[memory=1536,vcores=4]"),
        ("[memory= 4Gi,vcores=4]", " 4Gi", "[memory=4Gi,vcores=4]"),
        ("100%", "100%", "100"),
        ("3W", "3W", "3w"),
    ] {
        let errors = check(&format!("root.queues=a; root.a.capacity={written}"));
        assert_eq!(errors[0].place.as_ref().unwrap().span.text(), marked);
        assert!(errors[0].help.as_ref().unwrap().starts_with(&format!("write {fixed}")), "{errors:?}");
        started(&with_site(&format!("root.queues=a; root.a.capacity={fixed}"), ""));
    }
}

#[test]
fn what_only_the_resource_managers_machine_knows_is_assumed() {
    let files = with_site(
        &format!("{HALVES}root.a.capacity=${{env.SHARE}}; root.b.ordering-policy=com.example.Policy"),
        "",
    );
    let (_, findings) = Scheduler::start(&files, Version::V3_4);
    assert!(!findings.has_errors(), "{findings:?}");
    assert_eq!(findings.assumptions.len(), 2, "{findings:?}");
}

#[test]
fn a_tree_past_a_limit_is_refused_and_not_built() {
    let deep: String = (0..=MAX_DEPTH).map(|depth| format!("root{}.queues=q;", ".q".repeat(depth))).collect();
    let wide = format!("root.queues={}", "q,".repeat(MAX_QUEUES));
    let long = format!("root.queues={}", "q".repeat(MAX_PATH_BYTES));
    for settings in [deep, wide, long] {
        let (scheduler, findings) = Scheduler::start(&with_site(&settings, ""), Version::V3_4);
        assert_eq!(
            errors(findings).iter().map(|error| error.rule.name).collect::<Vec<_>>(),
            ["tree-too-large"]
        );
        assert_eq!(scheduler.queues.len(), 1);
    }
}

#[test]
fn names_listed_twice_at_every_level_make_one_queue_each() {
    let level = |depth| format!("root{0}.queues=q,q; root{0}.q.capacity=50;", ".q".repeat(depth));
    let scheduler = started(&with_site(&(0..60).map(level).collect::<String>(), ""));
    assert_eq!(scheduler.queues.len(), 61);
}
