//! Step bindings, one module for each area.

mod answers;
mod ao;
mod balances;
mod bounds;
mod buyer;
mod canonicalize;
mod changes;
mod common;
mod crawl;
mod database;
mod discovery;
mod formats;
mod indexes;
mod ledger;
mod manual;
mod market;
mod mcp;
mod operating;
mod payments;
mod proof;
mod reading;
mod removal;
mod search;
mod settlement;
mod sites;
mod up;
