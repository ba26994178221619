-- A batch of 'texts' attests one root over the text trees of its snapshots.
ALTER TABLE chain_batches
    DROP CONSTRAINT chain_batches_purpose_check,
    ADD CONSTRAINT chain_batches_purpose_check CHECK (purpose IN ('pages', 'root', 'texts', 'revocation', 'schema')),
    ADD texts_uid bytea CHECK (length(texts_uid) = 32); -- that root's attestation, while the batch is confirmed

-- The hash tree over each snapshot's markdown, by which its passages are proved.
CREATE TABLE text_trees (
    snapshot_id  bigint PRIMARY KEY REFERENCES snapshots ON DELETE CASCADE,
    page_bytes   integer NOT NULL,
    seed         bytea NOT NULL CHECK (length(seed) = 32),
    root         bytea NOT NULL CHECK (length(root) = 32),
    batch_id     bigint REFERENCES chain_batches, -- the latest that took it
    merkle_proof bytea CHECK ((merkle_proof IS NULL) = (batch_id IS NULL) AND length(merkle_proof) % 32 = 0)
);

-- The markdown again, by the kibibyte, with the hashes that lead from each piece to the root. A passage is proved
-- from the two pieces that it starts and ends in, so a search opens no page.
CREATE TABLE text_segments (
    snapshot_id bigint NOT NULL REFERENCES text_trees ON DELETE CASCADE,
    number      integer NOT NULL,
    text        bytea NOT NULL,
    hashes      bytea NOT NULL,
    PRIMARY KEY (snapshot_id, number)
);

CREATE FUNCTION erase_text_tree() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM text_trees WHERE snapshot_id = OLD.id;
    RETURN NULL;
END $$;
CREATE TRIGGER erased AFTER UPDATE OF markdown ON snapshots FOR EACH ROW EXECUTE FUNCTION erase_text_tree();
