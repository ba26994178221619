//! Step bindings, one module for each area.

mod ao;
mod canonicalize;
mod common;
mod crawl;
mod indexes;
mod market;
mod operating;
mod payments;
mod proof;
mod settlement;
mod up;
