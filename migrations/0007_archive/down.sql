DROP VIEW archivable_snapshots;
DROP TABLE archives;
