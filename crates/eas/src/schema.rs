//! The EAS schemas, and the guards that keep content and customers out of them.

use std::fmt;

use ethers_core::{types::H256, utils::keccak256};

/// A revocable schema with no resolver, as pairs of Solidity type and field name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Schema(&'static [(&'static str, &'static str)]);

impl Schema {
    /// One page. The same six fields make a Merkle leaf.
    pub const PAGE: Self = Self::new(&[
        ("string", "url"),
        ("string", "protocol"),
        ("uint8", "protocolVersion"),
        ("bytes32", "contentHash"),
        ("bytes32", "rawHash"),
        ("uint64", "fetchedAt"),
    ]);

    /// One page without the protocol's name. It is in use on Base, so we read it; we never write it.
    pub const FIVE_FIELD_PAGE: Self = Self::new(&[
        ("string", "url"),
        ("uint8", "protocolVersion"),
        ("bytes32", "contentHash"),
        ("bytes32", "rawHash"),
        ("uint64", "fetchedAt"),
    ]);

    /// The root of a Merkle tree of pages.
    pub const ROOT: Self = Self::new(&[("bytes32", "root")]);

    /// Defines a schema. In a constant, a field that must never go onchain fails the build:
    ///
    /// ```compile_fail,E0080
    /// const LEAKY: wuzzy_eas::Schema = wuzzy_eas::Schema::new(&[("string", "markdown")]);
    /// ```
    ///
    /// # Panics
    /// If a field could carry content, or an index, owner or payer.
    pub const fn new(fields: &'static [(&'static str, &'static str)]) -> Self {
        let mut rest = fields;
        while let [(kind, name), tail @ ..] = rest {
            assert!(!carries_content(kind, name), "an attestation must not carry content");
            assert!(!carries_customer(kind, name), "an attestation must not carry an index, owner or payer");
            rest = tail;
        }
        Self(fields)
    }

    /// The schema's UID, which is the same on every chain.
    pub fn uid(self) -> H256 {
        let (no_resolver, revocable) = ([0; 20], [1]);
        keccak256([self.to_string().as_bytes(), &no_resolver, &revocable].concat()).into()
    }
}

/// The definition as the schema registry holds it.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Vec<_> = self.0.iter().map(|(kind, name)| format!("{kind} {name}")).collect();
        f.write_str(&fields.join(","))
    }
}

/// Whatever its name, a field of unbounded size could hold a page, so only the two known ones pass.
const fn carries_content(kind: &str, name: &str) -> bool {
    let unbounded = is_any(kind, &["string", "bytes"]) || mentions_any(kind, &["[", "("]);
    let about_content =
        mentions_any(name, &["content", "markdown", "html", "body", "text", "title", "snippet"]);
    let digest = is_any(kind, &["bytes32"]) && mentions_any(name, &["hash"]);
    (unbounded && !is_any(name, &["url", "protocol"])) || (about_content && !digest)
}

/// A hash is no excuse here: the hash of a wallet or a slug is easy to guess.
const fn carries_customer(kind: &str, name: &str) -> bool {
    mentions_any(kind, &["address", "bytes20", "uint160"])
        || mentions_any(name, &["index", "slug", "owner", "payer", "buyer", "wallet", "member", "reader"])
}

const fn is_any(text: &str, mut words: &[&str]) -> bool {
    while let [word, rest @ ..] = words {
        if text.eq_ignore_ascii_case(word) {
            return true;
        }
        words = rest;
    }
    false
}

const fn mentions_any(text: &str, mut words: &[&str]) -> bool {
    while let [word, rest @ ..] = words {
        let mut text = text.as_bytes();
        while let Some((start, _)) = text.split_at_checked(word.len()) {
            if start.eq_ignore_ascii_case(word.as_bytes()) {
                return true;
            }
            text = text.split_at(1).1;
        }
        words = rest;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uids_are_those_of_the_registry() {
        let uid = |schema: Schema| format!("{:#x}", schema.uid());
        assert_eq!(uid(Schema::PAGE), "0x2677bbe3712340b96468584bb861dc14bdacd3fd16470f5b4966461127a503ab");
        assert_eq!(uid(Schema::ROOT), "0x2bf052f39c4d907b3032aa7968663d1f49b99a6dd6fb8b23f5519c46567f846b");
        assert_eq!(
            uid(Schema::FIVE_FIELD_PAGE),
            "0x15616641fbb8e7ee6a63f4904a622a154972e47453062c845845e1f2387f9f1a"
        );
    }

    #[test]
    fn content_is_caught_by_type_or_by_name() {
        let fields =
            [("string", "note"), ("bytes", "blob"), ("bytes32[]", "hashes"), ("bytes32", "pageTitle")];
        for (kind, name) in fields {
            assert!(carries_content(kind, name), "{kind} {name}");
        }
    }

    #[test]
    fn customers_are_caught_by_type_or_by_name() {
        let fields =
            [("address", "who"), ("uint64", "indexId"), ("bytes32", "ownerHash"), ("bytes32", "PAYER")];
        for (kind, name) in fields {
            assert!(carries_customer(kind, name), "{kind} {name}");
        }
    }

    #[test]
    #[should_panic = "must not carry an index, owner or payer"]
    fn a_schema_cannot_be_made_around_the_guards() {
        Schema::new(&[("bytes32", "root"), ("address", "owner")]);
    }
}
