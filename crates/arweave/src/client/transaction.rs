//! Base-layer transactions, whose signature covers a Merkle root of the data.

use serde::Deserialize;

use super::deep_hash::{blob, list};
use super::signature::{RSA_BYTES, Scheme};
use super::{Bytes, sha256};
use crate::{Id, Tag};

const MAX_CHUNK_BYTES: usize = 256 * 1024;
const MIN_CHUNK_BYTES: usize = 32 * 1024;

/// A transaction as `GET /tx/<id>` gives it.
#[derive(Deserialize)]
pub(super) struct Transaction {
    format: u8,
    owner: Bytes,
    target: Bytes,
    quantity: String,
    reward: String,
    last_tx: Bytes,
    tags: Vec<EncodedTag>,
    signature: Bytes,
}

#[derive(Deserialize)]
struct EncodedTag {
    name: Bytes,
    value: Bytes,
}

impl Transaction {
    /// Whether this is the current format, signed with an Arweave key.
    pub(super) fn is_checkable(&self) -> bool {
        self.format == 2 && self.owner.0.len() == RSA_BYTES
    }

    /// Whether `id` names this transaction with this data.
    pub(super) fn proves(&self, id: &Id, data: &[u8]) -> bool {
        let tags: Vec<_> =
            self.tags.iter().map(|tag| list(&[blob(&tag.name.0), blob(&tag.value.0)])).collect();
        let signed = list(&[
            blob(b"2"),
            blob(&self.owner.0),
            blob(&self.target.0),
            blob(self.quantity.as_bytes()),
            blob(self.reward.as_bytes()),
            blob(&self.last_tx.0),
            list(&tags),
            blob(data.len().to_string().as_bytes()),
            blob(&data_root(data)),
        ]);
        id.to_bytes() == sha256(&[&self.signature.0])
            && Scheme::Arweave.verify(&self.owner.0, signed.as_ref(), &self.signature.0)
    }

    pub(super) fn tags(&self) -> Vec<Tag> {
        let text = |bytes: &Bytes| String::from_utf8_lossy(&bytes.0).into_owned();
        self.tags.iter().map(|tag| Tag { name: text(&tag.name), value: text(&tag.value) }).collect()
    }
}

/// A node of the Merkle tree, over the data up to `end`.
#[derive(Clone, Copy)]
struct Node {
    hash: [u8; 32],
    end: usize,
}

fn data_root(data: &[u8]) -> Vec<u8> {
    if data.is_empty() {
        return Vec::new();
    }
    let offset_hash = |end: usize| sha256(&[&[0; 24], &(end as u64).to_be_bytes()]);
    let mut layer = Vec::new();
    let mut end = 0;
    loop {
        let rest = data.len() - end;
        let size = match rest.checked_sub(MAX_CHUNK_BYTES) {
            None => rest,
            // The last two chunks share their bytes, so that neither is tiny.
            Some(1..MIN_CHUNK_BYTES) => rest.div_ceil(2),
            Some(_) => MAX_CHUNK_BYTES,
        };
        let chunk_hash = sha256(&[&data[end..end + size]]);
        end += size;
        layer.push(Node { hash: sha256(&[&sha256(&[&chunk_hash]), &offset_hash(end)]), end });
        if rest < MAX_CHUNK_BYTES {
            break;
        }
    }
    while layer.len() > 1 {
        let parent = |children: &[Node]| match *children {
            [left, right] => Node {
                hash: sha256(&[&sha256(&[&left.hash]), &sha256(&[&right.hash]), &offset_hash(left.end)]),
                end: right.end,
            },
            _ => children[0],
        };
        layer = layer.chunks(2).map(parent).collect();
    }
    layer[0].hash.to_vec()
}
