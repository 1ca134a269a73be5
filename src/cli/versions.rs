//! Answers a question for each Hadoop version that might be meant.

use crate::version::Version;

/// One answer for each version that was tried, oldest first.
pub struct Answers<T> {
    older: Vec<(Version, T)>,
    newest: (Version, T),
}

impl<T: Send> Answers<T> {
    /// Asks for `version`, or for all of them if it is not known.
    pub fn ask(version: Option<Version>, question: impl Fn(Version) -> T + Sync) -> Self {
        let [older @ .., newest] = Version::ALL;
        let answer = |version| (version, question(version));
        match version {
            Some(version) => Self { older: Vec::new(), newest: answer(version) },
            // The newest's answer is the one that is printed, and takes about as long as the others together.
            None => std::thread::scope(|scope| {
                let older = scope.spawn(|| older.map(answer).into());
                let newest = answer(newest);
                Self { older: older.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), newest }
            }),
        }
    }

    /// Every version with its answer.
    pub fn iter(&self) -> impl Iterator<Item = &(Version, T)> {
        self.older.iter().chain([&self.newest])
    }

    /// Whether all versions agree on yes or no.
    pub fn agree(&self, is_yes: impl Fn(&T) -> bool) -> bool {
        self.older.iter().all(|(_, answer)| is_yes(answer) == is_yes(&self.newest.1))
    }

    /// The answer to print when they agree.
    pub fn into_newest(self) -> (Version, T) {
        self.newest
    }
}
