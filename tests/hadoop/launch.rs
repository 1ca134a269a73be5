//! Launches on real daemons.

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_shared_cluster_has_two_nodes() {
    assert_eq!(crate::daemons::PLAIN.share().rest("metrics")["clusterMetrics"]["activeNodes"], 2);
}
