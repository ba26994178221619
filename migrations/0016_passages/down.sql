DROP TABLE superseded_pages, page_versions;
UPDATE chunks SET markdown = substring(markdown FOR end_byte - start_byte) WHERE length(markdown) > end_byte - start_byte;
ALTER TABLE chunks DROP anchor, DROP continues;
ALTER TABLE chunked_pages DROP canonical_url, ADD title_key bigint NOT NULL DEFAULT 0, ADD name_key bigint NOT NULL DEFAULT 0;
CREATE INDEX chunked_pages_by_content ON chunked_pages (content_key);
CREATE INDEX chunked_pages_by_title ON chunked_pages (title_key);
CREATE INDEX chunked_pages_by_name ON chunked_pages (name_key);
ALTER TABLE postings ADD least_pages integer NOT NULL DEFAULT 0;
-- The next `embed` or worker indexes every page again, and so fills those in.
UPDATE search_build SET analyser_version = NULL;
