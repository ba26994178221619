//! Wuzzy's schema and queries.
//!
//! [`Db`] is a pool, and [`sql`] runs a statement on one of its connections. Query functions take a
//! [`Conn`], so the caller draws the transaction: `conn.transaction(async |conn| …)`.

mod columns;
mod config;
mod connect;
mod error;
mod pool;
mod statement;

pub mod admin;
pub mod archives;
pub mod attestations;
#[cfg(feature = "built-in-db")]
pub mod backup;
pub mod batches;
pub mod blocking;
pub mod contents;
pub mod documents;
pub mod fetch_log;
pub mod frontier;
pub mod host_clocks;
pub mod indexes;
pub mod manual;
pub mod migrations;
pub mod paid_urls;
pub mod payment_lease;
pub mod provenance;
pub mod url_leases;
pub mod vector_types;
pub mod work;

pub use config::DatabaseConfig;
pub use diesel_async::{AsyncConnection, SimpleAsyncConnection};
pub use error::StoreError;
pub use pool::{Db, PooledConn};
pub use statement::{FromRow, Row, Sql, SqlValue, sql};
pub use vector_types::{HalfVector, SparseVector};
#[cfg(feature = "built-in-db")]
pub use wuzzy_localdb::{postgres_programs, supervise_if_asked};

/// A connection, pooled or inside a transaction.
pub type Conn = diesel_async::AsyncPgConnection;
