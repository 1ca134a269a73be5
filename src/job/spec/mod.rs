//! The addresses of a job's tasks, as frameworks read them.
