//! The tools' answers, bought over HTTP. One session has one budget, and every method blocks.

use std::{
    collections::HashSet,
    fs::{self, DirBuilder},
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use url::Url;
use wuzzy_api_types::{ChangesRequest, ChangesResponse, Sites};
use wuzzy_client::{
    Addition, Answer, Catalog, Client, Commission, Consent, Evidence, Finding, Hit, IndexStatus, Paid, Query,
    QuotationFile, Results, Stage, Verifier, Wallet, Wanted,
};
use wuzzy_crawl::{CrawlConfig, Fetcher};
use wuzzy_mcp::{Backend, Bought, Part, Place, Reading, reply::Foreign};
use wuzzy_settings::{Folders, Vars};

use super::shelf::{Kept, Shelf};
use crate::input;

/// How many of a URL's latest results `verify` checks.
const VERIFIED_PER_URL: usize = 10;

pub struct Session {
    client: Client,
    vars: Vars,
    shelf: Shelf,
    /// Models read several sections of a page at once, and must pay for it only once.
    buying_a_page: Mutex<()>,
    /// The ids of the indexes whose refresh has not been seen to end.
    refreshing: Mutex<HashSet<String>>,
}

impl Session {
    pub fn new(client: Client, vars: Vars) -> Self {
        Self {
            client,
            vars,
            shelf: Shelf::default(),
            buying_a_page: Mutex::default(),
            refreshing: Mutex::default(),
        }
    }

    /// Only a whole page can be checked against its hash, so that is what is bought.
    fn whole_page(&self, wanted: &Wanted, index: Option<&str>, afresh: bool) -> Result<Bought<Arc<Kept>>> {
        let _one_at_a_time = self.buying_a_page.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(page) = self.shelf.page(wanted).filter(|_| !afresh) {
            return Ok(Bought::free(page));
        }
        let Answer { value: mut page, paid, .. } = self.client.read(wanted, index)?;
        let anchors = std::mem::take(&mut page.anchors);
        let kept = self.shelf.keep(Kept::new(page.into(), anchors, Some(wanted.clone())));
        Ok(self.priced(kept, paid))
    }

    /// The latest results of a page, newest first.
    fn remembered(&self, page: &Wanted) -> Result<Vec<Evidence>> {
        let kept = self.shelf.about(page);
        ensure!(!kept.is_empty(), "no recent result has that url; search for the page or read it first");
        Ok(kept.iter().map(|result| result.evidence.clone()).collect())
    }

    /// A page that was read before a refresh began, or before it ended, may have another text by now.
    fn follow_refresh(&self, status: &IndexStatus, has_just_begun: bool) {
        let mut refreshing = self.refreshing.lock().unwrap_or_else(PoisonError::into_inner);
        let has_ended = status.status == Stage::Ready && refreshing.remove(&status.index.id);
        if has_just_begun && status.status != Stage::Ready {
            refreshing.insert(status.index.id.clone());
        }
        if has_just_begun || has_ended {
            self.shelf.doubt_pages();
        }
    }

    fn bought<T>(&self, answer: Answer<T>) -> Bought<T> {
        self.priced(answer.value, answer.paid)
    }

    fn priced<T>(&self, value: T, paid: Option<Paid>) -> Bought<T> {
        let Some(Paid { amount, .. }) = paid else { return Bought::free(value) };
        Bought {
            value,
            cost: format!("Paid {amount}; {} of the budget is left.", self.client.budget().left()),
        }
    }
}

impl Backend for Session {
    const PLACE: Place = Place::Local;

    fn wallet(&self) -> Option<Wallet> {
        self.client.wallet()
    }

    fn is_metered(&self) -> bool {
        self.client.is_metered()
    }

    async fn search(&self, query: &Query) -> Result<Bought<Results>> {
        let mut answer = self.client.search(query)?;
        answer.value.results.truncate(query.top_k.unwrap_or_default() as usize);
        for evidence in answer.value.results.iter().filter_map(Hit::evidence) {
            self.shelf.keep(Kept::new(evidence, Vec::new(), None));
        }
        Ok(self.bought(answer))
    }

    async fn read(&self, reading: &Reading) -> Result<Bought<Part>> {
        let Bought { value: page, cost } =
            self.whole_page(&reading.wanted, reading.index.as_deref(), reading.afresh)?;
        let markdown = page.evidence.markdown.as_deref().unwrap_or_default();
        let excerpt = reading.selection.apply(markdown, &page.anchors).ok().map(Option::unwrap_or_default);
        Ok(Bought {
            value: Part { receipt: page.evidence.receipt.clone(), size: markdown.len(), excerpt },
            cost,
        })
    }

    async fn changes(&self, request: &ChangesRequest) -> Result<Bought<ChangesResponse>> {
        let answer = self.client.changes(request)?;
        for now in answer.value.changes.iter().filter_map(|page| page.after.as_ref()) {
            self.shelf.drop_outdated(&now.url, now.provenance.content_hash);
        }
        Ok(self.bought(answer))
    }

    async fn quotation(&self, page: &Wanted, _: Option<&str>, quote: &str) -> Result<Bought<QuotationFile>> {
        Ok(Bought::free(wuzzy_client::prove(&self.remembered(page)?, quote)?))
    }

    fn save(&self, name: &str, contents: &str) -> Result<Option<PathBuf>> {
        let folder = Folders::from_vars(&self.vars)?.home.join("quotations");
        let path = folder.join(name);
        // The quotation may be of a private index.
        let written = DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .and_then(|()| fs::write(&path, contents));
        written.with_context(|| format!("{} cannot be written", path.display()))?;
        Ok(Some(path))
    }

    async fn check_page(&self, page: &Wanted, _: Option<&str>, live: bool) -> Result<Bought<Vec<Finding>>> {
        let mut results = self.remembered(page)?;
        results.truncate(VERIFIED_PER_URL);
        Ok(Bought::free(self.check(results, live).await?))
    }

    async fn check(&self, evidence: Vec<Evidence>, live: bool) -> Result<Vec<Finding>> {
        let verifier = Verifier::from_vars(&self.vars).map_err(|error| {
            anyhow!("{error}. Do not retry; ask the user to set it and restart this server")
        })?;
        Ok(verifier.check(&evidence, live))
    }

    async fn catalog(&self, offset: u32, _: bool) -> Result<Catalog> {
        Ok(self.client.indexes(offset)?.value)
    }

    async fn sites(&self, index: &str, offset: u32) -> Result<Sites> {
        Ok(self.client.sites(index, offset)?.value)
    }

    async fn status(&self, index: &str, wait: Duration, _: bool) -> Result<IndexStatus> {
        let status = self.client.wait(index, wait, |_| {})?.value;
        self.follow_refresh(&status, false);
        Ok(status)
    }

    async fn sitemap(&self, site: &Url) -> Result<Vec<Url>> {
        // A page may have put this URL in the model's mouth, so unlike a typed one it opens no private address.
        let fetcher = Fetcher::new(&CrawlConfig::from_vars(&self.vars)?);
        let advice =
            "Nothing was paid. Give `site` and `max_pages`, and the service finds the pages by their links.";
        Ok(input::sitemap(&fetcher, site).map_err(|error| Foreign::new(error, advice))?)
    }

    async fn commission(&self, commission: &Commission) -> Result<Bought<IndexStatus>> {
        Ok(self.bought(self.client.commission(commission, |_| Consent::WithinCaps)?))
    }

    async fn append(&self, index: &str, addition: &Addition) -> Result<Bought<IndexStatus>> {
        let answer = self.client.append(index, addition, |_| Consent::WithinCaps)?;
        self.follow_refresh(&answer.value, addition.refresh);
        Ok(self.bought(answer))
    }
}
