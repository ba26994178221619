-- Searches rank chunks now, so nothing counts pages or looks them up by title.
ALTER TABLE postings DROP least_pages;
ALTER TABLE chunked_pages DROP title_key, DROP name_key,
    ADD canonical_url text; -- the document's when it was chunked, so that a change is noticed
DROP INDEX chunked_pages_by_content;

-- `markdown` now runs on to where the next chunk starts, so that neighbours join into one exact passage.
ALTER TABLE chunks
    ADD anchor    text,                           -- the URL fragment of its section
    ADD continues boolean NOT NULL DEFAULT false; -- it needs the chunk before it, as an example its explanation

-- Which chunked pages are forms of one another. Keys are 64-bit hashes.
CREATE TABLE page_versions (
    document_id   bigint PRIMARY KEY,
    url_key       bigint NOT NULL,
    canonical_key bigint,           -- the `url_key` of the page that its rel=canonical names
    family_key    bigint NOT NULL,  -- the same for one page under several versions
    version       text COLLATE "C", -- such as 3.2 or stable, from its URL
    currency      bigint NOT NULL   -- of one family, the page with the most is the current one
);
CREATE INDEX page_versions_by_url ON page_versions (url_key);
CREATE INDEX page_versions_by_canonical ON page_versions (canonical_key) WHERE canonical_key IS NOT NULL;
CREATE INDEX page_versions_by_family ON page_versions (family_key);
CREATE INDEX page_versions_by_version ON page_versions (version) WHERE version IS NOT NULL;

-- The pages that an index also holds in a more current form. Most searches leave them out.
CREATE TABLE superseded_pages (
    index_number integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    document_id  bigint NOT NULL,
    PRIMARY KEY (index_number, document_id)
);
