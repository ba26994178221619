DROP FUNCTION record_joins, record_departures, record_page_change CASCADE;
DROP TABLE index_history;
