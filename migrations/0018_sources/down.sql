DROP TABLE url_outcomes, sources;
ALTER TABLE indexes DROP is_operators;
