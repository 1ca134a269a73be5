//! How the versions differ in loading a scheduler file.
