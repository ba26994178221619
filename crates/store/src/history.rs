//! How an index's pages have changed, from the table `index_history`.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use wuzzy_eas::Provenance;

use crate::{
    Conn, StoreError, columns::malformed, contents::Found, prelude::*, private::IN_HALVES, provenance::Proof,
};

/// A page of which something has been recorded since a time. It may have come back to what it was.
#[derive(Debug, Clone, Queryable)]
pub struct Touched {
    pub url: String,
    /// The snapshot that the index showed at that time, if any.
    pub before: Option<i64>,
    /// The one that it shows now, if any.
    pub after: Option<i64>,
    /// When it last changed.
    pub changed_at: DateTime<Utc>,
    /// The size of both texts, if there are two to compare.
    pub bytes: i32,
}

/// The pages touched after `since`, in the order of their first change. Later changes only add to the end.
///
/// `halves` is one index, or an index and its private half, which then speaks for the pages that both hold.
pub async fn touched_since(
    conn: &mut Conn,
    halves: &[i32],
    since: DateTime<Utc>,
    offset: i64,
    limit: i64,
) -> Result<Vec<Touched>, StoreError> {
    let touched = sql!(
        "SELECT d.shown_url, shown.before, shown.after, page.changed_at,
                coalesce((SELECT sum(octet_length(markdown)) FROM snapshots
                          WHERE id IN (shown.before, shown.after) AND shown.before <> shown.after), 0)::integer
         FROM (SELECT index_number, document_id, min(id) AS first_id, max(changed_at) AS changed_at FROM index_history m
               WHERE {IN_HALVES} AND changed_at > $since
               GROUP BY index_number, document_id ORDER BY first_id OFFSET $offset LIMIT $limit) page
         JOIN documents d ON d.id = page.document_id,
         LATERAL (SELECT (SELECT snapshot_id FROM index_history
                          WHERE index_number = page.index_number AND document_id = d.id AND id < first_id
                          ORDER BY id DESC LIMIT 1) AS before,
                         (SELECT d.snapshot_id FROM memberships
                          WHERE index_number = page.index_number AND document_id = d.id AND d.withdrawn_at IS NULL) AS after
                  OFFSET 0) shown
         ORDER BY first_id",
        halves,
        since,
        offset,
        limit
    );
    Ok(touched
        .returning::<(Text, Nullable<BigInt>, Nullable<BigInt>, Timestamptz, Integer)>()
        .load(conn)
        .await?)
}

/// Those of `found` that one of the indexes showed at `time`, each as the only snapshot of its page.
pub async fn shown_at(
    conn: &mut Conn,
    index_numbers: &[i32],
    found: Vec<Found>,
    time: DateTime<Utc>,
) -> Result<Vec<Found>, StoreError> {
    let ids = Vec::from_iter(found.iter().map(|one| one.snapshot_id));
    let shown = sql!(
        "SELECT DISTINCT ON (s.document_id) s.id FROM snapshots s, unnest($index_numbers::integer[]) i (number)
         WHERE s.id = ANY ($ids)
           AND s.id = (SELECT snapshot_id FROM index_history
                       WHERE index_number = i.number AND document_id = s.document_id AND changed_at <= $time
                       ORDER BY id DESC LIMIT 1)
         ORDER BY s.document_id, s.id DESC",
        index_numbers,
        ids = &ids,
        time
    );
    let shown: Vec<i64> = shown.returning::<BigInt>().load(conn).await?;
    let found = found.into_iter().filter(|one| shown.contains(&one.snapshot_id));
    Ok(found.map(|one| Found { recency: 1, ..one }).collect())
}

/// Makes it as if the index had never held these pages. Call it once they have left it.
pub async fn forget(conn: &mut Conn, index_number: i32, pages: &[i64]) -> Result<(), StoreError> {
    sql!(
        "DELETE FROM index_history WHERE index_number = $index_number AND document_id = ANY ($pages)",
        index_number,
        pages
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// A time up to which every change is visible: now, or the start of the oldest transaction that is still writing.
pub async fn complete_until(conn: &mut Conn) -> Result<DateTime<Utc>, StoreError> {
    let until = sql!(
        "SELECT least(now(), min(xact_start)) FROM pg_stat_activity
         WHERE datname = current_database() AND backend_type = 'client backend' AND backend_xid IS NOT NULL"
    );
    Ok(until.returning::<Timestamptz>().get_result(conn).await?)
}

/// One side of a change.
#[derive(Debug, Clone)]
pub struct Receipt {
    pub title: Option<String>,
    pub provenance: Provenance,
    /// Only if the page has two texts to compare, and this one is not erased.
    pub markdown: Option<String>,
}

#[derive(QueryableByName)]
struct ReceiptRow {
    #[diesel(sql_type = Nullable<Text>)]
    title: Option<String>,
    #[diesel(sql_type = Nullable<Binary>)]
    markdown: Option<Vec<u8>>,
    #[diesel(embed)]
    proof: Proof,
}

/// The snapshots of these pages, by their ids.
pub async fn receipts(conn: &mut Conn, pages: &[Touched]) -> Result<HashMap<i64, Receipt>, StoreError> {
    let rows = sql!(
        "SELECT p.*, s.title, CASE WHEN s.id = ANY ($compared) AND s.erased_at IS NULL THEN s.markdown END AS markdown
         FROM snapshots s JOIN snapshot_proofs p ON p.snapshot_id = s.id WHERE s.id = ANY ($all)",
        all = Vec::from_iter(pages.iter().flat_map(|page| [page.before, page.after]).flatten()),
        compared = Vec::from_iter(pages.iter().filter_map(|page| Some([page.before?, page.after?])).flatten()),
    );
    let receipt = |ReceiptRow { title, markdown, proof }| {
        let markdown = markdown.map(String::from_utf8).transpose().map_err(|_| malformed("markdown"))?;
        Ok((proof.snapshot_id, Receipt { title, markdown, provenance: proof.provenance()? }))
    };
    rows.load(conn).await?.into_iter().map(receipt).collect()
}
