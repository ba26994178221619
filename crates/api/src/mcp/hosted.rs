//! The tools' answers, straight from the services. Nothing here fetches an address or reads a file.
//!
//! The services' futures are boxed: they are so large that a tool which held them inline would overflow the stack.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tokio::time::Instant;
use url::Url;
use wuzzy_api_types::{ChangesRequest, ChangesResponse, ContentsRequest, Passage, Section, Sites};
use wuzzy_client::{
    Addition, Catalog, Commission, Evidence, Finding, IndexStatus, Query, QuotationFile, Results, Stage,
    Verifier, Wallet, Wanted,
    reading::{Excerpt, LEAST_BYTES},
};
use wuzzy_eas::Receipt;
use wuzzy_mcp::{Backend, Bought, Part, Place, Reading};
use wuzzy_services::Reply;
use wuzzy_store::blocking::blocking;

use super::caller::Caller;

const LOOK_EVERY: Duration = Duration::from_secs(1);
const MOST_CHECKED: usize = 10;
/// As many as one call to the node reads. A genuine result names two.
const MOST_ATTESTATIONS: usize = 100;

/// An answer about one page.
#[derive(Deserialize)]
struct OnePage<T> {
    results: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parts {
    #[serde(flatten)]
    receipt: Receipt,
    bytes: usize,
    passages: Vec<Passage>,
    #[serde(default)]
    outline: Vec<Section>,
    next_offset: Option<usize>,
}

impl Backend for Caller<'_> {
    const PLACE: Place = Place::Hosted;

    fn wallet(&self) -> Option<Wallet> {
        self.payment().map(|payment| payment.authorization.from)
    }

    fn is_metered(&self) -> bool {
        self.api.services.meter.is_some()
    }

    async fn search(&self, query: &Query) -> Result<Bought<Results>> {
        let services = &self.api.services;
        if !self.may_search_free(query).await? {
            return self.take(Box::pin(services.search(self.paying(query))).await?);
        }
        let found = serde_json::to_value(
            Box::pin(services.free_filtered_search(query, self.posted.audience)).await?,
        )?;
        Ok(Bought {
            value: Results::deserialize(found)?,
            cost: "Free, from the global index alone.".to_owned(),
        })
    }

    async fn read(&self, Reading { wanted, index, selection, .. }: &Reading) -> Result<Bought<Part>> {
        let mut request = ContentsRequest {
            query: selection.query.clone(),
            section: selection.section.clone(),
            offset: Some(selection.offset.try_into().unwrap_or(u32::MAX)),
            max_bytes: selection.max_bytes.map(|bytes| bytes as u32),
            outline: Some(selection.outline),
            snapshots: Some(1),
            ..wanted.request(index.as_deref())
        };
        for (url, fragment) in request.urls.iter_mut().flatten().zip(&selection.fragment) {
            *url += &format!("#{fragment}");
        }
        let Bought { value: Parts { receipt, bytes, passages, outline, next_offset }, cost } =
            self.one_page(Box::pin(self.api.services.contents(self.paying(&request))).await?)?;
        let excerpt = Some(Excerpt { passages, outline, next_offset });
        Ok(Bought { value: Part { receipt, size: bytes, excerpt }, cost })
    }

    async fn changes(&self, request: &ChangesRequest) -> Result<Bought<ChangesResponse>> {
        self.take(Box::pin(self.api.services.changes(self.paying(request))).await?)
    }

    async fn quotation(
        &self,
        page: &Wanted,
        index: Option<&str>,
        quote: &str,
    ) -> Result<Bought<QuotationFile>> {
        self.take(Box::pin(self.api.services.quotation(self.paying(&page.request(index)), quote)).await?)
    }

    fn save(&self, _: &str, _: &str) -> Result<Option<PathBuf>> {
        Ok(None)
    }

    async fn check(&self, evidence: Vec<Evidence>, _: bool) -> Result<Vec<Finding>> {
        let verifier = self.verifier()?;
        ensure!(
            evidence.iter().all(|result| result.capture.body.is_none()),
            "this server converts no capture for a caller; leave out the result's body"
        );
        ensure!(evidence.len() <= MOST_CHECKED, "give at most {MOST_CHECKED} results at a time");
        let named = BTreeSet::from_iter(evidence.iter().flat_map(Evidence::attestation_uids));
        ensure!(
            named.len() <= MOST_ATTESTATIONS,
            "these results name over {MOST_ATTESTATIONS} attestations; give fewer passages"
        );
        self.count_free_check()?;
        Ok(blocking(move || verifier.check(&evidence, false)).await)
    }

    async fn check_page(&self, page: &Wanted, index: Option<&str>, _: bool) -> Result<Bought<Vec<Finding>>> {
        let (services, verifier) = (&self.api.services, self.verifier()?);
        if services.meter.is_none() {
            self.count_free_check()?;
        }
        let request = ContentsRequest {
            max_bytes: Some(LEAST_BYTES as u32),
            snapshots: Some(1),
            ..page.request(index)
        };
        let Bought { value, cost } =
            self.one_page(Box::pin(services.check(self.paying(&request), verifier)).await?)?;
        Ok(Bought { value: vec![value], cost })
    }

    async fn catalog(&self, offset: u32, mine: bool) -> Result<Catalog> {
        Ok(self.take(Box::pin(self.api.services.catalog(self.paying(&()), offset, mine)).await?)?.value)
    }

    async fn sites(&self, index: &str, offset: u32) -> Result<Sites> {
        Ok(self.take(Box::pin(self.api.services.sites(self.unpaid(), index.trim(), offset)).await?)?.value)
    }

    async fn status(&self, index: &str, wait: Duration, mine: bool) -> Result<IndexStatus> {
        let turn = self.api.mcp.waiting.try_acquire();
        let deadline = Instant::now() + if turn.is_ok() { wait } else { Duration::ZERO };
        loop {
            // Past the end of the list of URLs, which no tool shows.
            let reply =
                Box::pin(self.api.services.index_status(self.paying(&()), index.trim(), u32::MAX, mine))
                    .await?;
            let status: IndexStatus = self.take(reply)?.value;
            if status.status == Stage::Ready || Instant::now() + LOOK_EVERY > deadline {
                return Ok(status);
            }
            let pause = self.posted.abandoned.run_until_cancelled(tokio::time::sleep(LOOK_EVERY));
            pause.await.context("the caller has gone")?;
        }
    }

    async fn sitemap(&self, _: &Url) -> Result<Vec<Url>> {
        bail!(
            "this server fetches no sitemap for a caller; give site and max_pages, and its crawler finds the pages"
        )
    }

    async fn commission(&self, commission: &Commission) -> Result<Bought<IndexStatus>> {
        self.take(Box::pin(self.api.services.commission(self.paying(&commission.request(None)))).await?)
    }

    async fn append(&self, index: &str, addition: &Addition) -> Result<Bought<IndexStatus>> {
        self.take(Box::pin(self.api.services.append(self.paying(&addition.request()), index.trim())).await?)
    }
}

impl Caller<'_> {
    /// Whether free search covers this one, in which case it has been counted against the caller's allowance.
    async fn may_search_free(&self, query: &Query) -> Result<bool> {
        let Some(free) = &self.api.config.web_search else { return Ok(false) };
        Ok(self.is_metered()
            && !self.offers_payment()
            && query.rerank != Some(true)
            && self.api.services.names_only_global(query).await?
            && free.admit(self.http).is_ok())
    }

    fn one_page<T: serde::de::DeserializeOwned>(&self, reply: Reply) -> Result<Bought<T>> {
        let Bought { value: OnePage { results }, cost } = self.take(reply)?;
        let value =
            results.into_iter().next().context("the operator has removed this page since it was bought")?;
        Ok(Bought { value, cost })
    }

    fn count_free_check(&self) -> Result<()> {
        let is_allowed = self.api.mcp.free_checks.check().is_ok();
        ensure!(is_allowed, "the service is busy with free checks; try again in a minute");
        Ok(())
    }

    fn verifier(&self) -> Result<Arc<Verifier>> {
        self.api
            .config
            .verifier
            .clone()
            .context("this service names no node or no attester, so it checks nothing")
    }
}
