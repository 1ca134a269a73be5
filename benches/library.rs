//! The same questions as in `commands`, through the library: no process, no files, no rendering.
#![allow(missing_docs)]

#[path = "common/inputs.rs"]
pub mod inputs;

use std::fs;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use yarnfit::conf::{ConfSet, Document, NoFiles};
use yarnfit::coordinator::{Action, Container, Coordinator, Event, News, Policy};
use yarnfit::diff::Changes;
use yarnfit::fit::{fit, fit_everywhere};
use yarnfit::job::{Job, Plan, Role};
use yarnfit::queue::{Scheduler, User};
use yarnfit::remedy::remedies;
use yarnfit::version::Version;
use yarnfit::{lint, load};

use inputs::{Queues, SMALL_JOB, USER, large_jobs};

const VERSION: Version = Version::V3_4;

criterion_main!(benches);
criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).measurement_time(Duration::from_secs(2));
    targets = validate, small, many_nodes, many_queues, barrier
}

/// From the bytes of the scheduler file to the findings.
fn validate(criterion: &mut Criterion) {
    for count in [30, 1_000, 10_000] {
        for (state, queues) in [("sound", Queues::new(count)), ("broken", Queues::new(count).broken())] {
            let files = conf(&queues);
            let bytes = files.scheduler.source.text().as_bytes();
            criterion.bench_function(&format!("validate/{count} {state} queues"), |bencher| {
                bencher.iter(|| {
                    let scheduler = Document::from_xml("capacity-scheduler.xml", bytes, &NoFiles).into();
                    lint::validate(&ConfSet { scheduler, ..files.clone() }, VERSION, None)
                });
            });
        }
    }
}

fn small(criterion: &mut Criterion) {
    let queues = Queues::new(30);
    let (scheduler, cluster, job, user) = (start(&queues), queues.busy_cluster(20), job(SMALL_JOB), user());
    criterion.bench_function("limits/30 queues", |bencher| bencher.iter(|| scheduler.limits(&cluster)));
    criterion.bench_function("fit/30 queues", |bencher| {
        bencher.iter(|| fit(&scheduler, Some(&cluster), &job, &user))
    });
}

fn many_nodes(criterion: &mut Criterion) {
    let queues = Queues::new(30);
    let (scheduler, cluster, user) = (start(&queues), queues.busy_cluster(5_000), user());
    for (name, text) in large_jobs() {
        let (job, cluster) = (job(&text), Some(&cluster));
        criterion.bench_function(&format!("fit and remedies/5000 nodes, {name}"), |bencher| {
            bencher
                .iter(|| remedies(&scheduler, cluster, &job, &user, &fit(&scheduler, cluster, &job, &user)));
        });
    }
}

fn many_queues(criterion: &mut Criterion) {
    let queues = Queues::new(1_000);
    let (old, cluster, job, user) = (start(&queues), queues.busy_cluster(500), job(SMALL_JOB), user());
    let new = start(&queues.rebalanced());
    criterion.bench_function("fit everywhere/1000 queues", |bencher| {
        bencher.iter(|| fit_everywhere(&old, Some(&cluster), &job, &user));
    });
    criterion.bench_function("diff/1000 queues", |bencher| {
        bencher.iter(|| Changes::between(&old, &new, Some(&cluster)))
    });
}

/// Every event from the first grant to the cluster spec.
fn barrier(criterion: &mut Criterion) {
    const TASKS: u32 = 2_000;
    let job = job(&format!("[worker]\ninstances = {TASKS}"));
    let plan = Plan::unordered(&job);
    let gather = || {
        let mut coordinator = Coordinator::new(&plan, Policy::new(&job.options), 0);
        let mut tell = |event| coordinator.handle(Duration::ZERO, event);
        tell(Event::Landed(job.queue.clone()));
        let grant = |id: u32| {
            let (name, logs) = Default::default();
            Event::Granted(Container {
                id: id.into(),
                role: Role::Worker,
                host: format!("node{id}"),
                name,
                logs,
            })
        };
        let launches: Vec<_> = (0..TASKS).map(grant).flat_map(&mut tell).collect();
        let ready = |action| match action {
            Action::Launch { attempt, task, .. } => {
                Some(Event::Task { attempt, task, news: News::Ready { port: 2222, tensorboard: None } })
            }
            _ => None,
        };
        assert!(
            launches
                .into_iter()
                .filter_map(ready)
                .flat_map(tell)
                .any(|action| matches!(action, Action::Start(_)))
        );
    };
    criterion.bench_function("coordinator/2000 tasks", |bencher| bencher.iter(gather));
}

fn conf(queues: &Queues) -> ConfSet {
    load::conf::read(&queues.write(tempfile::tempdir().unwrap().path())).unwrap().files
}

fn start(queues: &Queues) -> Scheduler {
    let (scheduler, findings) = Scheduler::start(&conf(queues), VERSION);
    assert!(!findings.has_errors(), "{findings:?}");
    scheduler
}

fn job(toml: &str) -> Job {
    let file = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    fs::write(&file, toml).unwrap();
    load::job::read(file.path()).unwrap().job
}

fn user() -> User {
    User { name: USER.to_owned(), groups: Vec::new() }
}
