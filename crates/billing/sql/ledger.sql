-- Marks a claimed payment verified, unless its payer already has `most` others that have caused work and
-- not paid for it. Returns null if the claim has passed to another process.
CREATE FUNCTION admit_payment(payment bigint, its_attempt integer, wallet text, its_description text, most bigint)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- Nothing depends on this step until the next one commits, which flushes both.
    SET LOCAL synchronous_commit = off;
    PERFORM pg_advisory_xact_lock(hashtext('wuzzy payer'), hashtext(wallet));
    IF most <= (SELECT count(*) FROM payments
                WHERE payer = wallet AND id <> payment AND state IN ('verified', 'settling', 'refused')
                  AND valid_before > now() AND (state <> 'verified' OR lease_until > now())) THEN
        RETURN false;
    END IF;
    UPDATE payments SET state = 'verified', is_payer_proven = true, description = its_description
    WHERE id = payment AND attempt = its_attempt AND state IN ('presented', 'verified');
    RETURN nullif(FOUND, false);
END $$;
