//! One paid URL, and the request that it needs.

use std::sync::Arc;

use tokio::runtime::Handle;
use url::Url;
use wuzzy_crawl::{Fetcher, Hop, Miss, Validators, Visit, refuse_private};
use wuzzy_store::{StoreError, documents, paid_urls::Claim};

use crate::crawl::{database::query, scheduler, session::Session};

/// A leased URL.
#[derive(Clone)]
pub(super) struct Job {
    pub session: Arc<Session>,
    pub claim: Claim,
    pub url: Url,
    /// Where to take up a redirect that had to wait.
    pub next_hop: Option<Url>,
}

impl Job {
    /// Whether the buyer can be given the stored page at this URL. One that the operator crawled at a private
    /// address is left to the guard, which refuses it.
    fn is_served_from_store(&self, url: &Url) -> bool {
        let is_stored = async {
            let found: Result<bool, StoreError> =
                query!(self.session.db, |conn| documents::is_live_and_captured(conn, url).await);
            found.unwrap_or(false)
        };
        let is_reachable = self.session.config.allow_private || refuse_private(url).is_ok();
        !self.claim.refresh && is_reachable && Handle::current().block_on(is_stored)
    }
}

impl scheduler::Job for Job {
    fn url(&self) -> &Url {
        &self.url
    }

    /// Follows redirects to any host. A page that is stored needs only its robots.txt read, unless for a refresh.
    fn visit(&self, fetcher: &Fetcher) -> Visit {
        let start = self.next_hop.as_ref().unwrap_or(&self.url);
        let visit = if self.is_served_from_store(start) {
            let verdict =
                fetcher.allows(start).map(|allowed| if allowed { Miss::Known } else { Miss::Forbidden });
            Visit::unasked(start.clone(), verdict.unwrap_or_else(|miss| miss))
        } else {
            let check =
                |target: &Url| if self.is_served_from_store(target) { Hop::Known } else { Hop::Follow };
            fetcher.visit(start, &Validators::default(), &check)
        };
        Visit { asked: self.url.clone(), moved: visit.moved && self.next_hop.is_none(), ..visit }
    }

    fn wants_link(&self, _: &Url) -> bool {
        false
    }
}
