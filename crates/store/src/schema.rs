//! The tables and views as diesel types, with a file for each area. `migrations/` explains their columns, and a
//! test compares the two. Tables that only `billing` or `retrieval` reads are declared in those crates.

mod collections;
mod crawl;
mod pages;
mod privacy;
mod proof;

pub use self::{collections::*, crawl::*, pages::*, privacy::*, proof::*};

diesel::table! {
    sql_functions (crate_name) {
        crate_name -> Text,
        source -> Text,
        names -> Array<Text>,
    }
}

diesel::table! {
    choices (setting) {
        setting -> Text,
        value -> Text,
    }
}

diesel::allow_tables_to_appear_in_same_query!(
    archives,
    attestations,
    captures,
    chain_batches,
    chain_transactions,
    documents,
    embedded_pages,
    fetch_log,
    frontier,
    indexes,
    manual_pages,
    memberships,
    paid_urls,
    snapshot_proofs,
    snapshots,
);
