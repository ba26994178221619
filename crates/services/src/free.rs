//! What the public site's visitors get for nothing: the global index, and no other. The transport limits how often.

use serde::Serialize;
use wuzzy_api_types::{SearchRequest, SearchResponse, WebSearchRequest};
use wuzzy_retrieval::ValidSearch;
use wuzzy_store::{
    contents::{self, Snapshot},
    indexes::progress,
    manual, publications,
};

use crate::{Audience, ErrorKind, ServiceError, Services};

const MOST_RESULTS: usize = 20;
/// No search ranks more pages than this.
const MOST_SEEN: usize = 10_000;

/// The pages of the global index.
#[derive(Serialize)]
pub struct Size {
    pages: i64,
    /// Those of them that are not fully searchable yet.
    indexing: i64,
    /// Whether they are Wuzzy's own manual, which `up` shows while nothing else is stored.
    manual: bool,
}

impl Services {
    /// Searches the global index.
    pub async fn free_search(
        &self,
        request: WebSearchRequest,
        audience: Audience,
    ) -> Result<SearchResponse, ServiceError> {
        let WebSearchRequest { query, top_k, offset, include_hosts, seen } = request;
        let request = SearchRequest { top_k, offset, include_hosts, ..SearchRequest::new(query) };
        let search = ValidSearch::of(&request)?.with_top_k_at_most(MOST_RESULTS);
        if seen.len() > MOST_SEEN || seen.iter().any(|url| url.contains('\0')) {
            return Err(ServiceError::invalid(format!("seen must list at most {MOST_SEEN} URLs of results")));
        }
        let seen = contents::document_ids(&mut *self.reads.conn().await?, &seen).await?;
        Ok(self
            .searcher
            .search(&self.halves(&self.reads, None, audience).await?, &search.passing_over(seen))
            .await?)
    }

    /// The same, with any of a paid search's filters. An index that it names is ignored.
    pub async fn free_filtered_search(
        &self,
        request: &SearchRequest,
        audience: Audience,
    ) -> Result<SearchResponse, ServiceError> {
        let search = ValidSearch::of(request)?.with_top_k_at_most(MOST_RESULTS);
        Ok(self.searcher.search(&self.halves(&self.reads, None, audience).await?, &search).await?)
    }

    /// Whether a search names no index but the global one, by whatever slug or id.
    pub async fn names_only_global(&self, request: &SearchRequest) -> Result<bool, ServiceError> {
        // This bounds the number of references.
        ValidSearch::of(request)?;
        for reference in request.references().into_iter().flatten() {
            let named = wuzzy_store::indexes::find(&mut *self.reads.conn().await?, reference).await?;
            if !named.is_some_and(|index| index.is_global) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The current text of a page that free search covers.
    pub async fn free_read(&self, url: &str, audience: Audience) -> Result<Snapshot, ServiceError> {
        let url = wuzzy_crawl::parse_page_url(url)
            .map_err(|error| ServiceError::invalid(format!("url {error}")))?;
        let numbers =
            Vec::from_iter(self.halves(&self.reads, None, audience).await?.iter().map(|index| index.number));
        // The primary, since a replica might still show a page that its site has withdrawn.
        let conn = &mut *self.db.conn().await?;
        let found = contents::find(conn, &numbers, &[url.as_str()], &[], 1).await?;
        let ids = Vec::from_iter(found.iter().map(|found| found.snapshot_id));
        let page = contents::load(conn, &ids).await?.pop();
        page.ok_or_else(|| ServiceError::new(ErrorKind::NotFound, "this page is not in the public index"))
    }

    /// How much free search covers.
    pub async fn free_size(&self, audience: Audience) -> Result<Size, ServiceError> {
        let halves = self.halves(&self.reads, None, audience).await?;
        let conn = &mut *self.db.conn().await?;
        let mut size = Size { pages: 0, indexing: 0, manual: halves[0].number == manual::INDEX_NUMBER };
        for index in &halves {
            let totals = progress::totals(conn, index.number).await?;
            size.pages += totals.pages;
            size.indexing +=
                if self.config.indexes.needs_vectors { totals.stale_or_unembedded } else { totals.stale };
        }
        if let [public, _] = &halves[..] {
            // Both halves hold these.
            size.pages -= publications::pages_in(conn, public.number).await?;
        }
        Ok(size)
    }
}
