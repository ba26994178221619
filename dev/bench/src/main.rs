//! Benchmarks Wuzzy beside its peers.

fn main() {}
