DROP FUNCTION rank_by_vector, walk_hnsw, best_pages;
