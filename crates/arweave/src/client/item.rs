//! ANS-104 data items: the signed envelopes that bundlers and AO units accept.

use serde::Deserialize;

use super::deep_hash::{blob, list};
use super::signature::{RSA_BYTES, Scheme};
use super::{Bytes, Wallet, sha256};
use crate::{Id, Tag};

const MAX_TAGS: usize = 128;
const MAX_TAG_NAME_BYTES: usize = 1_024;
const MAX_TAG_VALUE_BYTES: usize = 3_072;
/// The limit of arbundles, which bundlers run.
const MAX_TAG_BYTES: usize = 4_096;

/// Why an item could not be made.
#[derive(Debug, thiserror::Error)]
pub enum ItemError {
    /// One tag breaks the format's limits.
    #[error("the tag {0:?} needs a name of 1 to 1,024 bytes and a value of 1 to 3,072")]
    Tag(String),
    /// The tags together break them.
    #[error("a data item takes at most {MAX_TAGS} tags, of {MAX_TAG_BYTES} bytes in all")]
    Tags,
    /// The operating system gave no random numbers.
    #[error("could not sign, because the system's random number generator failed")]
    Signing,
    /// A stored header is damaged.
    #[error("a stored data item header is too short to hold a signature")]
    Header,
}

/// A signed data item.
#[derive(Clone, Debug)]
pub struct Item {
    bytes: Vec<u8>,
    header_length: usize,
}

impl Item {
    /// Signs `data`. The signature is salted, so each call gives a new id.
    pub fn sign(wallet: &Wallet, target: Option<&Id>, tags: &[Tag], data: &[u8]) -> Result<Self, ItemError> {
        let fits = |text: &str, most| (1..=most).contains(&text.len());
        if let Some(tag) = tags
            .iter()
            .find(|tag| !fits(&tag.name, MAX_TAG_NAME_BYTES) || !fits(&tag.value, MAX_TAG_VALUE_BYTES))
        {
            return Err(ItemError::Tag(tag.name.clone()));
        }
        let tag_bytes = avro(tags);
        if tags.len() > MAX_TAGS || tag_bytes.len() > MAX_TAG_BYTES {
            return Err(ItemError::Tags);
        }
        let target = target.map(Id::to_bytes).unwrap_or_default();
        let signed = signed_hash(Scheme::Arweave, [wallet.owner(), &target, &[], &tag_bytes, data]);
        let signature = wallet.try_sign(signed.as_ref()).ok_or(ItemError::Signing)?;
        let no_anchor = [0];
        let header = [
            &(Scheme::Arweave as u16).to_le_bytes()[..],
            &signature,
            wallet.owner(),
            &[u8::from(!target.is_empty())],
            &target,
            &no_anchor,
            &(tags.len() as u64).to_le_bytes(),
            &(tag_bytes.len() as u64).to_le_bytes(),
            &tag_bytes,
        ];
        Self::from_header(&header.concat(), data)
    }

    /// Rebuilds an item, with the id that it had, from its [`header`](Self::header) and its data.
    pub fn from_header(header: &[u8], data: &[u8]) -> Result<Self, ItemError> {
        if header.len() < 2 + RSA_BYTES {
            return Err(ItemError::Header);
        }
        Ok(Self { bytes: [header, data].concat(), header_length: header.len() })
    }

    /// The SHA-256 of the signature.
    pub fn id(&self) -> Id {
        Id::from_bytes(&sha256(&[&self.bytes[2..2 + RSA_BYTES]]))
    }

    /// Whether `wallet` is its owner, whom a bundler charges.
    pub fn is_from(&self, wallet: &Wallet) -> bool {
        self.bytes[2 + RSA_BYTES..].starts_with(wallet.owner())
    }

    /// Everything before the data.
    pub fn header(&self) -> &[u8] {
        &self.bytes[..self.header_length]
    }

    /// The item as it is uploaded.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The signed fields of somebody's item, as a gateway's GraphQL index reports them.
#[derive(Deserialize)]
pub(super) struct Reported {
    signature: Bytes,
    owner: Owner,
    recipient: Bytes,
    anchor: Bytes,
    pub(super) tags: Vec<Tag>,
}

#[derive(Deserialize)]
struct Owner {
    key: Bytes,
}

impl Reported {
    /// Whether the report holds a signature of a kind that can be checked.
    pub(super) fn is_checkable(&self) -> bool {
        !self.signature.0.is_empty() && !Scheme::for_key(&self.owner.key.0).is_empty()
    }

    /// Whether `id` names these fields with this data.
    pub(super) fn proves(&self, id: &Id, data: &[u8]) -> bool {
        let (owner, signature) = (&self.owner.key.0, &self.signature.0);
        let fields = [owner, &self.recipient.0, &self.anchor.0, &avro(&self.tags), data];
        id.to_bytes() == sha256(&[signature])
            && Scheme::for_key(owner)
                .iter()
                .any(|&scheme| scheme.verify(owner, signed_hash(scheme, fields).as_ref(), signature))
    }
}

/// What an item's signature covers, from its owner, target, anchor, tags and data.
fn signed_hash(scheme: Scheme, fields: [&[u8]; 5]) -> ring::digest::Digest {
    let number = (scheme as u16).to_string();
    let preamble = [b"dataitem".as_slice(), b"1", number.as_bytes()];
    list(&preamble.into_iter().chain(fields).map(blob).collect::<Vec<_>>())
}

/// Tags as an Avro array of one block. No tags at all are no bytes.
fn avro(tags: &[Tag]) -> Vec<u8> {
    fn push_length(out: &mut Vec<u8>, length: usize) {
        let mut zigzag = length << 1;
        while zigzag >= 0x80 {
            out.push(zigzag as u8 | 0x80);
            zigzag >>= 7;
        }
        out.push(zigzag as u8);
    }
    let mut out = Vec::new();
    if !tags.is_empty() {
        push_length(&mut out, tags.len());
        for text in tags.iter().flat_map(|tag| [&tag.name, &tag.value]) {
            push_length(&mut out, text.len());
            out.extend(text.as_bytes());
        }
        out.push(0);
    }
    out
}
