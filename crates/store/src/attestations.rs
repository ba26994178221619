//! Which snapshots are attested, and which are waiting to be. [`crate::batches`] moves them from one to the other.

use wuzzy_eas::{Claim, Network, Receipt};

use crate::{
    Conn, StoreError,
    prelude::*,
    provenance::{AttestationStatus, Hashes, Proof},
    schema::{attestations, documents, snapshots},
};

/// Whether the snapshot `s` belongs onchain.
pub(crate) const IS_ATTESTABLE: &str = "s.erased_at IS NULL AND s.document_id NOT IN (TABLE manual_pages)
    AND s.document_id NOT IN (SELECT id FROM documents WHERE removed_at IS NOT NULL)";

/// How far attesting has come. What is sent but not yet confirmed counts as waiting, and what is revoked as neither.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Queryable)]
pub struct Counts {
    pub attested: i64,
    pub unattested: i64,
}

/// Counts every snapshot in the store, earlier ones included.
pub async fn counts(conn: &mut Conn) -> Result<Counts, StoreError> {
    let counts = sql!(
        "SELECT count(*) FILTER (WHERE state = 'confirmed'),
                (SELECT count(*) FROM snapshots s WHERE {IS_ATTESTABLE}
                 AND NOT EXISTS (SELECT FROM attestations WHERE snapshot_id = s.id AND uid IS NOT NULL))
         FROM attestations"
    );
    Ok(counts.returning::<(BigInt, BigInt)>().get_result(conn).await?)
}

/// Counts the pages that one index holds, each by its current snapshot.
pub async fn counts_in(conn: &mut Conn, index_number: i32) -> Result<Counts, StoreError> {
    let counts = sql!(
        "SELECT attested, owed FROM attestation_counts WHERE index_number = $index_number",
        index_number
    );
    Ok(counts.returning::<(BigInt, BigInt)>().get_result(conn).await.optional()?.unwrap_or_default())
}

/// How many snapshots are signed for and not yet confirmed.
pub async fn pending(conn: &mut Conn) -> Result<i64, StoreError> {
    let count = sql!(
        "SELECT count(*) FROM attestations a JOIN chain_batches b ON b.id = a.batch_id WHERE b.state = 'pending'"
    );
    Ok(count.returning::<BigInt>().get_result(conn).await?)
}

/// A snapshot that no batch has taken.
#[derive(Debug, Clone)]
pub struct Unattested {
    pub snapshot_id: i64,
    pub claim: Claim,
    /// Whether a listed, open index holds its page now.
    pub public: bool,
}

pub(crate) fn claim(url: String, hashes: &Hashes) -> Result<Claim, StoreError> {
    Ok(Receipt { url, provenance: hashes.unattested()? }.claim())
}

/// Splits the unattested snapshots in two: public pages with URLs of at most so many bytes, and all others.
#[derive(Debug, Clone, Copy)]
pub enum Share {
    PublicUpTo(i32),
    AllButPublicUpTo(i32),
}

/// The oldest `limit` snapshots of a share that come after the id `after`, and lack an attestation on `chain`.
/// One on its test chain was only a rehearsal, and does not count.
pub async fn unattested(
    conn: &mut Conn,
    chain: Network,
    share: Share,
    after: i64,
    limit: i64,
) -> Result<Vec<Unattested>, StoreError> {
    #[derive(QueryableByName)]
    #[diesel(table_name = documents)]
    struct Row {
        #[diesel(sql_type = BigInt)]
        snapshot_id: i64,
        url: String,
        #[diesel(embed)]
        hashes: Hashes,
        #[diesel(sql_type = Bool)]
        public: bool,
    }
    let (Share::PublicUpTo(url_bytes) | Share::AllButPublicUpTo(url_bytes)) = share;
    let rows = sql!("SELECT s.id AS snapshot_id, d.shown_url AS url, s.protocol, s.protocol_version, s.content_hash, s.raw_hash, s.fetched_at, p.public
         FROM snapshots s
         JOIN documents d ON d.id = s.document_id,
         LATERAL (SELECT count(*) > 0 AS public FROM public_documents WHERE id = s.document_id) p
         WHERE s.id > $after AND {IS_ATTESTABLE}
           AND NOT EXISTS (SELECT FROM attestations a WHERE a.snapshot_id = s.id AND a.snapshot_id > $after
                           AND (a.state <> 'confirmed'
                                OR a.batch_id NOT IN (SELECT id FROM chain_batches WHERE chain_id = $test_chain)))
           AND (p.public AND octet_length(d.url) <= $url_bytes) = $wants_public
         ORDER BY s.id LIMIT $limit", after, url_bytes, limit,
    wants_public = matches!(share, Share::PublicUpTo(_)),
    test_chain = chain.test_chain().map(|test| test.chain_id().cast_signed()),
);
    let snapshot = |Row { snapshot_id, url, hashes, public }| {
        Ok(Unattested { snapshot_id, claim: claim(url, &hashes)?, public })
    };
    rows.load(conn).await?.into_iter().map(snapshot).collect()
}

/// The claims of a batch, in its order.
pub async fn claims_in(conn: &mut Conn, batch_id: i64) -> Result<Vec<Claim>, StoreError> {
    let rows: Vec<(String, Hashes)> = attestations::table
        .inner_join(snapshots::table.on(snapshots::id.eq(attestations::snapshot_id)))
        .inner_join(documents::table.on(documents::id.eq(snapshots::document_id)))
        .filter(attestations::batch_id.eq(batch_id))
        .order(attestations::position)
        .select((documents::shown_url, Hashes::as_select()))
        .load(conn)
        .await?;
    rows.into_iter().map(|(url, hashes)| claim(url, &hashes)).collect()
}

/// One snapshot as the operator sees it. Unlike a result, its receipt names a revoked attestation too.
#[derive(Debug, Clone)]
pub struct Record {
    pub snapshot_id: i64,
    pub receipt: Receipt,
    /// Such as `html` or `pdf`.
    pub format: String,
    /// Whether the page is out of search.
    pub withdrawn: bool,
    pub revoked: bool,
    pub is_private: bool,
}

/// The snapshot of a URL with this number, or else its current one. A public page goes before a private one.
pub async fn find(conn: &mut Conn, url: &str, number: Option<i32>) -> Result<Option<Record>, StoreError> {
    #[derive(QueryableByName)]
    #[diesel(table_name = snapshots)]
    struct Row {
        #[diesel(embed)]
        proof: Proof,
        format: String,
        #[diesel(sql_type = Bool)]
        withdrawn: bool,
        #[diesel(sql_type = Bool)]
        is_private: bool,
    }
    let found = sql!(
        "SELECT p.*, s.format, d.withdrawn_at IS NOT NULL AS withdrawn, d.is_private
         FROM documents d
         JOIN snapshots s ON s.document_id = d.id AND coalesce(s.number = $number, s.id = d.snapshot_id)
         JOIN snapshot_proofs p ON p.snapshot_id = s.id
         WHERE d.url IN ($url, 'private:' || $url) ORDER BY withdrawn, d.is_private LIMIT 1",
        url,
        number
    );
    let Some(Row { proof, format, withdrawn, is_private }) = found.get_result(conn).await.optional()? else {
        return Ok(None);
    };
    Ok(Some(Record {
        snapshot_id: proof.snapshot_id,
        receipt: Receipt { url: url.to_owned(), provenance: proof.provenance_even_if_revoked()? },
        format,
        withdrawn,
        is_private,
        revoked: proof.status == AttestationStatus::Revoked,
    }))
}

/// Selects the other confirmed snapshots under the same root as `$snapshot_id`.
const NEIGHBOURS: &str = "
    SELECT other.snapshot_id FROM attestations one JOIN attestations other USING (batch_id, uid)
    WHERE one.snapshot_id = $snapshot_id AND other.snapshot_id <> $snapshot_id AND other.state = 'confirmed'";

/// How many other snapshots share this one's attestation.
pub async fn neighbours(conn: &mut Conn, snapshot_id: i64) -> Result<i64, StoreError> {
    Ok(sql!("SELECT count(*) FROM ({NEIGHBOURS}) n", snapshot_id)
        .returning::<BigInt>()
        .get_result(conn)
        .await?)
}

/// Records that a snapshot's attestation is revoked. Those that shared it were not at fault, and are queued for another.
pub async fn mark_revoked(conn: &mut Conn, snapshot_id: i64) -> Result<(), StoreError> {
    sql!(
        "WITH queued_again AS (DELETE FROM attestations WHERE snapshot_id IN ({NEIGHBOURS}))
         UPDATE attestations SET state = 'revoked' WHERE snapshot_id = $snapshot_id AND state = 'confirmed'",
        snapshot_id
    )
    .execute(conn)
    .await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use wuzzy_eas::{AttesterKey, Call, EAS_ADDRESS, Fees, H256, Transaction};
    use wuzzy_testkit::TestDb;

    use super::*;
    use crate::{
        DatabaseConfig, Db,
        batches::{self, Member, Purpose},
        contents,
    };

    /// Three pages with a snapshot each, of which the global index holds the first two.
    const PAGES: &str = "
        INSERT INTO documents (url, host, checked_at) SELECT 'http://a/' || n, 'a', now() FROM generate_series(1, 3) n;
        INSERT INTO snapshots (document_id, number, markdown, format, content_hash, raw_hash, protocol, protocol_version, fetched_at)
        SELECT id, 1, '', 'html', sha256(url::bytea), sha256(''), 'p', 1, now() FROM documents ORDER BY id;
        UPDATE documents SET snapshot_id = id;
        INSERT INTO memberships (index_number, document_id) VALUES (1, 1), (1, 2)";

    #[tokio::test]
    async fn a_page_that_only_the_manual_holds_is_never_attested() -> Result<(), Box<dyn std::error::Error>> {
        let test_db = TestDb::new();
        let db = Db::open(&DatabaseConfig::at(test_db.url())?, &|_, _, _| {}).await?;
        test_db.execute(PAGES);
        crate::manual::replace(&db, &[]).await?;
        let conn = &mut *db.conn().await?;
        crate::indexes::join(conn, crate::manual::INDEX_NUMBER, &[2, 3]).await?;
        let queued = unattested(conn, Network::Base, Share::AllButPublicUpTo(0), 0, 9).await?;
        assert_eq!(Vec::from_iter(queued.iter().map(|page| page.snapshot_id)), [1, 2]);
        assert_eq!(counts(conn).await?, Counts { attested: 0, unattested: 2 });
        Ok(())
    }

    #[tokio::test]
    async fn a_uid_is_shown_only_between_confirmation_and_revocation()
    -> Result<(), Box<dyn std::error::Error>> {
        let test_db = TestDb::new();
        let db = Db::open(&DatabaseConfig::at(test_db.url())?, &|_, _, _| {}).await?;
        let conn = &mut *db.conn().await?;
        test_db.execute(PAGES);
        let ids = |pages: Vec<Unattested>| Vec::from_iter(pages.iter().map(|page| page.snapshot_id));
        assert_eq!(ids(unattested(conn, Network::Base, Share::PublicUpTo(99), 0, 9).await?), [1, 2]);
        assert_eq!(ids(unattested(conn, Network::Base, Share::AllButPublicUpTo(99), 0, 9).await?), [3]);

        let key = AttesterKey::from_hex(&"5a".repeat(32)).ok_or("a key")?;
        let (call, fees) = (Call { to: EAS_ADDRESS, data: vec![1] }, Fees { max: 1, tip: 1 });
        let signed = key.sign(Transaction { chain_id: 8453, nonce: 0, call, gas_limit: 1, fees });
        let members =
            [1, 3].map(|snapshot_id| Member { snapshot_id, merkle_proof: Some(vec![H256([7; 32])]) });
        batches::open(conn, Purpose::Root, key.address(), &signed, &members).await?;
        assert_eq!(contents::load(conn, &[1]).await?[0].provenance.merkle_proof, None);
        assert_eq!(counts(conn).await?, Counts { attested: 0, unattested: 3 });

        let (batch, uid) = (batches::pending(conn).await?.remove(0), H256([9; 32]));
        let mined = json!({"transactionHash": signed.hash, "blockNumber": "0x1", "blockHash": uid, "status": "0x1",
                           "gasUsed": "0x1", "logs": []});
        batches::confirm(conn, &batch, &serde_json::from_value(mined)?, &[uid, uid]).await?;
        let block = contents::load(conn, &[1, 2]).await?.remove(0).provenance;
        assert_eq!((block.attestation_uid, block.attester), (Some(uid), Some(key.address())));
        assert_eq!(block.merkle_proof, members[0].merkle_proof);
        assert_eq!(counts_in(conn, 1).await?, Counts { attested: 1, unattested: 1 });

        mark_revoked(conn, 1).await?;
        assert_eq!(contents::load(conn, &[1]).await?[0].provenance.attestation_uid, None);
        assert_eq!(ids(unattested(conn, Network::Base, Share::AllButPublicUpTo(0), 0, 9).await?), [2, 3]);
        assert_eq!(counts(conn).await?, Counts { attested: 0, unattested: 2 });
        Ok(())
    }
}
