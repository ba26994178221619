ALTER TABLE payments
    -- The facilitator has vouched for the payer, so the row counts against that wallet.
    ADD is_payer_proven boolean NOT NULL DEFAULT false,
    -- Transactions that may have settled a payment in doubt, newest first. Their receipts are read before any log.
    ADD candidates bytea[] NOT NULL DEFAULT '{}',
    -- The texts that were cut out of `answer` because snapshots hold them: where each goes, and its snapshot's bytes.
    ADD answer_excerpts jsonb;

-- Release 0.1.0 kept no hash of the header, so on its rows guesses at the request cannot be counted. An answer that
-- has been sent once needs its payer's sign-in from now on. One that still waits for its buyer stays open.
UPDATE payments
SET header_hash = '', misuses = CASE WHEN answered_at IS NULL THEN 0 WHEN answer IS NULL THEN misuses ELSE 3 END
WHERE header_hash IS NULL;
ALTER TABLE payments ALTER header_hash SET NOT NULL, ALTER header_hash SET DEFAULT '';

-- These were refused for lasting too long, and are no longer recorded at all.
DELETE FROM payments WHERE state = 'presented' AND valid_before > greatest(claimed_at, now()) + interval '70 min';

-- Billing alone reads `payments`, and says which orders may still be paid for.
DROP VIEW open_index_orders;
