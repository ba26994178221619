//! What does a model see of Wuzzy? The MCP tools: their names, descriptions, arguments and replies.
//!
//! A server supplies a [`Backend`], which gets the answers. `wuzzy-agent` buys them over HTTP and serves [`stdio`].
//! The API takes them from its own services and serves [`http`], where calls are paid for by [`x402`].

mod arguments;
mod backend;
mod changes;
mod checks;
pub mod http;
mod indexes;
mod links;
mod pages;
mod quotations;
pub mod reply;
mod results;
mod server;
pub mod stdio;
mod tools;
pub mod typed;
pub mod words;
pub mod x402;

pub use backend::{Backend, Bought, Part, Place, Reading};
pub use rmcp::model::CallToolResult;
pub use tools::ToolCall;
