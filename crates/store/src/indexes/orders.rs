//! Pages on their way into an index: ordered, then paid for.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{join, manage::NewIndex, site_orders::SiteOrder};
use crate::{
    Conn, StoreError,
    columns::malformed,
    prelude::*,
    robots_checks::{self, RECENTLY_ALLOWED},
    schema::index_orders,
};

/// What is ordered for an index.
#[derive(Debug, Clone)]
pub struct Order {
    pub target: Target,
    /// Normalised, and without repeats.
    pub urls: Vec<String>,
    /// Fetch them even if the store has them.
    pub refresh: bool,
    pub sites: Option<SiteOrder>,
}

impl Order {
    /// The number of pages to charge for.
    pub fn pages(&self) -> usize {
        self.urls.len() + self.sites.as_ref().map_or(0, |sites| sites.pages as usize)
    }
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
    let sites = order.sites.as_ref().map(|sites| json!(sites));
    let ordered = (
        index_orders::index_number.eq(number),
        index_orders::new_index.eq(&new),
        index_orders::urls.eq(&order.urls),
        index_orders::refresh.eq(order.refresh),
        index_orders::sites.eq(&sites),
    );
    diesel::insert_into(index_orders::table)
        .values((index_orders::payment_id.eq(payment_id), ordered))
        .on_conflict(index_orders::payment_id)
        .do_update()
        .set(ordered)
        .execute(conn)
        .await?;
    Ok(())
}

/// Removes and returns the order that a payment holds.
pub async fn take(conn: &mut Conn, payment_id: i64) -> Result<Order, StoreError> {
    let (number, new, urls, refresh, sites): (Option<i32>, Option<Value>, _, _, Option<Value>) =
        diesel::delete(index_orders::table.find(payment_id))
            .returning((
                index_orders::index_number,
                index_orders::new_index,
                index_orders::urls,
                index_orders::refresh,
                index_orders::sites,
            ))
            .get_result(conn)
            .await?;
    let target = match number {
        Some(number) => Target::Existing(number),
        None => {
            Target::New(NewIndex::deserialize(new.unwrap_or_default()).map_err(|_| malformed("new_index"))?)
        }
    };
    let sites = sites.map(SiteOrder::deserialize).transpose().map_err(|_| malformed("sites"))?;
    Ok(Order { target, urls, refresh, sites })
}

/// Forgets the order of a payment that will never settle.
pub async fn cancel(conn: &mut Conn, payment_id: i64) -> Result<(), StoreError> {
    diesel::delete(index_orders::table.find(payment_id)).execute(conn).await?;
    Ok(())
}

/// The payments that hold an order for this index. Billing knows which of them may still settle.
pub async fn payments_for(conn: &mut Conn, index_number: i32) -> Result<Vec<i64>, StoreError> {
    let held = index_orders::table.filter(index_orders::index_number.eq(index_number));
    Ok(held.select(index_orders::payment_id).load(conn).await?)
}

/// The URLs that were paid for one by one, and whose pages the index still holds.
pub async fn stored_urls(conn: &mut Conn, index_number: i32) -> Result<Vec<String>, StoreError> {
    let stored = sql!(
        "SELECT p.url FROM paid_urls p JOIN documents d ON d.id = p.document_id
         WHERE p.index_number = $index_number AND p.state = 'stored' AND d.withdrawn_at IS NULL AND NOT is_removed(p.url)
         ORDER BY p.url",
        index_number
    );
    Ok(stored.returning::<Text>().load(conn).await?)
}

/// The pages that an index would have with `urls`, if its pending URLs and the orders of these payments arrived too.
pub async fn size_with(
    conn: &mut Conn,
    index_number: i32,
    open_payments: &[i64],
    urls: &[String],
) -> Result<i64, StoreError> {
    // A URL that has redirected counts as the page that it led to.
    let size = sql!("WITH wanted (url) AS (
             SELECT url FROM paid_urls WHERE index_number = $index_number AND (state = 'pending' OR will_retry)
             UNION SELECT unnest(urls) FROM index_orders WHERE payment_id = ANY ($open_payments)
             UNION SELECT unnest($urls::text[]))
         SELECT count(*) FROM (
             SELECT coalesce(d.url, w.url) FROM wanted w
             LEFT JOIN paid_urls p ON p.index_number = $index_number AND p.url = w.url
             LEFT JOIN documents d ON d.id = p.document_id
             UNION
             SELECT d.url FROM memberships m JOIN documents d ON d.id = m.document_id
             WHERE m.index_number = $index_number AND d.withdrawn_at IS NULL) pages", index_number, urls, open_payments);
    Ok(size.returning::<BigInt>().get_result(conn).await?)
}

/// Queues URLs for an index, and returns how many of them the store already holds. Those join at once,
/// if robots.txt allowed them within the hour. Either way a worker reads that file again.
pub async fn admit(
    conn: &mut Conn,
    index_number: i32,
    urls: &[String],
    refresh: bool,
) -> Result<usize, StoreError> {
    // A URL that is stored or on its way is left alone, unless the buyer paid to have it fetched again.
    // A refresh that failed is tried again as a refresh, since the store has only the old page.
    sql!("INSERT INTO paid_urls AS p (index_number, url, state, document_id, refresh)
         SELECT $index_number, wanted, CASE WHEN d.id IS NULL THEN 'pending' ELSE 'stored' END, d.id, $refresh
         FROM unnest($urls::text[]) wanted LEFT JOIN documents d ON d.url = wanted AND d.withdrawn_at IS NULL AND NOT $refresh
              AND {RECENTLY_ALLOWED}
         ORDER BY wanted
         ON CONFLICT (index_number, url) DO UPDATE
         SET state = CASE WHEN p.refresh AND p.state = 'failed' THEN 'pending' ELSE excluded.state END,
             refresh = $refresh OR p.refresh AND p.state = 'failed', document_id = coalesce(excluded.document_id, p.document_id),
             reason = NULL, attempts = 0, due_at = now(), requested_at = now(), will_retry = false, next_hop = NULL
         WHERE $refresh OR p.state = 'failed' OR p.state = 'stored'
               AND EXISTS (SELECT FROM documents WHERE id = p.document_id AND withdrawn_at IS NOT NULL)", index_number, urls, refresh)
    .execute(conn)
    .await?;
    let stored = sql!(
        "SELECT document_id FROM paid_urls WHERE index_number = $index_number AND url = ANY ($urls) AND state = 'stored'",
        index_number,
        urls
    );
    let documents: Vec<i64> = stored.returning::<BigInt>().load(conn).await?;
    join(conn, index_number, &documents).await?;
    robots_checks::make_due(conn, &documents).await?;
    Ok(documents.len())
}
