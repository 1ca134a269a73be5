//! Real Hadoop daemons on loopback, through `tests/hadoop/cluster`.
//!
//! A start takes tens of seconds, so tests share clusters: [`PLAIN`] serves most. A cluster lives as long
//! as a pipe from this process is open, so it stops however the tests end.
#![allow(missing_docs)]

mod cluster;
mod jobs;

use std::ops::Deref;
use std::path::Path;
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub use cluster::Cluster;
pub use jobs::Gate;

pub use crate::common::{Running, eventually, wait_until};

/// Hadoop 3.4 with HDFS and Hadoop's default heartbeats. Applications survive a ResourceManager restart.
pub static PLAIN: Shared = Shared::new("plain", &["--recovery"]);
/// Hadoop 3.3 with HDFS.
pub static OLDEST: Shared = Shared::new("oldest", &["--hadoop", "3.3"]);
/// Hadoop 3.5 with HDFS.
pub static NEWEST: Shared = Shared::new("newest", &["--hadoop", "3.5"]);
/// Hadoop 3.4 with HDFS, two ResourceManagers, Kerberos and encrypted RPC.
pub static SECURE: Shared =
    Shared::new("secure", &["--ha", "--kerberos", "--set", "hadoop.rpc.protection=privacy"]);

/// Hadoop 3.4 with no HDFS, with a log server and node labels. It is quick to give up on a node, to change
/// its keys and to preempt.
pub static HASTY: Shared = Shared::new(
    "hasty",
    &[
        "--no-hdfs",
        "--recovery",
        "--log-server",
        "--set=yarn.nm.liveness-monitor.expiry-interval-ms=10000",
        "--set=yarn.am.liveness-monitor.expiry-interval-ms=12000",
        "--set=yarn.resourcemanager.nm-tokens.master-key-rolling-interval-secs=31",
        "--set=yarn.resourcemanager.am-rm-tokens.master-key-rolling-interval-secs=37",
        "--set=yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=2000",
        "--set=yarn.resourcemanager.scheduler.monitor.enable=true",
        "--set=yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval=1000",
        "--set=yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round=1",
        "--set=yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor=1",
        "--set=yarn.node-labels.enabled=true",
        "--set=yarn.node-labels.fs-store.root-dir=file://${hadoop.tmp.dir}/labels",
        "--set=yarn.scheduler.capacity.root.accessible-node-labels.fast.capacity=100",
        "--set=yarn.scheduler.capacity.root.default.accessible-node-labels.fast.capacity=100",
    ],
);

/// What every shared cluster has: two nodes of 32 GiB, 32 vcores and 4 GPUs, and the queues `default`,
/// `test` and `small` of the file beside this one.
const COMMON: &[&str] = &[
    "--node-memory=32768",
    "--node-vcores=32",
    "--node-gpus=4",
    concat!("--scheduler=", env!("CARGO_MANIFEST_DIR"), "/tests/hadoop/daemons/capacity-scheduler.xml"),
    "--set=yarn.cluster.max-application-priority=10",
];

/// A cluster that starts when it is first used, and stops with the test process.
///
/// With `YARNFIT_TEST_CLUSTERS=DIR` it is kept in `DIR/<name>` instead, and left running for the next run.
pub struct Shared {
    name: &'static str,
    options: &'static [&'static str],
    cluster: OnceLock<RwLock<Cluster>>,
}

impl Shared {
    /// `options` are those of `cluster start`, beyond the common ones.
    pub const fn new(name: &'static str, options: &'static [&'static str]) -> Self {
        Self { name, options, cluster: OnceLock::new() }
    }

    /// The cluster, while other tests use it too.
    pub fn share(&self) -> RwLockReadGuard<'_, Cluster> {
        self.started().read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The cluster with no other test on it: to count what is there, or to restart a daemon.
    pub fn alone(&self) -> Alone<'_> {
        Alone(self.started().write().unwrap_or_else(PoisonError::into_inner))
    }

    fn started(&self) -> &RwLock<Cluster> {
        self.cluster.get_or_init(|| {
            let options = [COMMON, self.options].concat();
            RwLock::new(match std::env::var_os("YARNFIT_TEST_CLUSTERS") {
                Some(kept) => Cluster::kept(&Path::new(&kept).join(self.name), &options),
                None => Cluster::start(&options),
            })
        })
    }
}

/// A shared cluster that one test has to itself. Daemons that the test killed are started again after it.
pub struct Alone<'a>(RwLockWriteGuard<'a, Cluster>);

impl Deref for Alone<'_> {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.0
    }
}

impl Drop for Alone<'_> {
    fn drop(&mut self) {
        self.0.revive();
    }
}
