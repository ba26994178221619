DROP TABLE url_outcomes, sources;
