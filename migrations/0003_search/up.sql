-- Search. docs/search.md tells the story; this file has the tables, then the two arms that read them.

------------------------------------------------------------------------------------------------------------
-- Pages cut into chunks. These are shared by every index that holds the page.
------------------------------------------------------------------------------------------------------------

-- What the store was built with. It has one row.
CREATE TABLE search_build (
    is_only          boolean PRIMARY KEY DEFAULT true CHECK (is_only),
    analyser_version integer,
    model            text,   -- null until the first vector is saved
    width            integer
);
INSERT INTO search_build DEFAULT VALUES;

-- The snapshot of each document that search reflects, which lags a change until it has been indexed.
CREATE TABLE chunked_pages (
    document_id bigint PRIMARY KEY REFERENCES documents,
    snapshot_id bigint NOT NULL REFERENCES snapshots,
    outdated    boolean NOT NULL DEFAULT false, -- chunk it again, even if the snapshot is current
    content_key bigint NOT NULL,                -- the start of the content hash, to collapse copies
    chunk_count integer NOT NULL,
    refused_at  timestamptz,                    -- when the embedding model last refused it
    title       text,
    wording     text COLLATE "C" NOT NULL       -- folded, without markup; phrases are looked for here
);

CREATE TABLE chunks (
    document_id bigint NOT NULL,
    ordinal     integer NOT NULL,
    start_byte  integer NOT NULL,
    end_byte    integer NOT NULL,
    digest      bigint NOT NULL, -- of what the model reads, so an unchanged chunk keeps its vector
    headings    text[] NOT NULL,
    markdown    bytea NOT NULL,  -- those bytes of the snapshot, which is too large to open for each result
    PRIMARY KEY (document_id, ordinal)
) WITH (toast_tuple_target = 8160);
CREATE INDEX chunks_by_digest ON chunks (document_id, digest, ordinal);

-- Each chunk's terms. They give exact scores, and postings are made from them. A term is a 64-bit hash.
-- The keys are copies, which spare each candidate a second lookup.
CREATE TABLE chunk_terms (
    document_id bigint NOT NULL,
    ordinal     integer NOT NULL,
    length      integer NOT NULL,
    digest      bigint NOT NULL,
    content_key bigint NOT NULL,
    title_key   bigint NOT NULL,     -- the hash of the page's whole title
    name_key    bigint NOT NULL,     -- and of its first part, before " - Site name"
    terms       bigint[] NOT NULL,   -- ascending
    counts      smallint[] NOT NULL, -- how often each occurs
    PRIMARY KEY (document_id, ordinal)
) WITH (toast_tuple_target = 8160);

-- The column gets its width, and its HNSW index, when a model is recorded.
CREATE TABLE chunk_vectors (
    document_id bigint NOT NULL,
    digest      bigint NOT NULL,
    embedding   halfvec NOT NULL,
    PRIMARY KEY (document_id, digest)
) WITH (toast_tuple_target = 8160);

CREATE INDEX documents_withdrawn ON documents (id) WHERE withdrawn_at IS NOT NULL;

------------------------------------------------------------------------------------------------------------
-- Postings. These belong to one index, so no index moves the scores of another.
------------------------------------------------------------------------------------------------------------

-- Some of an index's pages, with their chunks numbered 1..slots. A segment never grows: new pages make a new
-- one, a removed page leaves dead slots, and small or worn segments are merged into fresh ones.
CREATE TABLE segments (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    index_number integer REFERENCES indexes (number) ON DELETE SET NULL, -- null: waiting to be swept
    slots        integer NOT NULL,
    live_chunks  integer NOT NULL,
    live_length  bigint NOT NULL,
    -- BM25 damps a count by k1 * (1 - b + b * length / average length), which is base + slope * length.
    -- These are the base and slope that held when the segment was written.
    base         float8 NOT NULL,
    slope        float8 NOT NULL,
    first_slots  integer[] NOT NULL, -- where each page's chunks start
    documents    bigint[] NOT NULL   -- which page that is; 0 once it has been removed
) WITH (autovacuum_vacuum_scale_factor = 0.05);
ALTER TABLE segments ALTER first_slots SET STORAGE EXTERNAL, ALTER documents SET STORAGE EXTERNAL;
CREATE INDEX segments_by_index ON segments (index_number);

CREATE TABLE postings (
    segment_id  bigint NOT NULL,
    term        bigint NOT NULL,
    live_chunks integer NOT NULL,   -- how many hold the term
    impacts     sparsevec NOT NULL, -- for each slot, count / (count + base + slope * length)
    PRIMARY KEY (segment_id, term)
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);

------------------------------------------------------------------------------------------------------------
-- Filters
------------------------------------------------------------------------------------------------------------

-- A null field does not filter. Phrases are LIKE patterns.
CREATE TYPE page_filter AS (
    include_hosts text[],
    exclude_hosts text[],
    url_prefix    text,
    fetched_after timestamptz,
    phrases       text[]
);

-- The planner inlines this, so a caller's condition on the id reads one row.
CREATE FUNCTION pages_passing(filter page_filter) RETURNS TABLE (document_id bigint, chunk_count integer)
LANGUAGE sql STABLE AS $$
    SELECT p.document_id, p.chunk_count
    FROM chunked_pages p JOIN documents d ON d.id = p.document_id
    WHERE CASE -- tests in this order, so that only pages that pass the rest are read for phrases
        WHEN d.withdrawn_at IS NOT NULL THEN false
        WHEN NOT ARRAY[d.host, split_part(d.host, ':', 1)] && filter.include_hosts THEN false
        WHEN ARRAY[d.host, split_part(d.host, ':', 1)] && filter.exclude_hosts THEN false
        WHEN NOT starts_with(d.url, filter.url_prefix) THEN false
        WHEN filter.fetched_after IS NOT NULL AND filter.fetched_after >=
            (SELECT date_trunc('milliseconds', s.fetched_at) FROM snapshots s WHERE s.id = p.snapshot_id) THEN false
        ELSE filter.phrases IS NULL OR p.wording LIKE ALL (filter.phrases)
    END
$$;

------------------------------------------------------------------------------------------------------------
-- The lexical arm
------------------------------------------------------------------------------------------------------------

-- A page as an arm ranks it, by its best chunk.
CREATE TYPE page_hit AS (
    document_id bigint,
    digest      bigint,
    content_key bigint,
    score       float8,
    strength    float8, -- the score on a scale that can be compared between queries
    title_match integer -- 2 if the query is the page's title, 1 if it is the title's first part
);

-- A vector of at least `size` copies of `value`. Doubling is much quicker than casting a long array.
CREATE FUNCTION filled(value float8, size integer) RETURNS vector LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    copies vector := array_fill(value, ARRAY[128]);
BEGIN
    WHILE vector_dims(copies) < size LOOP
        copies := copies || copies;
    END LOOP;
    RETURN copies;
END $$;

-- One bit for each score, set where it is above the same place in `bar`.
CREATE FUNCTION bits_above(scores vector, bar vector) RETURNS varbit LANGUAGE sql IMMUTABLE
RETURN binary_quantize(scores - subvector(bar, 1, vector_dims(scores)));

-- The positions of the set bits, from 1.
CREATE FUNCTION set_positions(bits varbit) RETURNS TABLE (slot integer) LANGUAGE sql STABLE AS $$
    SELECT (sum(octet_length(gap) + 1) OVER (ROWS UNBOUNDED PRECEDING))::integer
    FROM string_to_table(bits::text COLLATE "C", '1') gap
    LIMIT bit_count(bits)
$$;

-- A score that somewhat more than `wanted` chunks exceed, or 0 if there are not that many.
-- Any answer gives the right results; a good one gives them sooner.
CREATE FUNCTION score_cutoff(scores vector[], size integer, wanted integer, highest float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    low float8 := 0;
    high float8 := highest;
    guess float8;
    bar vector;
    passing bigint;
BEGIN
    FOR attempt IN 1..8 LOOP
        guess := (low + high) / 2;
        bar := filled(guess, size);
        passing := 0;
        FOR i IN 1..cardinality(scores) LOOP
            passing := passing + bit_count(bits_above(scores[i], bar));
        END LOOP;
        IF passing < wanted THEN high := guess; ELSE low := guess; END IF;
        EXIT WHEN passing BETWEEN wanted AND 2 * wanted;
    END LOOP;
    RETURN low;
END $$;

-- The `wanted` best pages of an index by exact BM25, best first, with copies of one content counted once.
--
-- Adding up postings row by row costs the executor far more than the arithmetic. So pgvector's loops add them
-- up a segment at a time, which gives every chunk a rough score, and only the best are then scored exactly.
CREATE FUNCTION rank_by_bm25(
    filter page_filter, in_index integer, wanted integer,
    query_terms bigint[], repeats float8[], is_joined boolean[], query_key bigint, k1 float8, b float8
) RETURNS SETOF page_hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    segment_ids bigint[];
    sizes integer[];
    size integer;
    chunk_count float8;
    live_base float8 := k1 * (1 - b);
    live_slope float8;
    slack float8;         -- no rough score is further than this factor from the exact one
    found_terms bigint[];
    weights float8[];     -- repeats * (k1 + 1) * idf
    weight_vectors vector[];
    par float8;           -- the score of an average chunk that has each of the four weightiest words once
    scores vector[];      -- the rough scores of each segment
    depth integer := wanted + wanted / 4 + 2;
    cutoff float8;
    bar vector;
    best_left_out float8;
    hits page_hit[];
BEGIN
    -- 1. The index's statistics, and each term's weight.
    SELECT array_agg(id), array_agg(slots), max(slots), sum(live_chunks),
           k1 * b * sum(live_chunks) / greatest(sum(live_length), 1)
    INTO segment_ids, sizes, size, chunk_count, live_slope
    FROM segments WHERE index_number = in_index AND live_chunks > 0;

    -- Exact over rough lies between 1 and these two ratios. The margin is for single-precision rounding.
    SELECT 1.0001 * max(greatest(1, for_short, for_long)) / min(least(1, for_short, for_long)) INTO slack
    FROM segments, LATERAL (SELECT (1 + base) / (1 + live_base) AS for_short,
                                   (slope + 1e-12) / (live_slope + 1e-12) AS for_long) ratios
    WHERE index_number = in_index AND live_chunks > 0;

    SELECT array_agg(term) FILTER (WHERE df > 0), array_agg(weight) FILTER (WHERE df > 0),
           sum(weight / (k1 + 1)) FILTER (WHERE NOT joined AND place <= 4)
    INTO found_terms, weights, par
    FROM (SELECT *, row_number() OVER (ORDER BY joined, weight DESC, term) AS place
          FROM unnest(query_terms, repeats, is_joined) q (term, times, joined),
               LATERAL (SELECT coalesce(sum(p.live_chunks), 0) AS df FROM postings p
                        WHERE p.segment_id = ANY (segment_ids) AND p.term = q.term) counted,
               LATERAL (SELECT times * (k1 + 1) * ln(1 + (chunk_count - df + 0.5) / (df + 0.5)) AS weight) weighed
         ) ranked;
    IF found_terms IS NULL THEN RETURN; END IF;

    -- 2. Every chunk's rough score.
    FOR i IN 1..cardinality(weights) LOOP
        weight_vectors[i] := filled(weights[i], size);
    END LOOP;
    FOR i IN 1..cardinality(segment_ids) LOOP
        scores[i] := (
            SELECT sum(p.impacts::vector * subvector(weight_vectors[array_position(found_terms, p.term)], 1, sizes[i]))
            FROM postings p WHERE p.segment_id = segment_ids[i] AND p.term = ANY (found_terms));
        scores[i] := coalesce(scores[i], '[0]');
    END LOOP;

    cutoff := (SELECT sum(weight) FROM unnest(weights) weight);
    LOOP
        -- 3. The chunks that score highest, their pages, and exact scores for each page's best.
        cutoff := score_cutoff(scores, size, 3 * depth, cutoff);
        bar := filled(cutoff, size);
        WITH candidate AS MATERIALIZED (
            SELECT s.documents[page] AS document_id, slot - s.first_slots[page] AS ordinal,
                   vector_norm(subvector(scores[i], slot, 1)) AS rough
            FROM generate_subscripts(segment_ids, 1) i,
                 LATERAL (SELECT first_slots[:], documents[:] FROM segments WHERE id = segment_ids[i] OFFSET 0) s,
                 set_positions(bits_above(scores[i], bar)),
                 LATERAL (SELECT width_bucket(slot, s.first_slots) AS page) located
        ), page AS MATERIALIZED (
            SELECT * FROM (SELECT document_id, max(rough) AS best FROM candidate WHERE document_id <> 0
                           GROUP BY document_id ORDER BY best DESC OFFSET 0) p
            WHERE CASE WHEN filter IS NULL
                THEN NOT EXISTS (SELECT FROM documents d WHERE d.id = p.document_id AND d.withdrawn_at IS NOT NULL OFFSET 0)
                ELSE EXISTS (SELECT FROM pages_passing(filter) f WHERE f.document_id = p.document_id OFFSET 0) END
            LIMIT depth
        ), exact AS (
            SELECT DISTINCT ON (t.content_key) c.document_id, t.digest, t.content_key, bm25.score,
                   CASE query_key WHEN t.title_key THEN 2 WHEN t.name_key THEN 1 ELSE 0 END AS title_match
            FROM candidate c JOIN page p ON p.document_id = c.document_id AND c.rough * slack >= p.best,
                 LATERAL (SELECT * FROM chunk_terms t WHERE t.document_id = c.document_id AND t.ordinal = c.ordinal OFFSET 0) t,
                 LATERAL (SELECT sum(weight * count / (count + live_base + live_slope * t.length)) AS score
                          FROM unnest(found_terms, weights) q (term, weight),
                               LATERAL (SELECT t.counts[width_bucket(term, t.terms)] AS count) counted
                          WHERE t.terms[width_bucket(term, t.terms)] = term) bm25
            ORDER BY t.content_key, bm25.score DESC, c.document_id, c.ordinal
        )
        SELECT ARRAY(SELECT (document_id, digest, content_key, score, score / par, title_match)::page_hit
                     FROM exact ORDER BY score DESC, document_id LIMIT wanted),
               (SELECT CASE WHEN count(*) = depth THEN min(best) ELSE cutoff END FROM page)
        INTO hits, best_left_out;

        -- 4. Done if nothing that was left out could beat the last hit. Otherwise look deeper.
        EXIT WHEN best_left_out = 0 OR (hits[wanted]).score > best_left_out * slack;
        depth := depth * 4;
    END LOOP;
    RETURN QUERY SELECT * FROM unnest(hits);
END $$;

------------------------------------------------------------------------------------------------------------
-- The vector arm
------------------------------------------------------------------------------------------------------------

CREATE TYPE near_chunk AS (document_id bigint, digest bigint, similarity float8);

-- The `wanted` best pages among those of some chunks, with copies of one content counted once.
CREATE FUNCTION pages_of(near near_chunk[], wanted integer) RETURNS SETOF page_hit LANGUAGE sql STABLE AS $$
    SELECT document_id, digest, content_key, similarity, similarity, 0
    FROM (SELECT DISTINCT ON (p.content_key) best.*, p.content_key
          FROM (SELECT DISTINCT ON (document_id) * FROM unnest(near) ORDER BY document_id, similarity DESC, digest) best,
               LATERAL (SELECT content_key FROM chunked_pages p WHERE p.document_id = best.document_id OFFSET 0) p
          WHERE NOT EXISTS (SELECT FROM documents d WHERE d.id = best.document_id AND d.withdrawn_at IS NOT NULL OFFSET 0)
          ORDER BY p.content_key, similarity DESC, best.document_id) distinct_contents
    ORDER BY similarity DESC, document_id LIMIT wanted
$$;

-- The `wanted` pages of an index that are nearest to a vector, best first.
--
-- HNSW knows nothing of indexes or filters, so it serves only a scope of over `exact_limit` chunks, and only
-- if it fills the window. Anything else is scanned.
CREATE FUNCTION rank_by_vector(
    filter page_filter, in_index integer, wanted integer, query halfvec, exact_limit integer
) RETURNS SETOF page_hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope bigint[]; -- the pages that pass the filter, ascending; null without one
    scope_chunks bigint;
    depth integer := 4 * wanted;
    near near_chunk[];
    hits page_hit[];
BEGIN
    IF filter IS NULL THEN
        SELECT sum(live_chunks) INTO scope_chunks FROM segments WHERE index_number = in_index;
    ELSE
        SELECT array_agg(document_id ORDER BY document_id), sum(chunk_count) INTO scope, scope_chunks
        FROM memberships JOIN pages_passing(filter) USING (document_id) WHERE index_number = in_index;
        IF scope IS NULL THEN RETURN; END IF;
    END IF;

    PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.scan_mem_multiplier', '8', true),
            set_config('hnsw.ef_search', least(greatest(2 * wanted, 400), 1000)::text, true);
    WHILE scope_chunks > exact_limit AND depth < 16000 LOOP
        near := ARRAY(
            SELECT (v.document_id, v.digest, -(v.embedding <#> query))::near_chunk FROM chunk_vectors v
            WHERE CASE WHEN scope IS NULL
                THEN EXISTS (SELECT FROM memberships m WHERE m.index_number = in_index AND m.document_id = v.document_id OFFSET 0)
                ELSE scope[width_bucket(v.document_id, scope)] = v.document_id END
            ORDER BY v.embedding <#> query LIMIT depth);
        EXIT WHEN cardinality(near) < depth;
        hits := ARRAY(SELECT hit FROM pages_of(near, wanted) hit);
        IF cardinality(hits) = wanted THEN
            RETURN QUERY SELECT * FROM unnest(hits);
            RETURN;
        END IF;
        depth := depth * 3;
    END LOOP;

    scope := coalesce(scope, ARRAY(SELECT document_id FROM memberships WHERE index_number = in_index));
    near := ARRAY(
        SELECT (id, best.digest, best.similarity)::near_chunk
        FROM unnest(scope) id,
             LATERAL (SELECT v.digest, -(v.embedding <#> query) AS similarity FROM chunk_vectors v
                      WHERE v.document_id = id ORDER BY similarity DESC, v.digest LIMIT 1) best);
    RETURN QUERY SELECT * FROM pages_of(near, wanted);
END $$;
