//! Proofs of passages, made from [stored trees](crate::text_trees) without reading a page.

use std::ops::Range;

use wuzzy_eas::{
    Address, Provenance, TextProof,
    text_tree::{SEGMENT_BYTES, Segment, TextTree},
};

use crate::{
    Conn, StoreError,
    columns::{column, fixed, malformed},
    prelude::*,
};

/// Some bytes of a snapshot, and the place for their proof.
pub struct Wanted<'a> {
    pub snapshot_id: i64,
    pub provenance: &'a Provenance,
    pub bytes: Range<usize>,
    pub proof: &'a mut Option<TextProof>,
}

impl Wanted<'_> {
    /// The numbers of the segments that the bytes start and end in.
    fn ends(&self) -> [usize; 2] {
        [self.bytes.start, self.bytes.end - 1].map(|byte| byte / SEGMENT_BYTES)
    }
}

#[derive(Queryable)]
struct Row {
    /// Among the wanted, from 1.
    position: i64,
    chain_id: i64,
    attester: Vec<u8>,
    uid: Vec<u8>,
    page_bytes: i32,
    seed: Vec<u8>,
    merkle_proof: Vec<u8>,
    /// Each a segment's text and hashes.
    first: (Vec<u8>, Vec<u8>),
    last: (Vec<u8>, Vec<u8>),
}

/// Fills in every proof that would hold: those of attested pages whose text the same attester has put under a root.
pub async fn fill(conn: &mut Conn, mut wanted: Vec<Wanted<'_>>) -> Result<(), StoreError> {
    wanted.retain(|one| one.provenance.attestation_uid.is_some() && !one.bytes.is_empty());
    if wanted.is_empty() {
        return Ok(());
    }
    // `OFFSET 0` keeps the plan to index lookups, whatever the tables' statistics say.
    let rows: Vec<Row> = sql!(
        "SELECT wanted.position, found.*
         FROM unnest($ids::bigint[], $firsts::integer[], $lasts::integer[]) WITH ORDINALITY wanted (id, first, last, position),
         LATERAL (SELECT b.chain_id, b.attester, b.texts_uid, t.page_bytes, t.seed, t.merkle_proof,
                         f.text, f.hashes, l.text, l.hashes
                  FROM text_trees t JOIN chain_batches b ON b.id = t.batch_id, text_segments f, text_segments l
                  WHERE t.snapshot_id = wanted.id AND b.texts_uid IS NOT NULL
                    AND (f.snapshot_id, f.number) = (wanted.id, wanted.first)
                    AND (l.snapshot_id, l.number) = (wanted.id, wanted.last) OFFSET 0) found",
        ids = column(&wanted, |one| one.snapshot_id),
        firsts = column(&wanted, |one| one.ends()[0] as i32),
        lasts = column(&wanted, |one| one.ends()[1] as i32),
    )
    .returning::<(BigInt, BigInt, Binary, Binary, Integer, Binary, Binary, (Binary, Binary), (Binary, Binary))>()
    .load(conn)
    .await?;
    for row in rows {
        let one = &mut wanted[row.position as usize - 1];
        let attester: Address = fixed(&row.attester, "attester")?;
        if (one.provenance.chain_id, one.provenance.attester)
            == (Some(row.chain_id.cast_unsigned()), Some(attester))
        {
            *one.proof = Some(proof(one, row)?);
        }
    }
    Ok(())
}

fn proof(wanted: &Wanted, row: Row) -> Result<TextProof, StoreError> {
    let segment = |(number, (text, hashes))| Segment { number, text, hashes };
    let ends = wanted.ends().into_iter().zip([row.first, row.last]).map(segment);
    let tree = TextTree::from_segments(row.page_bytes.cast_unsigned(), fixed(&row.seed, "seed")?, ends);
    let opening =
        tree.and_then(|mut tree| tree.open(wanted.bytes.clone())).ok_or_else(|| malformed("hashes"))?;
    Ok(TextProof { opening, merkle_proof: row.merkle_proof, attestation_uid: fixed(&row.uid, "texts_uid")? })
}
