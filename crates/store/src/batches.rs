//! The attester's journal: each signed transaction is here before it is sent, and stays pending until the chain
//! has settled it. Call the functions that write inside a transaction.

use wuzzy_eas::{Address, H256, SignedTransaction, rpc::TransactionReceipt};

use crate::{
    Conn, FromRow, Row, StoreError, attestations,
    provenance::{bytes, malformed},
    sql,
};

/// What a batch is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// An attestation for each snapshot.
    Pages,
    /// One attestation for all its snapshots.
    Root,
    /// Revoking the attestation of the snapshot with this id.
    Revocation(i64),
    /// Registering a schema.
    Schema,
}

impl Purpose {
    fn columns(self) -> (&'static str, Option<i64>) {
        match self {
            Self::Pages => ("pages", None),
            Self::Root => ("root", None),
            Self::Revocation(snapshot_id) => ("revocation", Some(snapshot_id)),
            Self::Schema => ("schema", None),
        }
    }
}

impl FromRow for Purpose {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let (name, revokes): (String, Option<i64>) = (row.get("purpose")?, row.get("revokes")?);
        let named =
            [Self::Pages, Self::Root, Self::Schema].into_iter().find(|purpose| purpose.columns().0 == name);
        named.or(revokes.map(Self::Revocation)).ok_or_else(|| malformed("purpose"))
    }
}

/// A snapshot's place in a new batch.
#[derive(Debug, Clone)]
pub struct Member {
    pub snapshot_id: i64,
    pub merkle_proof: Option<Vec<H256>>,
}

/// One signed try at a batch's nonce.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub signed: SignedTransaction,
    /// How many of the batch's snapshots it covers, from the first. Fewer than all after a node refused the whole.
    pub pages: usize,
}

/// A batch that the chain has not settled.
#[derive(Debug, Clone)]
pub struct Batch {
    pub id: i64,
    pub purpose: Purpose,
    pub attester: Address,
    /// The attempt to send.
    pub newest: Attempt,
    /// Attempts that it replaced, any of which may still be mined.
    pub replaced: Vec<Attempt>,
}

impl Batch {
    /// The nonce that its attempts share.
    pub fn nonce(&self) -> u64 {
        self.newest.signed.transaction.nonce
    }

    /// All its attempts, the newest first.
    pub fn attempts(&self) -> impl Iterator<Item = &Attempt> {
        [&self.newest].into_iter().chain(&self.replaced)
    }
}

impl FromRow for Batch {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let (raws, pages): (Vec<Vec<u8>>, Vec<i32>) = (row.get("raws")?, row.get("pages")?);
        let attempt = |(raw, pages): (_, i32)| {
            Some(Attempt { signed: SignedTransaction::decode(raw)?, pages: pages.try_into().ok()? })
        };
        let attempts: Option<Vec<_>> = raws.into_iter().zip(pages).map(attempt).collect();
        let mut replaced = attempts.unwrap_or_default();
        Ok(Self {
            id: row.get("id")?,
            purpose: Purpose::from_row(row)?,
            attester: bytes(row, "attester")?,
            newest: replaced.pop().ok_or_else(|| malformed("raw"))?,
            replaced,
        })
    }
}

/// Takes the lock that makes this connection the only attester. Closing the connection releases it.
pub async fn try_lock(conn: &mut Conn) -> Result<bool, StoreError> {
    sql("SELECT pg_try_advisory_lock(hashtext('wuzzy attester'))").value(conn).await
}

/// The pending batches, in the order that the chain must take them.
pub async fn pending(conn: &mut Conn) -> Result<Vec<Batch>, StoreError> {
    sql("SELECT b.id, b.purpose, b.revokes, b.attester,
                array_agg(t.raw ORDER BY t.id) AS raws, array_agg(t.pages ORDER BY t.id) AS pages
         FROM chain_batches b JOIN chain_transactions t ON t.batch_id = b.id
         WHERE b.state = 'pending' GROUP BY b.id ORDER BY b.id")
    .all(conn)
    .await
}

/// The nonce after those that a wallet's batches hold.
pub async fn next_nonce(conn: &mut Conn, chain_id: u64, attester: Address) -> Result<u64, StoreError> {
    sql("SELECT coalesce(max(nonce) + 1, 0) FROM chain_batches
         WHERE chain_id = $1 AND attester = $2 AND state <> 'dropped'")
    .bind(chain_id.cast_signed())
    .bind(attester.as_bytes())
    .value(conn)
    .await
    .map(i64::cast_unsigned)
}

/// Records a new batch with its snapshots and its first transaction.
pub async fn open(
    conn: &mut Conn,
    purpose: Purpose,
    attester: Address,
    signed: &SignedTransaction,
    members: &[Member],
) -> Result<(), StoreError> {
    let (name, revokes) = purpose.columns();
    let id: i64 = sql("INSERT INTO chain_batches (purpose, revokes, chain_id, attester, nonce)
                       VALUES ($1, $2, $3, $4, $5) RETURNING id")
    .bind(name)
    .bind(revokes)
    .bind(signed.transaction.chain_id.cast_signed())
    .bind(attester.as_bytes())
    .bind(signed.transaction.nonce.cast_signed())
    .value(conn)
    .await?;
    let snapshot_ids = Vec::from_iter(members.iter().map(|member| member.snapshot_id));
    // Attestations on a test chain give way. Any on this chain stay, and fail the insert below.
    sql("DELETE FROM attestations a USING chain_batches b
         WHERE a.snapshot_id = ANY($1) AND a.state = 'confirmed' AND b.id = a.batch_id AND b.chain_id <> $2")
    .bind(&snapshot_ids)
    .bind(signed.transaction.chain_id.cast_signed())
    .execute(conn)
    .await?;
    let packed = |proof: &Vec<H256>| proof.iter().flat_map(|hash| hash.0).collect::<Vec<u8>>();
    sql("INSERT INTO attestations (batch_id, snapshot_id, merkle_proof, position)
         SELECT $1, snapshot_id, proof, number - 1 FROM unnest($2, $3) WITH ORDINALITY m (snapshot_id, proof, number)")
    .bind(id)
    .bind(&snapshot_ids)
    .bind(members.iter().map(|member| member.merkle_proof.as_ref().map(packed)).collect::<Vec<_>>())
    .execute(conn)
    .await?;
    add_attempt(conn, id, signed, members.len()).await
}

/// Records another transaction for a batch's nonce, which covers its first `pages` snapshots.
pub async fn add_attempt(
    conn: &mut Conn,
    batch_id: i64,
    signed: &SignedTransaction,
    pages: usize,
) -> Result<(), StoreError> {
    // Were this commit lost in a crash of Postgres after the transaction went out, its pages would be attested twice.
    sql("SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'")
        .execute(conn)
        .await?;
    let insert = sql("INSERT INTO chain_transactions (batch_id, raw, pages) VALUES ($1, $2, $3)");
    insert.bind(batch_id).bind(&signed.raw).bind(pages as i64).execute(conn).await.map(drop)
}

/// Publishes a batch: its first snapshots get `uids`, in order, and any beyond them are owed again.
pub async fn confirm(
    conn: &mut Conn,
    batch: &Batch,
    receipt: &TransactionReceipt,
    uids: &[H256],
) -> Result<(), StoreError> {
    sql("WITH left_out AS (DELETE FROM attestations WHERE batch_id = $1 AND position >= cardinality($2)),
         published AS (UPDATE attestations SET uid = u.uid, state = replace(state, 'pending', 'confirmed')
                       FROM unnest($2) WITH ORDINALITY u (uid, number) WHERE batch_id = $1 AND position = number - 1)
         UPDATE chain_batches
         SET state = 'confirmed', transaction_hash = $3, block_number = $4, block_hash = $5, gas_used = $6
         WHERE id = $1")
    .bind(batch.id)
    .bind(uids.iter().map(H256::as_bytes).collect::<Vec<_>>())
    .bind(receipt.transaction_hash.as_bytes())
    .bind(receipt.block_number.cast_signed())
    .bind(receipt.block_hash.as_bytes())
    .bind(receipt.gas_used.cast_signed())
    .execute(conn)
    .await?;
    match batch.purpose {
        Purpose::Revocation(snapshot_id) => attestations::mark_revoked(conn, snapshot_id).await,
        _ => Ok(()),
    }
}

/// Gives up a batch that can never take effect. Its snapshots are owed again.
pub async fn abandon(conn: &mut Conn, batch_id: i64) -> Result<(), StoreError> {
    sql("WITH owed_again AS (DELETE FROM attestations WHERE batch_id = $1 AND state = 'pending')
         UPDATE chain_batches SET state = 'dropped' WHERE id = $1")
    .bind(batch_id)
    .execute(conn)
    .await
    .map(drop)
}

/// The block that a confirmed batch was mined in.
#[derive(Debug, Clone, Copy)]
pub struct Landing {
    pub batch_id: i64,
    pub block_number: u64,
    pub block_hash: H256,
}

impl FromRow for Landing {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let block_number = row.get::<i64, _>("block_number")?.cast_unsigned();
        Ok(Self { batch_id: row.get("id")?, block_number, block_hash: bytes(row, "block_hash")? })
    }
}

/// Where the latest confirmed batch of a chain was mined.
pub async fn last_landing(conn: &mut Conn, chain_id: u64) -> Result<Option<Landing>, StoreError> {
    sql("SELECT id, block_number, block_hash FROM chain_batches WHERE chain_id = $1 AND state = 'confirmed'
         ORDER BY block_number DESC LIMIT 1")
    .bind(chain_id.cast_signed())
    .optional(conn)
    .await
}

/// Takes back the UIDs of a confirmed batch whose block has left the chain, and makes it pending again.
pub async fn reopen(conn: &mut Conn, batch_id: i64) -> Result<(), StoreError> {
    sql("WITH unpublished AS (UPDATE attestations SET state = 'pending', uid = NULL
                              WHERE batch_id = $1 AND state = 'confirmed')
         UPDATE chain_batches
         SET state = 'pending', transaction_hash = NULL, block_number = NULL, block_hash = NULL, gas_used = NULL
         WHERE id = $1")
    .bind(batch_id)
    .execute(conn)
    .await
    .map(drop)
}
