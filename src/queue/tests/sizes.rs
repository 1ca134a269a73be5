use super::*;
use crate::cluster::ReportedLimit;
use crate::queue::Taken;

#[test]
fn a_vector_with_units_and_gpus_is_the_same_in_both_modes() {
    for legacy in [true, false] {
        let scheduler = started(&with_gpus(&format!(
            "legacy-queue-mode.enabled={legacy}; root.queues=test;
             root.test.capacity=[memory-mb=12Gi, vcores=6, yarn.io/gpu=10]"
        )));
        assert_eq!(limits_on(&scheduler, "test", &cluster()), [[12288, 6, 10], [102400, 100, 10]]);
    }
}

#[test]
fn a_registered_gpu_that_is_left_out_is_not_guaranteed_and_in_legacy_mode_not_allowed() {
    for (legacy, most_gpus) in [(true, 0), (false, 10)] {
        let scheduler = started(&with_gpus(&format!(
            "legacy-queue-mode.enabled={legacy}; root.queues=test;
             root.test.capacity=[memory=4Gi,vcores=4]; root.test.maximum-capacity=[memory=8Gi,vcores=8]"
        )));
        assert_eq!(limits_on(&scheduler, "test", &cluster()), [[4096, 4, 0], [8192, 8, most_gpus]]);
    }
}

#[test]
fn what_is_taken_depends_on_the_mode() {
    let taken = |legacy, capacity| {
        let settings = format!(
            "legacy-queue-mode.enabled={legacy}; root.queues=a; root.allow-zero-capacity-sum=true; root.a.capacity={capacity}"
        );
        let scheduler = started(&with_site(&settings, ""));
        let id = scheduler.find("a").unwrap();
        let (capacity, maximum) = scheduler.taken(id, &scheduler[id].capacities[0]);
        assert_eq!(maximum, Taken::Nothing);
        capacity.to_string()
    };
    assert_eq!(
        [taken(true, "[memory=12GB,vcores=4]"), taken(false, "[memory=12GB,vcores=4]")],
        ["[0, 0]", "[12, 4]"]
    );
    assert_eq!(
        [taken(true, "[memory=50%,vcores=2w]"), taken(false, "[memory=50%,vcores=2w]")],
        ["nothing", "[50%, 2w]"]
    );
    assert_eq!([taken(true, "1e2"), taken(false, "1e2")], ["100%", "nothing"]);
}

#[test]
fn with_no_cluster_shares_multiply_down_and_amounts_stay() {
    let scheduler = started(&with_site(
        "legacy-queue-mode.enabled=false; root.queues=a,b; root.a.capacity=[memory=4Gi,vcores=4];
         root.b.capacity=50; root.b.queues=x,y; root.b.x.capacity=1w; root.b.y.capacity=3w",
        "",
    ));
    let configured = scheduler.configured();
    let of = |name| &configured[0].1[scheduler.find(name).unwrap().0];
    assert_eq!((of("a").min.as_deref(), of("a").max.as_deref()), (Some(&[4096, 4][..]), None));
    assert_eq!(of("y").min, None);
    approx::assert_abs_diff_eq!(of("y").share, 0.375, epsilon = 1e-6);
}

#[test]
fn a_reported_limit_replaces_the_computed_one() {
    let (min, max) = (Amounts::new(25600, 25), Amounts::new(51200, 50));
    let reported = vec![ReportedLimit { path: "root.a".into(), partition: String::new(), min, max }];
    let (scheduler, cluster) = (started(&with_site(HALVES, "")), Cluster { reported, ..cluster() });
    assert_eq!(limits_on(&scheduler, "a", &cluster), [[25600, 25], [51200, 50]]);
    assert_eq!(scheduler.limits(&cluster).of(scheduler.find("a").unwrap(), 0).share, 0.25);
}

#[test]
fn a_short_name_finds_a_queue_only_if_it_is_the_only_one() {
    let scheduler = started(&with_site(&format!("{HALVES}root.b.queues=a; root.b.a.capacity=100"), ""));
    assert_eq!((scheduler.find("a"), scheduler.is_ambiguous("a"), scheduler.find("b.a")), (None, true, None));
    assert_eq!(scheduler[scheduler.find("b").unwrap()].path, "root.b");
}
