-- Exact BM25. Start at `rank_by_bm25`.
--
-- Adding up postings row by row costs the executor far more than the arithmetic. So a posting is a vector with a
-- dimension for each chunk of its segment, and pgvector adds those up. That gives every chunk a rough score, and
-- only the best are then scored exactly. Scores leave out BM25's constant factor, k1 + 1, until they are returned.
--
-- A posting's values are impacts: the term's share of each chunk's score, by the idf and the average length at the
-- time of writing. Those drift as the index changes, which is why the sum is only rough.

-- A chunk that may be among the best, with its rough score.
CREATE TYPE candidate AS (document_id bigint, ordinal integer, rough float8);

-- A vector of `size` copies of `value`, since pgvector has no arithmetic with plain numbers.
-- Doubling is much quicker than casting a long array.
CREATE FUNCTION filled(value float8, size integer) RETURNS vector LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    copies vector := array_fill(value, ARRAY[125]); -- doubles to 16,000, the most that a vector holds
BEGIN
    WHILE vector_dims(copies) < size LOOP
        copies := copies || copies;
    END LOOP;
    RETURN subvector(copies, 1, size);
END $$;

-- For each segment, a bit for each slot: whether its score is over `cutoff`, and it is `eligible` if that is given.
CREATE FUNCTION slots_over(cutoff real, scores vector[], eligible varbit[]) RETURNS varbit[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bar vector := filled(cutoff, (SELECT max(vector_dims(scores[s])) FROM generate_subscripts(scores, 1) s));
    marks varbit[];
BEGIN
    FOR s IN 1..cardinality(scores) LOOP
        marks[s] := binary_quantize(scores[s] - subvector(bar, 1, vector_dims(scores[s])));
        marks[s] := coalesce(marks[s] & eligible[s], marks[s]);
    END LOOP;
    RETURN marks;
END $$;

-- Bisects between 0 and `high` for a cutoff that at least `wanted` scores exceed, or else returns 0.
-- Any such cutoff gives the right results. A higher one leaves fewer chunks to look at.
CREATE FUNCTION find_cutoff(scores vector[], eligible varbit[], wanted integer, high real) RETURNS real
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    low real := 0;
    middle real;
    passing bigint;
BEGIN
    FOR step IN 1..8 LOOP
        middle := (low + high) / 2;
        passing := (SELECT sum(bit_count(marks)) FROM unnest(slots_over(middle, scores, eligible)) marks);
        IF passing >= wanted THEN low := middle; ELSE high := middle; END IF;
        EXIT WHEN passing BETWEEN wanted AND 4 * wanted;
    END LOOP;
    RETURN low;
END $$;

-- The chunks in the marked slots, but for those of pages that have been removed.
CREATE FUNCTION marked_chunks(segment_ids bigint[], scores vector[], marks varbit[]) RETURNS SETOF candidate
LANGUAGE sql STABLE AS $$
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

-- For each segment, a bit for each slot: whether its page is one of `pages`, which ascend.
CREATE FUNCTION slots_of(pages bigint[], segment_ids bigint[]) RETURNS varbit[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT (SELECT string_agg(repeat(CASE WHEN pages[width_bucket(id, pages)] = id THEN '1' ELSE '0' END,
                                         until - first), '')::varbit
                FROM (SELECT unnest(documents) AS id, unnest(first_slots) AS first,
                             unnest(first_slots[2:] || slots + 1) AS until) page)
        FROM unnest(segment_ids) wanted, LATERAL (SELECT * FROM segments WHERE id = wanted OFFSET 0) segment)
$$;

-- The `wanted` best chunks of some indexes by BM25, each with the terms of the query that it holds. Each of the
-- `query_terms` has its weight, which includes its idf, and the number of chunks `holding` it.
CREATE FUNCTION rank_by_bm25(
    filter page_filter, in_indexes integer[], wanted integer, query_terms bigint[], weights float8[], holding bigint[],
    mean_length float8, k1 float8, b float8
) RETURNS TABLE (
    document_id bigint, digest bigint, content_key bigint, score float8, title_key bigint, name_key bigint, held bigint[]
) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    is_unfiltered boolean := (SELECT bool_and(is_all_in_scope(filter, number)) FROM unnest(in_indexes) number);
    live record;
    -- A term adds at most its weight to each chunk that holds it, so the last wanted chunk scores under this.
    ceiling real := (SELECT sum(weight * least(1, df::float8 / wanted)) FROM unnest(weights, holding) q (weight, df));
    has_few_matches boolean := (SELECT sum(df) <= 4 * wanted FROM unnest(holding) df);
    summed record;
    slack float8;
    eligible varbit[];
    cutoff real;
    marks varbit[];
    candidates candidate[];
    pages bigint[];
    last_wanted float8;
BEGIN
    -- 1. The indexes as they are now. BM25 damps a term's count by base + slope * length.
    SELECT array_agg(id) AS segment_ids,
           k1 * (1 - b) AS base, k1 * b / mean_length AS slope,
           min(base) AS min_base, max(base) AS max_base, min(slope) AS min_slope, max(slope) AS max_slope
    INTO live FROM segments WHERE index_number = ANY (in_indexes) AND live_chunks > 0;

    -- 2. Every chunk's rough score. A posting is stored multiplied by its term's weight at the time, and is
    -- multiplied again only if that is now more than a little off.
    SELECT array_agg(id) AS segment_ids, array_agg(total) AS scores, max(most_error) / min(least_error) AS weight_error
    INTO summed
    FROM unnest(live.segment_ids) id, LATERAL (
        SELECT sum(CASE WHEN is_near THEN impacts::vector
                        ELSE impacts::vector * filled(factor, vector_dims(impacts::vector)) END) AS total,
               min(CASE WHEN is_near THEN factor ELSE 1 END) AS least_error,
               max(CASE WHEN is_near THEN factor ELSE 1 END) AS most_error
        FROM (SELECT impacts, weights[array_position(query_terms, term)] / weight AS factor
              FROM postings WHERE segment_id = id AND term = ANY (query_terms) OFFSET 0) posting,
             LATERAL (SELECT abs(factor - 1) <= 0.02 AS is_near) compared) segment
    WHERE least_error IS NOT NULL;
    IF summed.scores IS NULL THEN RETURN; END IF;

    -- A chunk can overtake another only if its rough score is within this factor: for the weights, for the average
    -- length having moved since a segment was written, and for rounding.
    slack := summed.weight_error * 1.001
        * greatest(1, (1 + live.max_base) / (1 + live.base), (live.max_slope + 1e-12) / (live.slope + 1e-12))
        / least(1, (1 + live.min_base) / (1 + live.base), (live.min_slope + 1e-12) / (live.slope + 1e-12));

    -- 3. The candidates. The first attempt checks only their pages, and takes twice as many in case some fail. If
    -- too few are left, the second lists every page in scope and looks only at those.
    FOR attempt IN 1..2 LOOP
        cutoff := CASE WHEN has_few_matches THEN 0
                       ELSE find_cutoff(summed.scores, eligible,
                                        CASE WHEN is_unfiltered OR attempt = 2 THEN wanted ELSE 2 * wanted END,
                                        ceiling) END;
        marks := slots_over((cutoff / slack)::real, summed.scores, eligible);
        candidates := ARRAY(SELECT c FROM marked_chunks(summed.segment_ids, summed.scores, marks) c);
        IF attempt = 1 AND NOT is_unfiltered THEN
            pages := ARRAY(SELECT DISTINCT document_id FROM unnest(candidates));
            candidates := ARRAY(SELECT c FROM unnest(candidates) c WHERE document_id IN (
                                    SELECT unnest(pages_in_scope(filter, number, pages)) FROM unnest(in_indexes) number));
        END IF;
        last_wanted := (SELECT rough FROM unnest(candidates) ORDER BY rough DESC OFFSET wanted - 1 LIMIT 1);
        EXIT WHEN cutoff = 0 OR last_wanted > cutoff;
        pages := ARRAY(SELECT unnest(pages_in_scope(filter, number)) FROM unnest(in_indexes) number ORDER BY 1);
        eligible := slots_of(pages, summed.segment_ids);
    END LOOP;

    -- 4. Exact scores, from each chunk's own counts. width_bucket is a binary search among its terms.
    RETURN QUERY
        WITH query_term AS MATERIALIZED (SELECT * FROM unnest(query_terms, weights) q (term, weight))
        SELECT t.document_id, t.digest, t.content_key, (k1 + 1) * bm25.score, t.title_key, t.name_key, bm25.held
        FROM unnest(candidates) c,
             LATERAL (SELECT * FROM chunk_terms WHERE document_id = c.document_id AND ordinal = c.ordinal OFFSET 0) t,
             LATERAL (SELECT sum(weight / (1 + (live.base + live.slope * t.length) / t.counts[width_bucket(term, t.terms)]))
                                 AS score, array_agg(term) AS held
                      FROM query_term WHERE t.terms[width_bucket(term, t.terms)] = term) bm25
        WHERE c.rough >= coalesce(last_wanted / slack, 0)
        ORDER BY bm25.score DESC, t.document_id, t.ordinal LIMIT wanted;
END $$;
