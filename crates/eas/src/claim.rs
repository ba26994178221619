//! The six facts that are attested about one fetch of a page.

use ethers_core::{
    abi::{self, AbiDecode, Token},
    types::H256,
    utils::keccak256,
};

/// What a page hashed to, by which procedure, and when.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub url: String,
    pub protocol: String,
    pub protocol_version: u8,
    pub content_hash: [u8; 32],
    pub raw_hash: [u8; 32],
    /// Unix seconds.
    pub fetched_at: u64,
}

impl Claim {
    /// The data of a [`crate::Schema::PAGE`] attestation: `abi.encode` of the fields.
    pub fn encode(&self) -> Vec<u8> {
        abi::encode(&self.tokens())
    }

    /// The claim's leaf in OpenZeppelin's `StandardMerkleTree`. Hashing twice keeps leaves apart from inner nodes.
    pub fn leaf(&self) -> H256 {
        keccak256(keccak256(self.encode())).into()
    }

    /// The leaf that commits to the page's text: the six fields, its size and the root of its [tree](crate::text_tree).
    /// Eight fields begin with another offset than six, so it can never pass for a [`Self::leaf`].
    pub fn text_leaf(&self, page_bytes: u32, text_root: H256) -> H256 {
        let text = [Token::Uint(page_bytes.into()), Token::FixedBytes(text_root.0.into())];
        keccak256(keccak256(abi::encode(&[&self.tokens()[..], &text].concat()))).into()
    }

    /// Reads [`Self::encode`]. EAS stores any bytes, so anything but the exact encoding is refused.
    pub fn decode(data: &[u8]) -> Option<Self> {
        let (url, protocol, protocol_version, content_hash, raw_hash, fetched_at) =
            AbiDecode::decode(data).ok()?;
        let claim = Self { url, protocol, protocol_version, content_hash, raw_hash, fetched_at };
        (claim.encode() == data).then_some(claim)
    }

    /// Reads the data of a [`crate::Schema::FIVE_FIELD_PAGE`] attestation, where the version implies the protocol.
    pub fn decode_five_fields(data: &[u8]) -> Option<Self> {
        let (url, protocol_version, content_hash, raw_hash, fetched_at) = AbiDecode::decode(data).ok()?;
        let protocol = if protocol_version == 1 { "wuzzy/crawl-experimental" } else { "wuzzy/crawl" }.into();
        let claim = Self { url, protocol, protocol_version, content_hash, raw_hash, fetched_at };
        (claim.encode_five_fields() == data).then_some(claim)
    }

    pub(crate) fn encode_five_fields(&self) -> Vec<u8> {
        let [url, _protocol, rest @ ..] = self.tokens();
        abi::encode(&[&[url], &rest[..]].concat())
    }

    fn tokens(&self) -> [Token; 6] {
        [
            Token::String(self.url.clone()),
            Token::String(self.protocol.clone()),
            Token::Uint(self.protocol_version.into()),
            Token::FixedBytes(self.content_hash.into()),
            Token::FixedBytes(self.raw_hash.into()),
            Token::Uint(self.fetched_at.into()),
        ]
    }

    #[cfg(test)]
    pub(crate) fn example(url: &str) -> Self {
        Self {
            url: url.into(),
            protocol: "wuzzy/crawl-experimental".into(),
            protocol_version: 1,
            content_hash: [0x11; 32],
            raw_hash: [0x22; 32],
            fetched_at: 1_700_000_000,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn both_encodings_read_back(url in ".{0,200}", fetched_at: u64) {
            let claim = Claim { fetched_at, ..Claim::example(&url) };
            prop_assert_eq!(Claim::decode(&claim.encode()), Some(claim.clone()));
            prop_assert_eq!(Claim::decode_five_fields(&claim.encode_five_fields()), Some(claim));
        }

        #[test]
        fn no_other_bytes_read_as_the_same_claim(at in 0..320usize, flip in 1..=255u8) {
            let claim = Claim::example("https://example.org/a");
            let mut data = claim.encode();
            data[at] ^= flip;
            prop_assert_ne!(Claim::decode(&data), Some(claim));
        }
    }
}
