//! What the public site's visitors get for nothing: the global index, and no other. The transport limits how often.

use wuzzy_api_types::{SearchRequest, SearchResponse, WebSearchRequest};
use wuzzy_retrieval::ValidSearch;
use wuzzy_store::{
    contents::{self, Snapshot},
    indexes::Index,
};

use crate::{ErrorKind, ServiceError, Services};

const MOST_RESULTS: usize = 20;
/// No search ranks more pages than this.
const MOST_SEEN: usize = 10_000;

impl Services {
    /// Searches the global index.
    pub async fn free_search(&self, request: WebSearchRequest) -> Result<SearchResponse, ServiceError> {
        let WebSearchRequest { query, top_k, offset, include_hosts, seen } = request;
        let request = SearchRequest { top_k, offset, include_hosts, ..SearchRequest::new(query) };
        let search = ValidSearch::of(&request)?.with_top_k_at_most(MOST_RESULTS);
        if seen.len() > MOST_SEEN || seen.iter().any(|url| url.contains('\0')) {
            return Err(ServiceError::invalid(format!("seen must list at most {MOST_SEEN} URLs of results")));
        }
        let seen = contents::document_ids(&mut *self.reads.conn().await?, &seen).await?;
        Ok(self.searcher.search(&self.halves(&self.reads, None).await?, &search.passing_over(seen)).await?)
    }

    /// The same, with any of a paid search's filters. An index that it names is ignored.
    pub async fn free_filtered_search(
        &self,
        request: &SearchRequest,
    ) -> Result<SearchResponse, ServiceError> {
        let search = ValidSearch::of(request)?.with_top_k_at_most(MOST_RESULTS);
        Ok(self.searcher.search(&self.halves(&self.reads, None).await?, &search).await?)
    }

    /// The current text of a page that free search covers.
    pub async fn free_read(&self, url: &str) -> Result<Snapshot, ServiceError> {
        let url = wuzzy_crawl::parse_page_url(url)
            .map_err(|error| ServiceError::invalid(format!("url {error}")))?;
        let numbers = Vec::from_iter(self.halves(&self.reads, None).await?.iter().map(|index| index.number));
        // The primary, since a replica might still show a page that its site has withdrawn.
        let conn = &mut *self.db.conn().await?;
        let found = contents::find(conn, &numbers, &[url.as_str()], &[], 1).await?;
        let ids = Vec::from_iter(found.iter().map(|found| found.snapshot_id));
        let page = contents::load(conn, &ids).await?.pop();
        page.ok_or_else(|| ServiceError::new(ErrorKind::NotFound, "this page is not in the public index"))
    }

    /// The global index, as it is read.
    pub async fn free_index(&self) -> Result<Index, ServiceError> {
        let global = wuzzy_store::indexes::global(&mut *self.reads.conn().await?).await?;
        Ok(self.to_read(global).await?)
    }
}
