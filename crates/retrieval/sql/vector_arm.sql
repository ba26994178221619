-- Nearness of vectors. Start at `rank_by_vector`; docs/search.md tells the story.

-- The `wanted` best pages of an index among those of some chunks, with copies of one content counted once.
-- Pages are looked up from the best down, and no further than is needed.
CREATE FUNCTION best_pages(
    filter page_filter, in_index integer, wanted integer, ids bigint[], digests bigint[], similarities float8[]
) RETURNS page_hit[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_filtered boolean := NOT filter IS NULL;
    hit page_hit;
    hits page_hit[] := '{}';
    contents bigint[] := '{}';
BEGIN
    FOR hit IN
        SELECT id, digest, content_key, similarity, similarity, 0
        FROM (SELECT * FROM (SELECT DISTINCT ON (id) *
                             FROM (SELECT unnest(ids) AS id, unnest(digests) AS digest, unnest(similarities) AS similarity) near
                             ORDER BY id, similarity DESC, digest) best
              ORDER BY similarity DESC, id OFFSET 0) ranked,
             LATERAL (SELECT (SELECT content_key FROM chunked_pages WHERE document_id = id) FROM memberships m
                      WHERE m.index_number = in_index AND m.document_id = id
                        -- Only a stale membership can be that of a page that was withdrawn and still has vectors.
                        AND (NOT (is_filtered OR m.stale)
                             OR EXISTS (SELECT FROM pages_passing(filter) f WHERE f.document_id = id OFFSET 0))
                      OFFSET 0) member
    LOOP
        CONTINUE WHEN hit.content_key = ANY (contents);
        contents := contents || hit.content_key;
        hits := hits || hit;
        EXIT WHEN cardinality(contents) = wanted;
    END LOOP;
    RETURN hits;
END $$;

-- The `wanted` nearest pages by HNSW, or null if reaching them looks like taking over `budget` steps.
CREATE FUNCTION walk_hnsw(filter page_filter, in_index integer, wanted integer, query halfvec, budget bigint)
RETURNS page_hit[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- The graph is searched a round at a time. A named cursor fetches no row ahead, which could start another.
    round CONSTANT integer := 200;
    walk NO SCROLL CURSOR FOR SELECT document_id, digest, -(embedding <#> query) AS similarity FROM chunk_vectors
                              ORDER BY embedding <#> query;
    steps integer := 0;
    ids bigint[];
    digests bigint[];
    similarities float8[];
    early bigint[];
    pages_needed float8 := wanted; -- more, once some have turned out to be out of scope
    hits page_hit[];
    early_hits integer;
BEGIN
    PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', round::text, true),
            set_config('hnsw.max_scan_tuples', '10000000', true), set_config('hnsw.scan_mem_multiplier', '8', true);
    FOR chunk IN walk LOOP
        steps := steps + 1;
        ids[steps] := chunk.document_id; digests[steps] := chunk.digest; similarities[steps] := chunk.similarity;
        CONTINUE WHEN steps % round > 0;
        -- A walk passes over near chunks and comes upon them later, so its early steps alone must fill the window.
        early := ARRAY(SELECT DISTINCT unnest(ids[:(steps - 250) / 1.25]));
        IF cardinality(early) >= pages_needed THEN
            hits := best_pages(filter, in_index, wanted, ids, digests, similarities);
            -- It is the best pages that are returned, and a few of those were late.
            early_hits := (SELECT count(*) FROM unnest(hits) WHERE document_id = ANY (early));
            IF cardinality(hits) = wanted AND early_hits >= 0.85 * wanted THEN RETURN hits; END IF;
            pages_needed := cardinality(early) * wanted / (early_hits + 1.0);
        END IF;
        EXIT WHEN steps > budget OR pages_needed > budget / 3 + wanted;
    END LOOP;
    RETURN NULL;
END $$;

-- The `wanted` pages of an index that are nearest to a vector, best first.
--
-- HNSW knows nothing of indexes or filters, so it serves only a scope of over `exact_limit` chunks, and only
-- while that is quicker than a scan.
CREATE FUNCTION rank_by_vector(
    filter page_filter, in_index integer, wanted integer, query halfvec, exact_limit integer
) RETURNS SETOF page_hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    chunks bigint := (SELECT sum(live_chunks) FROM segments WHERE index_number = in_index);
    scope bigint[];
    hits page_hit[];
BEGIN
    -- The other filters seldom leave few pages, and listing many takes as long as a walk.
    IF chunks > exact_limit AND num_nonnulls(filter.include_hosts, filter.url_prefix, filter.phrases) > 0 THEN
        scope := pages_in_scope(filter, in_index);
        chunks := (SELECT sum(chunk_count) FROM chunked_pages WHERE document_id = ANY (scope));
    END IF;
    IF chunks > exact_limit AND to_regclass('chunk_vectors_by_nearness') IS NOT NULL THEN
        -- A step of the walk costs as much as scanning some twenty chunks.
        hits := walk_hnsw(filter, in_index, wanted, query, greatest(chunks / 20, 1500));
    END IF;
    IF hits IS NULL THEN
        scope := coalesce(scope, pages_in_scope(filter, in_index));
        -- The greatest of these arrays is the page's nearest chunk, found without a sort.
        SELECT best_pages(filter, in_index, wanted, array_agg(document_id), array_agg(best[2]), array_agg(best[1] / 1e9::float8))
        INTO hits
        FROM (SELECT document_id, max(ARRAY[(-1e9::float8 * (embedding <#> query))::bigint, digest]) AS best
              FROM chunk_vectors WHERE document_id = ANY (scope) GROUP BY document_id) nearest;
    END IF;
    RETURN QUERY SELECT * FROM unnest(hits);
END $$;
