//! How much further the crawl of a buyer's site may go. A visit costs at most one page, so no more are begun than
//! could be paid for, and no page is fetched that could not join the index.

use wuzzy_store::{
    Conn, StoreError,
    balances::{self, CHECKS_PER_PAGE},
    sources::{
        Source,
        deliveries::{self, Cost},
    },
};

pub(in crate::crawl) struct Allowance {
    balance: i64,
    unbilled_checks: i64,
    /// Pages that the source's `max_pages`, and the index's cap, leave room for.
    under_max: i64,
    under_cap: i64,
    under_way: i64,
}

/// What keeps a buyer's crawl from going on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::crawl) enum Limit {
    Balance,
    MaxPages,
    PageCap,
}

impl Allowance {
    pub async fn of(conn: &mut Conn, source: &Source) -> Result<Self, StoreError> {
        let balance = balances::of_index(conn, source.index_number).await?;
        Ok(Self {
            balance: balance.map_or(0, |balance| balance.remaining.into()),
            unbilled_checks: source.unbilled_checks.into(),
            under_max: source.max_pages.map_or(i64::MAX, |most| (most - source.pages_brought).into()),
            under_cap: deliveries::room_under_cap(conn, source.index_number).await?.unwrap_or(i64::MAX),
            under_way: 0,
        })
    }

    fn pages(&self) -> i64 {
        self.balance - self.unbilled_checks / i64::from(CHECKS_PER_PAGE)
    }

    /// The limit that has been reached. Under all but the balance, pages that the index holds are still checked.
    pub fn limit(&self) -> Option<Limit> {
        let left = [
            (self.pages(), Limit::Balance),
            (self.under_cap, Limit::PageCap),
            (self.under_max, Limit::MaxPages),
        ];
        left.into_iter().find(|(left, _)| *left <= 0).map(|(_, limit)| limit)
    }

    /// How many more visits may begin now.
    pub(super) fn room(&self) -> u64 {
        let new_pages = if self.limit().is_some() { i64::MAX } else { self.under_max.min(self.under_cap) };
        (self.pages().min(new_pages) - self.under_way).max(0).cast_unsigned()
    }

    pub(super) fn begin(&mut self, visits: usize) {
        self.under_way += visits as i64;
    }

    pub(super) fn end(&mut self, visits: usize, cost: Cost) {
        self.under_way -= visits as i64;
        self.balance -= i64::from(cost.snapshots);
        self.unbilled_checks += i64::from(cost.checks);
        self.under_max -= i64::from(cost.new_pages);
        self.under_cap -= i64::from(cost.new_pages);
    }
}
