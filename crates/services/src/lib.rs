//! What does a request do? Each method of [`Services`] is one operation of the API, whatever the transport.
//!
//! A transport turns what it received into a [`Call`], and the [`Reply`] or [`ServiceError`] into its own response.
//! `operations` shows, for each, the order of validation, payment, access check and work; `gate` takes the payment.
//!
//! The compiler cannot prove these futures `Send`, so a transport spawns them on a local task set.

mod changes;
mod checks;
mod contents;
mod error;
mod free;
mod gate;
pub mod indexes;
mod memory;
mod operations;
mod own;
mod quotation;
mod services;
mod sites;
mod time;

pub use error::{ErrorKind, ServiceError};
pub use free::Size;
pub use gate::{Audience, Call, Reply, parse_body};
pub use memory::{MemoryBudget, Reservation};
pub use services::{Services, ServicesConfig, StartError};
