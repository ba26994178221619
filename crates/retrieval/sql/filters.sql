-- Which pages may be results. Both arms ask `pages_in_scope`.

-- A null field does not filter.
CREATE TYPE page_filter AS (
    include_hosts text[],
    exclude_hosts text[],
    url_prefix    text,
    fetched_after timestamptz,
    phrases       text[],
    grams         integer[], -- hashes from the phrases, to look for in `chunked_pages.grams`
    version       text,      -- of a page under several versions, this one is preferred
    product       text,      -- on the hosts that have this in their name,
    only_version  boolean    -- and pages under any other are left out
);

-- 3 covers 3.11, and so does 3.11.2.
CREATE FUNCTION versions_agree(one text, other text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(one = other OR starts_with(one, other || '.') OR starts_with(other, one || '.'), false)
$$;

-- Those of the pages `among` that are in the index and pass the filter. Null stands for all its pages.
CREATE FUNCTION pages_passing(filter page_filter, in_index integer, among bigint[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    pages bigint[];
BEGIN
    -- A withdrawn page keeps its chunks until it is indexed out, and until then its membership is stale.
    IF among IS NULL THEN
        pages := ARRAY(SELECT document_id FROM memberships WHERE index_number = in_index
                       AND (NOT stale OR (SELECT withdrawn_at IS NULL FROM documents WHERE id = document_id)));
    ELSE
        pages := ARRAY(SELECT document_id FROM memberships WHERE index_number = in_index AND document_id = ANY (among)
                       AND (NOT stale OR (SELECT withdrawn_at IS NULL FROM documents WHERE id = document_id)));
    END IF;
    IF num_nonnulls(filter.include_hosts, filter.exclude_hosts, filter.url_prefix) > 0 THEN
        pages := ARRAY(
            SELECT id FROM documents WHERE id = ANY (pages)
            AND (host = ANY (filter.include_hosts) OR split_part(host, ':', 1) = ANY (filter.include_hosts)) IS NOT false
            AND (host = ANY (filter.exclude_hosts) OR split_part(host, ':', 1) = ANY (filter.exclude_hosts)) IS NOT true
            AND starts_with(shown_url, filter.url_prefix) IS NOT false);
    END IF;
    IF filter.only_version THEN
        pages := ARRAY(SELECT unnest(pages) EXCEPT SELECT document_id FROM page_versions WHERE document_id = ANY (pages)
                       AND version IS NOT NULL AND NOT versions_agree(version, filter.version));
    END IF;
    IF filter.fetched_after IS NOT NULL THEN
        pages := ARRAY(SELECT document_id FROM chunked_pages p WHERE document_id = ANY (pages) AND filter.fetched_after <
                           (SELECT date_trunc('milliseconds', fetched_at) FROM snapshots WHERE id = p.snapshot_id));
    END IF;
    IF filter.phrases IS NOT NULL THEN
        -- The CASE reads a page's text only if its Bloom filter has every gram.
        pages := ARRAY(SELECT document_id FROM chunked_pages p WHERE document_id = ANY (pages) AND CASE
            WHEN EXISTS (SELECT FROM unnest(filter.grams) gram WHERE get_bit(p.grams, gram % (8 * length(p.grams))) = 0)
            THEN false
            ELSE NOT EXISTS (SELECT FROM unnest(filter.phrases) phrase WHERE strpos(p.wording, phrase) = 0) END);
    END IF;
    RETURN pages;
END $$;

-- The pages, their other versions, and the pages that rel=canonical links them with.
CREATE FUNCTION related_pages(pages bigint[]) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH own AS (SELECT * FROM page_versions WHERE document_id = ANY (pages))
        SELECT document_id FROM page_versions WHERE family_key = ANY (ARRAY(SELECT family_key FROM own)) UNION
        SELECT document_id FROM page_versions WHERE url_key = ANY (ARRAY(SELECT canonical_key FROM own)) UNION
        SELECT document_id FROM page_versions WHERE canonical_key = ANY (ARRAY(SELECT url_key FROM own)));
END $$;

-- Those of the pages that give way to another that passes the filter: a preferred version, or their canonical URL.
CREATE FUNCTION find_superseded(filter page_filter, in_index integer, pages bigint[]) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    related bigint[] := pages_passing(filter, in_index, related_pages(pages));
BEGIN
    RETURN QUERY
        SELECT document_id FROM (
            SELECT *, row_number() OVER (
                       PARTITION BY family_key
                       ORDER BY (version = preferred) IS true DESC, versions_agree(version, preferred) DESC,
                                currency DESC, document_id) AS place
            FROM page_versions,
                 LATERAL (SELECT CASE WHEN coalesce(filter.product, '') = '' OR EXISTS (
                                          SELECT FROM documents WHERE id = document_id AND strpos(host, filter.product) > 0
                                          OFFSET 0)
                                      THEN filter.version END AS preferred OFFSET 0) on_its_host
            WHERE document_id = ANY (related)) own
        WHERE place > 1
           OR canonical_key IS NOT NULL AND NOT versions_agree(version, preferred)
              -- A target that points on in its turn is not followed, so that a circle hides no page.
              AND (SELECT document_id FROM page_versions target WHERE target.url_key = own.canonical_key
                   AND target.canonical_key IS NULL AND target.family_key <> own.family_key LIMIT 1)
                  IN (SELECT unnest(related))
        INTERSECT SELECT unnest(pages);
END $$;

-- Those of the pages `among` that may be results, in ascending order. Null stands for all pages of the index.
CREATE FUNCTION pages_in_scope(filter page_filter, in_index integer, among bigint[] DEFAULT NULL) RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    pages bigint[] := pages_passing(filter, in_index, among);
    superseded bigint[] := ARRAY(SELECT document_id FROM superseded_pages
                                 WHERE index_number = in_index AND document_id = ANY (pages));
BEGIN
    -- The stored answer holds unless the filter may prefer a superseded page, or leave its successor out.
    IF filter.version IS NOT NULL THEN
        superseded := ARRAY(SELECT find_superseded(filter, in_index, pages));
    ELSIF superseded <> '{}' AND num_nonnulls(filter.url_prefix, filter.fetched_after, filter.phrases) > 0 THEN
        superseded := ARRAY(SELECT find_superseded(filter, in_index, superseded));
    END IF;
    RETURN ARRAY(SELECT unnest(pages) EXCEPT SELECT unnest(superseded) ORDER BY 1);
END $$;

-- Whether every page that has chunks in the index may be a result, so that none needs checking.
CREATE FUNCTION is_all_in_scope(filter page_filter, in_index integer) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN filter IS NULL AND NOT EXISTS (SELECT FROM memberships WHERE index_number = in_index AND stale)
                          AND NOT EXISTS (SELECT FROM superseded_pages WHERE index_number = in_index);
END $$;
