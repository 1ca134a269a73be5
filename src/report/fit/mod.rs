//! The answer of `fit`.
