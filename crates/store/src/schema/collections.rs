//! Indexes, the pages that they hold and have held, and what has been ordered and paid for them.

diesel::table! {
    indexes (id) {
        id -> Uuid,
        number -> Int4,
        slug -> Text,
        name -> Text,
        owner -> Text,
        visibility -> Text,
        read_policy -> Text,
        allowlist -> Array<Text>,
        page_cap -> Nullable<Int4>,
        is_global -> Bool,
        paid -> Bool,
        created_at -> Timestamptz,
        is_operators -> Bool,
        is_private -> Bool,
    }
}

diesel::table! {
    memberships (index_number, document_id) {
        index_number -> Int4,
        document_id -> Int8,
        stale -> Bool,
    }
}

diesel::table! {
    index_orders (payment_id) {
        payment_id -> Int8,
        index_number -> Nullable<Int4>,
        new_index -> Nullable<Jsonb>,
        urls -> Array<Text>,
        refresh -> Bool,
        sites -> Nullable<Jsonb>,
    }
}

diesel::table! {
    manual_pages (document_id) {
        document_id -> Int8,
    }
}

diesel::table! {
    index_history (index_number, document_id, id) {
        index_number -> Int4,
        document_id -> Int8,
        id -> Int8,
        snapshot_id -> Nullable<Int8>,
        changed_at -> Timestamptz,
    }
}

diesel::table! {
    index_payments (payment_id) {
        payment_id -> Int8,
        index_number -> Int4,
    }
}

diesel::table! {
    balances (index_number) {
        index_number -> Int4,
        bought -> Int4,
        snapshots -> Int4,
        checks -> Int4,
        remaining -> Int4,
    }
}

diesel::table! {
    snapshot_debits (index_number, snapshot_id) {
        index_number -> Int4,
        snapshot_id -> Int8,
    }
}
