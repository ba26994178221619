//! The AO process that lists nests.
