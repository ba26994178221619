DROP VIEW manual_pages;
DROP TABLE sql_functions, choices;

-- As migration 0004 left it.
CREATE FUNCTION admit_payment(payment bigint, turn integer, wallet text, what text, most bigint)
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
    UPDATE payments SET state = 'verified', description = what
    WHERE id = payment AND attempt = turn AND state IN ('presented', 'verified');
    RETURN nullif(FOUND, false);
END $$;
