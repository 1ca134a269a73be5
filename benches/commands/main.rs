//! Whole processes, from start to exit. `docs/performance.md` has the method.

#[path = "../common/mod.rs"]
pub mod common;

mod local;
mod planning;

fn main() {
    common::measure::run(&[
        ("small", planning::small),
        ("large", planning::large),
        ("nodes", planning::many_nodes),
        ("queues", planning::many_queues),
        ("barrier", local::barrier),
        ("output", local::output),
    ]);
}
