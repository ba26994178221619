-- The data item that each archived snapshot became. It is stored before it is uploaded, because signing again
-- would give another id, and so a second permanent copy.
CREATE TABLE archives (
    snapshot_id bigint PRIMARY KEY REFERENCES snapshots,
    item_id     text NOT NULL UNIQUE,
    header      bytea NOT NULL, -- the item's bytes before its data, which is the snapshot's markdown
    uploaded_at timestamptz     -- null until a bundler has taken it
);

-- What `ao archive` would upload now.
CREATE VIEW archivable_snapshots AS
SELECT p.snapshot_id AS id
FROM public_documents p
WHERE NOT EXISTS (SELECT FROM archives a WHERE a.snapshot_id = p.snapshot_id AND a.uploaded_at IS NOT NULL)
  AND NOT EXISTS (SELECT FROM attestations a WHERE a.snapshot_id = p.snapshot_id AND a.state = 'revoked');
