//! Who is fetching which URL. A lease is on the URL, not on a row that wants it, so a URL that several
//! indexes are owed is fetched once.

use std::time::Duration;

use uuid::Uuid;

use crate::{Conn, StoreError, sql};

/// How often a holder must call [`renew`]. A lease lasts five times as long.
pub const RENEW_EVERY: Duration = Duration::from_secs(2);

/// A statement in which `$1`, the holder, leases the URLs that `wanted` selects. `then` reads those that it
/// got from `leased`.
macro_rules! leasing {
    ($wanted:literal, $then:literal) => {
        concat!(
            "WITH wanted AS (",
            $wanted,
            "), leased AS (
                 INSERT INTO url_leases SELECT url, $1, now() + interval '10 s' FROM wanted ORDER BY url
                 ON CONFLICT (url) DO UPDATE SET holder = $1, expires_at = excluded.expires_at
                 WHERE url_leases.expires_at < now()
                 RETURNING url) ",
            $then
        )
    };
}
pub(crate) use leasing;

/// Extends all of a holder's leases.
pub async fn renew(conn: &mut Conn, holder: Uuid) -> Result<(), StoreError> {
    let renew = sql("UPDATE url_leases SET expires_at = now() + interval '10 s'
                     WHERE url = ANY (ARRAY(SELECT url FROM url_leases WHERE holder = $1 FOR UPDATE SKIP LOCKED))");
    renew.bind(holder).execute(conn).await.map(drop)
}

/// Gives up some leases. Do it in the transaction that records what became of the URLs.
pub async fn release(conn: &mut Conn, holder: Uuid, urls: &[&str]) -> Result<(), StoreError> {
    let release = sql("DELETE FROM url_leases WHERE url = ANY ($2) AND holder = $1");
    release.bind(holder).bind(urls).execute(conn).await.map(drop)
}

/// Gives up all of a holder's leases, and clears those of holders that died.
pub async fn release_all(conn: &mut Conn, holder: Uuid) -> Result<(), StoreError> {
    let release = sql("DELETE FROM url_leases WHERE holder = $1 OR expires_at < now()");
    release.bind(holder).execute(conn).await.map(drop)
}
