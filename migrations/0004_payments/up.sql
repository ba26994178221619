-- The ledger: one row per authorization. Revenue is the rows whose state is 'settled'.
-- The signature is never kept, so nothing here can be spent.
CREATE TABLE payments (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    payer            text NOT NULL,   -- lower-case address, like the next two; unproven while 'presented'
    pay_to           text NOT NULL,
    asset            text NOT NULL,
    chain_id         bigint NOT NULL,
    nonce            bytea NOT NULL,
    amount           bigint NOT NULL, -- millionths of a dollar
    valid_before     timestamptz NOT NULL,
    binding          bytea NOT NULL,  -- a hash of the signed payment and the one request it may serve
    route            text NOT NULL,   -- such as 'POST /indexes/{reference}/urls'
    description      text NOT NULL DEFAULT '',
    state            text NOT NULL DEFAULT 'presented' CHECK (state IN (
                         'presented',  -- seen, and nothing is being done for it
                         'verified',   -- the facilitator vouched for it, and the work is under way
                         'identified', -- used up as a signature, never to be settled
                         'settling',   -- sent for settlement, with no outcome yet
                         'refused',    -- the facilitator sent nothing, but others could until it expires
                         'settled',    -- paid
                         'expired')),  -- the chain has passed valid_before without it
    reason           text,
    attempt          integer NOT NULL DEFAULT 1, -- fences off a process that has lost its lease
    lease_until      timestamptz,
    check_at         timestamptz NOT NULL DEFAULT now(), -- when to ask the chain about it next
    transaction_hash bytea,
    answer_status    smallint,
    answer           bytea,           -- what was bought, kept for a while so that it can be sent again
    answered_at      timestamptz,
    misuses          integer NOT NULL DEFAULT 0, -- presentations with some other request
    claimed_at       timestamptz NOT NULL DEFAULT now(),
    settled_at       timestamptz,
    UNIQUE (payer, nonce, chain_id, asset),
    CHECK ((state = 'settled') = (transaction_hash IS NOT NULL AND settled_at IS NOT NULL))
);
CREATE INDEX payments_open ON payments (payer) WHERE state IN ('verified', 'settling', 'refused');
CREATE INDEX payments_unsent ON payments (valid_before) WHERE state IN ('presented', 'verified', 'identified');
CREATE INDEX payments_settled ON payments (settled_at) WHERE state = 'settled';
CREATE INDEX payments_with_answers ON payments (settled_at) WHERE answer IS NOT NULL;

-- Marks a claimed payment verified, unless its payer already has `most` others that have caused work and
-- not paid for it. Returns null if the claim has passed to another process.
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

-- What a payment will buy of an index. Nothing of it shows or is crawled until the payment settles.
CREATE TABLE index_orders (
    payment_id   bigint PRIMARY KEY REFERENCES payments ON DELETE CASCADE,
    index_number integer REFERENCES indexes (number) ON DELETE CASCADE, -- null for a new index
    new_index    jsonb,
    urls         text[] COLLATE "C" NOT NULL,
    refresh      boolean NOT NULL,
    CHECK ((index_number IS NULL) <> (new_index IS NULL))
);
CREATE INDEX index_orders_by_index ON index_orders (index_number);

-- The orders that may still be paid for. They hold their place under the index's cap.
CREATE VIEW open_index_orders AS
SELECT o.* FROM index_orders o JOIN payments p ON p.id = o.payment_id
WHERE p.state IN ('verified', 'settling', 'refused');

-- Lets every process recognise the sign-in challenges of the others without storing them.
CREATE TABLE sign_in_secret (secret bytea NOT NULL);
INSERT INTO sign_in_secret VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

CREATE TABLE used_sign_ins (
    nonce      text PRIMARY KEY,
    expires_at timestamptz NOT NULL
);

CREATE INDEX indexes_by_owner ON indexes (owner);
