//! All that bears on whether a URL is in search, even one that was never stored.

use serde::Serialize;
use url::Url;

use super::{
    IndexName,
    activity::{self, Fetch},
    document::holders,
    documents::{Summary, summaries},
};
use crate::{
    Conn, StoreError,
    outcomes::{self, Outcome},
    prelude::*,
};

const FETCHES: i64 = 10;

/// What is known of a URL.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lookup {
    /// As it is stored.
    pub url: String,
    /// The page at this address: its public version, and the one behind a login.
    pub documents: Vec<Stored>,
    /// Pages whose address differs only in the scheme, `www.` or a last slash.
    pub similar: Vec<String>,
    pub outcome: Option<Outcome>,
    /// The last failure on its host, if no page of the host has been stored since.
    pub host_failure: Option<Outcome>,
    /// The buyers' orders that name it.
    pub orders: Vec<Order>,
    /// Whether a crawl of the operator's has found it and not come to it yet.
    pub queued: bool,
    /// Whether the operator has removed it, or a place that it lies under.
    pub removed: bool,
    /// The last requests for it, newest first.
    pub fetches: Vec<Fetch>,
}

/// A document, and the indexes that hold it.
#[derive(Debug, Serialize)]
pub struct Stored {
    #[serde(flatten)]
    pub summary: Summary,
    pub indexes: Vec<IndexName>,
}

/// A URL that a buyer has paid for.
#[derive(Debug, Serialize, Queryable)]
pub struct Order {
    pub index: IndexName,
    pub state: String,
    pub reason: Option<String>,
}

/// Looks up a URL that has no fragment.
pub async fn find(conn: &mut Conn, address: &Url) -> Result<Lookup, StoreError> {
    let (url, host) = (address.as_str(), address.authority());
    let ids =
        sql!("SELECT id FROM documents WHERE url IN ($url, 'private:' || $url) ORDER BY is_private", url);
    let ids = ids.returning::<BigInt>().load(conn).await?;
    let mut documents = Vec::new();
    for row in summaries(conn, ids).await? {
        let summary = Summary::try_from(row)?;
        documents.push(Stored { indexes: holders(conn, summary.id).await?, summary });
    }
    let similar = sql!(
        "SELECT url FROM documents WHERE url = ANY ($spellings::text[]) AND url <> $url AND withdrawn_at IS NULL",
        url,
        spellings = spellings(url)
    );
    let orders = sql!(
        "SELECT slug, name, state, reason FROM indexes JOIN paid_urls ON index_number = number
         WHERE url = $url ORDER BY slug",
        url
    );
    let standing = sql!(
        "SELECT EXISTS (SELECT FROM frontier WHERE url = $url AND place IS NOT NULL), is_removed($url),
                (SELECT CASE WHEN outcome = 'failed' THEN url END FROM url_outcomes
                 WHERE host = $host AND outcome IN ('stored', 'failed') ORDER BY decided_at DESC LIMIT 1)",
        url,
        host
    );
    let (queued, removed, failed_url): (_, _, Option<String>) =
        standing.returning::<(Bool, Bool, Nullable<Text>)>().get_result(conn).await?;
    let fetches = activity::Selection { host: Some(host), url: Some(url), ..Default::default() };
    Ok(Lookup {
        url: url.to_owned(),
        documents,
        similar: similar.returning::<Text>().load(conn).await?,
        outcome: outcomes::of_url(conn, url).await?,
        host_failure: match failed_url {
            Some(url) => outcomes::of_url(conn, &url).await?,
            None => None,
        },
        orders: orders.returning::<((Text, Text), Text, Nullable<Text>)>().load(conn).await?,
        queued,
        removed,
        fetches: activity::list(conn, &fetches, FETCHES).await?,
    })
}

/// The addresses that a person might take for the same as `url`.
fn spellings(url: &str) -> Vec<String> {
    let bare =
        url.split_once("://").map_or(url, |(_, rest)| rest).trim_start_matches("www.").trim_end_matches('/');
    let starts = ["http://", "https://", "http://www.", "https://www."];
    starts.iter().flat_map(|start| ["", "/"].map(|end| format!("{start}{bare}{end}"))).collect()
}
