//! The ledger as the operator sees it, without the nonces and the answers that it keeps for buyers.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize, Serializer};
use wuzzy_store::{
    Conn, StoreError,
    admin::{self, IndexName, Window},
    prelude::*,
};

use crate::{schema::payments, state::PaymentState};

/// Which payments to list.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    /// The other three together. The remaining rows are not payments: they only proved a wallet, or were never
    /// verified and may name any payer.
    #[default]
    All,
    Settled,
    /// Those that may yet move money.
    Open,
    Expired,
}

impl Filter {
    fn states(self) -> Vec<PaymentState> {
        match self {
            Self::All => [Self::Settled, Self::Open, Self::Expired].map(Self::states).concat(),
            Self::Settled => vec![PaymentState::Settled],
            Self::Open => PaymentState::OPEN.into(),
            Self::Expired => vec![PaymentState::Expired],
        }
    }
}

/// A part of the ledger, and its totals.
#[derive(Debug, Serialize)]
pub struct Ledger {
    /// Payments that pass the filter.
    pub total: i64,
    #[serde(flatten)]
    pub window: Window,
    /// Payments whose outcome is not known yet.
    pub open: i64,
    /// All that has settled, by route, largest first.
    pub revenue: Vec<RouteRevenue>,
    /// Newest first.
    pub payments: Vec<Entry>,
}

/// A payment, and the index that it was an order for.
#[derive(Debug, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub payment: Payment,
    pub index: Option<IndexName>,
}

/// What one route has earned.
#[derive(Debug, Serialize, Queryable)]
pub struct RouteRevenue {
    pub route: String,
    pub payments: i64,
    /// In millionths of a dollar.
    pub amount: i64,
}

/// What settled in one period.
#[derive(Debug, Serialize, Queryable)]
pub struct PeriodRevenue {
    pub payments: i64,
    /// In millionths of a dollar.
    pub revenue: i64,
}

/// One authorization.
#[derive(Debug, Serialize, Queryable, Selectable)]
#[diesel(table_name = payments)]
#[serde(rename_all = "camelCase")]
pub struct Payment {
    pub id: i64,
    pub payer: String,
    /// In millionths of a dollar.
    pub amount: i64,
    pub route: String,
    pub description: String,
    pub state: PaymentState,
    pub reason: Option<String>,
    pub chain_id: i64,
    #[serde(serialize_with = "as_hex")]
    pub transaction_hash: Option<Vec<u8>>,
    pub claimed_at: DateTime<Utc>,
    pub settled_at: Option<DateTime<Utc>>,
}

fn as_hex<S: Serializer>(bytes: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    bytes.as_ref().map(|bytes| format!("0x{}", hex::encode(bytes))).serialize(serializer)
}

/// Lists the ledger, or only the payments whose ids are `among` these.
pub async fn list(
    conn: &mut Conn,
    filter: Filter,
    among: Option<Vec<i64>>,
    window: Window,
) -> Result<Ledger, StoreError> {
    let matching = |filter: Filter| {
        let in_state = payments::table.filter(payments::state.eq_any(filter.states())).into_boxed();
        match &among {
            Some(ids) => in_state.filter(payments::id.eq_any(ids.clone())),
            None => in_state,
        }
    };
    let revenue = sql!(
        "SELECT route, count(*), sum(amount)::bigint AS amount FROM payments
         WHERE state = 'settled' AND ($among::bigint[] IS NULL OR id = ANY ($among))
         GROUP BY route ORDER BY amount DESC, route",
        among = among.clone()
    );
    let page = matching(filter).order(payments::id.desc()).limit(window.limit).offset(window.offset);
    let page: Vec<Payment> = page.select(Payment::as_select()).load(conn).await?;
    let mut indexes = admin::payments::indexes(conn, page.iter().map(|payment| payment.id).collect()).await?;
    Ok(Ledger {
        total: matching(filter).count().get_result(conn).await?,
        window,
        open: matching(Filter::Open).count().get_result(conn).await?,
        revenue: revenue.returning::<(Text, BigInt, BigInt)>().load(conn).await?,
        payments: page
            .into_iter()
            .map(|payment| Entry { index: indexes.remove(&payment.id), payment })
            .collect(),
    })
}

/// What settled in each of the periods of this `length` that begin at `starts`, in their order.
pub async fn revenue_by_period(
    conn: &mut Conn,
    starts: &[DateTime<Utc>],
    length: TimeDelta,
) -> Result<Vec<PeriodRevenue>, StoreError> {
    // In seconds, because a day added to a time follows the session's clock changes.
    let periods = sql!(
        "SELECT payments, revenue FROM unnest($starts::timestamptz[]) WITH ORDINALITY period (start, position),
         LATERAL (SELECT count(*) AS payments, coalesce(sum(amount), 0)::bigint AS revenue FROM payments
                  WHERE state = 'settled' AND settled_at >= start
                    AND settled_at < start + $seconds::bigint * interval '1 second') settled
         ORDER BY position",
        starts,
        seconds = length.num_seconds(),
    );
    Ok(periods.returning::<(BigInt, BigInt)>().load(conn).await?)
}

/// How many settlements have no outcome yet.
pub async fn count_settling(conn: &mut Conn) -> Result<i64, StoreError> {
    let count = sql!("SELECT count(*) FROM payments WHERE state = 'settling'");
    Ok(count.returning::<BigInt>().get_result(conn).await?)
}
