//! Fills a host's queue from its seeds, and from the lists that it keeps: robots.txt, sitemaps and llms.txt.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use url::Url;
use wuzzy_crawl::{MAX_WAIT, Miss, SitemapWalk, is_sitemap_url};
use wuzzy_store::{StoreError, frontier, outcomes};

use super::{ATTEMPTS, HostCrawl};
use crate::crawl::{
    database::query,
    discovery::{
        full_text,
        links::{add_sitemap, found},
        totals,
    },
    report::ReasonKind,
};

impl HostCrawl {
    /// Reads robots.txt, queues what is due, and reads as many sitemaps as it takes to fill `limit`.
    pub(super) async fn start(&mut self) -> Result<(), StoreError> {
        let robots = self.read_robots().await;
        // A seed with the wrong scheme must not stay in the frontier, to fail every later run.
        let is_reachable = matches!(robots, Ok(_) | Err(Miss::Deferred(_)));
        let is_page = |seed: &&Url| is_reachable && !is_sitemap_url(seed);
        let pages: Vec<_> = self.seeds.iter().filter(is_page).map(|seed| found(seed, 0)).collect();
        let urls: Vec<&str> = pages.iter().map(|page| page.url.as_str()).collect();
        let (run, host) = (Arc::clone(&self.run), self.host.as_str());
        query!(run.session.db, |conn| frontier::add(conn, run.index_number, &pages).await)?;
        query!(run.session.db, |conn| frontier::queue_due(
            conn,
            run.index_number,
            host,
            run.freshness.stale_before
        )
        .await)?;
        query!(run.session.db, |conn| frontier::promote_seeds(
            conn,
            run.index_number,
            &urls,
            run.freshness.stale_before
        )
        .await)?;
        let (known, queued) =
            query!(run.session.db, |conn| frontier::size(conn, run.index_number, host).await)?;
        self.state().known_urls.store(known.cast_unsigned(), Relaxed);
        run.queued.fetch_add(queued.cast_unsigned(), Relaxed);

        match robots {
            // The one request that a slow host allows goes to a page if any is waiting.
            Ok(crawl_delay) if crawl_delay > MAX_WAIT => {}
            // A buyer's pages may not stretch to the whole site, so those that links lead to come first.
            Ok(_) if self.source().is_paid => {}
            Ok(_) => {
                let mut listed = 0;
                while listed < self.limit
                    && let Some(queued) = self.read_sitemap().await?
                {
                    listed += queued;
                }
            }
            Err(miss @ (Miss::Deferred(_) | Miss::Interrupted(_))) => self.halt(miss)?,
            Err(miss) => {
                let unreached: Vec<_> =
                    self.seeds.iter().map(|seed| totals::halted(seed.as_str(), &miss)).collect();
                query!(run.session.db, |conn| outcomes::record(conn, &unreached).await)?;
                let cure = match miss {
                    Miss::Private(_) if !self.source().is_paid => {
                        "; set WUZZY_ALLOW_PRIVATE=true to crawl an intranet"
                    }
                    _ => "",
                };
                run.report().count(ReasonKind::Failed, &format!("{miss}{cure}"), self.seeds[0].as_str(), 1);
                self.halted = Some(miss);
            }
        }
        Ok(())
    }

    /// Finds the sitemaps and returns the `Crawl-delay`. A site that cannot be reached at all is not
    /// retried: that is most often a mistyped seed.
    async fn read_robots(&mut self) -> Result<Duration, Miss> {
        let (session, mut failures) = (&self.run.session, 0);
        loop {
            let (fetcher, seeds) = (Arc::clone(&self.run.fetcher), self.seeds.clone());
            let read = move || {
                let mut sitemaps = SitemapWalk::default();
                seeds.iter().try_for_each(|seed| sitemaps.add_site(&fetcher, seed))?;
                Ok((sitemaps, fetcher.crawl_delay(&seeds[0])?))
            };
            failures += 1;
            match session.request(read).await {
                Ok((sitemaps, crawl_delay)) => {
                    self.sitemaps = sitemaps;
                    return Ok(crawl_delay);
                }
                Err(Miss::RobotsUnavailable(_))
                    if failures < ATTEMPTS && session.sleep(session.config.backoff(failures)).await => {}
                Err(miss) => return Err(miss),
            }
        }
    }

    /// Reads the next sitemap file, if there is one, and returns how many URLs it queued.
    pub(super) async fn read_sitemap(&mut self) -> Result<Option<u64>, StoreError> {
        if !self.is_going() || self.sitemaps_read >= self.state().scope.most_sitemaps() {
            return Ok(None);
        }
        let (fetcher, mut sitemaps) = (Arc::clone(&self.run.fetcher), std::mem::take(&mut self.sitemaps));
        let next;
        (next, self.sitemaps) =
            self.run.session.request(move || (sitemaps.next_file(&fetcher), sitemaps)).await;
        let Some((file, entries)) = next else { return Ok(None) };
        self.sitemaps_read += 1;
        match entries {
            Ok(mut entries) => {
                if self.source().is_paid {
                    entries.sort_by_key(|entry| entry.url.path().trim_end_matches('/').matches('/').count());
                }
                return add_sitemap(&self.run, &file, &entries).await.map(Some);
            }
            Err(miss @ Miss::Interrupted(_)) => self.halt(miss)?,
            // Nobody said that there is one at the usual place.
            Err(miss)
                if file.path() == "/sitemap.xml" && !miss.is_transient() && !self.seeds.contains(&file) => {}
            Err(miss) => {
                self.passing_failures += u64::from(miss.is_transient());
                let reason = format!("a sitemap could not be read: {miss}");
                self.run.report().count(ReasonKind::Note, &reason, file.as_str(), 1);
            }
        }
        Ok(Some(0))
    }

    /// Returns whether it queued an llms-full.txt.
    pub(super) async fn queue_full_text(&mut self) -> Result<bool, StoreError> {
        let places = self.sitemaps.take_full_text_places();
        Ok(self.is_going() && full_text::settle(&self.run, &self.state().scope, places).await?)
    }
}
