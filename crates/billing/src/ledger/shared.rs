//! Parts of queries that the ledger's files share.

use chrono::{DateTime, Utc};
use wuzzy_store::prelude::*;

use crate::{schema::payments, state::Lease};

/// The database's clock, which all processes share. Diesel's own `now` has no time zone.
pub fn now() -> diesel::expression::SqlLiteral<Timestamptz> {
    diesel::dsl::sql("now()")
}

diesel::define_sql_function! {
    fn set_config(name: Text, value: Text, for_transaction: Bool) -> Text;
}

/// Lets the statement that returns this commit without waiting for the disk.
pub fn skip_flush() -> set_config<&'static str, &'static str, bool> {
    set_config("synchronous_commit", "off", true)
}

type Leased =
    diesel::dsl::Filter<diesel::dsl::Find<payments::table, i64>, diesel::dsl::Eq<payments::attempt, i32>>;

/// The payment's row, unless another process has taken it over.
pub fn leased(lease: Lease) -> Leased {
    payments::table.find(lease.id).filter(payments::attempt.eq(lease.attempt))
}

/// Ends whatever lease there is.
pub fn no_lease() -> diesel::dsl::Eq<payments::lease_until, Option<DateTime<Utc>>> {
    payments::lease_until.eq(None)
}
