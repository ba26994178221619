//! Indexes, and the crawl, embed, attest and verify stages.

pub mod archive;
pub mod attest;
pub mod contents;
pub mod crawl;
pub mod embed;
pub mod indexes;
pub mod status;
pub mod verify;
pub mod worker;

use wuzzy_store::blocking;
