//! Finds and reads a conf directory.
