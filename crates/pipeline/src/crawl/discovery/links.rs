//! Which of the URLs that pages and sitemaps name enter the frontier.

use std::{
    collections::{HashMap, HashSet},
    sync::atomic::Ordering::Relaxed,
};

use url::{Position, Url};
use wuzzy_crawl::{Page, SitemapEntry, Trap, is_markdown_url, page_stem};
use wuzzy_store::{
    StoreError,
    frontier::{self, Found},
};

use super::run::{LEFT_OUT, Run};
use crate::crawl::{database::query, report::ReasonKind};

/// Sitemap entries in one statement.
const ENTRIES_AT_ONCE: usize = 2000;

/// A URL as the frontier keeps it.
pub(super) fn found(url: &Url, depth: i32) -> Found {
    Found { url: url.to_string(), depth, is_markdown: is_markdown_url(url), page_stem: page_stem(url) }
}

/// The links of some pages that are new to this run and in its scope.
#[derive(Default)]
pub(super) struct Links<'a> {
    candidates: Vec<(&'a Url, i32)>,
    /// Markdown alternates whose URLs do not show which page they belong to.
    pub alternates: Vec<Found>,
}

impl<'a> Links<'a> {
    pub fn add_page(&mut self, run: &Run, page: &'a Page, depth: i32) {
        page.links.iter().chain(&page.markdown_alternates).for_each(|link| self.add(run, link, depth + 1));
        for alternate in page.markdown_alternates.iter().filter(|alternate| **alternate != page.url) {
            let (alternate, page_stem) = (found(alternate, depth + 1), page_stem(&page.url));
            if !alternate.is_markdown || alternate.page_stem != page_stem {
                self.alternates.push(Found { page_stem, ..alternate });
            }
        }
        if page.overlong_links > 0 {
            let (reason, count) = (Trap::Length.to_string(), page.overlong_links as u64);
            run.report().count(ReasonKind::Skipped, &reason, page.url.as_str(), count);
        }
    }

    /// A link that this run's patterns leave out is kept too: its page will not be read again for a run that wants it.
    pub fn add(&mut self, run: &Run, link: &'a Url, depth: i32) {
        if !run.is_new_link(link) {
            return;
        }
        if let Some(trap) = run.session.config.limits.trap(link, depth.cast_unsigned()) {
            run.leave_out(link, &trap.to_string());
        } else {
            run.offered.insert(link.as_str());
            self.candidates.push((link, depth));
        }
    }

    /// Those that the frontier does not know and has room for.
    pub async fn admitted(&self, run: &Run) -> Result<Vec<Found>, StoreError> {
        let limit = run.session.config.limits.query_variants.into();
        let (mut admitted, mut variants) = (Vec::new(), HashMap::new());
        for (link, depth) in unknown(run, &self.candidates).await? {
            if link.query().is_some() {
                let path = &link[..Position::AfterPath];
                let count = match variants.get(path) {
                    Some(count) => *count,
                    None => query!(run.session.db, |conn| frontier::query_variants(
                        conn,
                        run.index_number,
                        path,
                        limit
                    )
                    .await)?,
                };
                variants.insert(path, count + 1);
                if count >= limit {
                    run.leave_out(link, &Trap::QueryVariants.to_string());
                    continue;
                }
            }
            admitted.extend(admit(run, link, depth));
        }
        Ok(admitted)
    }
}

/// Queues the entries that are new or have changed, and returns how many those are. A site's own list
/// is no trap, so only the limit on a host's URLs applies.
pub(super) async fn add_sitemap(run: &Run, file: &Url, entries: &[SitemapEntry]) -> Result<u64, StoreError> {
    if let Some(first) =
        entries.first().filter(|_| entries.iter().all(|entry| run.host_of(&entry.url).is_none()))
    {
        let reason =
            format!("the sitemap lists only pages of other hosts, such as {}", first.url.authority());
        run.report().count(ReasonKind::Note, &reason, file.as_str(), 1);
    }
    let mut queued = 0;
    for entries in entries.chunks(ENTRIES_AT_ONCE) {
        let (mut candidates, mut dates) = (Vec::new(), Vec::new());
        for SitemapEntry { url, lastmod } in entries.iter().filter(|entry| run.host_of(&entry.url).is_some())
        {
            if !run.wants(url) {
                run.leave_out(url, LEFT_OUT);
                continue;
            }
            run.offered.insert(url.as_str());
            candidates.push((url, 0));
            dates.extend(lastmod.map(|at| (url.as_str(), at)));
        }
        let new = unknown(run, &candidates).await?;
        let new: Vec<Found> = new.into_iter().filter_map(|(url, depth)| admit(run, url, depth)).collect();
        queued += query!(run.session.db, |conn| frontier::add(conn, run.index_number, &new).await)? as u64;
        let changed =
            query!(run.session.db, |conn| frontier::note_lastmod(conn, run.index_number, &dates, run.began)
                .await)?
            .cast_unsigned();
        run.queued.fetch_add(changed, Relaxed);
        queued += changed;
        run.write_left_out().await?;
    }
    Ok(queued)
}

async fn unknown<'a>(run: &Run, candidates: &[(&'a Url, i32)]) -> Result<Vec<(&'a Url, i32)>, StoreError> {
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let urls: Vec<&str> = candidates.iter().map(|(url, _)| url.as_str()).collect();
    let known = query!(run.session.db, |conn| frontier::known_among(conn, run.index_number, &urls).await)?;
    let known: HashSet<String> = known.into_iter().collect();
    Ok(candidates.iter().filter(|(url, _)| !known.contains(url.as_str())).copied().collect())
}

fn admit(run: &Run, url: &Url, depth: i32) -> Option<Found> {
    let host = run.host_of(url)?;
    if host.known_urls.fetch_add(1, Relaxed) >= host.scope.most_urls(&run.session.config.limits) {
        run.leave_out(url, &Trap::UrlsPerHost.to_string());
        return None;
    }
    run.queued.fetch_add(1, Relaxed);
    Some(found(url, depth))
}
