//! Step bindings, one module for each area.

mod canonicalize;
mod common;
mod proof;
