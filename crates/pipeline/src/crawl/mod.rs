//! The crawl stage: [`discover`] follows the operator's seeds, [`fetch_paid`] fetches what buyers have ordered,
//! and the worker's upkeep looks after stored pages without fetching them.
//!
//! Both crawls take URLs from a queue in Postgres and put them through one `scheduler`. So a run may stop or
//! die at any point, and any number may run at once.

mod database;
mod derive;
mod discovery;
mod fingerprint;
mod outage;
mod pacer;
mod paid;
mod parsers;
mod placeholders;
mod record;
mod removed;
mod report;
mod robots;
mod scheduler;
mod session;
mod upkeep;

pub use discovery::{Plan, discover};
pub(crate) use paid::PaidCrawl;
pub use paid::fetch_paid;
pub use report::{Reason, ReasonKind, Report};
pub(crate) use upkeep::Upkeep;
