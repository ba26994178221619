//! What the tools need of a server.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use url::Url;
use wuzzy_api_types::{ChangesRequest, ChangesResponse, Sites};
use wuzzy_client::{
    Addition, Catalog, Commission, Evidence, Finding, IndexStatus, Query, QuotationFile, Results, Wallet,
    Wanted,
    reading::{Excerpt, Selection},
};
use wuzzy_eas::Receipt;

/// Where a server runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// On its user's machine. It holds the wallet, and remembers what it has bought.
    Local,
    /// At the service, for anyone. It remembers nothing, fetches nothing, and takes one payment for a call.
    Hosted,
}

/// An answer, with a sentence that says what it cost.
pub struct Bought<T> {
    pub value: T,
    pub cost: String,
}

impl<T> Bought<T> {
    pub fn free(value: T) -> Self {
        Self { value, cost: "Free.".to_owned() }
    }
}

/// Which page to read, and which parts of it.
#[derive(Clone)]
pub struct Reading {
    pub wanted: Wanted,
    /// `None` is the global index, or else one of the wallet's own.
    pub index: Option<String>,
    pub selection: Selection,
    /// Do not use a copy that was bought earlier.
    pub afresh: bool,
}

/// What a [`Reading`] gave.
pub struct Part {
    pub receipt: Receipt,
    /// The bytes of the whole page.
    pub size: usize,
    /// `None` if the page has no such section.
    pub excerpt: Option<Excerpt>,
}

/// Gets the answers that the tools put into words. A tool calls at most one method that can cost money.
#[expect(async_fn_in_trait, reason = "a hosted server's futures are not `Send`")]
pub trait Backend {
    const PLACE: Place;

    /// The caller's wallet, if it is known.
    fn wallet(&self) -> Option<Wallet>;

    /// Whether the service charges, and so checks wallets.
    fn is_metered(&self) -> bool;

    async fn search(&self, query: &Query) -> Result<Bought<Results>>;

    async fn read(&self, reading: &Reading) -> Result<Bought<Part>>;

    async fn changes(&self, request: &ChangesRequest) -> Result<Bought<ChangesResponse>>;

    /// The smallest file that proves `quote` to be on a page.
    async fn quotation(
        &self,
        page: &Wanted,
        index: Option<&str>,
        quote: &str,
    ) -> Result<Bought<QuotationFile>>;

    /// Writes a file for the user, and says where. `None` if the user could not get at it.
    fn save(&self, name: &str, contents: &str) -> Result<Option<PathBuf>>;

    /// Checks results against the chain, and with `live` against their sites.
    async fn check(&self, evidence: Vec<Evidence>, live: bool) -> Result<Vec<Finding>>;

    /// The same for a page's own results, newest first. There is at least one.
    async fn check_page(
        &self,
        page: &Wanted,
        index: Option<&str>,
        live: bool,
    ) -> Result<Bought<Vec<Finding>>>;

    /// The indexes from `offset` on. `mine` asks for the wallet's unlisted ones, even if that takes a signature.
    async fn catalog(&self, offset: u32, mine: bool) -> Result<Catalog>;

    async fn sites(&self, index: &str, offset: u32) -> Result<Sites>;

    /// An index's status once it is ready, or as it stands after `wait`. `mine` asks for what only its readers see,
    /// even if that takes a signature.
    async fn status(&self, index: &str, wait: Duration, mine: bool) -> Result<IndexStatus>;

    /// The pages that a site's sitemap lists.
    async fn sitemap(&self, site: &Url) -> Result<Vec<Url>>;

    async fn commission(&self, commission: &Commission) -> Result<Bought<IndexStatus>>;

    async fn append(&self, index: &str, addition: &Addition) -> Result<Bought<IndexStatus>>;
}
