//! The hash trees over snapshots' markdown, and which of them still wait for a root onchain.

use wuzzy_eas::{
    Address, Claim, H256, Network,
    text_tree::{Segment, TextTree},
};

use crate::{
    AsyncConnection, Conn, StoreError,
    attestations::{IS_ATTESTABLE, claim},
    blocking::blocking,
    columns::{column, fixed},
    prelude::*,
    provenance::Hashes,
    schema::documents,
};

/// The snapshots `s` whose trees `t` the attester `$wallet` has yet to put under a root on `$chain_id`. A null wallet
/// stands for any. Its root would prove nothing for a page that is revoked, or that another wallet attested.
const WAITING: &str = "
    snapshots s LEFT JOIN text_trees t ON t.snapshot_id = s.id
    WHERE octet_length(s.markdown) > 0
      AND NOT EXISTS (SELECT FROM chain_batches b WHERE b.id = t.batch_id AND b.state <> 'dropped'
                      AND b.chain_id = $chain_id AND b.attester = coalesce($wallet::bytea, b.attester))
      AND NOT EXISTS (SELECT FROM attestations a JOIN chain_batches b ON b.id = a.batch_id WHERE a.snapshot_id = s.id
                      AND (a.state = 'revoked' OR b.chain_id IS DISTINCT FROM $test_chain::bigint
                           AND (b.chain_id <> $chain_id OR b.attester <> coalesce($wallet, b.attester))))";

/// A snapshot whose text is under no root yet.
#[derive(Debug, Clone)]
pub struct Waiting {
    pub snapshot_id: i64,
    pub claim: Claim,
    pub page_bytes: u32,
    /// `None` until its tree is [built](build).
    pub root: Option<H256>,
}

/// How many snapshots are waiting, for this wallet or for any.
pub async fn count_waiting(
    conn: &mut Conn,
    chain: Network,
    wallet: Option<Address>,
) -> Result<i64, StoreError> {
    let (chain_id, test_chain) = chain_ids(chain);
    let wallet = wallet.as_ref().map(Address::as_bytes);
    let count = sql!("SELECT count(*) FROM {WAITING} AND {IS_ATTESTABLE}", chain_id, test_chain, wallet);
    Ok(count.returning::<BigInt>().get_result(conn).await?)
}

/// The oldest `limit` snapshots that are waiting.
pub async fn waiting(
    conn: &mut Conn,
    chain: Network,
    wallet: Address,
    limit: i64,
) -> Result<Vec<Waiting>, StoreError> {
    #[derive(QueryableByName)]
    #[diesel(table_name = documents)]
    struct Row {
        id: i64,
        url: String,
        #[diesel(embed)]
        hashes: Hashes,
        #[diesel(sql_type = Integer)]
        page_bytes: i32,
        #[diesel(sql_type = Nullable<Binary>)]
        root: Option<Vec<u8>>,
    }
    let (chain_id, test_chain) = chain_ids(chain);
    let rows = sql!(
        "SELECT s.id, (SELECT shown_url FROM documents WHERE id = s.document_id) AS url,
                s.protocol, s.protocol_version, s.content_hash, s.raw_hash, s.fetched_at, octet_length(s.markdown) AS page_bytes, t.root
         FROM {WAITING} AND {IS_ATTESTABLE} ORDER BY s.id LIMIT $limit",
        chain_id,
        test_chain,
        limit,
        wallet = wallet.as_bytes(),
    );
    let snapshot = |Row { id, url, hashes, page_bytes, root }| {
        let root = root.map(|root| fixed(&root, "root")).transpose()?;
        Ok(Waiting {
            snapshot_id: id,
            claim: claim(url, &hashes)?,
            page_bytes: page_bytes.cast_unsigned(),
            root,
        })
    };
    rows.load(conn).await?.into_iter().map(snapshot).collect()
}

fn chain_ids(chain: Network) -> (i64, Option<i64>) {
    let id = |chain: Network| chain.chain_id().cast_signed();
    (id(chain), chain.test_chain().map(id))
}

struct Built {
    snapshot_id: i64,
    page_bytes: i32,
    seed: H256,
    root: H256,
    segments: Vec<Segment>,
}

impl Built {
    fn of((snapshot_id, markdown): (i64, Vec<u8>)) -> Option<Self> {
        let (mut tree, page_bytes) = (TextTree::of(&markdown)?, markdown.len().try_into().ok()?);
        Some(Self {
            snapshot_id,
            page_bytes,
            seed: tree.seed()?,
            root: tree.root()?,
            segments: tree.segments()?,
        })
    }
}

/// Builds and stores the trees of these snapshots, and returns their roots. One that has been erased gets none.
pub async fn build(conn: &mut Conn, snapshot_ids: &[i64]) -> Result<Vec<(i64, H256)>, StoreError> {
    conn.transaction(async |conn: &mut Conn| {
        // The lock makes an erasure wait, so that it finds the copy of the text that is stored here.
        let pages = sql!(
            "SELECT id, markdown FROM snapshots WHERE id = ANY ($snapshot_ids) ORDER BY id FOR SHARE",
            snapshot_ids
        );
        let pages: Vec<(i64, Vec<u8>)> = pages.returning::<(BigInt, Binary)>().load(conn).await?;
        let trees = blocking(|| Vec::from_iter(pages.into_iter().filter_map(Built::of))).await;
        insert(conn, &trees).await?;
        Ok(column(&trees, |tree| (tree.snapshot_id, tree.root)))
    })
    .await
}

async fn insert(conn: &mut Conn, trees: &[Built]) -> Result<(), StoreError> {
    let mut segments = Vec::new();
    for tree in trees {
        segments.extend(tree.segments.iter().map(|segment| (tree.snapshot_id, segment)));
    }
    sql!(
        "WITH trees AS (INSERT INTO text_trees (snapshot_id, page_bytes, seed, root)
                        SELECT * FROM unnest($ids::bigint[], $sizes::integer[], $seeds::bytea[], $roots::bytea[]))
         INSERT INTO text_segments (snapshot_id, number, text, hashes)
         SELECT * FROM unnest($owners::bigint[], $numbers::integer[], $texts::bytea[], $hashes::bytea[])",
        ids = column(trees, |tree| tree.snapshot_id),
        sizes = column(trees, |tree| tree.page_bytes),
        seeds = column(trees, |tree| tree.seed.as_bytes()),
        roots = column(trees, |tree| tree.root.as_bytes()),
        owners = column(&segments, |(owner, _)| *owner),
        numbers = column(&segments, |(_, segment)| segment.number as i32),
        texts = column(&segments, |(_, segment)| segment.text.as_slice()),
        hashes = column(&segments, |(_, segment)| segment.hashes.as_slice()),
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Records the batch that puts these snapshots' trees under a root, and the way from each to that root.
pub(crate) async fn assign(
    conn: &mut Conn,
    batch_id: i64,
    snapshot_ids: &[i64],
    proofs: &[Option<Vec<u8>>],
) -> Result<(), StoreError> {
    sql!(
        "UPDATE text_trees t SET batch_id = $batch_id, merkle_proof = m.proof
         FROM unnest($snapshot_ids::bigint[], $proofs::bytea[]) m (snapshot_id, proof) WHERE t.snapshot_id = m.snapshot_id",
        batch_id,
        snapshot_ids,
        proofs
    )
    .execute(conn)
    .await?;
    Ok(())
}
