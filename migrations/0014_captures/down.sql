UPDATE paid_urls SET will_retry = false WHERE state = 'stored' AND will_retry;
ALTER TABLE frontier RENAME stem_key TO twin_key;
ALTER INDEX frontier_stems RENAME TO frontier_twins;
ALTER INDEX paid_urls_queue_by_url RENAME TO paid_urls_owed_by_url;
DROP INDEX paid_urls_queue;
CREATE INDEX paid_urls_owed ON paid_urls (host, due_at) WHERE state = 'pending' OR will_retry;
DROP TABLE robots_checks, captures;
ALTER TABLE documents
    DROP canonical_url, DROP capture_hash, DROP extraction, DROP is_forbidden, DROP held_key, DROP held_since;
-- Snapshots of plain text stay, since snapshots are never deleted.
ALTER TABLE snapshots
    DROP anchor_offsets,
    DROP anchor_names,
    DROP CONSTRAINT snapshots_format_check,
    ADD CONSTRAINT snapshots_format_check CHECK (format IN ('html', 'markdown')) NOT VALID;
