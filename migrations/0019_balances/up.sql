-- The pages that an index's owner has paid for in advance. An index that was ordered by `urls` alone has no row.
CREATE TABLE balances (
    index_number integer PRIMARY KEY REFERENCES indexes (number) ON DELETE CASCADE,
    bought       integer NOT NULL,           -- by settled payments
    snapshots    integer NOT NULL DEFAULT 0, -- spent on snapshots that joined the index
    checks       integer NOT NULL DEFAULT 0, -- spent on rounds of checks
    remaining    integer NOT NULL GENERATED ALWAYS AS (bought - snapshots - checks) STORED CHECK (remaining >= 0)
);

-- The snapshots that a balance has paid for, so that none is paid for twice.
CREATE TABLE snapshot_debits (
    index_number integer NOT NULL REFERENCES balances ON DELETE CASCADE,
    snapshot_id  bigint NOT NULL REFERENCES snapshots,
    PRIMARY KEY (index_number, snapshot_id)
);

-- What an order does to the index's balance and sites.
ALTER TABLE index_orders ADD sites jsonb;
