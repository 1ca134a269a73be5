//! How the versions differ in granting containers.
