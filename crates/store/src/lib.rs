//! Wuzzy's schema and queries.
