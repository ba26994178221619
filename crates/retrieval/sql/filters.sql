-- What both arms of a search share: which pages may be results, and the form of a result.

-- A null field does not filter.
CREATE TYPE page_filter AS (
    include_hosts text[],
    exclude_hosts text[],
    url_prefix    text,
    fetched_after timestamptz,
    phrases       text[],
    grams         integer[] -- hashes from the phrases, to look for in `chunked_pages.grams`
);

-- A page as an arm ranks it, by its best chunk.
CREATE TYPE page_hit AS (
    document_id bigint,
    digest      bigint,
    content_key bigint,
    score       float8,
    strength    float8, -- the score on a scale that can be compared between queries
    title_match integer -- 2 if the query is the page's title, 1 if it is the title's first part
);

-- The planner inlines the next three functions, so a caller's condition on the id reads only those rows.

CREATE FUNCTION passing_by_address(filter page_filter) RETURNS TABLE (document_id bigint) LANGUAGE sql STABLE AS $$
    SELECT id FROM documents
    WHERE CASE WHEN withdrawn_at IS NOT NULL THEN false
               WHEN filter.include_hosts IS NOT NULL AND host <> ALL (filter.include_hosts)
                    AND split_part(host, ':', 1) <> ALL (filter.include_hosts) THEN false
               WHEN filter.exclude_hosts IS NOT NULL AND (host = ANY (filter.exclude_hosts)
                    OR split_part(host, ':', 1) = ANY (filter.exclude_hosts)) THEN false
               ELSE starts_with(url, filter.url_prefix) IS NOT false END
$$;

CREATE FUNCTION passing_by_content(filter page_filter) RETURNS TABLE (document_id bigint) LANGUAGE sql STABLE AS $$
    SELECT p.document_id FROM chunked_pages p
    WHERE CASE -- tests in this order, so that only pages that pass the rest are read for phrases
        WHEN filter.grams IS NOT NULL AND EXISTS (SELECT FROM unnest(filter.grams) gram
                 WHERE get_bit(p.grams, gram % (8 * length(p.grams))) = 0) THEN false
        WHEN filter.fetched_after IS NOT NULL AND filter.fetched_after >= (
                 SELECT date_trunc('milliseconds', fetched_at) FROM snapshots WHERE id = p.snapshot_id) THEN false
        ELSE filter.phrases IS NULL
             OR NOT EXISTS (SELECT FROM unnest(filter.phrases) phrase WHERE strpos(p.wording, phrase) = 0)
    END
$$;

CREATE FUNCTION pages_passing(filter page_filter) RETURNS TABLE (document_id bigint) LANGUAGE sql STABLE AS $$
    SELECT a.document_id FROM passing_by_address(filter) a
    WHERE (filter.fetched_after IS NULL AND filter.phrases IS NULL)
       OR EXISTS (SELECT FROM passing_by_content(filter) c WHERE c.document_id = a.document_id OFFSET 0)
$$;

-- The pages of an index that may pass, in ascending order. No page's text is read, so some may yet fail.
CREATE FUNCTION pages_in_scope(filter page_filter, in_index integer) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    scope bigint[] := ARRAY(SELECT document_id FROM memberships WHERE index_number = in_index ORDER BY 1);
BEGIN
    filter.phrases := NULL;
    IF num_nonnulls(filter.include_hosts, filter.exclude_hosts, filter.url_prefix) > 0 THEN
        scope := ARRAY(SELECT document_id FROM passing_by_address(filter) WHERE document_id = ANY (scope) ORDER BY 1);
    END IF;
    IF num_nonnulls(filter.fetched_after, filter.grams) > 0 THEN
        scope := ARRAY(SELECT document_id FROM passing_by_content(filter) WHERE document_id = ANY (scope) ORDER BY 1);
    END IF;
    RETURN scope;
END $$;
