//! Retrieval's tables as diesel types. `migrations/` explains their columns.

diesel::table! {
    search_build (is_only) {
        is_only -> Bool,
        analyser_version -> Nullable<Int4>,
    }
}

diesel::table! {
    chunked_pages (document_id) {
        document_id -> Int8,
        snapshot_id -> Int8,
        outdated -> Bool,
        content_key -> Int8,
        chunk_count -> Int4,
        refused_at -> Nullable<Timestamptz>,
        refused_by -> Nullable<Int4>,
        embedded_up_to -> Int4,
        embedded_at -> Nullable<Timestamptz>,
        title -> Nullable<Text>,
        wording -> Text,
        grams -> Nullable<Bytea>,
        canonical_url -> Nullable<Text>,
    }
}

diesel::table! {
    chunks (document_id, ordinal) {
        document_id -> Int8,
        ordinal -> Int4,
        start_byte -> Int4,
        end_byte -> Int4,
        digest -> Int8,
        headings -> Array<Text>,
        markdown -> Bytea,
        anchor -> Nullable<Text>,
        continues -> Bool,
    }
}

diesel::table! {
    page_versions (document_id) {
        document_id -> Int8,
        url_key -> Int8,
        canonical_key -> Nullable<Int8>,
        family_key -> Int8,
        version -> Nullable<Text>,
        currency -> Int8,
    }
}

diesel::table! {
    superseded_pages (index_number, document_id) {
        index_number -> Int4,
        document_id -> Int8,
    }
}

diesel::table! {
    chunk_terms (document_id, ordinal) {
        document_id -> Int8,
        ordinal -> Int4,
        length -> Int4,
        digest -> Int8,
        content_key -> Int8,
        title_key -> Int8,
        name_key -> Int8,
        terms -> Array<Int8>,
        counts -> Array<Int2>,
    }
}

diesel::table! {
    segments (id) {
        id -> Int8,
        index_number -> Nullable<Int4>,
        slots -> Int4,
        live_chunks -> Int4,
        live_length -> Int8,
        base -> Float8,
        slope -> Float8,
        first_slots -> Array<Int4>,
        documents -> Array<Int8>,
        index_chunks -> Int8,
    }
}

diesel::table! {
    use diesel::sql_types::*;
    use wuzzy_store::vector_types::*;

    postings (segment_id, term) {
        segment_id -> Int8,
        term -> Int8,
        live_chunks -> Int4,
        impacts -> Sparsevec,
        weight -> Float4,
    }
}
