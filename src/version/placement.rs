//! How the versions differ in choosing a queue for a job.
