//! What a visit does to the documents and the fetch log, whoever asked for it.

use chrono::Utc;
use wuzzy_canonicalize::Content;
use wuzzy_crawl::{Miss, Page, Visit};
use wuzzy_store::{
    Conn, StoreError,
    documents::{self, Change},
    fetch_log::Fetch,
};

const LOOP_DETECTED: u16 = 508;

/// A visit's effect on the store.
pub(super) struct Recorded {
    /// The stored page that the URL leads to.
    pub document_id: Option<i64>,
    pub outcome: Result<Change, Miss>,
    /// Pages taken out of search.
    pub withdrawn: u64,
}

impl Recorded {
    /// Whether indexing has anything to do.
    pub fn makes_work(&self) -> bool {
        self.withdrawn > 0 || self.document_id.is_some()
    }
}

/// The text to store, or why there is none.
pub(super) fn content(visit: &Visit<Page>) -> Result<(&Page, &Content), Miss> {
    let page = visit.result.as_ref().map_err(Miss::clone)?;
    Ok((page, page.content()?))
}

/// Stores, confirms or withdraws the page. Call it inside a transaction.
pub(super) async fn apply(conn: &mut Conn, visit: &Visit<Page>) -> Result<Recorded, StoreError> {
    let (document_id, outcome) = match content(visit) {
        Ok((page, content)) => {
            let (id, change) = documents::record(conn, &stored_form(page, content)).await?;
            (Some(id), Ok(change))
        }
        Err(Miss::NotModified) => {
            (documents::confirm(conn, &visit.landed, Utc::now()).await?, Ok(Change::Unchanged))
        }
        Err(Miss::Known) => (documents::live_id(conn, &visit.landed).await?, Err(Miss::Known)),
        Err(miss) => (None, Err(miss)),
    };
    let (miss, mut withdrawn) = (outcome.as_ref().err(), 0);
    if miss.is_some_and(Miss::withdraws) && documents::withdraw(conn, &visit.landed).await?.is_some() {
        withdrawn += 1;
    }
    // A temporary redirect leaves the old page alone: it may lead to a maintenance notice or a sign-in form.
    let moved = visit.moved && !miss.is_some_and(|miss| miss.is_failure() || miss.is_passing());
    let gone = visit.landed != visit.asked && miss.is_some_and(Miss::is_gone);
    if (moved || gone)
        && let Some(old_id) = documents::withdraw(conn, &visit.asked).await?
    {
        withdrawn += 1;
        if let Some(new_id) = document_id {
            documents::hand_over(conn, old_id, new_id).await?;
        }
    }
    Ok(Recorded { document_id, outcome, withdrawn })
}

fn stored_form<'a>(page: &'a Page, content: &'a Content) -> documents::Page<'a> {
    documents::Page {
        url: &page.url,
        title: content.title.as_deref(),
        markdown: &content.markdown,
        format: page.format.name(),
        content_hash: content.hash.0,
        raw_hash: page.canonical.raw_hash.0,
        protocol: page.canonical.procedure.protocol(),
        protocol_version: page.canonical.procedure.version(),
        fetched_at: page.fetched_at,
        etag: page.validators.etag.as_deref(),
        last_modified: page.validators.last_modified.as_deref(),
    }
}

/// Whether the page was asked for, or at least tried.
pub(super) fn was_requested<T>(visit: &Visit<T>) -> bool {
    visit.status.is_some() || matches!(visit.result, Err(Miss::Timeout | Miss::Network(_)))
}

/// The visit's row in the fetch log, unless no request was made.
pub(super) fn log_entry<'a>(visit: &'a Visit<Page>, recorded: &Recorded) -> Option<Fetch<'a>> {
    let (page, miss) = (visit.result.as_ref().ok(), recorded.outcome.as_ref().err());
    let status = if miss == Some(&Miss::RedirectLoop) { Some(LOOP_DETECTED) } else { visit.status };
    was_requested(visit).then(|| Fetch {
        url: &visit.asked,
        final_url: (visit.landed != visit.asked).then_some(&visit.landed),
        http_status: status.map(u16::cast_signed),
        raw_hash: page.map(|page| &page.canonical.raw_hash.0[..]),
        content_hash: page.and_then(|page| page.content().ok()).map(|content| &content.hash.0[..]),
        content_changed: matches!(recorded.outcome, Ok(Change::Created | Change::Changed)),
        skipped_reason: miss.filter(|miss| !miss.is_failure()).map(|miss| match miss {
            Miss::Thin | Miss::NeedsScript => "thin".to_owned(),
            _ => miss.to_string(),
        }),
        error: miss.filter(|miss| miss.is_failure()).map(Miss::to_string),
        fetched_at: page.map_or_else(Utc::now, |page| page.fetched_at),
    })
}
