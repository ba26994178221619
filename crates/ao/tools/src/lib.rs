//! Talks to AO units: spawning, messages and the oracle.
