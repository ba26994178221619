//! A payment from the moment it is sent for settlement until its outcome is known.

use chrono::{DateTime, Utc};
use ethers_core::types::H256;
use wuzzy_store::{Conn, StoreError, prelude::*};
use wuzzy_x402::Network;

use super::{
    answers::AnswerColumns,
    shared::{leased, no_lease, now, skip_flush},
};
use crate::{
    answer::Answer,
    schema::payments,
    state::{Lease, PaymentState},
};

/// Each attempt to settle can name one more transaction.
const MOST_CANDIDATES: i32 = 8;

/// A payment that was sent for settlement, as the chain would know it.
#[derive(Clone, Queryable, QueryableByName, Selectable)]
#[diesel(table_name = payments)]
pub struct Sent {
    pub id: i64,
    pub payer: String,
    pub pay_to: String,
    pub nonce: Vec<u8>,
    pub amount: i64,
    pub valid_before: DateTime<Utc>,
    pub claimed_at: DateTime<Utc>,
    pub description: String,
    /// The hashes of transactions that may have settled it.
    pub candidates: Vec<Vec<u8>>,
}

// The next three return false when another process has taken the payment over.

/// Stores the answer, unless the payment buys an order.
pub async fn mark_settling(
    conn: &mut Conn,
    lease: Lease,
    answer: Option<&Answer>,
) -> Result<bool, StoreError> {
    let mark = diesel::update(leased(lease))
        .filter(payments::state.eq(PaymentState::Verified))
        .set((payments::state.eq(PaymentState::Settling), AnswerColumns::of(answer)));
    Ok(mark.execute(conn).await? == 1)
}

pub async fn mark_refused(conn: &mut Conn, lease: Lease, reason: &str) -> Result<bool, StoreError> {
    let mark = diesel::update(leased(lease)).filter(payments::state.eq(PaymentState::Settling)).set((
        payments::state.eq(PaymentState::Refused),
        payments::reason.eq(reason),
        no_lease(),
    ));
    Ok(mark.execute(conn).await? == 1)
}

/// Undoes [`mark_settling`] for a payment that the facilitator never took up, so that its request can start again.
pub async fn mark_unsent(conn: &mut Conn, lease: Lease) -> Result<bool, StoreError> {
    let mark = diesel::update(leased(lease)).filter(payments::state.eq(PaymentState::Settling)).set((
        payments::state.eq(PaymentState::Presented),
        AnswerColumns::of(None),
        no_lease(),
    ));
    Ok(mark.execute(conn).await? == 1)
}

/// Records that the money moved, whoever holds the lease. True, once only, if an order awaits fulfilment.
pub async fn mark_settled(conn: &mut Conn, id: i64, transaction: H256) -> Result<bool, StoreError> {
    let lacks_answer: Option<bool> = diesel::update(payments::table.find(id))
        .filter(payments::state.eq_any(PaymentState::UNDECIDED))
        .set((Settled::by(transaction), payments::settled_at.eq(now().nullable())))
        .returning(payments::answer.is_null())
        .get_result(conn)
        .await
        .optional()?;
    Ok(lacks_answer == Some(true))
}

/// The same for a stored answer that is about to be sent. Were this lost in a crash, the payment would be in
/// doubt again with its answer, and the chain would show it paid.
pub async fn mark_answered(conn: &mut Conn, id: i64, transaction: H256) -> Result<(), StoreError> {
    let times = (payments::settled_at.eq(now().nullable()), payments::answered_at.eq(now().nullable()));
    diesel::update(payments::table.find(id))
        .filter(payments::state.eq_any(PaymentState::UNDECIDED))
        .set((Settled::by(transaction), times))
        .returning(skip_flush())
        .load::<String>(conn)
        .await?;
    Ok(())
}

#[derive(AsChangeset)]
#[diesel(table_name = payments, treat_none_as_null = true)]
struct Settled {
    state: PaymentState,
    transaction_hash: Vec<u8>,
    reason: Option<String>,
    lease_until: Option<DateTime<Utc>>,
}

impl Settled {
    fn by(transaction: H256) -> Self {
        Self {
            state: PaymentState::Settled,
            transaction_hash: transaction.0.into(),
            reason: None,
            lease_until: None,
        }
    }
}

/// True if it was undecided until now.
pub async fn mark_expired(conn: &mut Conn, id: i64) -> Result<bool, StoreError> {
    let mark = diesel::update(payments::table.find(id))
        .filter(payments::state.eq_any(PaymentState::UNDECIDED))
        .set((payments::state.eq(PaymentState::Expired), AnswerColumns::of(None), no_lease()));
    Ok(mark.execute(conn).await? == 1)
}

/// Remembers a transaction that may have settled the payment.
pub async fn add_candidate(conn: &mut Conn, id: i64, transaction: H256) -> Result<(), StoreError> {
    sql!(
        "UPDATE payments SET candidates = (array_prepend($hash::bytea, candidates))[1:{MOST_CANDIDATES}]
         WHERE id = $id AND $hash <> ALL (candidates)",
        id,
        hash = transaction.as_bytes(),
    )
    .execute(conn)
    .await?;
    Ok(())
}

pub async fn sent(conn: &mut Conn, id: i64) -> Result<Sent, StoreError> {
    Ok(payments::table.find(id).select(Sent::as_select()).get_result(conn).await?)
}

/// The next undecided payment that nobody is working on. The older it is, the longer until it is checked again.
pub async fn next_undecided(conn: &mut Conn, network: Network) -> Result<Option<Sent>, StoreError> {
    let next = sql!(
        "UPDATE payments SET check_at = now() + least('2 s' + (now() - claimed_at) / 20, '1 min')
         WHERE id = (SELECT id FROM payments
                     WHERE state IN ('settling', 'refused') AND chain_id = $chain_id AND check_at <= now()
                       AND (lease_until IS NULL OR lease_until < now())
                     ORDER BY check_at LIMIT 1 FOR UPDATE SKIP LOCKED)
         RETURNING id, payer, pay_to, nonce, amount, valid_before, claimed_at, description, candidates",
        chain_id = network.chain_id().cast_signed(),
    );
    Ok(next.get_result(conn).await.optional()?)
}
