CREATE VIEW open_index_orders AS
SELECT o.* FROM index_orders o JOIN payments p ON p.id = o.payment_id
WHERE p.state IN ('verified', 'settling', 'refused');

-- An answer with texts cut out of it could no longer be put together, and must not be sent as it is.
DO $$
BEGIN
    IF EXISTS (SELECT FROM payments WHERE answer IS NOT NULL AND answer_excerpts IS NOT NULL AND answered_at IS NULL) THEN
        RAISE EXCEPTION 'the ledger holds answers that their buyers have yet to collect, and reverting would lose them';
    END IF;
END $$;
UPDATE payments SET answer = NULL WHERE answer_excerpts IS NOT NULL;

ALTER TABLE payments DROP is_payer_proven, DROP candidates, DROP answer_excerpts,
    ALTER header_hash DROP NOT NULL, ALTER header_hash DROP DEFAULT;
UPDATE payments SET header_hash = NULL WHERE header_hash = '';
