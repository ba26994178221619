DROP FUNCTION top_will_do, rank_by_bm25, marked_chunks, mark_best, slots_of, rough_scores, filled, idf;
