ALTER TABLE documents ADD embedded_at timestamptz;
UPDATE documents d SET embedded_at = e.embedded_at
FROM embedded_pages e WHERE e.document_id = d.id AND e.snapshot_id = d.snapshot_id;
CREATE INDEX documents_unembedded ON documents (id) WHERE embedded_at IS NULL AND withdrawn_at IS NULL;

ALTER TABLE search_build ADD model text, ADD width integer;
UPDATE search_build SET (model, width) = (SELECT name, width FROM embedding_models WHERE NOT is_next);
DELETE FROM chunk_vectors v USING recut_vectors r WHERE (r.document_id, r.digest) = (v.document_id, v.digest);

DO $$ BEGIN EXECUTE format(
    'DROP VIEW %1$I.embedded_pages;
     DROP INDEX %1$I.chunk_vectors_by_digest;
     DROP TABLE %1$I.recut_vectors, %1$I.next_chunk_vectors, %1$I.embedding_models',
    current_schema());
END $$;
ALTER TABLE chunked_pages DROP embedded_up_to, DROP embedded_at, DROP refused_by;
