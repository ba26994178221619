//! Which chunks and terms does a text have?
//!
//! [`chunk`] cuts a page's markdown into passages, an [`Analyser`] turns a passage into search terms,
//! [`Query`] does the same for what a person typed, and [`snippet`] shows where the two meet.
//! Everything is deterministic and does no I/O, so the same code runs in the service and in wasm.
//!
//! ```
//! use wuzzy_text::{Analyser, Query};
//!
//! let mut terms = Vec::new();
//! Analyser::default().terms("Call eth_getLogs", |term| terms.push(term.to_owned()));
//! assert_eq!(terms, ["call", "eth", "get", "log", "getlog", "ethgetlog"]);
//! assert!(Query::parse("getLogs").terms().iter().all(|wanted| terms.contains(&wanted.text)));
//! ```

mod analyser;
mod chunker;
mod fold;
mod markup;
mod query;
mod snippet;
mod stop_words;
mod words;

pub use analyser::{ANALYSER_VERSION, Analyser};
pub use chunker::{Chunk, chunk};
pub use fold::fold;
pub use markup::plain;
pub use query::{Query, QueryTerm};
pub use snippet::snippet;
