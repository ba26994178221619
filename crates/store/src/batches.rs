//! The attester's journal: each signed transaction is here before it is sent, and stays pending until the chain
//! has confirmed or dropped it. Call the functions that write inside a transaction.

use wuzzy_eas::{Address, H256, SignedTransaction, rpc::TransactionReceipt};

use crate::{
    Conn, StoreError, attestations,
    columns::{column, fixed, malformed},
    prelude::*,
    schema::{chain_batches, chain_transactions},
    text_enum, text_trees,
};

text_enum! {
    enum PurposeName { Pages = "pages", Root = "root", Texts = "texts", Revocation = "revocation", Schema = "schema" }
}

/// What a batch is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// An attestation for each snapshot.
    Pages,
    /// One attestation for all its snapshots.
    Root,
    /// One attestation for the text of all its snapshots.
    Texts,
    /// Revoking the attestation of the snapshot with this id.
    Revocation(i64),
    /// Registering a schema.
    Schema,
}

impl Purpose {
    fn columns(self) -> (PurposeName, Option<i64>) {
        match self {
            Self::Pages => (PurposeName::Pages, None),
            Self::Root => (PurposeName::Root, None),
            Self::Texts => (PurposeName::Texts, None),
            Self::Revocation(snapshot_id) => (PurposeName::Revocation, Some(snapshot_id)),
            Self::Schema => (PurposeName::Schema, None),
        }
    }

    fn from_columns(name: PurposeName, revokes: Option<i64>) -> Result<Self, StoreError> {
        Ok(match name {
            PurposeName::Pages => Self::Pages,
            PurposeName::Root => Self::Root,
            PurposeName::Texts => Self::Texts,
            PurposeName::Revocation => Self::Revocation(revokes.ok_or_else(|| malformed("revokes"))?),
            PurposeName::Schema => Self::Schema,
        })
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

/// A batch that is neither confirmed nor dropped.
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

#[derive(Queryable)]
struct BatchRow {
    id: i64,
    purpose: PurposeName,
    revokes: Option<i64>,
    attester: Vec<u8>,
    /// One for each attempt, oldest first, like `pages`.
    raws: Vec<Vec<u8>>,
    pages: Vec<i32>,
}

impl TryFrom<BatchRow> for Batch {
    type Error = StoreError;

    fn try_from(row: BatchRow) -> Result<Self, StoreError> {
        let attempt = |(raw, pages): (_, i32)| {
            Some(Attempt { signed: SignedTransaction::decode(raw)?, pages: pages.try_into().ok()? })
        };
        let attempts: Option<Vec<_>> = row.raws.into_iter().zip(row.pages).map(attempt).collect();
        let mut replaced = attempts.unwrap_or_default();
        Ok(Self {
            id: row.id,
            purpose: Purpose::from_columns(row.purpose, row.revokes)?,
            attester: fixed(&row.attester, "attester")?,
            newest: replaced.pop().ok_or_else(|| malformed("raw"))?,
            replaced,
        })
    }
}

/// Takes the lock that makes this connection the only attester. Closing the connection releases it.
pub async fn try_lock(conn: &mut Conn) -> Result<bool, StoreError> {
    Ok(sql!("SELECT pg_try_advisory_lock(hashtext('wuzzy attester'))")
        .returning::<Bool>()
        .get_result(conn)
        .await?)
}

/// The pending batches, in the order that the chain must take them.
pub async fn pending(conn: &mut Conn) -> Result<Vec<Batch>, StoreError> {
    let rows: Vec<BatchRow> = sql!("SELECT b.id, b.purpose, b.revokes, b.attester, array_agg(t.raw ORDER BY t.id), array_agg(t.pages ORDER BY t.id)
         FROM chain_batches b JOIN chain_transactions t ON t.batch_id = b.id
         WHERE b.state = 'pending' GROUP BY b.id ORDER BY b.id")
.returning::<(BigInt, Text, Nullable<BigInt>, Binary, Array<Binary>, Array<Integer>)>().load(conn).await?;
    rows.into_iter().map(Batch::try_from).collect()
}

/// The nonce after those that a wallet's batches hold.
pub async fn next_nonce(conn: &mut Conn, chain_id: u64, attester: Address) -> Result<u64, StoreError> {
    let next = sql!(
        "SELECT coalesce(max(nonce) + 1, 0) FROM chain_batches
         WHERE chain_id = $chain_id AND attester = $attester AND state <> 'dropped'",
        chain_id = chain_id.cast_signed(),
        attester = attester.as_bytes()
    );
    Ok(next.returning::<BigInt>().get_result::<i64>(conn).await?.cast_unsigned())
}

/// Records a new batch with its snapshots and its first transaction.
pub async fn open(
    conn: &mut Conn,
    purpose: Purpose,
    attester: Address,
    signed: &SignedTransaction,
    members: &[Member],
) -> Result<(), StoreError> {
    let ((name, revokes), chain_id) = (purpose.columns(), signed.transaction.chain_id.cast_signed());
    let batch_id: i64 = diesel::insert_into(chain_batches::table)
        .values((
            chain_batches::purpose.eq(name),
            chain_batches::revokes.eq(revokes),
            chain_batches::chain_id.eq(chain_id),
            chain_batches::attester.eq(attester.as_bytes()),
            chain_batches::nonce.eq(signed.transaction.nonce.cast_signed()),
        ))
        .returning(chain_batches::id)
        .get_result(conn)
        .await?;
    let snapshot_ids = &column(members, |member| member.snapshot_id);
    let packed = |proof: &Vec<H256>| proof.iter().flat_map(|hash| hash.0).collect::<Vec<u8>>();
    let proofs = &column(members, |member| member.merkle_proof.as_ref().map(packed));
    match purpose {
        Purpose::Texts => text_trees::assign(conn, batch_id, snapshot_ids, proofs).await?,
        _ => add_attestations(conn, batch_id, chain_id, snapshot_ids, proofs).await?,
    }
    add_attempt(conn, batch_id, signed, members.len()).await
}

async fn add_attestations(
    conn: &mut Conn,
    batch_id: i64,
    chain_id: i64,
    snapshot_ids: &[i64],
    proofs: &[Option<Vec<u8>>],
) -> Result<(), StoreError> {
    // Attestations on a test chain give way. Any on this chain stay, and fail the insert below.
    sql!(
        "DELETE FROM attestations a USING chain_batches b
         WHERE a.snapshot_id = ANY ($snapshot_ids) AND a.state = 'confirmed' AND b.id = a.batch_id
           AND b.chain_id <> $chain_id",
        snapshot_ids,
        chain_id
    )
    .execute(conn)
    .await?;
    sql!("INSERT INTO attestations (batch_id, snapshot_id, merkle_proof, position)
         SELECT $batch_id, snapshot_id, proof, number - 1
         FROM unnest($snapshot_ids::bigint[], $proofs::bytea[]) WITH ORDINALITY m (snapshot_id, proof, number)",
    batch_id, snapshot_ids, proofs).execute(conn).await?;
    Ok(())
}

/// Records another transaction for a batch's nonce, which covers its first `pages` snapshots.
pub async fn add_attempt(
    conn: &mut Conn,
    batch_id: i64,
    signed: &SignedTransaction,
    pages: usize,
) -> Result<(), StoreError> {
    // Were this commit lost in a crash of Postgres after the transaction went out, its pages would be attested twice.
    sql!("SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'")
        .execute(conn)
        .await?;
    diesel::insert_into(chain_transactions::table)
        .values((
            chain_transactions::batch_id.eq(batch_id),
            chain_transactions::raw.eq(&signed.raw),
            chain_transactions::pages.eq(pages as i32),
        ))
        .execute(conn)
        .await?;
    Ok(())
}

/// Publishes a batch: its first snapshots get `uids`, in order, and any beyond them are queued again.
pub async fn confirm(
    conn: &mut Conn,
    batch: &Batch,
    receipt: &TransactionReceipt,
    uids: &[H256],
) -> Result<(), StoreError> {
    sql!("WITH left_out AS (DELETE FROM attestations WHERE batch_id = $batch_id AND position >= cardinality($uids::bytea[])),
         published AS (UPDATE attestations SET uid = u.uid, state = replace(state, 'pending', 'confirmed')
                       FROM unnest($uids::bytea[]) WITH ORDINALITY u (uid, number)
                       WHERE batch_id = $batch_id AND position = number - 1)
         UPDATE chain_batches
         SET state = 'confirmed', transaction_hash = $transaction_hash, block_number = $block_number,
             block_hash = $block_hash, gas_used = $gas_used
         WHERE id = $batch_id", batch_id = batch.id, uids = column(uids, H256::as_bytes), transaction_hash = receipt.transaction_hash.as_bytes(),
 block_number = receipt.block_number.cast_signed(), block_hash = receipt.block_hash.as_bytes(), gas_used = receipt.gas_used.cast_signed()).execute(conn).await?;
    match batch.purpose {
        Purpose::Revocation(snapshot_id) => attestations::mark_revoked(conn, snapshot_id).await,
        Purpose::Texts => {
            let published = chain_batches::texts_uid.eq(uids.first().map(H256::as_bytes));
            diesel::update(chain_batches::table.find(batch.id)).set(published).execute(conn).await?;
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Gives up a batch that can never take effect. Its snapshots are queued again.
pub async fn abandon(conn: &mut Conn, batch_id: i64) -> Result<(), StoreError> {
    sql!(
        "WITH queued_again AS (DELETE FROM attestations WHERE batch_id = $batch_id AND state = 'pending')
         UPDATE chain_batches SET state = 'dropped' WHERE id = $batch_id",
        batch_id
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// The block that a confirmed batch was mined in.
#[derive(Debug, Clone, Copy)]
pub struct Landing {
    pub batch_id: i64,
    pub block_number: u64,
    pub block_hash: H256,
}

/// Where the latest confirmed batch of a chain was mined.
pub async fn last_landing(conn: &mut Conn, chain_id: u64) -> Result<Option<Landing>, StoreError> {
    let latest = sql!("SELECT id, block_number, block_hash FROM chain_batches WHERE chain_id = $chain_id AND state = 'confirmed'
         ORDER BY block_number DESC LIMIT 1", chain_id = chain_id.cast_signed());
    let landing = |(batch_id, number, hash): (i64, i64, Vec<u8>)| {
        Ok(Landing {
            batch_id,
            block_number: number.cast_unsigned(),
            block_hash: fixed(&hash, "block_hash")?,
        })
    };
    latest.returning::<(BigInt, BigInt, Binary)>().get_result(conn).await.optional()?.map(landing).transpose()
}

/// Takes back the UIDs of a confirmed batch whose block has left the chain, and makes it pending again.
pub async fn reopen(conn: &mut Conn, batch_id: i64) -> Result<(), StoreError> {
    sql!("WITH unpublished AS (UPDATE attestations SET state = 'pending', uid = NULL
                              WHERE batch_id = $batch_id AND state = 'confirmed')
         UPDATE chain_batches
         SET state = 'pending', transaction_hash = NULL, block_number = NULL, block_hash = NULL, gas_used = NULL,
             texts_uid = NULL
         WHERE id = $batch_id", batch_id).execute(conn).await?;
    Ok(())
}
