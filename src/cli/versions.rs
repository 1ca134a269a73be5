//! Answers a question for each Hadoop version that might be meant.

use crate::version::Version;

/// One answer for each version that was tried, oldest first.
pub struct Answers<T> {
    older: Vec<(Version, T)>,
    newest: (Version, T),
}

impl<T> Answers<T> {
    /// Asks for `version`, or for all of them if it is not known.
    pub fn ask(version: Option<Version>, mut question: impl FnMut(Version) -> T) -> Self {
        let [older @ .., newest] = Version::ALL;
        let (older, newest) = version.map_or((&older[..], newest), |version| (&[], version));
        let older = older.iter().map(|&version| (version, question(version))).collect();
        Self { older, newest: (newest, question(newest)) }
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
