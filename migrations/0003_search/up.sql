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
    title_key   bigint NOT NULL,                -- the hash of its whole title
    name_key    bigint NOT NULL,                -- and of the title's first part, before " - Site name"
    chunk_count integer NOT NULL,
    refused_at  timestamptz,                    -- when the embedding model last refused it
    title       text,
    wording     text COLLATE "C" NOT NULL       -- folded, without markup; phrases are looked for here
);
CREATE INDEX chunked_pages_by_content ON chunked_pages (content_key);
CREATE INDEX chunked_pages_by_title ON chunked_pages (title_key);
CREATE INDEX chunked_pages_by_name ON chunked_pages (name_key);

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
-- The page's keys are copied here, which spares each candidate a second lookup.
CREATE TABLE chunk_terms (
    document_id bigint NOT NULL,
    ordinal     integer NOT NULL,
    length      integer NOT NULL,
    digest      bigint NOT NULL,
    content_key bigint NOT NULL,
    title_key   bigint NOT NULL,
    name_key    bigint NOT NULL,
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
    least_pages integer NOT NULL,   -- at least this many pages hold it that are not copies of another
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
CREATE FUNCTION pages_passing(filter page_filter) RETURNS TABLE (document_id bigint) LANGUAGE sql STABLE AS $$
    SELECT d.id FROM documents d
    WHERE CASE -- tests in this order, so that only pages that pass the rest are read for phrases
        WHEN d.withdrawn_at IS NOT NULL THEN false
        WHEN filter.include_hosts IS NOT NULL AND d.host <> ALL (filter.include_hosts)
             AND split_part(d.host, ':', 1) <> ALL (filter.include_hosts) THEN false
        WHEN filter.exclude_hosts IS NOT NULL AND (d.host = ANY (filter.exclude_hosts)
             OR split_part(d.host, ':', 1) = ANY (filter.exclude_hosts)) THEN false
        WHEN NOT starts_with(d.url, filter.url_prefix) THEN false
        WHEN filter.fetched_after IS NULL AND filter.phrases IS NULL THEN true
        ELSE (SELECT (filter.fetched_after IS NULL OR filter.fetched_after < (
                          SELECT date_trunc('milliseconds', s.fetched_at) FROM snapshots s WHERE s.id = p.snapshot_id))
                     AND (filter.phrases IS NULL OR p.wording LIKE ALL (filter.phrases))
              FROM chunked_pages p WHERE p.document_id = d.id)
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
    copies vector := array_fill(value, ARRAY[125]); -- doubles to 16,000, the most that a vector holds
BEGIN
    WHILE vector_dims(copies) < size LOOP
        copies := copies || copies;
    END LOOP;
    RETURN copies;
END $$;

-- Every chunk's rough score, as one vector for each segment. A factor of 1 costs no multiplication.
CREATE FUNCTION rough_scores(segment_ids bigint[], sizes integer[], terms bigint[], factors float8[])
RETURNS vector[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    largest integer := (SELECT max(size) FROM unnest(sizes) size);
    multipliers vector[];
    total vector;
    scores vector[];
BEGIN
    FOR t IN 1..cardinality(terms) LOOP
        multipliers[t] := filled(factors[t], largest);
    END LOOP;
    FOR s IN 1..cardinality(segment_ids) LOOP
        SELECT sum(CASE WHEN factors[t] = 1 THEN impacts::vector
                        ELSE impacts::vector * subvector(multipliers[t], 1, sizes[s]) END)
        INTO total FROM postings, LATERAL (SELECT array_position(terms, term) AS t) placed
        WHERE segment_id = segment_ids[s] AND term = ANY (terms);
        -- A subquery in this assignment would make PL/pgSQL copy the whole array each time.
        scores[s] := coalesce(total, '[0]');
    END LOOP;
    RETURN scores;
END $$;

-- Looks for a cutoff that somewhat more than `wanted` scores exceed, starting from `guess`, and marks those
-- scores with one bit each. Any cutoff gives the right results in the end; a good one gives them sooner.
CREATE FUNCTION mark_best(scores vector[], wanted integer, guess float8, OUT cutoff float8, OUT marks varbit[])
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    aim float8 := 1.15 * wanted + 80;
    largest integer := (SELECT max(vector_dims(scores[s])) FROM generate_subscripts(scores, 1) s);
    bar vector;
    trial varbit[];
    passed float8;
    passed_cutoff float8;
    too_high float8;
    passed_too_high float8;
BEGIN
    FOR attempt IN 1..6 LOOP
        IF attempt = 6 AND cutoff IS NULL THEN guess := 0; END IF;
        bar := filled(guess, largest);
        passed := 0;
        FOR s IN 1..cardinality(scores) LOOP
            trial[s] := CASE WHEN bit_count(marks[s]) = 0 THEN B'' -- none passed even a lower bar
                             ELSE binary_quantize(scores[s] - subvector(bar, 1, vector_dims(scores[s]))) END;
            passed := passed + bit_count(trial[s]);
        END LOOP;
        IF passed >= wanted OR guess = 0 THEN
            cutoff := guess; marks := trial; passed_cutoff := passed;
            EXIT WHEN passed <= 1.5 * wanted + 300;
        ELSE
            too_high := guess; passed_too_high := passed + 1;
        END IF;
        -- Counts fall about exponentially. Interpolate once there is a guess on each side, and until then step.
        guess := coalesce(
            cutoff + (too_high - cutoff) * ln(passed_cutoff / aim) / ln(passed_cutoff / passed_too_high),
            guess * power((passed + 1) / aim, 0.2));
    END LOOP;
END $$;

-- The page and rough score of each marked chunk, unless it is dead.
CREATE FUNCTION marked_chunks(segment_ids bigint[], scores vector[], marks varbit[])
RETURNS TABLE (document_id bigint, ordinal integer, rough float8) LANGUAGE sql STABLE AS $$
    SELECT documents[page], slot - first_slots[page], vector_norm(subvector(scores[s], slot, 1))
    FROM (SELECT s FROM generate_subscripts(marks, 1) s WHERE bit_count(marks[s]) > 0 OFFSET 0) marked,
         -- The slices make Postgres fetch each array once, rather than for every subscript.
         LATERAL (SELECT first_slots[:], documents[:] FROM segments WHERE id = segment_ids[s] OFFSET 0) segment,
         -- A mark's slot is the sum of the runs of zeros before it, and of their ones.
         LATERAL (SELECT slot, width_bucket(slot, first_slots) AS page
                  FROM (SELECT (sum(octet_length(zeros) + 1) OVER (ROWS UNBOUNDED PRECEDING))::integer AS slot
                        FROM (SELECT string_to_table(marks[s]::text COLLATE "C", '1') AS zeros
                              LIMIT bit_count(marks[s])) runs) slots
                  OFFSET 0) located
    WHERE documents[page] <> 0
$$;

-- The `wanted` best pages of an index by the exact BM25 of their best chunk, with copies counted once.
--
-- Adding up postings row by row costs the executor far more than the arithmetic. So pgvector's loops add them
-- up a segment at a time, which gives every chunk a rough score, and only the best are then scored exactly.
CREATE FUNCTION rank_by_bm25(
    filter page_filter, in_index integer, wanted integer,
    query_terms bigint[], repeats float8[], is_joined boolean[], query_key bigint, k1 float8, b float8
) RETURNS SETOF page_hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    live record;
    query record;
    most float8;  -- an exact score is at most this times the rough one,
    slack float8; -- and at least `most / slack` times it
    scores vector[];
    depth integer := wanted + wanted / 16 + 1; -- pages to look at; a few may be copies
    to_mark integer := 4 * depth;              -- chunks to look at; a page often has several good ones
    marked record;
    pages integer;
    best_left_out float8;
    hits page_hit[];
    -- Until a withdrawn page has been indexed out, its membership is stale.
    must_check_pages boolean := NOT filter IS NULL
        OR EXISTS (SELECT FROM memberships WHERE index_number = in_index AND stale);
BEGIN
    -- 1. The index as it is now, and how far its segments' impacts can be from that.
    SELECT array_agg(id) AS segment_ids, array_agg(slots) AS sizes, sum(live_chunks)::float8 AS chunks,
           k1 * (1 - b) AS base, k1 * b * sum(live_chunks) / greatest(sum(live_length), 1) AS slope,
           min(s.base) AS min_base, max(s.base) AS max_base, min(s.slope) AS min_slope, max(s.slope) AS max_slope
    INTO live FROM segments s WHERE index_number = in_index AND live_chunks > 0;
    -- The bases tell in the shortest chunks and the slopes in the longest. The margins are for rounding.
    most := 1.0001 * greatest(1, (1 + live.max_base) / (1 + live.base), (live.max_slope + 1e-12) / (live.slope + 1e-12));
    slack := 1.0002 * most / least(1, (1 + live.min_base) / (1 + live.base), (live.min_slope + 1e-12) / (live.slope + 1e-12));

    -- 2. The terms' weights. Rough scores are in units of the commonest term's, which spares its multiplication.
    WITH weighed AS (
        SELECT term, joined, df, times * (k1 + 1) * ln(1 + (live.chunks - df + 0.5) / (df + 0.5)) AS weight
        FROM unnest(query_terms, repeats, is_joined) q (term, times, joined),
             LATERAL (SELECT coalesce(sum(p.live_chunks), 0)::float8 AS df FROM postings p
                      WHERE p.segment_id = ANY (live.segment_ids) AND p.term = q.term) counted
    ), commonest AS (SELECT weight AS unit FROM weighed ORDER BY df DESC LIMIT 1)
    SELECT array_agg(term) AS terms, array_agg(weight) AS weights, array_agg(weight / unit) AS factors,
           min(unit) AS unit, sum(df) AS postings,
           -- About what a good chunk scores, in those units.
           sqrt(sum((weight / unit) ^ 2 * least(1, df / (4 * depth)))) AS scale,
           -- The score of a chunk of average length that has each of the four weightiest words once.
           (SELECT sum(weight) / (k1 + 1) FROM (SELECT weight FROM weighed WHERE NOT joined
                                                ORDER BY weight DESC LIMIT 4) weightiest) AS par
    -- Each term is a pass over the index, so of a very long query only the weightiest are used.
    INTO query FROM (SELECT * FROM weighed WHERE df > 0 ORDER BY weight DESC, term LIMIT 256) used, commonest;
    IF query.terms IS NULL THEN RETURN; END IF;

    -- 3. Every chunk's rough score.
    scores := rough_scores(live.segment_ids, live.sizes, query.terms, query.factors);

    LOOP
        -- 4. The best chunks. The first guess is a rule of thumb, and only affects speed.
        marked := mark_best(scores, to_mark, CASE WHEN query.postings < 1.5 * to_mark + 300 THEN 0
                            ELSE query.scale * (0.23 + 0.1 * ln(query.postings / (1.15 * to_mark + 80))) END);

        -- 5. Exact scores for the chunks that could be the best of a page that could be wanted.
        WITH chunk AS MATERIALIZED (
            SELECT * FROM marked_chunks(live.segment_ids, scores, marked.marks)
        ), page AS MATERIALIZED (
            SELECT * FROM (SELECT document_id, max(rough) AS best FROM chunk GROUP BY document_id OFFSET 0) p
            WHERE NOT must_check_pages
               OR EXISTS (SELECT FROM pages_passing(filter) f WHERE f.document_id = p.document_id OFFSET 0)
        ), line AS MATERIALIZED (
            SELECT greatest(marked.cutoff,
                            (SELECT best / slack FROM page ORDER BY best DESC OFFSET depth - 1 LIMIT 1)) AS rough
        ), query_term AS MATERIALIZED (
            SELECT * FROM unnest(query.terms, query.weights) q (term, weight)
        ), scored AS (
            SELECT DISTINCT ON (t.content_key) t.document_id, t.digest, t.content_key, bm25.score,
                   CASE query_key WHEN t.title_key THEN 2 WHEN t.name_key THEN 1 ELSE 0 END AS title_match
            FROM chunk c JOIN page p ON p.document_id = c.document_id AND c.rough >= p.best / slack,
                 LATERAL (SELECT * FROM chunk_terms t
                          WHERE t.document_id = c.document_id AND t.ordinal = c.ordinal OFFSET 0) t,
                 -- width_bucket is a binary search for the term among the chunk's.
                 LATERAL (SELECT sum(weight / (1 + (live.base + live.slope * t.length)
                                                   / t.counts[width_bucket(term, t.terms)])) AS score
                          FROM query_term WHERE t.terms[width_bucket(term, t.terms)] = term) bm25
            WHERE c.rough >= (SELECT rough FROM line)
              AND (marked.cutoff = 0 OR (SELECT count(*) FROM page) >= wanted) -- or this round is in vain
            ORDER BY t.content_key, bm25.score DESC, t.document_id, t.ordinal
        )
        SELECT ARRAY(SELECT (document_id, digest, content_key, score, coalesce(score / query.par, 1), title_match)::page_hit
                     FROM scored ORDER BY score DESC, document_id LIMIT wanted),
               (SELECT rough * query.unit * most FROM line), (SELECT count(*) FROM page)
        INTO hits, best_left_out, pages;

        -- 6. Done if nothing that was left out could beat the last hit. Otherwise look deeper.
        EXIT WHEN best_left_out = 0 OR (hits[wanted]).score > best_left_out;
        IF pages >= depth THEN depth := 2 * depth; END IF;
        to_mark := (SELECT sum(bit_count(m)) FROM unnest(marked.marks) m)
                   * least(64, greatest(1.5, 1.2 * depth / (pages + 1)));
    END LOOP;
    RETURN QUERY SELECT * FROM unnest(hits);
END $$;

-- Whether the first pages by BM25 are all that a lexical search needs: more pages match than the window holds,
-- so the total is known without ranking them, and none has a title that would lift it from further down.
CREATE FUNCTION top_will_do(in_index integer, window_size integer, query_terms bigint[], query_key bigint)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN cardinality(query_terms) <= 256
       AND NOT EXISTS (SELECT FROM memberships WHERE index_number = in_index AND stale)
       AND NOT EXISTS (SELECT FROM (SELECT document_id FROM chunked_pages WHERE title_key = query_key UNION ALL
                                    SELECT document_id FROM chunked_pages WHERE name_key = query_key) titled
                       WHERE EXISTS (SELECT FROM memberships m WHERE m.index_number = in_index
                                     AND m.document_id = titled.document_id OFFSET 0))
       AND EXISTS (SELECT FROM unnest(query_terms) q (term)
                   WHERE window_size < (SELECT sum(least_pages) FROM postings p WHERE p.term = q.term AND p.segment_id =
                                        ANY (ARRAY(SELECT id FROM segments WHERE index_number = in_index))));
END $$;

------------------------------------------------------------------------------------------------------------
-- The vector arm
------------------------------------------------------------------------------------------------------------

CREATE TYPE near_chunk AS (document_id bigint, digest bigint, similarity float8);

-- The `wanted` best pages among those of some chunks, with copies of one content counted once.
CREATE FUNCTION pages_of(near near_chunk[], wanted integer) RETURNS SETOF page_hit LANGUAGE sql STABLE AS $$
    SELECT document_id, digest, content_key, similarity, similarity, 0
    FROM (SELECT DISTINCT ON (p.content_key) best.*, p.content_key
          FROM (SELECT DISTINCT ON (document_id) * FROM unnest(near)
                ORDER BY document_id, similarity DESC, digest) best,
               LATERAL (SELECT content_key FROM chunked_pages p WHERE p.document_id = best.document_id OFFSET 0) p
          WHERE NOT EXISTS (SELECT FROM documents d
                            WHERE d.id = best.document_id AND d.withdrawn_at IS NOT NULL OFFSET 0)
          ORDER BY p.content_key, similarity DESC, best.document_id) distinct_contents
    ORDER BY similarity DESC, document_id LIMIT wanted
$$;

-- The nearest chunks of an index by HNSW, or null if `budget` steps do not reach enough pages.
-- `scope`, if given, lists the pages that count, in ascending order.
--
-- The walk's last finds are its least reliable, so it goes on well past the point where it has enough pages.
CREATE FUNCTION walk_hnsw(in_index integer, scope bigint[], wanted integer, query halfvec, budget bigint)
RETURNS near_chunk[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    found_chunk record;
    near near_chunk[];
    contents bigint[] := '{}';
    steps integer := 0;
    last_step integer;
BEGIN
    PERFORM set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '200', true),
            set_config('hnsw.max_scan_tuples', '10000000', true), set_config('hnsw.scan_mem_multiplier', '8', true);
    FOR found_chunk IN
        SELECT (v.document_id, v.digest, -(v.embedding <#> query))::near_chunk AS chunk,
               (SELECT p.content_key FROM memberships m JOIN chunked_pages p USING (document_id)
                WHERE m.index_number = in_index AND m.document_id = v.document_id
                  AND (scope IS NULL OR scope[width_bucket(v.document_id, scope)] = v.document_id)) AS content
        FROM chunk_vectors v ORDER BY v.embedding <#> query
    LOOP
        steps := steps + 1;
        IF found_chunk.content IS NOT NULL THEN
            near := near || found_chunk.chunk;
            IF last_step IS NULL AND found_chunk.content <> ALL (contents) THEN
                contents := contents || found_chunk.content;
                IF cardinality(contents) = wanted THEN last_step := 1.5 * steps + 200; END IF;
            END IF;
        END IF;
        IF steps = last_step THEN RETURN near; END IF;
        EXIT WHEN last_step IS NULL AND steps > budget;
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
    scope bigint[];
    scope_chunks bigint;
    hits page_hit[];
BEGIN
    IF filter IS NULL THEN
        SELECT sum(live_chunks) INTO scope_chunks FROM segments WHERE index_number = in_index;
    ELSE
        SELECT array_agg(m.document_id ORDER BY m.document_id),
               sum((SELECT chunk_count FROM chunked_pages p WHERE p.document_id = m.document_id))
        INTO scope, scope_chunks FROM memberships m
        WHERE index_number = in_index
          AND EXISTS (SELECT FROM pages_passing(filter) f WHERE f.document_id = m.document_id OFFSET 0);
        IF scope IS NULL THEN RETURN; END IF;
    END IF;

    IF scope_chunks > exact_limit AND to_regclass('chunk_vectors_by_nearness') IS NOT NULL THEN
        -- A step of the walk costs as much as scanning some twenty chunks, and a third of its steps are the margin.
        hits := ARRAY(SELECT hit FROM pages_of(
            walk_hnsw(in_index, scope, wanted, query, greatest(scope_chunks / 30, 1000)), wanted) hit);
        IF cardinality(hits) = wanted THEN
            RETURN QUERY SELECT * FROM unnest(hits);
            RETURN;
        END IF;
    END IF;

    scope := coalesce(scope, ARRAY(SELECT document_id FROM memberships WHERE index_number = in_index));
    RETURN QUERY SELECT * FROM pages_of(ARRAY(
        SELECT (id, best.digest, best.similarity)::near_chunk
        FROM unnest(scope) id,
             LATERAL (SELECT v.digest, -(v.embedding <#> query) AS similarity FROM chunk_vectors v
                      WHERE v.document_id = id ORDER BY similarity DESC, v.digest LIMIT 1) best), wanted);
END $$;
