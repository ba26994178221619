DROP FUNCTION rank_by_vector, walk_hnsw, pages_of, top_will_do, rank_by_bm25, marked_chunks, mark_best, rough_scores, filled,
    pages_passing;
DROP TYPE near_chunk, page_hit, page_filter;
DROP INDEX documents_withdrawn;
DROP TABLE postings, segments, chunk_vectors, chunk_terms, chunks, chunked_pages, search_build;
UPDATE memberships SET stale = true;
UPDATE documents SET embedded_at = NULL;
