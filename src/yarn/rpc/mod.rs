//! YARN's RPC protocols.
