-- BM25 as it is usually written for Postgres: tsvectors under GIN, a membership table, and statistics counted
-- for each query. This is the careful form, with df counted once per term and each tsvector unnested once.
CREATE SCHEMA baseline;
CREATE TABLE baseline.chunks AS
SELECT gen_random_uuid() AS id, document_id, lexemes,
       (SELECT coalesce(sum(cardinality(positions)), 0)::integer FROM unnest(lexemes)) AS length
FROM (SELECT document_id, to_tsvector('english', text) AS lexemes FROM peer_chunks OFFSET 0) parsed;
ALTER TABLE baseline.chunks ADD PRIMARY KEY (id);
CREATE INDEX ON baseline.chunks (document_id);
CREATE INDEX ON baseline.chunks USING gin (lexemes);
ANALYZE baseline.chunks;

CREATE FUNCTION baseline.rank(in_index integer, query text) RETURNS TABLE (id uuid, score float8)
LANGUAGE sql STABLE SET work_mem = '64MB' SET max_parallel_workers_per_gather = 0 AS $$
    WITH stats AS MATERIALIZED (
        SELECT count(*)::float8 AS n, avg(length)::float8 AS average
        FROM baseline.chunks JOIN memberships USING (document_id) WHERE index_number = in_index
    ), terms AS MATERIALIZED (
        SELECT lexeme, (SELECT count(*) FROM baseline.chunks JOIN memberships USING (document_id)
                        WHERE index_number = in_index AND lexemes @@ quote_literal(lexeme)::tsquery)::float8 AS df
        FROM unnest(to_tsvector('english', query))
    )
    SELECT c.id, sum(ln(1 + (n - df + 0.5) / (df + 0.5)) * cardinality(u.positions) * 2.2
                     / (cardinality(u.positions) + 1.2 * (0.25 + 0.75 * c.length / average))) AS score
    FROM baseline.chunks c JOIN memberships USING (document_id)
    CROSS JOIN LATERAL unnest(c.lexemes) u JOIN terms USING (lexeme) CROSS JOIN stats
    WHERE index_number = in_index AND c.lexemes @@ (SELECT string_agg(quote_literal(lexeme), ' | ')::tsquery FROM terms)
    GROUP BY c.id ORDER BY score DESC LIMIT 200
$$;
