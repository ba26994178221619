//! Cuts pages that the operator has removed, or made private again, out of the answers that are kept for replay.

use std::time::Duration;

use serde_json::Value;
use wuzzy_store::{Conn, StoreError, prelude::*};

use crate::{
    Answer,
    ledger::answers::{self, AnswerColumns},
    schema::payments,
};

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// Longer than a request takes to make its answer.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Returns how many answers were changed. The rest of each stays, since its buyer has paid for it.
///
/// Call it once the removal is committed, and before any text is erased.
pub async fn redact_answers(conn: &mut Conn) -> Result<usize, StoreError> {
    tokio::time::timeout(LONGEST_WAIT, wait_for_answers_under_way(conn)).await.unwrap_or(Ok(()))?;
    let quoting = sql!(
        r#"SELECT id, array_agg(DISTINCT quoted)
           FROM payments, regexp_matches(convert_from(answer, 'UTF8'), '"url":("(?:[^"\\]|\\.)*")', 'g') found,
                btrim(replace(found[1], '\\', '\'), '"') quoted
           WHERE answer IS NOT NULL AND position('"contentHash"' IN answer) > 0
             AND (quoted IN (SELECT shown_url FROM documents WHERE removed_at IS NOT NULL)
                  -- The hash tells a private page from the public one at its address.
                  OR EXISTS (SELECT FROM documents d JOIN snapshots s ON s.document_id = d.id
                             WHERE d.url IN (quoted, 'private:' || quoted) AND d.is_private
                               AND position(convert_to(encode(s.content_hash, 'hex'), 'UTF8') IN answer) > 0
                               AND NOT EXISTS (SELECT FROM memberships m JOIN indexes i ON i.number = m.index_number
                                               WHERE m.document_id = d.id AND NOT i.is_private)))
           GROUP BY id"#
    );
    let quoting: Vec<(i64, Vec<String>)> = quoting.returning::<(BigInt, Array<Text>)>().load(conn).await?;
    for (id, urls) in &quoting {
        conn.transaction(async |conn| redact(conn, *id, urls).await).await?;
    }
    Ok(quoting.len())
}

/// A request that read a page just before its removal has yet to store its answer.
async fn wait_for_answers_under_way(conn: &mut Conn) -> Result<(), StoreError> {
    let mut earlier: Option<Vec<i64>> = None;
    loop {
        let working = sql!(
            "SELECT id FROM payments WHERE state = 'verified' AND lease_until > now() AND (id = ANY ($earlier)) IS NOT false",
            earlier = &earlier,
        );
        let working = working.returning::<BigInt>().load(conn).await?;
        if working.is_empty() {
            return Ok(());
        }
        earlier = Some(working);
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

async fn redact(conn: &mut Conn, id: i64, urls: &[String]) -> Result<(), StoreError> {
    let columns =
        payments::table.find(id).select(AnswerColumns::as_select()).for_update().get_result(conn).await?;
    let is_removed = |page: &Value| urls.iter().any(|url| page["url"] == **url);
    let redacted = answers::restore(conn, columns).await?.and_then(|answer| {
        let mut body: Value = serde_json::from_slice(&answer.json).ok()?;
        // A quotation is of one page, so nothing of it is left.
        if is_removed(&body) {
            return None;
        }
        for list in body.as_object_mut()?.values_mut().filter_map(Value::as_array_mut) {
            list.retain(|page| !is_removed(page));
        }
        Some(Answer::new(answer.status, body.to_string().into_bytes()))
    });
    diesel::update(payments::table.find(id)).set(AnswerColumns::of(redacted.as_ref())).execute(conn).await?;
    Ok(())
}
