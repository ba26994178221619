//! Wuzzy's HTTP routes and their gates.
