//! What a search answers.

use serde::{Deserialize, Serialize};
use wuzzy_eas::{Provenance, Quotation, TextProof};

/// One page of results.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SearchResponse {
    /// The query, trimmed.
    pub query: String,
    /// What was searched for instead, if the query has a word that the index lacks and a word very like it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrected_query: Option<String>,
    /// The slug of the index that was searched. Several are joined by commas.
    pub index: String,
    /// With `includeOwn`: how many of the payer's older indexes were not searched. Absent if none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_left_out: Option<usize>,
    /// How many results were skipped.
    pub offset: usize,
    /// The page size that was applied.
    pub top_k: usize,
    /// How many results can be paged through. Unless `exhaustive`, more pages than this match.
    pub total: usize,
    /// Whether every matching page is among the `total`.
    pub exhaustive: bool,
    /// Whether there are results past this page.
    pub has_more: bool,
    /// Whether there are results, and all `total` of them are weak: the index probably has no answer.
    pub weak: bool,
    /// Best first.
    pub results: Vec<SearchResult>,
}

/// A page, and its passages that best answer the query.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SearchResult {
    pub url: String,
    /// The page's title, or else its first heading, or else its URL.
    pub title: String,
    /// The slug of the first searched index that holds the page.
    pub index: String,
    /// The version of the docs that its URL names, such as `3.2` or `stable`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// A few lines of the first passage as plain text, centred on the match.
    pub snippet: String,
    /// From reciprocal rank fusion, so comparable only within one query.
    pub score: f64,
    pub ranks: Ranks,
    /// Whether its best passage is too far from the query, in words and in meaning, to be likely to answer it.
    pub weak: bool,
    /// The first of `passages`.
    pub passage: Passage,
    /// Best first.
    pub passages: Vec<Passage>,
    #[cfg_attr(feature = "openapi", schema(value_type = crate::provenance::Provenance))]
    pub provenance: Provenance,
}

/// Where each arm placed a result's best chunk, from 1. Null if the arm did not find it or did not run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ranks {
    pub lexical: Option<usize>,
    pub vector: Option<usize>,
}

/// A quotation from a page.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Passage {
    /// Exactly the UTF-8 bytes from `start` to `end` of the hashed markdown.
    pub text: String,
    /// The offset of its first byte.
    pub start: usize,
    /// The offset just past its last byte.
    pub end: usize,
    /// The headings that it stands under, outermost first.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(required))]
    pub headings: Vec<String>,
    /// The URL fragment of its section, without the `#`. It is not part of what is hashed.
    #[serde(default)]
    pub anchor: Option<String>,
    /// Shows, with the chain alone, that `text` stands at this place. Absent until the page is attested.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::provenance::TextProof>, nullable = false))]
    pub proof: Option<TextProof>,
}

impl Passage {
    /// The passage with its proof, if it has one.
    pub fn quotation(&self) -> Option<Quotation<'_>> {
        Some(Quotation { start: self.start, text: &self.text, proof: self.proof.as_ref()? })
    }
}
