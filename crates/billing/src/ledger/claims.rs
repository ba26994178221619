//! A payment from its first sight until it is verified: who holds it, and for which request.

use chrono::{DateTime, TimeDelta};
use wuzzy_store::{Conn, StoreError, prelude::*};
use wuzzy_x402::{Authorization, Payment, Wallet};

use super::shared::{leased, no_lease, now, skip_flush};
use crate::{
    request::{Request, header_hash},
    schema::payments,
    state::{Lease, PaymentState},
};

/// How long a payment stays with a process that has stopped renewing its claim.
pub const LEASE: TimeDelta = TimeDelta::seconds(6);
/// Wrong requests that a payment's header may come with before it needs its payer's sign-in too.
const MOST_MISUSES: i32 = 3;

/// Written out, so that it matches the index `payments_unsent`.
const NEVER_SENT: &str = "state IN ('presented', 'verified', 'identified')";
/// Nothing is being done for it, and it has not itself taken another's place.
const REPLACEABLE: &str = "state = 'presented' AND lease_until IS NULL AND NOT is_payer_proven";

/// A payment that has been presented before.
pub struct Known {
    pub id: i64,
    attempt: i32,
    pub state: PaymentState,
    pub reason: Option<String>,
    /// The header and the request are those that it first came with.
    pub is_same_request: bool,
    /// Someone who has the header may be guessing at the request.
    pub is_contested: bool,
    /// It has bought nothing, and its nonce has now come with another price or payee. That is how a buyer corrects
    /// a payment for outdated terms, since only one of the two can ever be settled.
    pub gives_way: bool,
}

/// Records a payment and binds it to its request. `None` if it is known already.
///
/// Whichever write ends the request flushes this one too. If Postgres crashes first it may give the id out
/// again, so attempts start at a random number, and no lease fits the other row.
pub async fn claim(
    conn: &mut Conn,
    payment: &Payment,
    request: &Request,
    is_payer_proven: bool,
) -> Result<Option<Lease>, StoreError> {
    let (authorization, attempt) = (&payment.authorization, rand::random_range(0..i32::MAX / 2));
    let expiry = DateTime::from_timestamp_secs(authorization.valid_before.cast_signed());
    let claimed: Option<(i64, String)> = diesel::insert_into(payments::table)
        .values((
            payments::payer.eq(authorization.from.to_string()),
            payments::nonce.eq(authorization.nonce.as_bytes()),
            payments::chain_id.eq(payment.network.chain_id().cast_signed()),
            payments::asset.eq(payment.network.usdc().to_string()),
            payments::pay_to.eq(authorization.to.to_string()),
            payments::amount.eq(authorization.value.cast_signed()),
            payments::valid_before.eq(expiry.expect("a payment that lasts over an hour is refused first")),
            payments::binding.eq(request.binding(payment)),
            payments::header_hash.eq(header_hash(payment)),
            payments::route.eq(&request.route),
            payments::is_payer_proven.eq(is_payer_proven),
            payments::attempt.eq(attempt),
            payments::lease_until.eq((now() + LEASE).nullable()),
        ))
        .on_conflict_do_nothing()
        .returning((payments::id, skip_flush()))
        .get_result(conn)
        .await
        .optional()?;
    Ok(claimed.map(|(id, _)| Lease { id, attempt }))
}

/// Claims a payment whose payer is proven, in place of the row `id` that [gives way](Known::gives_way).
/// The nonce is never free between the two, so the earlier payment can serve no other request.
pub async fn replace(
    conn: &mut Conn,
    id: i64,
    payment: &Payment,
    request: &Request,
) -> Result<Option<Lease>, StoreError> {
    conn.transaction(async |conn| {
        sql!("DELETE FROM payments WHERE id = $id AND {REPLACEABLE}", id).execute(conn).await?;
        claim(conn, payment, request, true).await
    })
    .await
}

/// Finds a known payment, and counts a misuse if its own header has come with another request.
pub async fn recognise(
    conn: &mut Conn,
    payment: &Payment,
    request: &Request,
) -> Result<Option<Known>, StoreError> {
    #[derive(Queryable, Selectable)]
    #[diesel(table_name = payments)]
    struct Row {
        id: i64,
        attempt: i32,
        state: PaymentState,
        reason: Option<String>,
        binding: Vec<u8>,
        header_hash: Vec<u8>,
        misuses: i32,
        amount: i64,
        pay_to: String,
    }

    conn.transaction(async |conn| {
        // The lock puts guesses that are sent at once in a line, so that they get no more tries than the rest.
        let found: Option<(Row, bool)> = payments::table
            .filter(payments::payer.eq(payment.authorization.from.to_string()))
            .filter(payments::nonce.eq(payment.authorization.nonce.as_bytes()))
            .filter(payments::chain_id.eq(payment.network.chain_id().cast_signed()))
            .filter(payments::asset.eq(payment.network.usdc().to_string()))
            .select((Row::as_select(), diesel::dsl::sql::<Bool>(REPLACEABLE)))
            .for_no_key_update()
            .get_result(conn)
            .await
            .optional()?;
        let Some((mut row, is_replaceable)) = found else { return Ok(None) };

        let is_same_request = row.binding == request.binding(payment);
        if !is_same_request && row.header_hash == header_hash(payment) && row.misuses < MOST_MISUSES {
            row.misuses += 1;
            diesel::update(payments::table.find(row.id))
                .set(payments::misuses.eq(row.misuses))
                .execute(conn)
                .await?;
        }
        let Row { id, attempt, state, reason, misuses, amount, pay_to, .. } = row;
        let Authorization { value, to, .. } = payment.authorization;
        let gives_way = is_replaceable && (amount != value.cast_signed() || pay_to != to.to_string());
        let is_contested = misuses >= MOST_MISUSES;
        Ok(Some(Known { id, attempt, state, reason, is_same_request, is_contested, gives_way }))
    })
    .await
}

/// Takes an unfinished payment that nobody holds, and says which state it is in now.
pub async fn take_over(conn: &mut Conn, known: &Known) -> Result<Option<(Lease, PaymentState)>, StoreError> {
    let lease = Lease { id: known.id, attempt: known.attempt + 1 };
    let state = diesel::update(leased(Lease { attempt: known.attempt, ..lease }))
        .filter(payments::state.eq_any([
            PaymentState::Presented,
            PaymentState::Verified,
            PaymentState::Settling,
        ]))
        .filter(payments::lease_until.is_null().or(payments::lease_until.lt(now().nullable())))
        .set((payments::attempt.eq(lease.attempt), payments::lease_until.eq((now() + LEASE).nullable())))
        .returning(payments::state)
        .get_result(conn)
        .await
        .optional()?;
    Ok(state.map(|state| (lease, state)))
}

pub async fn renew(conn: &mut Conn, lease: Lease) -> Result<(), StoreError> {
    diesel::update(leased(lease))
        .filter(payments::lease_until.is_not_null())
        .set(payments::lease_until.eq((now() + LEASE).nullable()))
        .execute(conn)
        .await?;
    Ok(())
}

/// Ends a lease. Work that was under way no longer counts against the payer.
pub async fn release(conn: &mut Conn, Lease { id, attempt }: Lease) -> Result<(), StoreError> {
    sql!(
        "UPDATE payments SET lease_until = NULL, state = CASE state WHEN 'verified' THEN 'presented' ELSE state END
         WHERE id = $id AND attempt = $attempt AND lease_until IS NOT NULL",
        id,
        attempt,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// False if the payer has `limit` unsettled payments already; `None` if another process has taken over.
pub async fn mark_verified(
    conn: &mut Conn,
    Lease { id, attempt }: Lease,
    payer: Wallet,
    description: &str,
    limit: i64,
) -> Result<Option<bool>, StoreError> {
    let payer = payer.to_string();
    let admit = sql!(
        "SELECT admit_payment($id, $attempt, $payer, $description, $limit)",
        id,
        attempt,
        payer,
        description,
        limit
    );
    Ok(admit.returning::<Nullable<Bool>>().get_result(conn).await?)
}

/// Allows no guess at a payment's request, so that from now on it serves only with its payer's sign-in.
pub async fn allow_no_guess(conn: &mut Conn, id: i64) -> Result<(), StoreError> {
    diesel::update(payments::table.find(id)).set(payments::misuses.eq(MOST_MISUSES)).execute(conn).await?;
    Ok(())
}

/// False if another process has taken over.
pub async fn mark_identified(conn: &mut Conn, lease: Lease) -> Result<bool, StoreError> {
    let mark = diesel::update(leased(lease)).filter(payments::state.eq(PaymentState::Presented)).set((
        payments::state.eq(PaymentState::Identified),
        payments::is_payer_proven.eq(true),
        no_lease(),
    ));
    Ok(mark.execute(conn).await? == 1)
}

/// How many payments are remembered that were never sent for settlement, up to `limit`.
pub async fn count_unsent(conn: &mut Conn, limit: i64) -> Result<i64, StoreError> {
    let count =
        sql!("SELECT count(*) FROM (SELECT FROM payments WHERE {NEVER_SENT} LIMIT $limit) unsent", limit);
    Ok(count.returning::<BigInt>().get_result(conn).await?)
}

/// How many of those are live, and certainly this wallet's. Anyone can make up a payment that names it.
pub async fn count_unsent_of(conn: &mut Conn, payer: Wallet) -> Result<i64, StoreError> {
    let count = sql!(
        "SELECT count(*) FROM payments WHERE {NEVER_SENT} AND valid_before > now() AND payer = $payer AND is_payer_proven",
        payer = payer.to_string(),
    );
    Ok(count.returning::<BigInt>().get_result(conn).await?)
}

/// Forgets payments that were never sent for settlement and have expired.
pub async fn tidy(conn: &mut Conn) -> Result<(), StoreError> {
    // The extra minute covers an API whose clock is behind the database's.
    sql!(
        "DELETE FROM payments WHERE {NEVER_SENT} AND valid_before < now() - interval '1 min'
           AND (lease_until IS NULL OR lease_until < now())"
    )
    .execute(conn)
    .await?;
    Ok(())
}
