-- Nearness of vectors. docs/search.md explains the method.

CREATE TYPE near_chunk AS (document_id bigint, digest bigint, similarity float8);

-- The `wanted` chunks of an index that are nearest to a vector, best first.
--
-- HNSW knows nothing of indexes or filters. So it serves only an index of over `exact_limit` chunks, and if too few
-- of the chunks that it finds are in scope, the scope is scanned after all.
CREATE FUNCTION rank_by_vector(
    filter page_filter, in_index integer, wanted integer, query halfvec, exact_limit integer
) RETURNS SETOF near_chunk LANGUAGE plpgsql STABLE AS $$
DECLARE
    depth integer := wanted;
    near near_chunk[];
    pages bigint[];
BEGIN
    IF (SELECT sum(live_chunks) FROM segments WHERE index_number = in_index) > exact_limit
       AND to_regclass('chunk_vectors_by_nearness') IS NOT NULL THEN
        PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true),
                set_config('hnsw.ef_search', least(wanted + 300, 1000)::text, true);
        FOR attempt IN 1..2 LOOP
            near := ARRAY(SELECT (document_id, digest, -(embedding <#> query))::near_chunk FROM chunk_vectors
                          ORDER BY embedding <#> query LIMIT depth);
            pages := pages_in_scope(filter, in_index, ARRAY(SELECT DISTINCT document_id FROM unnest(near)));
            near := ARRAY(SELECT c FROM unnest(near) c WHERE pages[width_bucket(document_id, pages)] = document_id
                          ORDER BY similarity DESC, document_id, digest LIMIT wanted);
            IF cardinality(near) = wanted THEN
                RETURN QUERY SELECT * FROM unnest(near);
                RETURN;
            END IF;
            depth := 5 * wanted;
        END LOOP;
    END IF;
    pages := pages_in_scope(filter, in_index);
    RETURN QUERY SELECT document_id, digest, -(embedding <#> query) FROM chunk_vectors WHERE document_id = ANY (pages)
                 ORDER BY 3 DESC, 1, 2 LIMIT wanted;
END $$;
