//! URLs on their way into an index: ordered, then paid for.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{join, manage::NewIndex};
use crate::{
    Conn, StoreError,
    robots_checks::{self, RECENTLY_ALLOWED},
    sql,
};

/// URLs for an index.
#[derive(Debug, Clone)]
pub struct Order {
    pub target: Target,
    /// Normalised, and without repeats.
    pub urls: Vec<String>,
    /// Fetch them even if the store has them.
    pub refresh: bool,
}

/// The index that an order is for.
#[derive(Debug, Clone)]
pub enum Target {
    New(NewIndex),
    /// By its number.
    Existing(i32),
}

/// Keeps an order until its payment is decided. A later attempt replaces it.
pub async fn hold(conn: &mut Conn, payment_id: i64, order: &Order) -> Result<(), StoreError> {
    let (number, new) = match &order.target {
        Target::New(new) => (None, Some(json!(new))),
        Target::Existing(number) => (Some(*number), None),
    };
    sql("INSERT INTO index_orders (payment_id, index_number, new_index, urls, refresh)
         VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (payment_id) DO UPDATE SET index_number = $2, new_index = $3")
    .bind(payment_id)
    .bind(number)
    .bind(new)
    .bind(&order.urls)
    .bind(order.refresh)
    .execute(conn)
    .await
    .map(drop)
}

/// Removes and returns the order that a payment holds.
pub async fn take(conn: &mut Conn, payment_id: i64) -> Result<Order, StoreError> {
    let taken = sql(
        "DELETE FROM index_orders WHERE payment_id = $1 RETURNING index_number, new_index, urls, refresh",
    );
    let (number, new, urls, refresh): (Option<i32>, Option<Value>, _, _) =
        taken.bind(payment_id).one(conn).await?;
    let target = match number {
        Some(number) => Target::Existing(number),
        None => Target::New(
            NewIndex::deserialize(new.unwrap_or_default())
                .map_err(|cause| diesel::result::Error::DeserializationError(cause.into()))?,
        ),
    };
    Ok(Order { target, urls, refresh })
}

/// Forgets the order of a payment that will never settle.
pub async fn cancel(conn: &mut Conn, payment_id: i64) -> Result<(), StoreError> {
    sql("DELETE FROM index_orders WHERE payment_id = $1").bind(payment_id).execute(conn).await.map(drop)
}

/// The payments that hold an order for this index. Billing knows which of them may still settle.
pub async fn payments_for(conn: &mut Conn, index_number: i32) -> Result<Vec<i64>, StoreError> {
    sql("SELECT payment_id FROM index_orders WHERE index_number = $1").bind(index_number).values(conn).await
}

/// The pages that an index would have with `urls`, if its pending URLs and the orders of these payments arrived too.
pub async fn size_with(
    conn: &mut Conn,
    index_number: i32,
    open_payments: &[i64],
    urls: &[String],
) -> Result<i64, StoreError> {
    // A URL that has redirected counts as the page that it led to.
    sql("WITH wanted (url) AS (
             SELECT url FROM paid_urls WHERE index_number = $1 AND (state = 'pending' OR will_retry)
             UNION SELECT unnest(urls) FROM index_orders WHERE payment_id = ANY ($3)
             UNION SELECT unnest($2))
         SELECT count(*) FROM (
             SELECT coalesce(d.url, w.url) FROM wanted w
             LEFT JOIN paid_urls p ON p.index_number = $1 AND p.url = w.url
             LEFT JOIN documents d ON d.id = p.document_id
             UNION
             SELECT d.url FROM memberships m JOIN documents d ON d.id = m.document_id
             WHERE m.index_number = $1 AND d.withdrawn_at IS NULL) pages")
    .bind(index_number)
    .bind(urls)
    .bind(open_payments)
    .value(conn)
    .await
}

/// Makes URLs owed to an index, and returns how many of them the store already holds. Those join at once,
/// if robots.txt allowed them within the hour. Either way a worker reads that file again.
pub async fn admit(
    conn: &mut Conn,
    index_number: i32,
    urls: &[String],
    refresh: bool,
) -> Result<usize, StoreError> {
    // A URL that is stored or on its way is left alone, unless the buyer paid to have it fetched again.
    // A refresh that failed is tried again as a refresh, since the store has only the old page.
    sql(format!("INSERT INTO paid_urls AS p (index_number, url, state, document_id, refresh)
         SELECT $1, wanted, CASE WHEN d.id IS NULL THEN 'pending' ELSE 'stored' END, d.id, $3
         FROM unnest($2) wanted LEFT JOIN documents d ON d.url = wanted AND d.withdrawn_at IS NULL AND NOT $3
              AND {RECENTLY_ALLOWED}
         ORDER BY wanted
         ON CONFLICT (index_number, url) DO UPDATE
         SET state = CASE WHEN p.refresh AND p.state = 'failed' THEN 'pending' ELSE excluded.state END,
             refresh = $3 OR p.refresh AND p.state = 'failed', document_id = coalesce(excluded.document_id, p.document_id),
             reason = NULL, attempts = 0, due_at = now(), requested_at = now(), will_retry = false, next_hop = NULL
         WHERE $3 OR p.state = 'failed' OR p.state = 'stored'
               AND EXISTS (SELECT FROM documents WHERE id = p.document_id AND withdrawn_at IS NOT NULL)"))
    .bind(index_number)
    .bind(urls)
    .bind(refresh)
    .execute(conn)
    .await?;
    let stored = sql(
        "SELECT document_id FROM paid_urls WHERE index_number = $1 AND url = ANY($2) AND state = 'stored'",
    );
    let documents: Vec<i64> = stored.bind(index_number).bind(urls).values(conn).await?;
    join(conn, index_number, &documents).await?;
    robots_checks::make_due(conn, &documents).await?;
    Ok(documents.len())
}
