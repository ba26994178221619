-- The SQL functions that each crate has installed from its own files. They are replaced when the files change.
CREATE TABLE sql_functions (
    crate_name text PRIMARY KEY,
    source     text NOT NULL,
    names      text[] NOT NULL -- of the functions and types that the source created
);

-- Release 0.2.0 created these in migrations, three of which held nothing else and are gone.
INSERT INTO sql_functions VALUES
    ('wuzzy-billing', '', '{admit_payment}'),
    ('wuzzy-retrieval', '', '{page_filter, page_hit, passing_by_address, passing_by_content, pages_passing,
                              pages_in_scope, idf, filled, rough_scores, slots_of, mark_best, marked_chunks,
                              rank_by_bm25, top_will_do, best_pages, walk_hnsw, rank_by_vector}');
DELETE FROM __diesel_schema_migrations WHERE version IN ('0010', '0011', '0012');

-- Release 0.2.0 kept the manual in a second store. Filling it could drop this store's HNSW index, which is rebuilt.
DROP SCHEMA IF EXISTS wuzzy_manual CASCADE;
DO $$ BEGIN
    IF (SELECT width <= 4000 FROM search_build) THEN
        CREATE INDEX IF NOT EXISTS chunk_vectors_by_nearness ON chunk_vectors USING hnsw (embedding halfvec_ip_ops);
    END IF;
END $$;

-- The manual is the index numbered 0. These are the pages that no other index holds.
CREATE VIEW manual_pages AS
SELECT document_id FROM memberships m
WHERE index_number = 0 AND NOT EXISTS (SELECT FROM memberships WHERE document_id = m.document_id AND index_number > 0);

-- The last value given to each setting that the store remembers.
CREATE TABLE choices (
    setting text PRIMARY KEY,
    value   text NOT NULL
);
