ALTER TABLE chunked_pages DROP grams;
-- Without their weights, the postings mean nothing.
TRUNCATE postings, segments;
UPDATE memberships SET stale = true;
ALTER TABLE segments DROP index_chunks;
ALTER TABLE postings DROP weight;
