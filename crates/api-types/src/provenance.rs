//! The schemas of [`wuzzy_eas::Provenance`] and [`wuzzy_eas::TextProof`], kept here so that a verifier needs no
//! OpenAPI library.

/// What was fetched and when, and where on the chain that is attested.
#[derive(utoipa::ToSchema)]
#[schema(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Provenance {
    /// With `protocolVersion`, names the procedure that made the hashes.
    protocol: String,
    protocol_version: u8,
    /// SHA-256 of the canonical markdown.
    #[schema(pattern = "^[0-9a-f]{64}$")]
    content_hash: String,
    /// SHA-256 of the response body.
    #[schema(pattern = "^[0-9a-f]{64}$")]
    raw_hash: String,
    /// When the page was fetched, in whole seconds as onchain.
    #[schema(format = DateTime)]
    fetched_at: String,
    /// The EAS attestation. Null until the page is attested, and after a revocation.
    #[schema(required, pattern = "^0x[0-9a-f]{64}$")]
    attestation_uid: Option<String>,
    /// The explorer's page for the attestation.
    #[schema(required)]
    attestation_url: Option<String>,
    /// The chain that holds the attestation.
    #[schema(required)]
    chain_id: Option<u64>,
    /// The wallet that attested. This is a claim: compare the chain's attester with an address that you trust.
    #[schema(required, pattern = "^0x[0-9a-fA-F]{40}$")]
    attester: Option<String>,
    /// Present only when the attestation is of a Merkle root: the path to it from this page's leaf.
    #[schema(nullable = false)]
    merkle_proof: Option<Vec<String>>,
}

/// The way from some text to the root of its page's hash tree, and from there to a root onchain.
#[derive(utoipa::ToSchema)]
#[schema(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct TextProof {
    /// The size of the whole markdown.
    page_bytes: u32,
    /// In base64: what the text's first block of 64 bytes holds before it.
    before: String,
    /// In base64: what its last block holds after it.
    after: String,
    /// In base64: the keys of those blocks, and the hashes that stand for the rest of the page.
    hashes: String,
    /// In base64: the hashes that lead from the page's leaf to the attested root.
    merkle_proof: String,
    /// The EAS attestation of that root.
    #[schema(pattern = "^0x[0-9a-f]{64}$")]
    attestation_uid: String,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use utoipa::PartialSchema;
    use wuzzy_eas::{Anchor, text_tree::TextTree};

    #[test]
    fn the_schemas_name_every_field_of_a_real_block_and_proof() {
        let (uid, attester) = Default::default();
        let block = wuzzy_eas::Provenance::unattested("p".into(), 1, [0; 32], [0; 32], Default::default())
            .anchored(Anchor { uid, chain_id: 8453, attester, merkle_proof: Some(Vec::new()) });
        let names = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
        assert_eq!(names(&json!(super::Provenance::schema())["properties"]), names(&json!(block)));
        let opening = TextTree::of(b"text").unwrap().open(0..4).unwrap();
        let proof = wuzzy_eas::TextProof { opening, merkle_proof: Vec::new(), attestation_uid: uid };
        assert_eq!(names(&json!(super::TextProof::schema())["properties"]), names(&json!(proof)));
    }
}
