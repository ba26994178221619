//! The body of a search, and the checks that it passes before anybody pays.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Filters, Mode};

/// The longest query, which fits a paragraph or a stack trace.
pub const MAX_QUERY_CHARS: usize = 4000;
/// The most results on one page.
pub const MAX_TOP_K: usize = 50;
const USUAL_TOP_K: f64 = 10.0;

/// A search of one index. An unknown field is refused, so that a misspelt filter is never ignored.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchRequest {
    /// Keywords, a question, or pasted text of up to 4,000 characters. It has no operators.
    #[serde(default)]
    #[schema(required = true, max_length = 4000, example = "how do I read event logs")]
    pub query: String,
    /// How many results to return, clamped to 1..50.
    #[schema(default = 10)]
    pub top_k: Option<f64>,
    /// How many results to skip.
    #[schema(default = 0)]
    pub offset: Option<f64>,
    /// `hybrid`, `vector` or `lexical`. The default is the operator's, usually `hybrid`.
    pub mode: Option<String>,
    /// The id or slug of the index. The default is the global one.
    pub index: Option<String>,
    /// Only pages on one of these hosts. A host without a port stands for all its ports.
    pub include_hosts: Option<Vec<String>>,
    /// No pages on these hosts.
    pub exclude_hosts: Option<Vec<String>>,
    /// Only pages whose URL starts with this.
    pub url_prefix: Option<String>,
    /// Only results whose `provenance.fetchedAt` is later: an RFC 3339 time, or a date for midnight UTC.
    pub fetched_after: Option<String>,
    /// Only pages that hold every one of these strings. Case, accents, spacing and markup are ignored.
    pub phrases: Option<Vec<String>>,
}

/// What is wrong with a request, in words for whoever sent it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSearch(String);

impl InvalidSearch {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// A request that can fail only by the service's fault.
#[derive(Clone, Debug)]
pub struct ValidSearch {
    pub(crate) query: String,
    pub(crate) top_k: usize,
    pub(crate) offset: usize,
    pub(crate) mode: Option<Mode>,
    pub(crate) filters: Filters,
}

impl SearchRequest {
    /// Checks everything but `index`, which the caller resolves.
    pub fn validate(&self) -> Result<ValidSearch, InvalidSearch> {
        let query = self.query.trim();
        if query.chars().all(|letter| letter.is_whitespace() || letter.is_control()) {
            return Err(InvalidSearch::new("query must not be blank"));
        }
        if query.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(InvalidSearch(format!("query is over {MAX_QUERY_CHARS} characters; shorten it")));
        }
        Ok(ValidSearch {
            query: query.to_owned(),
            // A cast from a float drops the fraction and saturates.
            top_k: (self.top_k.unwrap_or(USUAL_TOP_K) as usize).clamp(1, MAX_TOP_K),
            offset: self.offset.unwrap_or_default() as u32 as usize,
            mode: given(self.mode.as_deref()).map(str::parse).transpose()?,
            filters: Filters::of(self)?,
        })
    }
}

impl ValidSearch {
    /// The same search with a lower limit on its results.
    pub fn with_top_k_at_most(self, most: usize) -> Self {
        Self { top_k: self.top_k.min(most), ..self }
    }
}

/// A blank field, as a form sends it, is no field.
pub(crate) fn given(field: Option<&str>) -> Option<&str> {
    field.map(str::trim).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn validate(body: Value) -> Result<ValidSearch, InvalidSearch> {
        serde_json::from_value::<SearchRequest>(body).unwrap().validate()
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
