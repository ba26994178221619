//! Wuzzy's HTTP service.

fn main() {}
