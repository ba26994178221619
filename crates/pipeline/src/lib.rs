//! Indexes, and the crawl, embed, attest and verify stages.

pub mod attest;
mod blocking;
pub mod contents;
pub mod crawl;
pub mod indexes;
pub mod verify;
