//! Changes that make a job fit. Each is found by asking `fit` again.
