//! The ResourceManagers' addresses, from the site files.
