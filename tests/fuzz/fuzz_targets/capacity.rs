//! A capacity value: the grammar, and what each version and mode makes of it.
#![no_main]

use yarnfit::conf::PREFIX;
use yarnfit::queue::Scheduler;
use yarnfit::queue::capacity::{Capacity, parse};
use yarnfit_fuzz::{EXAMPLE, render, small_cluster, version_for};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ranges = match parse(text) {
        Ok(Capacity::Uniform(quantity)) => vec![quantity.range],
        Ok(Capacity::Vector(items)) => {
            items.into_iter().flat_map(|item| [item.name_range, item.quantity.range]).collect()
        }
        Err(error) => vec![error.range],
    };
    assert!(ranges.into_iter().all(|range| text.get(range).is_some()), "a place outside the text");

    for legacy in ["true", "false"] {
        let settings = [
            ("legacy-queue-mode.enabled", legacy),
            ("root.test.capacity", text),
            ("root.test.maximum-capacity", text),
        ];
        let files = EXAMPLE.with("input", settings.map(|(key, value)| (format!("{PREFIX}{key}"), value)));
        let (scheduler, findings) = Scheduler::start(&files, version_for(text.as_bytes()));
        scheduler.limits(&small_cluster());
        render(&findings.diagnostics);
    }
});
