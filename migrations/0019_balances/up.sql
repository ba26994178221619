-- The pages that an index's owner has paid for in advance. An index that was ordered by `urls` alone has no row.
CREATE TABLE balances (
    index_number integer PRIMARY KEY REFERENCES indexes (number) ON DELETE CASCADE,
    bought       integer NOT NULL,           -- by settled payments
    snapshots    integer NOT NULL DEFAULT 0, -- spent on snapshots that joined the index
    checks       integer NOT NULL DEFAULT 0, -- spent on rounds of checks
    remaining    integer NOT NULL GENERATED ALWAYS AS (bought - snapshots - checks) STORED CHECK (remaining >= 0)
);
