//! Real peers for tests: Postgres, a chain, a facilitator, sites and Wuzzy's own programs.
