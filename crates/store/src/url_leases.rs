//! Who is fetching which URL. A lease is on the URL, not on a row that wants it, so a URL that several
//! indexes have ordered is fetched once.

use std::time::Duration;

use diesel::dsl::now;
use uuid::Uuid;

use crate::{Conn, StoreError, prelude::*, schema::url_leases};

/// How often a holder must call [`renew`]. A lease lasts five times as long.
pub const RENEW_EVERY: Duration = Duration::from_secs(2);

/// The part of a statement that leases to `$holder` the free URLs of `wanted`, and returns them.
///
/// Leases do not survive a crash, so the statement does not wait for the disk. Run it outside any transaction.
pub(crate) const LEASE_WANTED: &str = "
    INSERT INTO url_leases SELECT url, $holder, now() + interval '10 s' FROM wanted ORDER BY url
    ON CONFLICT (url) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
    WHERE url_leases.expires_at < now()
    RETURNING url, set_config('synchronous_commit', 'off', true)";

/// Extends all of a holder's leases.
pub async fn renew(conn: &mut Conn, holder: Uuid) -> Result<(), StoreError> {
    sql!(
        "UPDATE url_leases SET expires_at = now() + interval '10 s'
         WHERE url = ANY (ARRAY(SELECT url FROM url_leases WHERE holder = $holder FOR UPDATE SKIP LOCKED))",
        holder,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Gives up some leases. Do it in the transaction that records what became of the URLs.
pub async fn release(conn: &mut Conn, holder: Uuid, urls: &[&str]) -> Result<(), StoreError> {
    let held = url_leases::url.eq_any(urls).and(url_leases::holder.eq(holder));
    diesel::delete(url_leases::table.filter(held)).execute(conn).await?;
    Ok(())
}

/// Gives up all of a holder's leases, and clears those of holders that died.
pub async fn release_all(conn: &mut Conn, holder: Uuid) -> Result<(), StoreError> {
    let ended = url_leases::holder.eq(holder).or(url_leases::expires_at.lt(now));
    diesel::delete(url_leases::table.filter(ended)).execute(conn).await?;
    Ok(())
}
