DROP INDEX fetch_log_by_time, fetch_log_failed, fetch_log_skipped, fetch_log_changed;
