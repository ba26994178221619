CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;

-- The latest state of each URL, shared by every index that holds it.
CREATE TABLE documents (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url           text COLLATE "C" NOT NULL UNIQUE,
    host          text COLLATE "C" NOT NULL, -- with its port, unless that is the scheme's own
    snapshot_id   bigint,                    -- null only inside the transaction that creates the row
    checked_at    timestamptz NOT NULL,      -- the last fetch, even one that found no change
    etag          text,
    last_modified text,
    withdrawn_at  timestamptz,               -- gone, forbidden, noindex or thin: out of search, history kept
    embedded_at   timestamptz                -- null until the current snapshot has its vectors
);
CREATE INDEX documents_by_host ON documents (host);
CREATE INDEX documents_unembedded ON documents (id) WHERE embedded_at IS NULL AND withdrawn_at IS NULL;

-- One row per change of a document's content. Receipts quote these, so they never change.
CREATE TABLE snapshots (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    document_id      bigint NOT NULL REFERENCES documents,
    number           integer NOT NULL,
    title            text,
    markdown         bytea NOT NULL, -- exactly the hashed UTF-8, which may hold a NUL that text would refuse
    format           text NOT NULL CHECK (format IN ('html', 'markdown')),
    content_hash     bytea NOT NULL CHECK (length(content_hash) = 32),
    raw_hash         bytea NOT NULL CHECK (length(raw_hash) = 32),
    protocol         text NOT NULL,
    protocol_version smallint NOT NULL,
    fetched_at       timestamptz NOT NULL,
    UNIQUE (document_id, number)
);
CREATE INDEX snapshots_by_content ON snapshots (content_hash);
ALTER TABLE documents ADD FOREIGN KEY (snapshot_id) REFERENCES snapshots;

-- Every request for a page that was really made.
CREATE TABLE fetch_log (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url             text COLLATE "C" NOT NULL, -- as asked for
    final_url       text COLLATE "C",          -- where redirects led, if anywhere
    document_id     bigint REFERENCES documents,
    http_status     smallint,
    raw_hash        bytea,
    content_hash    bytea,
    content_changed boolean NOT NULL DEFAULT false,
    skipped_reason  text,
    error           text,
    fetched_at      timestamptz NOT NULL
);
CREATE INDEX fetch_log_by_document ON fetch_log (document_id, id);

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON snapshots FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON fetch_log FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

CREATE TABLE indexes (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    number       integer GENERATED ALWAYS AS IDENTITY UNIQUE, -- the key that other tables use; never shown
    slug         text NOT NULL UNIQUE,
    name         text NOT NULL,
    owner        text NOT NULL CHECK (owner ~ '^0x[0-9a-f]{40}$'),
    visibility   text NOT NULL CHECK (visibility IN ('listed', 'unlisted')),
    read_policy  text NOT NULL CHECK (read_policy IN ('open', 'allowlist')),
    allowlist    text[] NOT NULL DEFAULT '{}',
    page_cap     integer,
    is_global    boolean NOT NULL DEFAULT false,
    paid         boolean NOT NULL DEFAULT false, -- a payment created it, so it stays closed with the meter off
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX one_global_index ON indexes (is_global) WHERE is_global;
INSERT INTO indexes (slug, name, owner, visibility, read_policy, is_global)
VALUES ('global', 'Wuzzy global index', '0x0000000000000000000000000000000000000000', 'listed', 'open', true);

-- An index is a view of the one store. A withdrawn document keeps its memberships, as it may return.
CREATE TABLE memberships (
    index_number integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    document_id  bigint NOT NULL REFERENCES documents,
    stale        boolean NOT NULL DEFAULT true, -- the index's postings do not reflect the document yet
    PRIMARY KEY (index_number, document_id)
);
CREATE INDEX memberships_by_document ON memberships (document_id);
CREATE INDEX memberships_stale ON memberships (index_number, document_id) WHERE stale;

-- Each URL that a buyer has paid for, and what became of it.
CREATE TABLE paid_urls (
    index_number integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    url          text COLLATE "C" NOT NULL,
    state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'stored', 'failed')),
    document_id  bigint REFERENCES documents, -- once stored; its URL differs after a redirect
    reason       text,                        -- why it failed, or why it is still waiting
    refresh      boolean NOT NULL DEFAULT false, -- fetch it even if the store has it
    attempts     smallint NOT NULL DEFAULT 0,
    due_at       timestamptz NOT NULL DEFAULT now(), -- moved on by backoff, and by a host that asks us to wait
    requested_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (index_number, url)
);

-- The pages that anyone may know of: those that a listed, open index holds now.
CREATE VIEW public_documents AS
SELECT d.id, d.snapshot_id
FROM documents d
WHERE d.withdrawn_at IS NULL
  AND EXISTS (SELECT FROM memberships m JOIN indexes i ON i.number = m.index_number
              WHERE m.document_id = d.id AND i.visibility = 'listed' AND i.read_policy = 'open');
