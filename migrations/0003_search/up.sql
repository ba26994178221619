-- The tables that searches read. docs/search.md tells the story.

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
