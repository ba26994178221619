//! The `payments` table. Every change of state names the states it may come from.
//!
//! A paid search waits for the disk once, in [`mark_settling`], since money moves only after that.

use chrono::{DateTime, TimeDelta, Utc};
use ethers_core::types::H256;
use wuzzy_store::{Conn, StoreError, payment_lease::Lease, row, sql};
use wuzzy_x402::{Network, Payment, Wallet};

use crate::{Answer, Request, claim::header_hash};

/// How long a payment stays with a process that has stopped renewing its claim.
pub const LEASE: TimeDelta = TimeDelta::seconds(6);
/// How long a buyer can ask again for an answer that has been sent.
const KEEP_SENT_ANSWER: TimeDelta = TimeDelta::days(1);
/// How long an answer waits for a buyer who has not had it.
const KEEP_UNSENT_ANSWER: TimeDelta = TimeDelta::days(30);
/// Anyone can present a made-up payment, so one that claims to last longer is forgotten after this.
const LONGEST_MEMORY: TimeDelta = TimeDelta::days(1);

/// Wrong requests that a payment's header may come with before it needs its payer's sign-in too.
const MOST_MISUSES: i32 = 3;

row! {
    /// Where a payment stands, as one presentation finds it.
    pub struct Standing {
        pub id: i64,
        attempt: i32,
        is_new: bool,
        /// The header and the request are those that it first came with.
        pub is_same: bool,
        misuses: i32,
        pub state: String,
        pub reason: Option<String>,
    }
}

impl Standing {
    /// The lease that came with a first presentation.
    pub fn first_lease(&self) -> Option<Lease> {
        self.is_new.then_some(Lease { id: self.id, attempt: self.attempt })
    }

    /// Someone who has the header may be guessing at the request.
    pub fn is_contested(&self) -> bool {
        self.misuses >= MOST_MISUSES
    }
}

row! {
    /// A payment that was sent for settlement, as the chain would know it.
    #[derive(Clone)]
    pub struct Sent {
        pub id: i64,
        pub payer: String,
        pub pay_to: String,
        pub nonce: Vec<u8>,
        pub amount: i64,
        pub valid_before: DateTime<Utc>,
        pub claimed_at: DateTime<Utc>,
        pub description: String,
    }
}

/// Lets the statement that returns this commit without waiting for the disk.
const NO_FLUSH: &str = "set_config('synchronous_commit', 'off', true)";

const SETTLED: &str =
    "state = 'settled', transaction_hash = $2, settled_at = now(), reason = NULL, lease_until = NULL
                       WHERE id = $1 AND state IN ('settling', 'refused')";

const SENT_COLUMNS: &str = "id, payer, pay_to, nonce, amount, valid_before, claimed_at, description";

fn chain_id(network: Network) -> i64 {
    network.chain_id() as i64
}

fn remembered_until(payment: &Payment) -> DateTime<Utc> {
    let horizon = Utc::now() + LONGEST_MEMORY;
    let expiry =
        i64::try_from(payment.authorization.valid_before).ok().and_then(DateTime::from_timestamp_secs);
    expiry.map_or(horizon, |expiry| expiry.min(horizon))
}

/// Takes a new payment, or finds a known one. A wrong guess is judged and counted in this one statement,
/// so guesses that are sent at once get no more tries than the rest.
///
/// Whichever write ends the request flushes this one too. If Postgres crashes first it may give the id out
/// again, so attempts start at a random number, and no lease fits the other row.
pub async fn present(conn: &mut Conn, payment: &Payment, request: &Request) -> Result<Standing, StoreError> {
    let authorization = &payment.authorization;
    // Values that are cut to fit here never pass the check against our terms.
    sql(format!("INSERT INTO payments AS p (payer, nonce, chain_id, asset, pay_to, amount, valid_before,
                                    binding, header_hash, route, lease_until, attempt)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, now() + $11, random() * 1e9)
         ON CONFLICT (payer, nonce, chain_id, asset) DO UPDATE
         SET misuses = least(p.misuses + (p.binding <> $8 AND coalesce(p.header_hash = $9, true))::int, 1000)
         RETURNING id, attempt, xmax = 0 AS is_new, binding = $8 AS is_same, state, reason, {NO_FLUSH},
                   -- A row without the hash cannot tell a stranger's guesses, so they close only a sent answer.
                   CASE WHEN header_hash IS NULL AND answered_at IS NULL THEN 0 ELSE misuses END AS misuses"))
    .bind(authorization.from.to_string())
    .bind(authorization.nonce.as_bytes())
    .bind(chain_id(payment.network))
    .bind(payment.network.usdc().to_string())
    .bind(authorization.to.to_string())
    .bind(i64::try_from(authorization.value).unwrap_or(i64::MAX))
    .bind(remembered_until(payment))
    .bind(request.binding(payment))
    .bind(header_hash(payment))
    .bind(&request.route)
    .bind(LEASE)
    .one(conn)
    .await
}

/// Takes an unfinished payment that nobody holds. Says if it was already sent for settlement.
pub async fn take_over(
    conn: &mut Conn,
    standing: &Standing,
    payment: &Payment,
) -> Result<Option<(Lease, bool)>, StoreError> {
    let take = sql("UPDATE payments SET attempt = attempt + 1, lease_until = now() + $3, valid_before = $4
                    WHERE id = $1 AND attempt = $2 AND state IN ('presented', 'verified', 'settling')
                      AND (lease_until IS NULL OR lease_until < now())
                    RETURNING attempt, state = 'settling'");
    let take = take.bind(standing.id).bind(standing.attempt).bind(LEASE).bind(remembered_until(payment));
    Ok(take.optional(conn).await?.map(|(attempt, sent)| (Lease { id: standing.id, attempt }, sent)))
}

pub async fn renew(conn: &mut Conn, lease: Lease) -> Result<(), StoreError> {
    let renew = sql("UPDATE payments SET lease_until = now() + $3
                     WHERE id = $1 AND attempt = $2 AND lease_until IS NOT NULL");
    renew.bind(lease.id).bind(lease.attempt).bind(LEASE).execute(conn).await.map(drop)
}

pub async fn release(conn: &mut Conn, lease: Lease) -> Result<(), StoreError> {
    let release = sql("UPDATE payments
                       SET lease_until = NULL, state = CASE state WHEN 'verified' THEN 'presented' ELSE state END
                       WHERE id = $1 AND attempt = $2 AND lease_until IS NOT NULL");
    release.bind(lease.id).bind(lease.attempt).execute(conn).await.map(drop)
}

/// False if the payer has `limit` unsettled payments already; `None` if another process has taken over.
pub async fn mark_verified(
    conn: &mut Conn,
    lease: Lease,
    payer: Wallet,
    description: &str,
    limit: i64,
) -> Result<Option<bool>, StoreError> {
    let admit = sql("SELECT admit_payment($1, $2, $3, $4, $5)").bind(lease.id).bind(lease.attempt);
    admit.bind(payer.to_string()).bind(description).bind(limit).value(conn).await
}

// The next three return false when another process has taken the payment over.

pub async fn mark_identified(conn: &mut Conn, lease: Lease) -> Result<bool, StoreError> {
    let mark = sql("UPDATE payments SET state = 'identified', lease_until = NULL
                    WHERE id = $1 AND attempt = $2 AND state = 'presented'");
    Ok(mark.bind(lease.id).bind(lease.attempt).execute(conn).await? == 1)
}

pub async fn mark_settling(
    conn: &mut Conn,
    lease: Lease,
    answer: Option<&Answer>,
) -> Result<bool, StoreError> {
    let mark = sql("UPDATE payments SET state = 'settling', answer_status = $3, answer = $4
                    WHERE id = $1 AND attempt = $2 AND state = 'verified'")
    .bind(lease.id)
    .bind(lease.attempt)
    .bind(answer.map(|answer| answer.status as i16))
    .bind(answer.map(|answer| &answer.json));
    Ok(mark.execute(conn).await? == 1)
}

pub async fn mark_refused(conn: &mut Conn, lease: Lease, reason: &str) -> Result<bool, StoreError> {
    let mark = sql("UPDATE payments SET state = 'refused', reason = $3, lease_until = NULL
                    WHERE id = $1 AND attempt = $2 AND state = 'settling'");
    Ok(mark.bind(lease.id).bind(lease.attempt).bind(reason).execute(conn).await? == 1)
}

/// Records that the money moved, whoever holds the lease. True, once only, if an order awaits fulfilment.
pub async fn mark_settled(conn: &mut Conn, id: i64, transaction: H256) -> Result<bool, StoreError> {
    let mark = sql(format!("UPDATE payments SET {SETTLED} RETURNING answer IS NULL"));
    Ok(mark.bind(id).bind(transaction.as_bytes()).optional(conn).await? == Some((true,)))
}

/// The same for a stored answer that is about to be sent. Were this lost in a crash, the payment would be in
/// doubt again with its answer, and the chain would show it paid.
pub async fn mark_answered(conn: &mut Conn, id: i64, transaction: H256) -> Result<(), StoreError> {
    let mark = sql(format!("UPDATE payments SET answered_at = now(), {SETTLED} RETURNING {NO_FLUSH}"));
    mark.bind(id).bind(transaction.as_bytes()).optional::<(String,)>(conn).await.map(drop)
}

pub async fn mark_expired(conn: &mut Conn, id: i64) -> Result<(), StoreError> {
    let mark = sql("WITH expired AS (
                        UPDATE payments SET state = 'expired', answer = NULL, lease_until = NULL
                        WHERE id = $1 AND state IN ('settling', 'refused') RETURNING id)
                    DELETE FROM index_orders USING expired WHERE payment_id = expired.id");
    mark.bind(id).execute(conn).await.map(drop)
}

pub async fn store_answer(conn: &mut Conn, id: i64, answer: &Answer) -> Result<(), StoreError> {
    let store = sql("UPDATE payments SET answer_status = $2, answer = $3 WHERE id = $1");
    store.bind(id).bind(answer.status as i16).bind(&answer.json).execute(conn).await.map(drop)
}

pub async fn is_settled(conn: &mut Conn, id: i64) -> Result<bool, StoreError> {
    sql("SELECT EXISTS (SELECT FROM payments WHERE id = $1 AND state = 'settled')").bind(id).value(conn).await
}

/// The answer of a settled payment and its transaction, while the answer is kept.
pub async fn collect(conn: &mut Conn, id: i64) -> Result<Option<(Answer, H256)>, StoreError> {
    let collect = sql("UPDATE payments SET answered_at = coalesce(answered_at, now())
                       WHERE id = $1 AND state = 'settled' AND answer IS NOT NULL
                       RETURNING answer_status, answer, transaction_hash");
    let row: Option<(i16, Vec<u8>, Vec<u8>)> = collect.bind(id).optional(conn).await?;
    Ok(row.map(|(status, json, hash)| (Answer { status: status as u16, json }, H256::from_slice(&hash))))
}

pub async fn sent(conn: &mut Conn, id: i64) -> Result<Sent, StoreError> {
    sql(format!("SELECT {SENT_COLUMNS} FROM payments WHERE id = $1")).bind(id).one(conn).await
}

/// The next payment in doubt that nobody is working on. Its next turn comes later the older it is.
pub async fn next_in_doubt(conn: &mut Conn, network: Network) -> Result<Option<Sent>, StoreError> {
    sql(format!(
        "UPDATE payments SET check_at = now() + least('2 s' + (now() - claimed_at) / 20, '1 min')
         WHERE id = (SELECT id FROM payments
                     WHERE state IN ('settling', 'refused') AND chain_id = $1 AND check_at <= now()
                       AND (lease_until IS NULL OR lease_until < now())
                     ORDER BY check_at LIMIT 1 FOR UPDATE SKIP LOCKED)
         RETURNING {SENT_COLUMNS}"
    ))
    .bind(chain_id(network))
    .optional(conn)
    .await
}

/// Drops expired authorizations that we never sent, and answers that are past keeping.
pub async fn tidy(conn: &mut Conn) -> Result<(), StoreError> {
    // The extra minute covers an API whose clock is behind the database's.
    sql("DELETE FROM payments
         WHERE state IN ('presented', 'verified', 'identified') AND valid_before < now() - interval '1 min'
           AND (lease_until IS NULL OR lease_until < now())")
    .execute(conn)
    .await?;
    let forget = sql("UPDATE payments SET answer = NULL
                      WHERE answer IS NOT NULL AND settled_at < now() - $1
                        AND coalesce(answered_at + $1, settled_at + $2) < now()");
    forget.bind(KEEP_SENT_ANSWER).bind(KEEP_UNSENT_ANSWER).execute(conn).await.map(drop)
}
