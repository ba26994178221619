-- The canonicalizer names the formats, so a new one needs no migration.
ALTER TABLE snapshots DROP CONSTRAINT snapshots_format_check;
