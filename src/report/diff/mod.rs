//! The effects of a change.
