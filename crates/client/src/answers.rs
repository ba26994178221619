//! A buyer's view of the answers in `wuzzy-api-types`. It needs few of their fields, so that an answer that was
//! paid for is not lost because a service of another version left one out. [`Answer::json`] has them all.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use wuzzy_eas::{H256, Provenance, Receipt, TextProof};
use wuzzy_x402::{Micros, Network};

use crate::{Anchor, Evidence, Failure, Index, Passage, Source, Stage};

/// A successful call.
#[derive(Debug, Clone)]
pub struct Answer<T> {
    pub value: T,
    /// The whole body, which is a JSON object.
    pub json: Value,
    /// `None` if the call was free.
    pub paid: Option<Paid>,
}

/// What a call cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Paid {
    pub amount: Micros,
    pub network: Network,
    /// The settlement, as the service reports it.
    pub transaction: Option<H256>,
}

/// The body, with a `payment` field that is null for a free call.
impl<T> Serialize for Answer<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let payment = json!(self.paid.map(|Paid { amount, network, transaction }| json!({
            "price": amount.to_string(),
            "amount": amount.0.to_string(),
            "network": network.to_string(),
            "transaction": transaction,
        })));
        let fields = self.json.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
        serializer.collect_map(fields.filter(|(name, _)| *name != "payment").chain([("payment", &payment)]))
    }
}

/// One page of search results.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    pub results: Vec<Hit>,
    /// A higher offset gives more.
    #[serde(default)]
    pub has_more: bool,
    /// Nothing matched well.
    #[serde(default)]
    pub weak: bool,
    /// What was searched for instead, if the query had a misspelt word.
    pub corrected_query: Option<String>,
    /// How many of the wallet's older indexes were not searched, if any.
    pub own_left_out: Option<usize>,
}

/// One search result.
#[derive(Debug, Clone, Deserialize)]
pub struct Hit {
    pub url: String,
    pub title: Option<String>,
    #[serde(default)]
    pub snippet: String,
    pub passage: Option<Passage>,
    /// All of its passages, best first.
    #[serde(default)]
    pub passages: Vec<Passage>,
    /// `None` if the service sent no complete block.
    #[serde(default, deserialize_with = "if_complete")]
    pub provenance: Option<Provenance>,
}

/// A page's canonical markdown.
#[derive(Debug, Clone, Deserialize)]
pub struct Page {
    pub url: String,
    pub title: Option<String>,
    pub markdown: String,
    /// Of `markdown`, once the page is attested.
    pub proof: Option<TextProof>,
    /// Where its URL fragments lead, for [`reading`](crate::reading).
    #[serde(default)]
    pub anchors: Vec<Anchor>,
    pub provenance: Provenance,
}

impl Hit {
    /// What a [`Verifier`](crate::Verifier) can check of this result.
    pub fn evidence(&self) -> Option<Evidence> {
        let receipt = Receipt { url: self.url.clone(), provenance: self.provenance.clone()? };
        Some(Evidence {
            snippet: Some(self.snippet.clone()).filter(|snippet| !snippet.is_empty()),
            passage: self.passage.clone(),
            passages: self.passages.clone(),
            ..Evidence::bare(receipt)
        })
    }
}

impl From<Page> for Evidence {
    fn from(Page { url, markdown, proof, provenance, .. }: Page) -> Self {
        Self { markdown: Some(markdown), proof, ..Self::bare(Receipt { url, provenance }) }
    }
}

/// A result that was paid for is worth showing even without its receipt.
fn if_complete<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Provenance>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(deserializer)?).ok())
}

/// One page of the catalog.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Catalog {
    pub indexes: Vec<Index>,
    #[serde(default)]
    pub has_more: bool,
    /// The wallet could not sign in, so its unlisted indexes are missing.
    #[serde(skip)]
    pub public_only: bool,
}

/// An index and its progress.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IndexStatus {
    #[serde(flatten)]
    pub index: Index,
    pub status: Stage,
    /// Why it has no page, or why work on it stopped short.
    pub stop_reason: Option<String>,
    /// Pages that are paid for and not spent yet. `None` if it was ordered by its URLs alone.
    pub balance: Option<u32>,
    /// The sites that it was ordered with, for a caller who may read the index.
    #[serde(default)]
    pub sources: Vec<Source>,
    /// Pages that it holds.
    pub pages: u32,
    /// Those of them that are not fully searchable yet.
    #[serde(default)]
    pub indexing: u32,
    /// Those of them that are attested.
    pub attestations: u32,
    /// Paid URLs that wait to be fetched.
    pub pending: u32,
    /// URLs that yielded no page.
    #[serde(default)]
    pub failed: u32,
    /// The first of those, for a caller who may read the index.
    #[serde(default)]
    pub failures: Vec<Failure>,
    /// Who else may read it. Only its owner is told.
    pub allowlist: Option<Vec<String>>,
    /// The service checks no wallet, so the allowlist keeps nobody out.
    #[serde(default)]
    pub unguarded: bool,
    /// The wallet could not sign in, so the failures and the allowlist are missing.
    #[serde(skip)]
    pub public_only: bool,
}

impl IndexStatus {
    /// Whether its work has ended without one page to search.
    pub fn is_empty(&self) -> bool {
        self.status == Stage::Ready && self.pages == 0
    }

    /// How many URLs are searchable or have failed, and how many there are. A site counts as the whole balance, since its
    /// size is not known before the end.
    pub fn progress(&self) -> (u64, u64) {
        let fetched = u64::from(self.pages) + u64::from(self.failed);
        let to_come = u64::from(self.pending) + u64::from(self.balance.unwrap_or(0));
        (fetched.saturating_sub(self.indexing.into()), fetched + to_come)
    }
}
