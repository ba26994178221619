//! Pages, their versions, and the requests that fetched them.

diesel::table! {
    documents (id) {
        id -> Int8,
        url -> Text,
        host -> Text,
        snapshot_id -> Nullable<Int8>,
        checked_at -> Timestamptz,
        etag -> Nullable<Text>,
        last_modified -> Nullable<Text>,
        withdrawn_at -> Nullable<Timestamptz>,
        canonical_url -> Nullable<Text>,
        capture_hash -> Nullable<Bytea>,
        extraction -> Nullable<Text>,
        is_forbidden -> Bool,
        held_key -> Nullable<Int8>,
        held_since -> Nullable<Timestamptz>,
        is_private -> Bool,
        shown_url -> Text,
        removed_at -> Nullable<Timestamptz>,
    }
}

diesel::table! {
    snapshots (id) {
        id -> Int8,
        document_id -> Int8,
        number -> Int4,
        title -> Nullable<Text>,
        markdown -> Bytea,
        format -> Text,
        content_hash -> Bytea,
        raw_hash -> Bytea,
        protocol -> Text,
        protocol_version -> Int2,
        fetched_at -> Timestamptz,
        anchor_offsets -> Array<Int4>,
        anchor_names -> Array<Text>,
        erased_at -> Nullable<Timestamptz>,
    }
}

diesel::table! {
    captures (document_id, raw_hash) {
        document_id -> Int8,
        raw_hash -> Bytea,
        content_type -> Text,
        body -> Bytea,
        fetched_at -> Timestamptz,
        superseded_at -> Nullable<Timestamptz>,
    }
}

diesel::table! {
    fetch_log (id) {
        id -> Int8,
        url -> Text,
        final_url -> Nullable<Text>,
        document_id -> Nullable<Int8>,
        http_status -> Nullable<Int2>,
        raw_hash -> Nullable<Bytea>,
        content_hash -> Nullable<Bytea>,
        content_changed -> Bool,
        skipped_reason -> Nullable<Text>,
        error -> Nullable<Text>,
        fetched_at -> Timestamptz,
    }
}

diesel::table! {
    /// A view of the snapshots that have all their vectors.
    embedded_pages (document_id) {
        document_id -> Int8,
        snapshot_id -> Int8,
        embedded_at -> Nullable<Timestamptz>,
    }
}
