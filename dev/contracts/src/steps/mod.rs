//! Step bindings, one module for each area.

mod common;
mod proof;
