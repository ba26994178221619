//! What is onchain, and what is archived.

diesel::table! {
    chain_batches (id) {
        id -> Int8,
        purpose -> Text,
        revokes -> Nullable<Int8>,
        chain_id -> Int8,
        attester -> Bytea,
        nonce -> Int8,
        state -> Text,
        transaction_hash -> Nullable<Bytea>,
        block_number -> Nullable<Int8>,
        block_hash -> Nullable<Bytea>,
        gas_used -> Nullable<Int8>,
        texts_uid -> Nullable<Bytea>,
    }
}

diesel::table! {
    chain_transactions (id) {
        id -> Int8,
        batch_id -> Int8,
        raw -> Bytea,
        pages -> Int4,
        signed_at -> Timestamptz,
    }
}

diesel::table! {
    attestations (snapshot_id) {
        snapshot_id -> Int8,
        batch_id -> Int8,
        position -> Int4,
        state -> Text,
        uid -> Nullable<Bytea>,
        merkle_proof -> Nullable<Bytea>,
    }
}

diesel::table! {
    archives (snapshot_id) {
        snapshot_id -> Int8,
        item_id -> Text,
        header -> Bytea,
        uploaded_at -> Nullable<Timestamptz>,
    }
}

diesel::table! {
    snapshot_proofs (snapshot_id) {
        snapshot_id -> Int8,
        document_id -> Int8,
        protocol -> Text,
        protocol_version -> Int2,
        content_hash -> Bytea,
        raw_hash -> Bytea,
        fetched_at -> Timestamptz,
        state -> Text,
        uid -> Nullable<Bytea>,
        merkle_proof -> Nullable<Bytea>,
        chain_id -> Nullable<Int8>,
        attester -> Nullable<Bytea>,
    }
}

diesel::table! {
    text_trees (snapshot_id) {
        snapshot_id -> Int8,
        page_bytes -> Int4,
        seed -> Bytea,
        root -> Bytea,
        batch_id -> Nullable<Int8>,
        merkle_proof -> Nullable<Bytea>,
    }
}

diesel::table! {
    text_segments (snapshot_id, number) {
        snapshot_id -> Int8,
        number -> Int4,
        text -> Bytea,
        hashes -> Bytea,
    }
}
