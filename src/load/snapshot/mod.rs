//! Reads and writes snapshots.
