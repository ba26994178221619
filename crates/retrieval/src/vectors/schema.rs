//! The tables of vectors as diesel types. `migrations/` explains their columns.

diesel::table! {
    embedding_models (id) {
        id -> Int4,
        is_next -> Bool,
        name -> Text,
        width -> Int4,
        document_prefix -> Text,
    }
}

diesel::table! {
    use diesel::sql_types::*;
    use wuzzy_store::vector_types::*;

    chunk_vectors (document_id, digest) {
        document_id -> Int8,
        digest -> Int8,
        embedding -> Halfvec,
    }
}

diesel::table! {
    use diesel::sql_types::*;
    use wuzzy_store::vector_types::*;

    next_chunk_vectors (document_id, digest) {
        document_id -> Int8,
        digest -> Int8,
        embedding -> Halfvec,
    }
}

diesel::table! {
    recut_vectors (document_id, digest) {
        document_id -> Int8,
        digest -> Int8,
        stands_for -> Int8,
    }
}

diesel::allow_tables_to_appear_in_same_query!(embedding_models, chunk_vectors);
