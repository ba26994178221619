//! The requests and answers of Wuzzy's HTTP API, for the server, the client and the tools.
//!
//! A field's doc comment is also its description in `/openapi.json`, `/llms.txt`, `--help` and the MCP tools.
//! Nothing here judges a value: the crate that serves a request validates it.

mod changes;
mod contents;
mod index_requests;
mod indexes;
#[cfg(feature = "openapi")]
mod provenance;
mod search_request;
mod search_response;
mod sites;

pub use changes::*;
pub use contents::*;
pub use index_requests::*;
pub use indexes::*;
pub use search_request::*;
pub use search_response::*;
pub use sites::*;
