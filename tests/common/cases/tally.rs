//! The agreement over many cases.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::{fmt, thread};

use yarnfit::version::Version;

use super::Case;
use super::compare::{Agreement, Miss, compare};

/// The share of answers about jobs that may be hedges.
const MOST_HEDGES: f64 = 0.03;
/// How many disagreements of each kind are listed.
const MOST_LISTED: usize = 40;

/// `Display` lists the disagreements, then the counts for each version.
#[derive(Default)]
pub struct Tally {
    answers: BTreeMap<Version, usize>,
    answers_about_jobs: usize,
    misses: BTreeMap<Miss, Vec<(Version, String)>>,
}

impl Tally {
    /// Compares our answer with that of every version that a case records.
    pub fn of(cases: &[Case]) -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        let judge = |first: usize| -> Vec<_> {
            let own = cases.iter().skip(first).step_by(threads);
            let questions = own.flat_map(|case| case.hadoop.keys().map(move |&version| (case, version)));
            questions
                .map(|(case, version)| (case, version, catch_unwind(|| compare(case, version))))
                .collect()
        };
        let mut tally = Self::default();
        thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|first| scope.spawn(move || judge(first))).collect();
            for (case, version, agreement) in workers.into_iter().flat_map(|worker| worker.join().unwrap()) {
                tally.add(case, version, agreement.unwrap_or(Err((Miss::Panic, String::new()))));
            }
        });
        tally
    }

    fn add(&mut self, case: &Case, version: Version, agreement: Agreement) {
        *self.answers.entry(version).or_default() += 1;
        self.answers_about_jobs += usize::from(case.job.is_some());
        if let Err((miss, detail)) = agreement {
            let line = format!("{} ({version}): {miss:?}: {detail:.240}", case.id);
            self.misses.entry(miss).or_default().push((version, line.replace('\n', " ")));
        }
    }

    /// Prints the tally, and fails on any wrong answer or on too many hedges.
    #[track_caller]
    pub fn assert_agrees(&self) {
        println!("{self}");
        assert!(!self.answers.is_empty(), "there were no cases");
        assert!(self.misses.keys().all(|&miss| miss == Miss::Hedge), "some answers differ from Hadoop's");
        let hedges = self.misses.get(&Miss::Hedge).map_or(0, Vec::len);
        assert!(
            hedges as f64 <= MOST_HEDGES * self.answers_about_jobs as f64,
            "{hedges} hedges are too many"
        );
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (_, line) in self.misses.values().flat_map(|lines| lines.iter().take(MOST_LISTED)) {
            writeln!(f, "{line}")?;
        }
        for (version, answers) in &self.answers {
            write!(f, "Hadoop {version}: {answers} answers")?;
            let mut agreeing = *answers;
            for (miss, lines) in &self.misses {
                let count = lines.iter().filter(|(of, _)| of == version).count();
                agreeing -= count;
                write!(f, ", {count} {miss:?}")?;
            }
            writeln!(f, ", {agreeing} agree")?;
        }
        Ok(())
    }
}
