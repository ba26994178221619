CREATE OR REPLACE VIEW public_documents AS
SELECT d.id, d.snapshot_id
FROM documents d
WHERE d.withdrawn_at IS NULL
  AND EXISTS (SELECT FROM memberships m JOIN indexes i ON i.number = m.index_number
              WHERE m.document_id = d.id AND i.visibility = 'listed' AND i.read_policy = 'open');

-- Earlier releases would treat private pages like any other.
UPDATE memberships SET stale = true WHERE document_id IN (SELECT id FROM documents WHERE is_private);
UPDATE documents SET withdrawn_at = now() WHERE is_private AND withdrawn_at IS NULL;
DELETE FROM indexes WHERE is_private;

DROP TRIGGER keep_private ON memberships;
DROP TRIGGER append_only ON snapshots;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON snapshots FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
DROP VIEW published_pages;
DROP TABLE publications, removals;
DROP FUNCTION refuse_private_pages, refuse_all_but_erasure, is_removed, covers, place_of;
ALTER TABLE snapshots DROP erased_at;
ALTER TABLE indexes DROP is_private;
ALTER TABLE documents DROP is_private, DROP shown_url, DROP removed_at;
