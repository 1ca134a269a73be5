//! The back end that runs a job on YARN.
