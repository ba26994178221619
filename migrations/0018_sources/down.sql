DROP TABLE url_outcomes, forgotten_patterns, sources;
DELETE FROM frontier WHERE index_number <> (SELECT number FROM indexes WHERE is_global);
ALTER TABLE frontier DROP index_number, ADD PRIMARY KEY (url);
CREATE INDEX frontier_queue ON frontier (host, is_markdown, place);
ALTER TABLE indexes DROP is_operators;
