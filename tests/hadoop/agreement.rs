//! Fresh cases, put to real Hadoop and to us. `docs/agreement.md` has the method.

#[path = "../common/cases/mod.rs"]
mod cases;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use yarnfit::conf::PREFIX;
use yarnfit::fit::fit;
use yarnfit::queue::Scheduler;
use yarnfit::remedy::{Change, Remedy, remedies};

use cases::{Body, Case, Outcome, Tally};

static JOBS: LazyLock<Vec<Case>> = LazyLock::new(|| draw("jobs", number("YARNFIT_JOBS", 150)));

#[test]
#[ignore = "needs a JDK and Maven"]
fn configurations_get_hadoops_verdict_and_figures() {
    Tally::of(&draw("config", number("YARNFIT_CONFIGS", 600))).assert_agrees();
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn jobs_get_hadoops_outcome() {
    Tally::of(&JOBS).assert_agrees();
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn remedies_make_jobs_fit_on_hadoop() {
    let count = number("YARNFIT_REMEDIES", 45);
    let questions: Vec<_> = JOBS.iter().flat_map(remedied).collect();
    assert!(
        questions.len() >= count,
        "these jobs have only {} remedies: raise YARNFIT_JOBS",
        questions.len()
    );
    // The jobs come by version, so the first few would all be of one.
    let spread = (0..count).map(|index| &questions[index * questions.len() / count]);
    let lines: Vec<_> = spread.map(|case| serde_json::to_string(case).unwrap()).collect();
    fs::write(kept("remedies-asked"), lines.join("\n")).unwrap();

    let answered =
        answers(generate(["record"]).stdin(File::open(kept("remedies-asked")).unwrap()), "remedies");
    let completes = |case: &&Case| case.hadoop.values().any(|answer| answer.outcome == Some(Outcome::Always));
    let untrue: Vec<_> = answered.iter().filter(|case| !completes(case)).map(|case| &case.id).collect();
    assert!(untrue.is_empty(), "these remedies did not work: {untrue:#?}");
    assert_eq!(answered.len(), count);
    Tally::of(&answered).assert_agrees();
}

/// The case on an idle cluster, once for each remedy that we offer, with that remedy applied.
fn remedied(case: &Case) -> Vec<Case> {
    let idle = Case { running: Vec::new(), ..case.clone() };
    let (&version, _) = case.hadoop.first_key_value().unwrap();
    let (scheduler, _) = Scheduler::start(&case.files.load(tempfile::tempdir().unwrap().path()), version);
    let submission = case.job.as_ref().unwrap();
    let (cluster, job, user) = (idle.cluster(), submission.job(), submission.user());
    let answer = fit(&scheduler, Some(&cluster), &job, &user);
    let offered = remedies(&scheduler, Some(&cluster), &job, &user, &answer);
    let apply = |remedy: &Remedy| Case {
        id: format!("{} {}", case.id, remedy.message),
        ..changed(idle.clone(), &remedy.change)
    };
    offered.iter().map(apply).collect()
}

fn changed(mut case: Case, change: &Change) -> Case {
    let submission = case.job.as_mut().unwrap();
    let job = change.applied_to(&submission.job());
    submission.queue = job.queue;
    submission.am.resources = job.am.size;
    submission.roles.retain(|role, _| job.roles.contains_key(role));
    for (role, containers) in &mut submission.roles {
        containers.instances = job.roles[role].instances;
        containers.resources = job.roles[role].request.size.clone();
        containers.label = job.roles[role].request.label.clone();
    }
    for (key, value) in change.settings() {
        let file = if key.starts_with(PREFIX) { "capacity-scheduler.xml" } else { "yarn-site.xml" };
        let Some(Body::Pairs(pairs)) = case.files.0.get_mut(file) else { panic!("{file} is not a list") };
        pairs.push((key.to_owned(), value.to_owned()));
    }
    case
}

fn draw(kind: &str, count: usize) -> Vec<Case> {
    let seed = number("YARNFIT_SEED", 1);
    answers(&mut generate([kind, &format!("--seed={seed}"), &format!("--count={count}")]), kind)
}

fn generate<const N: usize>(args: [&str; N]) -> Command {
    let mut command = Command::new("python3");
    command.args(["-B", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hadoop/generate")]).args(args);
    command
}

fn answers(command: &mut Command, name: &str) -> Vec<Case> {
    let file = kept(name);
    assert!(command.stdout(File::create(&file).unwrap()).status().unwrap().success(), "{command:?}");
    println!("The cases are in {}", file.display());
    Case::all_in(&fs::read_to_string(file).unwrap())
}

/// A file that outlasts the test, so that a disagreement can be replayed and recorded.
fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.jsonl"))
}

fn number(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}
