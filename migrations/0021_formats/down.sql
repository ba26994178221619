-- Snapshots in other formats stay, since snapshots are never deleted.
ALTER TABLE snapshots ADD CONSTRAINT snapshots_format_check CHECK (format IN ('html', 'markdown', 'text')) NOT VALID;
