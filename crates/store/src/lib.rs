//! Wuzzy's schema and queries.
//!
//! [`Db`] is a pool. Query functions take a [`Conn`], so the caller draws the transaction:
//! `conn.transaction(async |conn| …)`. They are written with diesel over [`schema`], or with [`sql!`].

mod columns;
mod config;
mod conn;
mod connect;
mod error;
mod pool;
mod readiness;
mod server_checks;
mod text_enum;

pub mod admin;
pub mod archives;
pub mod attestations;
#[cfg(feature = "built-in-db")]
pub mod backup;
pub mod balances;
pub mod batches;
pub mod blocking;
pub mod captures;
pub mod choices;
pub mod contents;
pub mod documents;
pub mod fetch_log;
pub mod frontier;
pub mod functions;
pub mod history;
pub mod host_clocks;
pub mod indexes;
pub mod manual;
pub mod migrations;
pub mod outcomes;
pub mod paid_urls;
pub mod private;
pub mod provenance;
pub mod publications;
pub mod removals;
pub mod robots_checks;
pub mod schema;
pub mod sources;
pub mod statement;
pub mod status;
pub mod text_proofs;
pub mod text_trees;
pub mod url_leases;
pub mod vector_types;
pub mod work;

pub use config::DatabaseConfig;
pub use conn::Conn;
pub use diesel_async::{AsyncConnection, SimpleAsyncConnection};
pub use error::StoreError;
#[doc(hidden)]
pub use inventory;
pub use pool::{Db, PooledConn};
pub use readiness::{NotReady, Readiness};
pub use statement::SqlValue;
pub use vector_types::{HalfVector, SparseVector};
#[cfg(feature = "built-in-db")]
pub use wuzzy_localdb::{postgres_programs, supervise_if_asked};

/// What a file of queries needs: diesel's traits in their async form, [`sql!`] and the usual SQL types.
pub mod prelude {
    pub use diesel::{
        prelude::*,
        sql_types::{Array, BigInt, Binary, Bool, Double, Integer, Nullable, SmallInt, Text, Timestamptz},
    };
    pub use diesel_async::{AsyncConnection, RunQueryDsl, SimpleAsyncConnection};

    pub use crate::sql;
}
