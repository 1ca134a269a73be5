//! A snapshot, with or without settings of its own, through to the answer for a job.
#![no_main]

use yarnfit::diagnostic::Source;
use yarnfit::job::{Job, Role, RoleSpec};
use yarnfit::load::snapshot::Snapshot;
use yarnfit::queue::Scheduler;
use yarnfit_fuzz::{EXAMPLE, plan, render, version_for};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let snapshot = match Snapshot::parse(&Source::new("input", text)) {
        Ok(snapshot) => snapshot,
        Err(diagnostics) => return render(&diagnostics),
    };
    let files =
        snapshot.settings.as_ref().map_or_else(|| EXAMPLE.clone(), |settings| settings.files("input"));
    let (scheduler, findings) = Scheduler::start(&files, version_for(text.as_bytes()));
    if !findings.has_errors() {
        let role = |instances| RoleSpec { instances, ..RoleSpec::default() };
        let roles = [(Role::Worker, role(4)), (Role::Ps, role(1))].into();
        let queue = scheduler.queues.last().map(|queue| queue.path.clone()).unwrap_or_default();
        plan(&scheduler, &snapshot.into_cluster(), &Job { queue, roles, ..Job::default() });
    }
});
