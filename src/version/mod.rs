//! The Hadoop versions, and the named questions on which they differ.

mod allocation;
mod loading;
mod placement;

use std::fmt;

use serde::{Deserialize, Serialize};

/// A line of Hadoop releases whose CapacityScheduler we predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Version {
    /// As 3.3.6 behaves.
    #[serde(rename = "3.3")]
    V3_3,
    /// As 3.4.3 behaves.
    #[serde(rename = "3.4")]
    V3_4,
    /// As 3.5.0 behaves.
    #[serde(rename = "3.5")]
    V3_5,
}

impl Version {
    /// Oldest first.
    pub const ALL: [Self; 3] = [Self::V3_3, Self::V3_4, Self::V3_5];

    /// The version that predicts a release such as `3.4`, `3.4.1` or `3.1.1.7.1.9.0-387`, and whether the
    /// release is of that very line. 3.1 and 3.2 are predicted as 3.3; other lines give `None`.
    pub fn of_release(release: &str) -> Option<(Self, bool)> {
        let mut parts = release.trim().split(['.', '-']);
        match (parts.next()?, parts.next()?) {
            ("3", "1" | "2") => Some((Self::V3_3, false)),
            ("3", "3") => Some((Self::V3_3, true)),
            ("3", "4") => Some((Self::V3_4, true)),
            ("3", "5") => Some((Self::V3_5, true)),
            _ => None,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V3_3 => "3.3",
            Self::V3_4 => "3.4",
            Self::V3_5 => "3.5",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_map_to_the_line_that_predicts_them() {
        assert_eq!(Version::of_release("3.4.1"), Some((Version::V3_4, true)));
        assert_eq!(Version::of_release("3.3.6-amzn-2"), Some((Version::V3_3, true)));
        assert_eq!(Version::of_release("3.1.1.7.1.9.0-387"), Some((Version::V3_3, false)));
        assert_eq!(Version::of_release("2.10.2"), None);
        assert_eq!(Version::of_release("3.40"), None);
    }
}
