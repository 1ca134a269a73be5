//! Scheduler settings in any shape: started, refreshed to, linted, rendered, asked about a job, and edited.
#![no_main]

use std::sync::LazyLock;

use yarnfit::conf::{ConfSet, Files, PREFIX, Referenced, View, edit};
use yarnfit::job::Job;
use yarnfit::lint;
use yarnfit::queue::Scheduler;
use yarnfit::version::Version;
use yarnfit_fuzz::{EXAMPLE, plan, render, small_cluster, version_for};

static RUNNING: LazyLock<Scheduler> = LazyLock::new(|| Scheduler::start(&EXAMPLE, Version::V3_4).0);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = ConfSet::read("input", bytes, &Itself(bytes));
    // Half of the inputs have no site files, so that site settings are unknown.
    if bytes.len().is_multiple_of(2) {
        files.yarn_site.clone_from(&EXAMPLE.yarn_site);
        files.resource_types.clone_from(&EXAMPLE.resource_types);
    }
    let (version, cluster) = (version_for(bytes), small_cluster());
    let findings = lint::validate(&files, version, Some(&cluster));
    render(&findings.diagnostics);
    lint::validate_refresh(&RUNNING, &files, Some(&cluster));
    if !findings.has_errors() {
        plan(&Scheduler::start(&files, version).0, &cluster, &Job::default());
    }
    check_edit(&files, bytes);
});

/// Changes the first setting, removes the last and adds one. An edit may be refused, but never wrong.
fn check_edit(files: &ConfSet, bytes: &[u8]) {
    let (added, value) = (format!("{PREFIX}root.added.capacity"), "<é & ]]>");
    let properties = &files.scheduler.properties;
    let mut edits = edit::Edits::new();
    edits.extend(properties.first().map(|property| (property.key.to_string(), Some("1".to_owned()))));
    edits.extend(properties.last().map(|property| (property.key.to_string(), None)));
    edits.insert(added.clone(), Some(value.to_owned()));
    if let Ok((edited, _)) = edit::apply(files, bytes, &edits) {
        let conf = ConfSet::read("input", &edited, &*files.files).view(View::Start);
        assert_eq!(conf.property(&added).and_then(|property| property.value.as_deref()), Some(value));
    }
}

/// A conf directory in which `queues.xml` is the input again, so that includes nest and loop.
#[derive(Debug)]
struct Itself<'a>(&'a [u8]);

impl Files for Itself<'_> {
    fn read(&self, reference: &str) -> Referenced {
        match reference {
            "queues.xml" => Referenced::Found { name: reference.to_owned(), bytes: self.0.to_vec() },
            _ if reference.contains('/') => Referenced::Elsewhere,
            _ => Referenced::Missing,
        }
    }
}
