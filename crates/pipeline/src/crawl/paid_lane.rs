//! One host's paid URLs, one after another, and what each result means for its buyers.

use std::sync::Arc;

use tokio::runtime::Handle;
use url::Url;
use wuzzy_crawl::{Fetcher, Hop, Host, Miss, Page, Validators, Visit, parse_url, refuse_private};
use wuzzy_store::{
    AsyncConnection, Conn, StoreError, documents, fetch_log,
    paid_urls::{self, Claim, Retries},
    url_leases, work,
};

use super::{
    ReasonKind,
    paid::PaidCrawl,
    record::{self, Recorded},
    session::{Session, ask, stored_url},
};

/// By default a passing failure is reported after 80 seconds, so that an index can become ready.
const REPORTED_AT_ATTEMPT: i16 = 5;
/// The buyer has paid, so the attempts go on for some five hours.
const ATTEMPTS: u32 = 10;

pub(super) struct Lane {
    pub crawl: Arc<PaidCrawl>,
    pub fetcher: Arc<Fetcher>,
    pub host: String,
    /// Whose share it counts against. It fetches the host's URLs for every buyer.
    pub buyer: String,
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.crawl.shares().give_back(&self.host, &self.buyer);
    }
}

impl Lane {
    /// Ends when nothing on the host is due, or other buyers need the lane.
    pub async fn run(self) -> Result<(), StoreError> {
        let (session, index_number) = (&self.crawl.session, self.crawl.index_number);
        while !session.stop.is_cancelled()
            && !self.crawl.shares().is_exceeded_by(&self.buyer)
            && let Some(claim) =
                ask!(session, |conn| paid_urls::claim(conn, session.holder, &self.host, index_number).await)?
        {
            match parse_url(&claim.url) {
                Ok(url) => self.fetch(&claim, url).await?,
                // One bad row must not stop the queue.
                Err(error) => {
                    ask!(session, |conn| paid_urls::fail(conn, &claim, &format!("the URL {error}")).await)?;
                    ask!(session, |conn| url_leases::release(conn, session.holder, &[&claim.url]).await)?;
                }
            }
        }
        Ok(())
    }

    async fn fetch(&self, claim: &Claim, url: Url) -> Result<(), StoreError> {
        let session = &self.crawl.session;
        let visit = self.visit(claim, url).await?;
        if let Err(miss @ Miss::Interrupted(_)) = &visit.result {
            return session.check_interruption(miss);
        }
        let is_down =
            self.crawl.outages().entry(self.host.clone()).or_default().note(&visit, &session.config);
        let (recorded, failed_with_it) = ask!(session, |conn| {
            conn.transaction(async |conn| self.settle(conn, claim, &visit, is_down).await).await
        })?;

        let mut report = self.crawl.report();
        report.withdrawn += recorded.withdrawn;
        match &recorded.outcome {
            Ok(change) => report.count_page(*change),
            Err(Miss::Known) => report.fresh += u64::from(recorded.document_id.is_some()),
            Err(miss) if is_down => {
                report.count(ReasonKind::Failed, &miss.to_string(), &claim.url, failed_with_it)
            }
            Err(Miss::Deferred(_)) => {}
            Err(miss) if miss.is_passing() && claim.attempts + 1 != REPORTED_AT_ATTEMPT => {}
            Err(miss) => report.count_miss(&visit.asked, miss),
        }
        match &recorded.outcome {
            Ok(_) | Err(Miss::Known) => tracing::debug!(url = claim.url, "stored a paid URL"),
            Err(miss) => tracing::info!(url = claim.url, %miss, "a paid URL gave no page"),
        }
        Ok(())
    }

    /// Follows redirects to any host, and makes no request for a page that is stored, unless for a refresh.
    async fn visit(&self, claim: &Claim, asked: Url) -> Result<Visit<Page>, StoreError> {
        let (session, refresh) = (&self.crawl.session, claim.refresh);
        let start = claim.next_hop.as_deref().map_or(Ok(asked.clone()), stored_url)?;
        if !refresh && is_stored(session, &start).await? {
            return Ok(Visit { asked, ..Visit::unasked(start, Miss::Known) });
        }
        let (fetcher, shared, runtime) = (Arc::clone(&self.fetcher), Arc::clone(session), Handle::current());
        let check = move |target: &Url| match !refresh
            && runtime.block_on(is_stored(&shared, target)).unwrap_or(false)
        {
            true => Hop::Known,
            false => Hop::Follow,
        };
        let visit = session.request(move || fetcher.visit(&start, &Validators::default(), &check)).await;
        let moved = visit.moved && claim.next_hop.is_none();
        Ok(session.parsers.parse(Visit { asked, moved, ..visit }, (), |_| false).await)
    }

    /// Also returns how many URLs were reported failed because the host is down.
    async fn settle(
        &self,
        conn: &mut Conn,
        claim: &Claim,
        visit: &Visit<Page>,
        is_down: bool,
    ) -> Result<(Recorded, u64), StoreError> {
        let session = &self.crawl.session;
        paid_urls::hold_indexes(conn, &claim.url).await?;
        let recorded = record::apply(conn, visit).await?;
        fetch_log::append(conn, record::log_entry(visit, &recorded).as_slice()).await?;
        let mut failed = 0;
        match (recorded.document_id, &recorded.outcome) {
            (Some(id), outcome) => paid_urls::deliver(conn, claim, id, outcome.is_ok()).await?,
            // The stored page was withdrawn a moment ago, so the URL stays due.
            (None, Ok(_) | Err(Miss::Known)) => {}
            (None, Err(miss)) => failed = self.settle_miss(conn, claim, visit, miss, is_down).await?,
        }
        url_leases::release(conn, session.holder, &[&claim.url]).await?;
        if recorded.makes_work() {
            work::announce(conn).await?;
        }
        Ok((recorded, failed))
    }

    async fn settle_miss(
        &self,
        conn: &mut Conn,
        claim: &Claim,
        visit: &Visit<Page>,
        miss: &Miss,
        is_down: bool,
    ) -> Result<u64, StoreError> {
        let waits = (1..ATTEMPTS).map(|failures| self.crawl.session.config.backoff(failures)).collect();
        let retries = Retries { reported_at: REPORTED_AT_ATTEMPT, waits };
        let reason = match visit.landed == visit.asked {
            true => miss.to_string(),
            false => format!("{miss} (redirected to {})", visit.landed),
        };
        match miss {
            Miss::Deferred(wait) => {
                // Starting over would spend each of a slow host's turns on the same redirect.
                if visit.status.is_some() {
                    paid_urls::retry(conn, &claim.url, &reason, &retries, Some(visit.landed.as_str()))
                        .await?;
                }
                let host = Host::of(&visit.landed);
                paid_urls::postpone(conn, &claim.url, host.as_str(), *wait, &miss.to_string()).await?;
            }
            _ if is_down => {
                let reason = format!("the site is not answering: {miss}");
                return Ok(paid_urls::retry_host(conn, &self.host, &reason, &retries).await? as u64);
            }
            _ if miss.is_passing() => paid_urls::retry(conn, &claim.url, &reason, &retries, None).await?,
            _ => paid_urls::fail(conn, claim, &reason).await?,
        }
        Ok(0)
    }
}

/// Whether a buyer may have the stored page at this URL. One that the operator crawled at a private address
/// is left to the guard, which refuses it.
async fn is_stored(session: &Session, url: &Url) -> Result<bool, StoreError> {
    let reachable = session.config.allow_private || refuse_private(url).is_ok();
    Ok(reachable && ask!(session, |conn| documents::live_id(conn, url).await)?.is_some())
}
