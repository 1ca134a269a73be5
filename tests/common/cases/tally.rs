//! The agreement over many cases.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::catch_unwind;

use yarnfit::version::Version;

use super::Case;
use super::compare::{Miss, compare};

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
        let mut tally = Self::default();
        for case in cases {
            for &version in case.hadoop.keys() {
                *tally.answers.entry(version).or_default() += 1;
                tally.answers_about_jobs += usize::from(case.job.is_some());
                let agreement = catch_unwind(|| compare(case, version));
                if let Err((miss, detail)) = agreement.unwrap_or(Err((Miss::Panic, String::new()))) {
                    let line = format!("{} ({version}): {miss:?}: {detail:.240}", case.id);
                    tally.misses.entry(miss).or_default().push((version, line.replace('\n', " ")));
                }
            }
        }
        tally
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
