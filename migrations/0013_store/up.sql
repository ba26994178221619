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
