//! Gives the passages of ranked results their proofs.

use wuzzy_store::text_proofs::{self, Wanted};
use wuzzy_store::{Conn, StoreError};

use crate::SearchResult;

/// `snapshot_ids` are those that `results` quote, in order. It takes one query, and none if no page is attested.
pub(crate) async fn attach(
    conn: &mut Conn,
    results: &mut [SearchResult],
    snapshot_ids: &[i64],
) -> Result<(), StoreError> {
    let mut wanted = Vec::new();
    for (SearchResult { passages, provenance, .. }, &snapshot_id) in results.iter_mut().zip(snapshot_ids) {
        for passage in passages {
            let bytes = passage.start..passage.end;
            wanted.push(Wanted { snapshot_id, provenance, bytes, proof: &mut passage.proof });
        }
    }
    text_proofs::fill(conn, wanted).await?;
    for result in results {
        result.passage.proof.clone_from(&result.passages[0].proof);
    }
    Ok(())
}
