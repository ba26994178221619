//! Chores: end-to-end suites, the demo, parity and benchmarks.

fn main() {}
