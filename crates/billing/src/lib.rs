//! Who paid for what? The ledger, settlement, and reconciliation with the chain.
//!
//! A payment goes through a [`Meter`] in this order:
//!
//! 1. [`Meter::present`] claims the authorization for one request, or resumes that request.
//! 2. [`Meter::verify`] has the facilitator prove the payer. Only its result can be settled.
//! 3. The caller checks access and does the work.
//! 4. [`Meter::settle`] stores the goods, moves the money, and only then hands the goods over.
//!
//! Each step is committed before the next begins, so any process can take over from one that died.
//! When the facilitator's word is missing or unclear the chain decides, in [`Meter::reconcile`].

mod chain;
mod claim;
mod config;
mod error;
mod ledger;
mod meter;
mod reconcile;
mod schema;
mod settle;
mod sign_in;

pub use claim::{Claim, Request, VerifiedPayment};
pub use config::MeterConfig;
pub use error::{BillingError, StartError};
pub use meter::{Meter, Presented};
pub use settle::{Answer, Delivery, Fulfil, Goods};

wuzzy_store::sql_functions!("../sql/ledger.sql");
