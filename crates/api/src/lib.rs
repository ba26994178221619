//! Wuzzy's HTTP routes and their gates. [`routes::configure`] lists them all.

mod about;
mod admin;
mod config;
mod contents;
mod discovery;
mod error;
mod gate;
mod health;
mod indexes;
mod local;
pub mod origins;
pub mod routes;
mod search;
mod server;
mod service;
mod traffic;
mod web_search;

pub use config::ApiConfig;
pub use error::{ApiError, ErrorBody};
pub use server::{Address, ListenError, serve};
pub use service::{Service, StartError};
