//! Reads a job file of any format.
