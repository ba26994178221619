-- The chunks that are nearest to a query's vector. Start at `rank_by_vector`.
-- Vectors have length 1, so `<#>`, which is minus their inner product, is minus their cosine.

CREATE TYPE near_chunk AS (document_id bigint, digest bigint, similarity float8);

-- The `wanted` nearest chunks in scope, by comparing the query with every one.
CREATE FUNCTION scan_vectors(filter page_filter, in_indexes integer[], wanted integer, query halfvec)
RETURNS near_chunk[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    pages bigint[] := ARRAY(SELECT unnest(pages_in_scope(filter, number)) FROM unnest(in_indexes) number);
BEGIN
    RETURN ARRAY(SELECT nearest::near_chunk FROM (
        SELECT document_id, digest, -(embedding <#> query) AS similarity FROM chunk_vectors
        WHERE document_id = ANY (pages) ORDER BY similarity DESC, document_id, digest LIMIT wanted) nearest);
END $$;

-- At least `wanted` near chunks in scope, through the HNSW index. Null if too few of the near ones are in scope.
--
-- HNSW knows nothing of indexes or filters. So it is read a round at a time, nearest first, and each round's pages
-- are checked together. One round is enough when all are in scope.
CREATE FUNCTION walk_vectors(filter page_filter, in_indexes integer[], wanted integer, query halfvec)
RETURNS near_chunk[] LANGUAGE plpgsql STABLE SET hnsw.iterative_scan = relaxed_order AS $$
DECLARE
    most_rounds CONSTANT integer := 10;
    -- A narrower search of the graph misses near chunks.
    round_size CONSTANT integer := greatest(wanted, 100);
    walk NO SCROLL CURSOR FOR
        SELECT document_id, digest, -(embedding <#> query) FROM chunk_vectors ORDER BY embedding <#> query;
    chunk near_chunk;
    met near_chunk[];
    pages bigint[];
    kept near_chunk[] := '{}';
BEGIN
    PERFORM set_config('hnsw.ef_search', least(round_size, 1000)::text, true); -- the most that pgvector allows
    OPEN walk;
    FOR round IN 1..most_rounds LOOP
        met := '{}';
        FOR place IN 1..round_size LOOP
            FETCH walk INTO chunk;
            EXIT WHEN NOT FOUND;
            met[place] := chunk;
        END LOOP;
        pages := ARRAY(SELECT DISTINCT document_id FROM unnest(met));
        pages := ARRAY(SELECT unnest(pages_in_scope(filter, number, pages)) FROM unnest(in_indexes) number);
        kept := kept || ARRAY(SELECT near FROM unnest(met) near WHERE near.document_id IN (SELECT unnest(pages)));
        -- Stop when there are enough, or when at this rate there would not be after the last round.
        EXIT WHEN cardinality(kept) >= wanted OR cardinality(kept) * most_rounds < wanted * round;
    END LOOP;
    CLOSE walk;
    RETURN CASE WHEN cardinality(kept) >= wanted THEN kept END;
END $$;

-- The `wanted` chunks of some indexes that are nearest to a vector and pass the filter, nearest first.
-- Indexes of up to `exact_limit` chunks in all are always scanned.
CREATE FUNCTION rank_by_vector(
    filter page_filter, in_indexes integer[], wanted integer, query halfvec, exact_limit integer
) RETURNS TABLE (document_id bigint, digest bigint, content_key bigint, similarity float8) LANGUAGE plpgsql STABLE AS $$
DECLARE
    nearest near_chunk[];
BEGIN
    IF (SELECT sum(live_chunks) FROM segments WHERE index_number = ANY (in_indexes)) > exact_limit
       AND to_regclass(format('%I.chunk_vectors_by_nearness', current_schema())) IS NOT NULL THEN
        nearest := walk_vectors(filter, in_indexes, wanted, query);
    END IF;
    nearest := coalesce(nearest, scan_vectors(filter, in_indexes, wanted, query));
    RETURN QUERY
        SELECT near.document_id,
               coalesce((SELECT stands_for FROM recut_vectors r
                         WHERE r.document_id = near.document_id AND r.digest = near.digest), near.digest),
               (SELECT p.content_key FROM chunked_pages p WHERE p.document_id = near.document_id),
               near.similarity
        FROM unnest(nearest) near ORDER BY near.similarity DESC, near.document_id, near.digest LIMIT wanted;
END $$;
