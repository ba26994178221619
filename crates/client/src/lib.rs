//! How does a buyer pay, search and verify? A client for a Wuzzy service that trusts it with nothing.
//!
//! A [`Client`] answers each 402 with one payment, within a [`Budget`]. A [`Verifier`] checks what was
//! bought against the chain, with no Wuzzy service, and [`prove`] cuts one quotation out of it for others to
//! check. `examples/search_and_verify.rs` walks through all three.
//!
//! ```no_run
//! use wuzzy_client::{Client, ClientConfig, Query};
//!
//! let client = Client::new(ClientConfig::from_vars(&wuzzy_settings::Vars::load()?)?);
//! for hit in client.search(&Query::new("gas limit"))?.value.results {
//!     println!("{}", hit.url);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Whatever a service answers, a client
//! - signs only for the USDC of its own network, and under one nonce in a call, so that a call is paid once at most;
//! - resends the same payment while its outcome is unknown, also from a later process;
//! - follows no redirect, and pays nothing for a route that is free;
//! - returns no page whose text does not have its `contentHash`.
//!
//! Every call blocks. Text in answers and errors is the service's own: escape it before showing it.

mod answers;
mod budget;
mod client;
mod config;
mod coverage;
mod error;
mod evidence;
mod http;
mod journal;
mod owning;
mod paying;
mod prove;
mod quotes;
pub mod reading;
pub mod recheck;
mod requests;
mod verify;
pub mod wallet;

pub use answers::{Answer, Catalog, Hit, IndexStatus, Page, Paid, Results};
pub use budget::{Budget, Consent, Price};
pub use client::Client;
pub use config::ClientConfig;
pub use error::Error;
pub use evidence::Evidence;
pub use prove::{ProveError, QuotationFile, Quoted, prove};
pub use requests::{Addition, Commission, Wanted};
pub use verify::{Finding, Outcome, ProvedText, Verifier};
pub use wuzzy_api_types::{
    Anchor, Deleted, Failure, IndexSummary as Index, Passage, SearchRequest as Query, SourceStatus as Source,
    Status as Stage,
};
pub use wuzzy_x402::{Key, Micros, Network, QuoteError, Wallet};
