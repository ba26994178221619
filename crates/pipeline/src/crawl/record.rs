//! What visits do to the documents and the fetch log, whoever asked for them.

use chrono::Utc;
use url::Url;
use wuzzy_canonicalize::Content;
use wuzzy_crawl::{Miss, Page, Visit};
use wuzzy_store::{
    Conn, StoreError,
    documents::{self, Change, Text, Withdrawal},
    fetch_log::{self, Fetch},
    frontier, paid_urls, removals, work,
};

use super::{outcomes, parsers::Fetched};

const LOOP_DETECTED: u16 = 508;

/// Who asked for a visit, which decides what it may do to other people's indexes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Requester {
    Operator,
    /// `site_index` is the index whose site is being crawled, unless the URL was ordered by itself.
    Buyer {
        site_index: Option<i32>,
    },
}

/// A visit's effect on the store.
pub(super) struct Recorded {
    /// The stored page that the URL leads to.
    pub document_id: Option<i64>,
    pub outcome: Result<Change, Miss>,
    /// Pages taken out of search.
    pub withdrawn: u64,
}

/// Stores, confirms or withdraws each visit's page, and logs the requests and outcomes. Call it inside a transaction.
pub(super) async fn apply(
    conn: &mut Conn,
    visits: &[&Visit<Fetched>],
    requester: Requester,
) -> Result<Vec<Recorded>, StoreError> {
    let landed: Vec<&str> = visits.iter().map(|visit| visit.landed.as_str()).collect();
    let removed = removals::lock_among(conn, &landed).await?;
    let pages: Vec<_> = visits.iter().filter_map(|visit| stored_form(visit, &removed).ok()).collect();
    let mut stored = documents::record_all(conn, &pages).await?.into_iter();
    let mut all = Vec::new();
    for visit in visits {
        let (document_id, outcome) = match stored_form(visit, &removed) {
            Ok(_) => {
                let (id, change) = stored.next().expect("each page has its result");
                (Some(id), Ok(change))
            }
            Err(Miss::NotModified) => {
                (documents::confirm(conn, &visit.landed, Utc::now()).await?, Ok(Change::Unchanged))
            }
            Err(Miss::Known) => (documents::live_id(conn, &visit.landed).await?, Err(Miss::Known)),
            Err(miss) => (None, Err(miss)),
        };
        let withdrawn = withdraw(conn, visit, outcome.as_ref().err(), document_id, requester).await?;
        if outcome.as_ref().is_err_and(Miss::is_placeholder) {
            frontier::make_due(conn, &visit.asked).await?;
        }
        all.push(Recorded { document_id, outcome, withdrawn });
    }
    let entries = visits.iter().zip(&all).filter_map(|(visit, it)| log_entry(visit, it.outcome.as_ref()));
    fetch_log::append(conn, &entries.collect::<Vec<_>>()).await?;
    outcomes::record(conn, visits, &all).await?;
    if all.iter().any(|recorded| recorded.withdrawn > 0 || recorded.document_id.is_some()) {
        work::announce(conn).await?;
    }
    Ok(all)
}

/// Takes out of search the pages that a visit shows to be gone, and returns how many.
async fn withdraw(
    conn: &mut Conn,
    visit: &Visit<Fetched>,
    miss: Option<&Miss>,
    landed_id: Option<i64>,
    requester: Requester,
) -> Result<u64, StoreError> {
    let mut withdrawn = 0;
    if miss.is_some_and(Miss::withdraws) && may_withdraw(conn, requester, &visit.landed, visit, miss).await? {
        let why = match miss {
            Some(Miss::Forbidden) => Withdrawal::Forbidden,
            Some(Miss::Replaced) => Withdrawal::Replaced,
            _ => Withdrawal::Gone,
        };
        withdrawn += u64::from(documents::withdraw(conn, &visit.landed, why).await?.is_some());
    }
    // A temporary redirect leaves the old page alone: it may lead to a maintenance notice or a sign-in form.
    let moved = visit.moved && !miss.is_some_and(|miss| miss.is_failure() || miss.is_transient());
    let leads_nowhere = visit.landed != visit.asked && miss.is_some_and(Miss::is_gone);
    if (moved || leads_nowhere)
        && may_withdraw(conn, requester, &visit.asked, visit, None).await?
        && let Some(old_id) = documents::withdraw(conn, &visit.asked, Withdrawal::Gone).await?
    {
        withdrawn += 1;
        // A purchase adds a page only to the indexes that ordered it.
        if let (Requester::Operator, Some(new_id)) = (requester, landed_id) {
            documents::hand_over(conn, old_id, new_id).await?;
        }
    }
    Ok(withdrawn)
}

/// One purchase takes a page out of other indexes only on the site's express word, since a 404 or a redirect may
/// be an outage. The pages of the operator's indexes are left to their next crawl, unless the site bars us.
async fn may_withdraw(
    conn: &mut Conn,
    requester: Requester,
    url: &Url,
    visit: &Visit<Fetched>,
    miss: Option<&Miss>,
) -> Result<bool, StoreError> {
    let Requester::Buyer { site_index } = requester else { return Ok(true) };
    if matches!(miss, Some(Miss::Forbidden | Miss::NoIndex)) {
        return Ok(true);
    }
    let others = paid_urls::other_holders(conn, url, &visit.asked, site_index).await?;
    if others.operators {
        frontier::make_due(conn, url).await?;
    }
    Ok(!others.any || (!others.operators && miss == Some(&Miss::Http(410))))
}

/// The page to store, or why there is none.
fn stored_form<'a>(visit: &'a Visit<Fetched>, removed: &[String]) -> Result<documents::Page<'a>, Miss> {
    if removed.iter().any(|url| url == visit.landed.as_str()) {
        return Err(Miss::Unwanted(removals::REASON));
    }
    let fetched = visit.result.as_ref().map_err(Miss::clone)?;
    Ok(documents::Page {
        url: &fetched.page.url,
        text: text_of(&fetched.page, fetched.content()?),
        etag: fetched.page.validators.etag.as_deref(),
        last_modified: fetched.page.validators.last_modified.as_deref(),
        capture: Some(&fetched.capture),
    })
}

pub(super) fn text_of<'a>(page: &'a Page, content: &'a Content) -> Text<'a> {
    Text {
        content,
        format: page.format,
        procedure: page.outcome.procedure,
        raw_hash: page.outcome.raw_hash,
        canonical_url: page.canonical_url.as_ref(),
        fetched_at: page.fetched_at,
    }
}

/// Whether the page was asked for, or at least tried.
pub(super) fn was_requested<T>(visit: &Visit<T>) -> bool {
    visit.status.is_some() || matches!(visit.result, Err(Miss::Timeout | Miss::Network(_)))
}

/// The visit's row in the fetch log, unless no request was made.
pub(super) fn log_entry<'a>(visit: &'a Visit<Fetched>, outcome: Result<&Change, &Miss>) -> Option<Fetch<'a>> {
    let (page, miss) = (visit.result.as_ref().ok().map(|fetched| &fetched.page), outcome.err());
    let status = if miss == Some(&Miss::RedirectLoop) { Some(LOOP_DETECTED) } else { visit.status };
    was_requested(visit).then(|| Fetch {
        url: &visit.asked,
        final_url: (visit.landed != visit.asked).then_some(&visit.landed),
        http_status: status.map(u16::cast_signed),
        raw_hash: page.map(|page| &page.outcome.raw_hash.0[..]),
        content_hash: page.and_then(|page| page.content().ok()).map(|content| &content.hash.0[..]),
        content_changed: matches!(outcome, Ok(Change::Created | Change::Changed)),
        skipped_reason: miss.filter(|miss| !miss.is_failure()).map(Miss::to_string),
        error: miss.filter(|miss| miss.is_failure()).map(Miss::to_string),
        fetched_at: page.map_or_else(Utc::now, |page| page.fetched_at),
    })
}
