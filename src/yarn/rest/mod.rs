//! YARN's web services.
