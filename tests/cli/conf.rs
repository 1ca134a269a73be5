//! Tests of conf.
