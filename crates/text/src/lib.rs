//! Which chunks and terms does a text have?
//!
//! [`outline`] finds the sections of a page's markdown, and [`chunk`] cuts them into chunks. An [`Analyser`] turns
//! text into search terms, [`Query`] does the same for what a person typed, and [`snippet`] shows where the two meet.
//! Everything is deterministic and does no I/O, so the same code runs in the service and in wasm.
//!
//! ```
//! use wuzzy_text::{Analyser, Query};
//!
//! let mut terms = Vec::new();
//! Analyser::default().terms("Call eth_getLogs", |term| terms.push(term.to_owned()));
//! assert_eq!(terms, ["call", "eth", "get", "log", "getlog", "ethgetlog"]);
//! assert!(Query::parse("logging").terms().iter().any(|wanted| terms.contains(&wanted.text)));
//! ```

mod analyser;
mod chunker;
mod diff;
mod fold;
mod lines;
mod markup;
mod names;
mod outline;
mod query;
mod relevance;
mod snippet;
mod spelling;
mod stop_words;
mod words;

pub use analyser::{ANALYSER_VERSION, Analyser};
pub use chunker::{Chunk, chunk};
pub use diff::diff;
pub use fold::fold;
pub use markup::{link_target, plain};
pub use outline::{Anchor, Section, outline, page_at};
pub use query::{Query, QueryTerm, TermKind};
pub use relevance::{best_chunks, idf, name_of, site_of};
pub use snippet::snippet;
pub use spelling::{Respelling, respell, respellings};
