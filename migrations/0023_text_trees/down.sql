DROP FUNCTION erase_text_tree CASCADE;
DROP TABLE text_segments, text_trees;
DELETE FROM chain_transactions WHERE batch_id IN (SELECT id FROM chain_batches WHERE purpose = 'texts');
DELETE FROM chain_batches WHERE purpose = 'texts';
ALTER TABLE chain_batches
    DROP texts_uid,
    DROP CONSTRAINT chain_batches_purpose_check,
    ADD CONSTRAINT chain_batches_purpose_check CHECK (purpose IN ('pages', 'root', 'revocation', 'schema'));
