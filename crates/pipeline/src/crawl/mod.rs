//! The crawl stage: [`discover`] follows the operator's seeds, and [`fetch_paid`] fetches what buyers are owed.
//!
//! All that is still to do lives in Postgres, so a run may stop or die at any point, and any number may run at once.

mod discover;
mod host_crawl;
mod job;
mod links;
mod outage;
mod pacer;
mod paid;
mod paid_lane;
mod parsers;
mod queue;
mod record;
mod report;
mod seen;
mod session;
mod settle;
mod shares;
mod stock;

pub use discover::{Plan, discover};
pub(crate) use paid::PaidCrawl;
pub use paid::fetch_paid;
pub use report::{Reason, ReasonKind, Report};
