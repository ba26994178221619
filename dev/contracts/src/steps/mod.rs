//! Step bindings, one module for each area.

mod canonicalize;
mod common;
mod crawl;
mod proof;
