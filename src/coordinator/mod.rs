//! The application master's decisions, as a state machine.
