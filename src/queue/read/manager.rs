//! The parts of the ResourceManager around the scheduler: its store, its monitors and its own checks.

use super::classes::MONITOR;
use super::keys::Node;
use super::site::trimmed_list;
use super::{Reader, quoted};
use crate::conf::{Conf, Setting};
use crate::diagnostic::{Assumption, Origin};
use crate::queue::Sourced;
use crate::queue::rules::{BAD_STORE, SITE_VALUE};

const PREEMPTION: &str = "yarn.resourcemanager.monitor.capacity.preemption.";

const PREEMPTION_FRACTIONS: [&str; 5] = [
    "total_preemption_per_round",
    "max_ignored_over_capacity",
    "natural_termination_factor",
    "intra-queue-preemption.minimum-threshold",
    "intra-queue-preemption.max-allowable-limit",
];

impl<'a> Reader<'a> {
    pub(super) fn store(&mut self, site: &'a Conf) -> Option<Origin> {
        let store = self.site_setting(site, "yarn.scheduler.configuration.store.class")?;
        match &*store.text {
            "file" => return None,
            "memory" => {}
            "leveldb" | "zk" | "fs" => {
                let needs = format!(
                    "a {} store that is empty or holds this very file: once filled, it wins",
                    store.text
                );
                self.findings.assume(Assumption::new(&*store.property.key, needs));
            }
            other => {
                let help = "write one of file, memory, leveldb, zk, fs, with no white space";
                self.error(
                    &BAD_STORE,
                    &store.origin(),
                    format!("`{}` is not a configuration store", quoted(other)),
                    help,
                );
            }
        }
        Some(store.origin())
    }

    /// Names the site settings that bring in parts of Hadoop that we do not predict.
    pub(super) fn unmodelled(&mut self, site: &'a Conf) {
        let scheduler = self.site_setting(site, "yarn.resourcemanager.scheduler.class");
        if let Some(other) = scheduler.filter(|class| !class.trimmed().ends_with(".CapacityScheduler")) {
            let needs = format!("the CapacityScheduler, though the site names {}", quoted(other.trimmed()));
            self.findings.assume(Assumption::new(&*other.property.key, needs));
        }
        let reservations = self.site_setting(site, "yarn.resourcemanager.reservation-system.enable");
        if let Some(on) = reservations.filter(|setting| setting.boolean() == Some(true)) {
            let needs = "sound reservation-* settings and no reservations: yarnfit reads neither";
            self.findings.assume(Assumption::new(&*on.property.key, needs));
        }
    }

    pub(super) fn attempts_and_heartbeats(&mut self, site: &'a Conf) {
        self.positive(site, "yarn.resourcemanager.am.max-attempts");
        self.positive(site, "yarn.resourcemanager.am.global.max-attempts");
        let expiry = self.site_long(site, "yarn.nm.liveness-monitor.expiry-interval-ms");
        let heartbeat = self.site_long(site, "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms");
        let (expiry, heartbeat) =
            (expiry.unwrap_or(Sourced::default_of(600_000)), heartbeat.unwrap_or(Sourced::default_of(1000)));
        if let Some(origin) = expiry.origin.or(heartbeat.origin).filter(|_| expiry.value < heartbeat.value) {
            let message = format!(
                "nodes expire after {} ms, and report only every {} ms",
                expiry.value, heartbeat.value
            );
            self.error(&SITE_VALUE, &origin, message, "make the expiry interval the longer of the two");
        }
    }

    /// Checks the monitors that `site` turns on, and says whether one preempts. A monitor reads its settings
    /// when it starts, so a refresh does not test those of one that `was_preempting`.
    pub(super) fn monitors(&mut self, site: &'a Conf, was_preempting: bool) -> bool {
        let switch = self.site_setting(site, "yarn.resourcemanager.scheduler.monitor.enable");
        if switch.and_then(|switch| switch.boolean()) != Some(true) {
            return false;
        }
        let preempts = match self.site_setting(site, "yarn.resourcemanager.scheduler.monitor.policies") {
            Some(list) => {
                trimmed_list(&list).into_iter().for_each(|class| self.choice(&list, class, &MONITOR));
                list.text.contains(MONITOR.classes[0])
            }
            // A refresh does not load Hadoop's defaults.
            None => self.running.is_none() || was_preempting,
        };
        if preempts && !was_preempting {
            self.preemption();
        }
        preempts
    }

    fn preemption(&mut self) {
        let key = |name: &str| format!("{PREEMPTION}{name}");
        self.positive(self.conf, &key("monitoring_interval"));
        for name in
            ["max_wait_before_kill", "preemption-to-balance-queue-after-satisfied.max-wait-before-kill"]
        {
            self.site_long(self.conf, &key(name));
        }
        for name in PREEMPTION_FRACTIONS {
            self.site_setting(self.conf, &key(name)).map(|fraction| self.typed(&fraction, Setting::float));
        }
        let order = self.site_setting(self.conf, &key("intra-queue-preemption.preemption-order-policy"));
        if let Some(order) =
            order.filter(|order| !matches!(&*order.text.to_uppercase(), "USERLIMIT_FIRST" | "PRIORITY_FIRST"))
        {
            let message = format!("`{}` is not an order of preemption", quoted(&order.text));
            self.error(&SITE_VALUE, &order.origin(), message, "write userlimit_first or priority_first");
        }
        let by_priority =
            &[self.keys.under(Node::TOP, "ordering-policy.priority-utilization.underutilized-preemption")];
        if self.is_on(by_priority, "enabled") {
            self.number(by_priority, "reserved-container-delay-ms", Setting::long);
        }
    }

    fn positive(&mut self, conf: &'a Conf, key: &str) {
        if let Some(Sourced { value: value @ ..=0, origin: Some(origin) }) = self.site_long(conf, key) {
            self.error(
                &SITE_VALUE,
                &origin,
                format!("{key} is {value}, and must be above 0"),
                "raise it, or remove the key",
            );
        }
    }
}
