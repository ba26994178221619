//! What an order does to an index's balance and sites. A worker does the rest.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    Conn, StoreError, balances,
    sources::{self, NewSource},
};

/// Any of: pages for the balance, a site, and a schedule. An order keeps it as JSON until its payment settles.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SiteOrder {
    /// Pages to add to the balance.
    pub pages: i32,
    /// The site to add or extend: by `pages`, or with none by the balance. Without one, each site grows by `pages`.
    pub site: Option<Url>,
    /// No site may grow.
    pub changes_only: bool,
    /// `None` keeps the index's schedule.
    pub schedule: Option<Schedule>,
}

/// How often an index's sites are checked for changes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Schedule {
    Never,
    Every { seconds: i64 },
}

/// Carries the order out. With `refresh`, a round of checks begins too.
pub async fn apply(
    conn: &mut Conn,
    index_number: i32,
    order: &SiteOrder,
    refresh: bool,
) -> Result<(), StoreError> {
    if order.pages > 0 {
        balances::credit(conn, index_number, order.pages).await?;
        let grows_all = order.site.is_none() && !order.changes_only;
        sources::resume(conn, index_number, if grows_all { order.pages } else { 0 }).await?;
    }
    if let Some(site) = &order.site {
        save_site(conn, index_number, site, order.pages).await?;
    }
    match order.schedule {
        Some(Schedule::Never) => sources::schedule(conn, index_number, None).await?,
        Some(Schedule::Every { seconds }) => {
            sources::schedule(conn, index_number, Some(TimeDelta::seconds(seconds))).await?;
        }
        None => {}
    }
    if refresh {
        sources::make_due(conn, index_number).await?;
    }
    Ok(())
}

async fn save_site(conn: &mut Conn, index_number: i32, site: &Url, pages: i32) -> Result<(), StoreError> {
    let balance = balances::lock(conn, index_number).await?;
    let saved = sources::of_index(conn, index_number).await?;
    let same = saved.iter().find(|source| source.url == site.as_str());
    let still_allowed = same.and_then(|source| Some(source.max_pages? - source.pages_brought)).unwrap_or(0);
    let source = NewSource {
        is_paid: true,
        max_pages: Some(if pages > 0 { pages } else { (balance - still_allowed).max(0) }),
        // All of an index's sites keep one schedule.
        refresh_every: saved.first().and_then(|source| source.refresh_every),
        ..NewSource::new(index_number, site.clone())
    };
    sources::save(conn, &source).await.map(drop)
}
