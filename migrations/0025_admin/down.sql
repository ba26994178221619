DROP INDEX fetch_log_by_host;
DROP TABLE index_payments;
