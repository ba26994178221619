//! Who paid for what? The ledger, settlement, and reconciliation with the chain.
//!
//! A payment goes through a [`Meter`] in this order:
//!
//! 1. [`Meter::present`] claims the authorization for one request, or resumes that request.
//! 2. [`Meter::verify`] has the facilitator prove the payer. Only its result can be settled.
//! 3. The caller checks access and does the work, which after [`Meter::head_start`] may overlap step 2.
//! 4. [`Meter::settle`] stores the goods, moves the money, and only then hands the goods over.
//!
//! Each step is committed before the next begins, so any process can take over from one that died.
//! When the facilitator's word is missing or unclear the chain decides: while the buyer waits, or later in
//! [`Meter::reconcile`].
//!
//! No other crate queries the ledger. [`report`] and [`orders`] answer their questions about it.

mod answer;
mod chain;
mod claim;
mod config;
mod error;
mod goods;
mod ledger;
mod meter;
pub mod orders;
mod outcome;
mod present;
mod reconcile;
mod redaction;
mod regulars;
pub mod report;
mod request;
mod schema;
mod settle;
mod sign_in;
mod state;

pub use answer::{Answer, Excerpt};
pub use claim::{Claim, VerifiedPayment};
pub use config::MeterConfig;
pub use error::{BillingError, StartError};
pub use goods::{Delivery, Fulfil, Goods};
pub use meter::Meter;
pub use present::{Presented, Stored};
pub use redaction::redact_answers;
pub use request::Request;
pub use state::{Lease, PaymentState};

wuzzy_store::sql_functions!("../sql/ledger.sql");
