//! The crawl stage: [`discover`] crawls the operator's sources by hand, the worker's schedule runs any source that is
//! due, `fetch_paid` fetches the URLs that buyers have listed, and upkeep looks after stored pages without fetching them.
//!
//! Every crawl takes URLs from a queue in Postgres and puts them through one `scheduler`. So a run may stop or
//! die at any point, and any number may run at once.

mod database;
mod derive;
mod discovery;
mod fingerprint;
mod outage;
mod outcomes;
mod pacer;
mod paid;
mod parsers;
mod placeholders;
mod private;
mod record;
mod removed;
mod rendered;
mod report;
mod robots;
mod schedule;
mod scheduler;
mod session;
mod shares;
mod upkeep;

pub use discovery::{Plan, discover};
pub use paid::fetch_ordered;
pub(crate) use paid::{PaidCrawl, fetch_paid};
pub use report::{Reason, ReasonKind, Report};
pub(crate) use upkeep::Upkeep;
