-- Vectors belong to a model. Searches use the current one, while a next one may be catching up to replace it.
CREATE TABLE embedding_models (
    id              integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, -- the next model's is always the greater
    is_next         boolean NOT NULL UNIQUE,
    name            text NOT NULL,
    width           integer NOT NULL,
    document_prefix text NOT NULL
);
INSERT INTO embedding_models (is_next, name, width, document_prefix)
SELECT false, model, width, '' FROM search_build WHERE model IS NOT NULL;
ALTER TABLE search_build DROP model, DROP width;

-- The next model's vectors. When it has caught up, this table and `chunk_vectors` trade names.
CREATE TABLE next_chunk_vectors (
    document_id bigint NOT NULL,
    digest      bigint NOT NULL,
    embedding   halfvec NOT NULL,
    PRIMARY KEY (document_id, digest)
) WITH (toast_tuple_target = 8160);

-- These find the vector of a text that another page has too.
CREATE INDEX chunk_vectors_by_digest ON chunk_vectors (digest);
CREATE INDEX next_chunk_vectors_by_digest ON next_chunk_vectors (digest);

-- When a new analyser cuts an unchanged page in other places, each old vector stands for the new chunk that took
-- its place, until the page has been embedded again.
CREATE TABLE recut_vectors (
    document_id bigint NOT NULL,
    digest      bigint NOT NULL,
    stands_for  bigint NOT NULL, -- the new chunk's digest
    PRIMARY KEY (document_id, digest)
);

-- The embed stage's progress. Chunking a page again makes a new row, and so resets it.
ALTER TABLE chunked_pages
    ADD embedded_up_to integer NOT NULL DEFAULT 0, -- the id of the newest model that has all its chunks' vectors
    ADD embedded_at    timestamptz,
    ADD refused_by     integer;                    -- the id of the model that refused it at `refused_at`
UPDATE chunked_pages p SET embedded_up_to = m.id, embedded_at = d.embedded_at
FROM documents d, embedding_models m WHERE d.id = p.document_id AND d.embedded_at IS NOT NULL;
CREATE INDEX chunked_pages_by_model ON chunked_pages (embedded_up_to, document_id);
ALTER TABLE documents DROP embedded_at;

-- The snapshots that searches can find by meaning.
CREATE VIEW embedded_pages AS
SELECT document_id, snapshot_id, embedded_at FROM chunked_pages
WHERE embedded_up_to >= (SELECT id FROM embedding_models WHERE NOT is_next);
