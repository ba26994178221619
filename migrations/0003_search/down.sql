DROP INDEX documents_withdrawn;
DROP TABLE postings, segments, chunk_vectors, chunk_terms, chunks, chunked_pages, search_build;
UPDATE memberships SET stale = true;
UPDATE documents SET embedded_at = NULL;
