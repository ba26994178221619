//! Billing's tables as diesel types. `migrations/` explains their columns.

diesel::table! {
    payments (id) {
        id -> Int8,
        payer -> Text,
        pay_to -> Text,
        asset -> Text,
        chain_id -> Int8,
        nonce -> Bytea,
        amount -> Int8,
        valid_before -> Timestamptz,
        binding -> Bytea,
        route -> Text,
        description -> Text,
        state -> Text,
        reason -> Nullable<Text>,
        attempt -> Int4,
        lease_until -> Nullable<Timestamptz>,
        check_at -> Timestamptz,
        transaction_hash -> Nullable<Bytea>,
        answer_status -> Nullable<Int2>,
        answer -> Nullable<Bytea>,
        answered_at -> Nullable<Timestamptz>,
        misuses -> Int4,
        claimed_at -> Timestamptz,
        settled_at -> Nullable<Timestamptz>,
        header_hash -> Bytea,
        is_payer_proven -> Bool,
        candidates -> Array<Bytea>,
        answer_excerpts -> Nullable<Jsonb>,
    }
}

diesel::table! {
    sign_in_secret (secret) {
        secret -> Bytea,
    }
}

diesel::table! {
    used_sign_ins (nonce) {
        nonce -> Text,
        expires_at -> Timestamptz,
    }
}
