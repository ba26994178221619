-- Where each heading or definition starts in the markdown, and its URL fragment. Like the title they are not hashed.
ALTER TABLE snapshots
    ADD anchor_offsets integer[] NOT NULL DEFAULT '{}',
    ADD anchor_names   text[] NOT NULL DEFAULT '{}',
    DROP CONSTRAINT snapshots_format_check,
    ADD CONSTRAINT snapshots_format_check CHECK (format IN ('html', 'markdown', 'text'));

-- A page's response bodies: its latest, and those that its snapshots were derived from.
CREATE TABLE captures (
    document_id   bigint NOT NULL REFERENCES documents,
    raw_hash      bytea NOT NULL CHECK (length(raw_hash) = 32),
    content_type  text NOT NULL,
    body          bytea NOT NULL,       -- one zstd frame
    fetched_at    timestamptz NOT NULL, -- when this body was first received
    superseded_at timestamptz,          -- since when only earlier snapshots have needed it
    PRIMARY KEY (document_id, raw_hash)
) WITH (toast_tuple_target = 8160);
ALTER TABLE captures ALTER body SET STORAGE EXTERNAL;
CREATE INDEX captures_superseded ON captures (superseded_at) WHERE superseded_at IS NOT NULL;

ALTER TABLE documents
    ADD canonical_url text,        -- its rel=canonical, if that names another URL of the same host
    ADD capture_hash  bytea,       -- its latest capture; null for a page last fetched before captures were kept
    ADD extraction    text CHECK (extraction IN ('document', 'article')), -- what last read that capture
    ADD is_forbidden  boolean NOT NULL DEFAULT false, -- it was withdrawn because robots.txt forbids it
    ADD held_key      bigint,      -- identifies the text of a change that is held back as a likely placeholder
    ADD held_since    timestamptz;
-- The second condition keeps it from lookups of one live page, which a plan made for an empty table would scan it for.
CREATE INDEX documents_by_extraction ON documents (extraction, id) WHERE withdrawn_at IS NULL AND extraction IS NOT NULL;
CREATE INDEX documents_held ON documents (host) WHERE held_key IS NOT NULL;

-- When each host's stored pages were last compared with its robots.txt, and when a worker does so next.
CREATE TABLE robots_checks (
    host       text COLLATE "C" PRIMARY KEY,
    checked_at timestamptz,
    due_at     timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX robots_checks_due ON robots_checks (due_at);
INSERT INTO robots_checks (host) SELECT DISTINCT host FROM documents;

-- A stored row with `will_retry` is fetched again at no charge. URLs that a buyer is waiting for go first.
DROP INDEX paid_urls_owed;
CREATE INDEX paid_urls_queue ON paid_urls (host, will_retry, due_at) WHERE state = 'pending' OR will_retry;

ALTER TABLE frontier RENAME twin_key TO stem_key;
ALTER INDEX frontier_twins RENAME TO frontier_stems;
ALTER INDEX paid_urls_owed_by_url RENAME TO paid_urls_queue_by_url;

-- No page has a capture yet, so each is fetched once more, in full: by the operator's next crawl, or by a worker.
UPDATE documents SET etag = NULL, last_modified = NULL WHERE etag IS NOT NULL OR last_modified IS NOT NULL;
UPDATE frontier SET checked_at = NULL;
UPDATE paid_urls SET will_retry = true, attempts = 0, due_at = now()
WHERE state = 'stored' AND document_id IN (SELECT id FROM documents WHERE withdrawn_at IS NULL);
