//! The background stages: crawl, embed, attest and verify.

pub mod archive;
pub mod attest;
pub mod crawl;
pub mod embed;
pub mod verify;
pub mod worker;

use wuzzy_store::blocking;
