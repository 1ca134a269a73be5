//! What a change of the scheduler's settings does.
