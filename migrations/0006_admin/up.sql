-- The log only grows, so the admin views must find its recent and its rare rows without reading it all.
CREATE INDEX fetch_log_by_time ON fetch_log (fetched_at);
CREATE INDEX fetch_log_failed ON fetch_log (id) WHERE error IS NOT NULL AND skipped_reason IS NULL;
CREATE INDEX fetch_log_skipped ON fetch_log (id) WHERE skipped_reason IS NOT NULL;
CREATE INDEX fetch_log_changed ON fetch_log (id) WHERE content_changed;
