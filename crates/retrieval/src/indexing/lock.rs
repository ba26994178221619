//! The one lock under which chunks and postings are written.

use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};

/// Waits until no other transaction is writing this store's chunks or postings.
pub(super) async fn acquire(conn: &mut Conn) -> Result<(), StoreError> {
    sql!("SELECT pg_advisory_xact_lock('segments'::regclass::oid::integer, 0)").execute(conn).await?;
    Ok(())
}
