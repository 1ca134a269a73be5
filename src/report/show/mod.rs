//! The queue tree with its limits.
