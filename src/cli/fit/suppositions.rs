//! Asks every scheduler that the one in question might be: each Hadoop version if that is not known, and
//! each calculator if a live ResourceManager did not tell. There is an answer only where they agree.

use crate::cli::args::cluster::Situation;
use crate::cluster::Cluster;
use crate::conf::PREFIX;
use crate::diagnostic::{Assumption, Diagnostic, Findings, count};
use crate::fit::{self, Answer, Limit, Reason, Verdict};
use crate::job::Job;
use crate::queue::{Scheduler, User};
use crate::remedy::{self, Remedy};
use crate::report::fit::{Report, Survey};
use crate::resource::Calculator;
use crate::version::Version;

pub struct Suppositions {
    /// The one whose answer is printed.
    main: Supposition,
    others: Vec<Supposition>,
    cluster: Option<Cluster>,
    assumed: Findings,
    /// The scheduler file, unless the settings are a ResourceManager's own.
    conf: Option<String>,
}

struct Supposition {
    name: String,
    scheduler: Scheduler,
    /// Why no ResourceManager would start so.
    errors: Vec<Diagnostic>,
    assumptions: Vec<Assumption>,
}

impl Suppositions {
    pub fn of(situation: Situation) -> Self {
        let Situation { files, running, calculator_unknown, version, cluster, assumptions } = situation;
        let suppose = |version: Version, calculator: Option<Calculator>| {
            let chosen = calculator.map(|calculator| {
                files.with(
                    "a supposed calculator",
                    [(format!("{PREFIX}resource-calculator"), calculator.class())],
                )
            });
            let (scheduler, Findings { mut diagnostics, assumptions, .. }) =
                Scheduler::start(chosen.as_ref().unwrap_or(&files), version);
            diagnostics.retain(|diagnostic| diagnostic.is_error() && !running);
            let name = match calculator {
                None => format!("on Hadoop {version}"),
                Some(calculator) => {
                    format!("with the {}", calculator.class().rsplit('.').next().unwrap_or_default())
                }
            };
            Supposition { name, scheduler, errors: diagnostics, assumptions }
        };
        let [older @ .., newest] = Version::ALL;
        let (main, others) = match (version, calculator_unknown) {
            (_, true) => {
                let version = version.unwrap_or(newest);
                (
                    suppose(version, Some(Calculator::Dominant)),
                    vec![suppose(version, Some(Calculator::Memory))],
                )
            }
            (Some(version), false) => (suppose(version, None), Vec::new()),
            (None, false) => (suppose(newest, None), older.map(|version| suppose(version, None)).into()),
        };
        let mut assumed = Findings::default();
        assumptions.iter().chain(&main.assumptions).for_each(|assumption| assumed.assume(assumption.clone()));
        let conf = (!running).then(|| files.scheduler.source.name().to_owned());
        Self { main, others, cluster, assumed, conf }
    }

    /// Whether the user's groups can change the answer.
    pub fn read_groups(&self, job: &Job) -> bool {
        self.all()
            .any(|it| it.scheduler.global.acls_enabled || it.scheduler.placement.reads_groups(&job.queue))
    }

    pub fn assume(&mut self, assumption: Assumption) {
        self.assumed.assume(assumption);
    }

    pub fn report(&self, job: &Job, user: &User) -> Report {
        let (main, cluster) = (&self.main, self.cluster.as_ref());
        let others = self.others.iter().map(|other| other.answer(cluster, job, user)).collect();
        let answer = self.agreed(job, user, main.answer(cluster, job, user), others);
        let mut remedies = Vec::new();
        if main.errors.is_empty() {
            remedies = remedy::remedies(&main.scheduler, cluster, job, user, &answer);
            remedies.retain(|remedy| {
                self.others.iter().all(|other| other.is_helped_by(remedy, cluster, job, user))
            });
        }
        let errors =
            self.all().map(|it| &it.errors).find(|errors| !errors.is_empty()).cloned().unwrap_or_default();
        Report {
            job: job.name.clone(),
            version: main.scheduler.version,
            answer,
            remedies,
            errors,
            conf: self.conf.clone(),
        }
    }

    /// `None` if the settings are refused under any supposition.
    pub fn survey(&self, job: &Job, user: &User) -> Option<Survey> {
        if self.all().any(|it| !it.errors.is_empty()) {
            return None;
        }
        let everywhere =
            |it: &Supposition| fit::fit_everywhere(&it.scheduler, self.cluster.as_ref(), job, user);
        let mut others: Vec<rustc_hash::FxHashMap<String, Answer>> =
            self.others.iter().map(|it| everywhere(it).into_iter().collect()).collect();
        let mut job = job.clone();
        let rows = everywhere(&self.main).into_iter().map(|(path, answer)| {
            job.queue.clone_from(&path);
            let theirs = others.iter_mut().zip(&self.others);
            let theirs = theirs.map(|(rows, it)| {
                rows.remove(&path).unwrap_or_else(|| it.answer(self.cluster.as_ref(), &job, user))
            });
            (path.clone(), self.agreed(&job, user, answer, theirs.collect()))
        });
        Some(Survey { version: self.main.scheduler.version, rows: rows.collect() })
    }

    /// The main answer if the others say the same, and for a yes with the same order of asking.
    fn agreed(&self, job: &Job, user: &User, mut answer: Answer, others: Vec<Answer>) -> Answer {
        let same = |(it, other): (&Supposition, &Answer)| match (answer.verdict, other.verdict) {
            (ours, theirs) if ours.is_yes() && theirs.is_yes() => {
                let holds = |cluster| fit::holds_for(&it.scheduler, cluster, job, user, &answer.plan);
                other.plan == answer.plan || self.cluster.as_ref().is_none_or(holds)
            }
            (Verdict::Unknown, _) => true,
            (ours, theirs) => !ours.is_yes() && !theirs.is_yes() && theirs != Verdict::Unknown,
        };
        if self.others.iter().zip(&others).all(same) {
            // A wrong "starts" is a wrong yes too.
            if others.iter().any(|other| other.now != answer.now && other.verdict != Verdict::Never)
                && answer.verdict != Verdict::Never
            {
                answer.now = answer.now.map(|_| fit::Now::MayWait);
            }
        } else {
            let each = self.others.iter().zip(&others).chain([(&self.main, &answer)]);
            let each: Vec<String> =
                each.map(|(it, answer)| format!("`{}` {}", answer.verdict.name(), it.name)).collect();
            let next = if self.others.len() > 1 {
                "Name the version with --hadoop"
            } else {
                "Give the scheduler file with --conf"
            };
            let differ =
                Reason::new(Limit::NotKnown, format!("the answers differ: {}. {next}", each.join(", ")));
            let blocked = others.into_iter().map(|other| other.reasons).find(|reasons| !reasons.is_empty());
            let reasons =
                Some(std::mem::take(&mut answer.reasons)).filter(|reasons| !reasons.is_empty()).or(blocked);
            answer.reasons = [vec![differ], reasons.unwrap_or_default()].concat();
            (answer.verdict, answer.now, answer.most_granted) = (Verdict::Unknown, None, None);
        }
        let mut assumed = self.assumed.clone();
        answer.assumptions.drain(..).for_each(|assumption| assumed.assume(assumption));
        Answer { assumptions: assumed.assumptions, ..answer }
    }

    fn all(&self) -> impl Iterator<Item = &Supposition> {
        std::iter::once(&self.main).chain(&self.others)
    }
}

impl Supposition {
    fn answer(&self, cluster: Option<&Cluster>, job: &Job, user: &User) -> Answer {
        if self.errors.is_empty() {
            return fit::fit(&self.scheduler, cluster, job, user);
        }
        let message = format!(
            "the ResourceManager will not start on these settings {}: {}",
            self.name,
            count(self.errors.len(), "error")
        );
        Answer::because(job, Verdict::Never, Reason::new(Limit::Configuration, message))
    }

    fn is_helped_by(&self, remedy: &Remedy, cluster: Option<&Cluster>, job: &Job, user: &User) -> bool {
        let changed = remedy.change.settings().next().map(|_| {
            Scheduler::start(
                &self.scheduler.files.with("the remedy", remedy.change.settings()),
                self.scheduler.version,
            )
            .0
        });
        let scheduler = changed.as_ref().unwrap_or(&self.scheduler);
        // A version that does not start on the file is not the one that runs it.
        !self.errors.is_empty()
            || fit::fit(scheduler, cluster, &remedy.change.applied_to(job), user).verdict.is_yes()
    }
}
