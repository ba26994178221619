//! Changes that are held back as likely placeholders, and the stored texts that they are compared with.

use chrono::{DateTime, Utc};
use diesel::dsl;
use url::Url;

use crate::{Conn, StoreError, columns::column, prelude::*, schema::documents};

/// A page's current snapshot.
#[derive(Debug, Queryable)]
pub struct Stored {
    pub id: i64,
    pub url: String,
    pub title: Option<String>,
    /// Its markdown, unless that has the hash that it was compared with.
    pub other_markdown: Option<Vec<u8>>,
    pub is_withdrawn: bool,
    /// When a change of it was first held back, if none has been accepted since.
    pub held_since: Option<DateTime<Utc>>,
    /// The fingerprint of that change.
    pub held_key: Option<i64>,
}

type StoredColumns =
    (BigInt, Text, Nullable<Text>, Nullable<Binary>, Bool, Nullable<Timestamptz>, Nullable<BigInt>);

/// The stored pages among some URLs, each given with the content hash that it has now.
pub async fn compare(conn: &mut Conn, answers: &[(&str, &[u8])]) -> Result<Vec<Stored>, StoreError> {
    let stored = sql!(
        "SELECT d.id, d.url, s.title, CASE WHEN s.content_hash <> a.content_hash THEN s.markdown END,
                d.withdrawn_at IS NOT NULL, d.held_since, d.held_key
         FROM unnest($urls::text[], $hashes::bytea[]) a (url, content_hash)
         JOIN documents d ON d.url = a.url JOIN snapshots s ON s.id = d.snapshot_id",
        urls = column(answers, |answer| answer.0),
        hashes = column(answers, |answer| answer.1),
    );
    Ok(stored.returning::<StoredColumns>().load(conn).await?)
}

/// The page of the same origin that follows `url`, or else precedes it, and has other text than this document.
pub async fn neighbour(conn: &mut Conn, url: &Url, document_id: i64) -> Result<Option<Stored>, StoreError> {
    // `0` is the character after `/`.
    let nearest = sql!(
        "WITH others AS NOT MATERIALIZED (
             SELECT d.id, d.url, s.title, s.markdown, false, d.held_since, d.held_key
             FROM documents d JOIN snapshots s ON s.id = d.snapshot_id
             WHERE d.withdrawn_at IS NULL AND s.content_hash <> (
                 SELECT content_hash FROM snapshots WHERE id = (SELECT snapshot_id FROM documents WHERE id = $document_id)))
         (SELECT * FROM others WHERE url > $url AND url < $origin || '0' ORDER BY url LIMIT 1)
         UNION ALL
         (SELECT * FROM others WHERE url < $url AND url >= $origin || '/' ORDER BY url DESC LIMIT 1)
         LIMIT 1",
        document_id,
        url = url.as_str(),
        origin = url.origin().ascii_serialization(),
    );
    Ok(nearest.returning::<StoredColumns>().get_result(conn).await.optional()?)
}

/// Notes, for each document, the fingerprint of the text that was not accepted.
pub async fn hold(conn: &mut Conn, held: &[(i64, i64)]) -> Result<(), StoreError> {
    sql!(
        "UPDATE documents d SET held_key = h.fingerprint, held_since = coalesce(d.held_since, now())
         FROM unnest($ids::bigint[], $fingerprints::bigint[]) h (id, fingerprint) WHERE d.id = h.id",
        ids = column(held, |one| one.0),
        fingerprints = column(held, |one| one.1),
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// The fingerprints of the changes to the host's private pages, or to its public ones, that were first held back after `since`.
pub async fn fingerprints(
    conn: &mut Conn,
    host: &str,
    is_private: bool,
    since: DateTime<Utc>,
) -> Result<Vec<i64>, StoreError> {
    let held = documents::table
        .filter(documents::host.eq(host).and(documents::held_key.is_not_null()))
        .filter(documents::is_private.eq(is_private).and(documents::held_since.gt(since)));
    Ok(held.select(documents::held_key.assume_not_null()).distinct().load(conn).await?)
}

type Released =
    (dsl::Eq<documents::held_key, Option<i64>>, dsl::Eq<documents::held_since, Option<DateTime<Utc>>>);

/// The assignments that end a hold.
pub(super) fn released() -> Released {
    (documents::held_key.eq(None), documents::held_since.eq(None))
}
