//! Runs the configured procedure on the captures of pages that another one read. No site is asked for anything.

use futures_util::future::try_join_all;
use wuzzy_crawl::{Download, Host, Page};
use wuzzy_store::{
    AsyncConnection, StoreError,
    blocking::blocking,
    captures::{self, Latest},
    documents::{self, Derived},
    work,
};

use super::{
    database::{query, stored_url},
    record::text_of,
    session::Session,
};

/// Pages in one transaction. Each may unpack to 10 MiB.
const BATCH: i64 = 16;

/// Brings the pages of one host, or of all, to the configured procedure. Returns how many got another snapshot.
pub(super) async fn derive(session: &Session, host: Option<&Host>) -> Result<u64, StoreError> {
    let (extraction, host) = (session.config.extraction, host.map(Host::as_str));
    let (mut after, mut changed) = (0, 0);
    while !session.stop.is_cancelled() {
        let batch =
            query!(session.db, |conn| captures::read_otherwise(conn, extraction, host, after, BATCH).await)?;
        let Some(last) = batch.last() else { break };
        after = last.document_id;
        let sources: Vec<_> = batch.iter().map(|it| (it.document_id, it.raw_hash.clone())).collect();
        let pages = try_join_all(batch.into_iter().map(|latest| read(session, latest))).await?;
        let derived: Vec<Derived> = (sources.iter().zip(&pages))
            .map(|((document_id, capture_hash), page)| Derived {
                document_id: *document_id,
                capture_hash,
                text: page.as_ref().and_then(|page| Some(text_of(page, page.content().ok()?))),
            })
            .collect();
        changed += query!(session.db, |conn| {
            conn.transaction(async |conn| {
                work::announce(conn).await?;
                documents::record_derived(conn, extraction, &derived).await
            })
            .await
        })?;
    }
    Ok(changed)
}

/// `None` if the procedure cannot read it, as `article` cannot read plain text.
async fn read(session: &Session, latest: Latest) -> Result<Option<Page>, StoreError> {
    let (url, extraction) = (stored_url(&latest.url)?, session.config.extraction);
    let Latest { capture, fetched_at, .. } = latest;
    let (body, content_type) = blocking(move || (capture.unpack(), capture.content_type)).await;
    let Ok(body) = body.inspect_err(|error| tracing::warn!(%url, %error, "the capture of {url} is damaged"))
    else {
        return Ok(None);
    };
    let Ok(download) = Download::stored(url, fetched_at, content_type, body, extraction) else {
        return Ok(None);
    };
    Ok(session.parsers.run(download, (), Download::into_page).await.ok())
}
