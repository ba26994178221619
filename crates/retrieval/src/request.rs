//! The checks that a search passes before anybody pays.

use rustc_hash::FxHashSet;
use wuzzy_api_types::SearchRequest;

use crate::filters::given;
use crate::{Filters, InvalidSearch, Mode};

/// The longest query, which fits a paragraph or a stack trace.
pub const MAX_QUERY_CHARS: usize = 4000;
/// The most results on one page.
pub const MAX_TOP_K: usize = 50;
const MOST_INDEXES: usize = 10;
const USUAL_TOP_K: u32 = 10;
/// A smaller budget would hold no sentence.
const LEAST_MAX_BYTES: u32 = 100;

/// A request that can fail only by the service's fault.
#[derive(Clone, Debug)]
pub struct ValidSearch {
    pub(crate) query: String,
    pub(crate) top_k: usize,
    pub(crate) offset: usize,
    pub(crate) max_bytes: Option<usize>,
    pub(crate) rerank: bool,
    pub(crate) mode: Option<Mode>,
    pub(crate) filters: Filters,
    /// Documents that are ranked, and then left out.
    pub(crate) passed_over: FxHashSet<i64>,
}

impl ValidSearch {
    /// Checks everything but whether the indexes exist.
    pub fn of(request: &SearchRequest) -> Result<Self, InvalidSearch> {
        let query = request.query.trim();
        if query.chars().all(|letter| letter.is_whitespace() || letter.is_control()) {
            return Err(InvalidSearch::new("query must not be blank"));
        }
        if query.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(InvalidSearch::new(format!(
                "query is over {MAX_QUERY_CHARS} characters; shorten it"
            )));
        }
        if given(request.index.as_deref()).is_some() && !request.indexes.is_empty() {
            return Err(InvalidSearch::new("send index or indexes, not both"));
        }
        if request.indexes.len() > MOST_INDEXES {
            return Err(InvalidSearch::new(format!("indexes has over {MOST_INDEXES} entries; send fewer")));
        }
        if request.max_bytes.is_some_and(|bytes| bytes < LEAST_MAX_BYTES) {
            return Err(InvalidSearch::new(format!("maxBytes must be at least {LEAST_MAX_BYTES}")));
        }
        Ok(Self {
            max_bytes: request.max_bytes.map(|bytes| bytes as usize),
            query: query.to_owned(),
            top_k: (request.top_k.unwrap_or(USUAL_TOP_K) as usize).clamp(1, MAX_TOP_K),
            offset: request.offset.unwrap_or_default() as usize,
            rerank: request.rerank.unwrap_or_default(),
            mode: given(request.mode.as_deref()).map(str::parse).transpose()?,
            filters: Filters::of(request)?,
            passed_over: FxHashSet::default(),
        })
    }

    /// The mode that the request names, if any.
    pub fn mode(&self) -> Option<Mode> {
        self.mode
    }

    /// The same search without these documents. No other result takes their room in the window.
    pub fn passing_over(self, document_ids: Vec<i64>) -> Self {
        Self { passed_over: document_ids.into_iter().collect(), ..self }
    }

    /// The same search with a lower limit on its results.
    pub fn with_top_k_at_most(self, most: usize) -> Self {
        Self { top_k: self.top_k.min(most), ..self }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn validate(body: Value) -> Result<ValidSearch, InvalidSearch> {
        ValidSearch::of(&serde_json::from_value(body).unwrap())
    }

    #[test]
    fn numbers_are_clamped() {
        for (top_k, offset, expected) in [
            (json!(null), json!(null), (10, 0)),
            (json!(0), json!(-3), (1, 0)),
            (json!(1e12), json!(2.9), (50, 2)),
        ] {
            let valid = validate(json!({"query": "a", "topK": top_k, "offset": offset})).unwrap();
            assert_eq!((valid.top_k, valid.offset), expected);
        }
    }

    #[test]
    fn a_refusal_names_the_field_and_the_cure() {
        for (body, message) in [
            (json!({}), "query must not be blank"),
            (json!({"query": " \n\0"}), "query must not be blank"),
            (json!({"query": "é".repeat(4001)}), "query is over 4000 characters; shorten it"),
            (json!({"query": "a", "mode": "fuzzy"}), "mode must be hybrid, vector or lexical"),
            (
                json!({"query": "a", "includeHosts": ["a.org", "a.org/docs"]}),
                "includeHosts[1] must be a host name",
            ),
            (json!({"query": "a", "excludeHosts": ["*.a.org"]}), "excludeHosts[0] must be a host name"),
            (json!({"query": "a", "includeHosts": vec!["a.org"; 101]}), "includeHosts has over 100 entries"),
            (json!({"query": "a", "indexes": vec!["a"; 11]}), "indexes has over 10 entries"),
            (json!({"query": "a", "maxBytes": 0}), "maxBytes must be at least 100"),
            (json!({"query": "a", "version": "newest"}), "version must be a number such as 3.2"),
            (json!({"query": "a", "urlPrefix": "/docs"}), "urlPrefix must start with http:// or https://"),
            (json!({"query": "a", "fetchedAfter": "01/02/2026"}), "fetchedAfter must be a date"),
            (json!({"query": "a", "phrases": [" "]}), "phrases[0] must have 1 to 1000 characters"),
        ] {
            let refusal = validate(body).unwrap_err().to_string();
            assert!(refusal.starts_with(message), "{refusal}");
        }
        assert!(validate(json!({"query": "é".repeat(4000), "mode": "LEXICAL", "urlPrefix": ""})).is_ok());
    }

    #[test]
    fn a_misspelt_filter_is_refused() {
        assert!(serde_json::from_value::<SearchRequest>(json!({"query": "a", "includeHost": []})).is_err());
    }
}
