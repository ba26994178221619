//! Wuzzy's HTTP routes. [`routes::configure`] lists them all, and `wuzzy-services` does their work.

mod about;
mod admin;
mod api;
mod body;
mod bot_key;
mod changes;
mod config;
mod contents;
mod conventions;
mod cors;
mod discovery;
mod download;
mod error;
mod gate;
mod health;
mod indexes;
mod limiter;
mod local;
mod mcp;
pub mod origins;
pub mod routes;
mod search;
mod server;
mod sites;
mod traffic;
mod web_read;
mod web_search;

pub use api::Api;
pub use config::{Address, ApiConfig, ListenError};
pub use error::{ApiError, ErrorBody};
pub use server::serve;
