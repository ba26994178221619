-- Two things that spare searches work. Neither can change a result, so rows without them are only slower.

-- The term's idf when the segment was written, which its impacts have been multiplied by.
ALTER TABLE postings ADD weight real NOT NULL DEFAULT 1;
-- How many chunks the whole index had then.
ALTER TABLE segments ADD index_chunks bigint NOT NULL DEFAULT 0;

-- A Bloom filter of every run of six bytes in the wording. It rules out most pages that lack a phrase.
ALTER TABLE chunked_pages ADD grams bytea, ALTER grams SET STORAGE MAIN;

-- The next `embed` or worker indexes every page again, and so fills both in.
UPDATE search_build SET analyser_version = NULL;

-- A store from 0.1.0 has earlier forms of the search functions. The schema is named, or the search path could
-- lead from the manual's store to the main one's.
DO $$ BEGIN EXECUTE format(
    'DROP TYPE IF EXISTS %1$I.page_filter, %1$I.page_hit, %1$I.near_chunk CASCADE;
     DROP FUNCTION IF EXISTS %1$I.filled, %1$I.rough_scores, %1$I.mark_best, %1$I.marked_chunks, %1$I.top_will_do',
    current_schema());
END $$;
