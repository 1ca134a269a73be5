//! Other tools' job formats, translated into a job.

use crate::diagnostic::rules;

rules! {}
