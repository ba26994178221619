//! Indexes that anyone can commission: what may be asked for, who may do what, and how far each has come.

mod access;
mod config;
mod error;
mod intake;
mod readers;
mod removed;
mod report;
mod request;
mod site_terms;
mod slug;

pub use access::{Detail, check_owner, check_reader, resolve};
pub use config::IndexesConfig;
pub use error::IndexError;
pub(crate) use intake::{delete, fulfil, hold, place};
pub(crate) use readers::ReaderChange;
pub(crate) use removed::refuse_removed;
pub use report::{catalog, report};
pub(crate) use request::{Commission, append_order};
