-- Exact BM25. Start at `rank_by_bm25`; docs/search.md tells the story.

CREATE FUNCTION idf(chunks float8, holding_term float8) RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT ln(1 + (chunks - holding_term + 0.5) / (holding_term + 0.5))
$$;

-- A vector of `size` copies of `value`. Doubling is much quicker than casting a long array.
CREATE FUNCTION filled(value float8, size integer) RETURNS vector LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    copies vector := array_fill(value, ARRAY[125]); -- doubles to 16,000, the most that a vector holds
BEGIN
    WHILE vector_dims(copies) < size LOOP
        copies := copies || copies;
    END LOOP;
    RETURN subvector(copies, 1, size);
END $$;

-- Every chunk's rough score, as one vector for each segment.
--
-- Multiplying costs more than adding. So a posting that was stored with nearly the right weight is taken as it is,
-- and `least_error` and `most_error` bound what it should have been multiplied by.
CREATE FUNCTION rough_scores(
    segment_ids bigint[], sizes integer[], terms bigint[], weights float8[],
    OUT scores vector[], OUT least_error float8, OUT most_error float8
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    total vector;
BEGIN
    least_error := 1; most_error := 1;
    FOR s IN 1..cardinality(segment_ids) LOOP
        SELECT sum(CASE WHEN is_near THEN impacts::vector ELSE impacts::vector * filled(factor, sizes[s]) END),
               least(least_error, min(factor) FILTER (WHERE is_near)),
               greatest(most_error, max(factor) FILTER (WHERE is_near))
        INTO total, least_error, most_error
        FROM (SELECT impacts, weights[array_position(terms, term)] / weight AS factor FROM postings
              WHERE segment_id = segment_ids[s] AND term = ANY (terms) OFFSET 0) held,
             LATERAL (SELECT abs(factor - 1) <= 0.02 AS is_near) compared;
        -- A subquery in this assignment would make PL/pgSQL copy the whole array each time.
        scores[s] := coalesce(total, '[0]');
    END LOOP;
END $$;

-- For each segment, a bit for each slot: whether its page is in `scope`, which ascends.
CREATE FUNCTION slots_of(scope bigint[], segment_ids bigint[]) RETURNS varbit[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT (SELECT rpad(coalesce(string_agg(lpad(repeat('1', until - first), until - previous, '0'), ''), ''),
                            slots, '0')::varbit
                FROM (SELECT first, until, lag(until, 1, 1) OVER () AS previous
                      FROM (SELECT unnest(documents) AS id, unnest(first_slots) AS first,
                                   unnest(first_slots[2:] || slots + 1) AS until) pages
                      WHERE scope[width_bucket(id, scope)] = id) runs)
        FROM unnest(segment_ids) wanted, LATERAL (SELECT * FROM segments WHERE id = wanted OFFSET 0) segment)
$$;

-- Looks for a cutoff that somewhat more than `wanted` scores exceed, starting from `guess`, and marks those scores
-- with one bit each. Only the `eligible` slots count, if those are given. Any cutoff gives the right results in the
-- end; a good one gives them sooner.
CREATE FUNCTION mark_best(
    scores vector[], eligible varbit[], wanted integer, guess float8, OUT cutoff float8, OUT marks varbit[]
) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    aim float8 := 1.15 * wanted + 80;
    largest integer := (SELECT max(vector_dims(scores[s])) FROM generate_subscripts(scores, 1) s);
    bar vector;
    over varbit;
    trial varbit[];
    passed float8;
    passed_cutoff float8;
    too_high float8;
    passed_too_high float8;
BEGIN
    marks := eligible;
    FOR attempt IN 1..6 LOOP
        IF attempt = 6 AND cutoff IS NULL THEN guess := 0; END IF;
        bar := filled(guess, largest);
        passed := 0;
        FOR s IN 1..cardinality(scores) LOOP
            over := CASE WHEN bit_count(marks[s]) = 0 THEN B'' -- none passed even a lower bar
                         ELSE binary_quantize(scores[s] - subvector(bar, 1, vector_dims(scores[s]))) END;
            IF eligible IS NOT NULL THEN over := over & substring(eligible[s] FOR length(over)); END IF;
            trial[s] := over;
            passed := passed + bit_count(over);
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
         -- Appending nothing makes Postgres fetch each array once, rather than for every subscript.
         LATERAL (SELECT first_slots || '{}' AS first_slots, documents || '{}' AS documents
                  FROM segments WHERE id = segment_ids[s] OFFSET 0) segment,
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
-- All scores here leave out BM25's constant factor, k1 + 1, until they are returned.
CREATE FUNCTION rank_by_bm25(
    filter page_filter, in_index integer, wanted integer,
    query_terms bigint[], repeats float8[], is_joined boolean[], query_key bigint, k1 float8, b float8
) RETURNS SETOF page_hit LANGUAGE plpgsql STABLE AS $$
DECLARE
    live record;
    query record;
    scores vector[];
    least_error float8;
    most_error float8;
    most float8;  -- an exact score is at most this times the rough one,
    slack float8; -- and at least `most / slack` times it
    depth integer := wanted + wanted / 16 + 1; -- pages to look at; a few may be copies
    to_mark integer := 3 * depth;              -- chunks to look at; a page often has several good ones
    scope bigint[];
    eligible varbit[];
    marked record;
    pages integer;
    best_left_out float8;
    hits page_hit[];
    -- Until a withdrawn page has been indexed out, its membership is stale.
    must_check_pages boolean := NOT filter IS NULL
        OR EXISTS (SELECT FROM memberships WHERE index_number = in_index AND stale);
BEGIN
    -- 1. The index as it is now.
    SELECT array_agg(id) AS segment_ids, array_agg(slots) AS sizes, sum(live_chunks)::float8 AS chunks,
           k1 * (1 - b) AS base, k1 * b * sum(live_chunks) / greatest(sum(live_length), 1) AS slope,
           min(s.base) AS min_base, max(s.base) AS max_base, min(s.slope) AS min_slope, max(s.slope) AS max_slope
    INTO live FROM segments s WHERE index_number = in_index AND live_chunks > 0;

    -- 2. The terms' weights.
    WITH weighed AS (
        SELECT term, joined, df, times * idf(live.chunks, df) AS weight
        FROM unnest(query_terms, repeats, is_joined) q (term, times, joined),
             LATERAL (SELECT coalesce(sum(p.live_chunks), 0)::float8 AS df FROM postings p
                      WHERE p.segment_id = ANY (live.segment_ids) AND p.term = q.term) counted
    )
    SELECT array_agg(term) AS terms, array_agg(weight) AS weights, sum(df) AS postings,
           -- About what a good chunk scores.
           sqrt(sum(weight ^ 2 * least(1, df / (4 * depth)))) AS scale,
           -- The full score of a chunk of average length that has each of the four weightiest words once.
           (SELECT sum(weight) FROM (SELECT weight FROM weighed WHERE NOT joined
                                     ORDER BY weight DESC LIMIT 4) weightiest) AS par
    -- Each term is a pass over the index, so of a very long query only the weightiest are used.
    INTO query FROM (SELECT * FROM weighed WHERE df > 0 ORDER BY weight DESC, term LIMIT 256) used;
    IF query.terms IS NULL THEN RETURN; END IF;

    -- 3. Every chunk's rough score, and how far off that can be. The segments' bases tell in the shortest chunks
    -- and their slopes in the longest. The margins are for rounding.
    SELECT * INTO scores, least_error, most_error
    FROM rough_scores(live.segment_ids, live.sizes, query.terms, query.weights);
    most := 1.0001 * most_error
        * greatest(1, (1 + live.max_base) / (1 + live.base), (live.max_slope + 1e-12) / (live.slope + 1e-12));
    slack := 1.0002 * most / least_error
        / least(1, (1 + live.min_base) / (1 + live.base), (live.min_slope + 1e-12) / (live.slope + 1e-12));

    LOOP
        -- 4. The best chunks. The first guess is a rule of thumb, and only affects speed.
        marked := mark_best(scores, eligible, to_mark, CASE WHEN query.postings < 1.5 * to_mark + 300 THEN 0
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
            SELECT DISTINCT ON (t.content_key) t.document_id, t.digest, t.content_key, (k1 + 1) * bm25.score AS score,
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
               (SELECT (k1 + 1) * rough * most FROM line), (SELECT count(*) FROM page)
        INTO hits, best_left_out, pages;

        -- 6. Done if nothing that was left out could beat the last hit. Otherwise look deeper: only at the pages
        -- that the filter lets through, if it has turned most away or this is the second retry.
        EXIT WHEN best_left_out = 0 OR (hits[wanted]).score > best_left_out;
        IF eligible IS NULL AND NOT filter IS NULL AND (pages < depth / 2 OR to_mark > 3 * depth) THEN
            scope := pages_in_scope(filter, in_index);
            eligible := slots_of(scope, live.segment_ids);
            to_mark := CASE WHEN cardinality(scope) < 2 * depth THEN query.postings ELSE 2 * to_mark END;
            CONTINUE;
        END IF;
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
