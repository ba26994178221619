//! The answers that the ledger keeps, so that a buyer can fetch them again.

use chrono::TimeDelta;
use ethers_core::types::H256;
use serde_json::{Value, json};
use wuzzy_store::{Conn, StoreError, contents, prelude::*};

use super::shared::now;
use crate::{
    answer::{Answer, Cut, StoredAnswer},
    schema::payments,
    state::PaymentState,
};

/// How long a buyer can ask again for an answer that has been sent.
const KEEP_SENT: TimeDelta = TimeDelta::days(1);
/// How long an answer waits for a buyer who has not had it.
const KEEP_UNSENT: TimeDelta = TimeDelta::days(30);

/// A [`StoredAnswer`], or none.
#[derive(Default, AsChangeset, Queryable, Selectable)]
#[diesel(table_name = payments, treat_none_as_null = true)]
pub struct AnswerColumns {
    answer_status: Option<i16>,
    answer: Option<Vec<u8>>,
    answer_excerpts: Option<Value>,
}

impl AnswerColumns {
    pub fn of(answer: Option<&Answer>) -> Self {
        let Some(StoredAnswer { status, json, excerpts }) = answer.map(Answer::to_stored) else {
            return Self::default();
        };
        let answer_excerpts = (!excerpts.is_empty()).then(|| json!(excerpts));
        Self { answer_status: Some(status), answer: Some(json), answer_excerpts }
    }
}

/// What the ledger has for a buyer who comes to collect.
pub enum Kept {
    Answer(Answer, H256),
    /// It was paid for, and is past keeping.
    Gone,
    /// The payment is not recorded as settled.
    Unsettled,
}

pub async fn store(conn: &mut Conn, id: i64, answer: &Answer) -> Result<(), StoreError> {
    diesel::update(payments::table.find(id)).set(AnswerColumns::of(Some(answer))).execute(conn).await?;
    Ok(())
}

/// The bytes of a payment's answer and of the texts that it refers to.
pub async fn size(conn: &mut Conn, id: i64) -> Result<usize, StoreError> {
    let size = sql!(
        "SELECT coalesce(sum(octet_length(answer)
                + (SELECT coalesce(sum(length), 0) FROM jsonb_to_recordset(answer_excerpts) AS e (length integer))), 0)::bigint
         FROM payments WHERE id = $id",
        id,
    );
    Ok(size.returning::<BigInt>().get_result::<i64>(conn).await? as usize)
}

/// The answer of a settled payment, which from now on counts as sent.
pub async fn collect(conn: &mut Conn, id: i64) -> Result<Kept, StoreError> {
    let settled = payments::table.find(id).filter(payments::state.eq(PaymentState::Settled));
    let found: Option<(AnswerColumns, Vec<u8>)> = settled
        .select((AnswerColumns::as_select(), payments::transaction_hash.assume_not_null()))
        .get_result(conn)
        .await
        .optional()?;
    let Some((columns, transaction)) = found else { return Ok(Kept::Unsettled) };
    let Some(answer) = restore(conn, columns).await? else { return Ok(Kept::Gone) };
    diesel::update(payments::table.find(id))
        .filter(payments::answered_at.is_null())
        .set(payments::answered_at.eq(now().nullable()))
        .execute(conn)
        .await?;
    Ok(Kept::Answer(answer, H256::from_slice(&transaction)))
}

/// The answer as it was first sent, unless it is past keeping.
pub async fn restore(conn: &mut Conn, columns: AnswerColumns) -> Result<Option<Answer>, StoreError> {
    let AnswerColumns { answer_status: Some(status), answer: Some(json), answer_excerpts } = columns else {
        return Ok(None);
    };
    let Some(excerpts) = answer_excerpts else { return Ok(Some(Answer::new(status.cast_unsigned(), json))) };
    let texts = sql!(
        "SELECT substring(s.markdown FROM e.start + 1 FOR e.length)
         FROM jsonb_to_recordset($excerpts) AS e (at bigint, snapshot_id bigint, start integer, length integer)
         JOIN snapshots s ON s.id = e.snapshot_id
         ORDER BY e.at",
        excerpts = &excerpts,
    );
    let mut texts: Vec<Vec<u8>> = texts.returning::<Binary>().load(conn).await?;
    let excerpts: Vec<Cut> = serde_json::from_value(excerpts)
        .map_err(|cause| diesel::result::Error::DeserializationError(cause.into()))?;
    for (text, Cut { source, .. }) in texts.iter_mut().zip(&excerpts).filter(|(_, cut)| cut.source.is_capture)
    {
        let capture = contents::sources(conn, &[source.snapshot_id]).await?.remove(&source.snapshot_id);
        *text = capture.map(|capture| capture.body.into_bytes()).unwrap_or_default();
    }
    Ok(StoredAnswer { status, json, excerpts }.restore(texts))
}

/// Drops the answers that are past keeping.
pub async fn tidy(conn: &mut Conn) -> Result<(), StoreError> {
    sql!(
        "UPDATE payments SET answer = NULL, answer_excerpts = NULL
         WHERE answer IS NOT NULL AND settled_at < now() - $keep_sent::interval
           AND coalesce(answered_at + $keep_sent, settled_at + $keep_unsent::interval) < now()",
        keep_sent = KEEP_SENT,
        keep_unsent = KEEP_UNSENT,
    )
    .execute(conn)
    .await?;
    Ok(())
}
