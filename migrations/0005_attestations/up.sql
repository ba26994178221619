-- One nonce of an attester's wallet, and what it is spent on.
CREATE TABLE chain_batches (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    purpose          text NOT NULL CHECK (purpose IN ('pages', 'root', 'revocation', 'schema')),
    revokes          bigint REFERENCES snapshots CHECK ((revokes IS NOT NULL) = (purpose = 'revocation')),
    chain_id         bigint NOT NULL,
    attester         bytea NOT NULL CHECK (length(attester) = 20),
    nonce            bigint NOT NULL,
    -- Dropped: it reverted, or a transaction from elsewhere took its nonce.
    state            text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'confirmed', 'dropped')),
    transaction_hash bytea, -- the one that was mined, and where
    block_number     bigint,
    block_hash       bytea,
    gas_used         bigint
);
CREATE UNIQUE INDEX one_batch_per_nonce ON chain_batches (chain_id, attester, nonce) WHERE state <> 'dropped';
CREATE INDEX chain_batches_pending ON chain_batches (id) WHERE state = 'pending';
CREATE INDEX chain_batches_by_block ON chain_batches (chain_id, block_number) WHERE state = 'confirmed';

-- Every transaction signed for a batch, stored before any node sees it. They share a nonce, so one at most is mined.
CREATE TABLE chain_transactions (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    batch_id  bigint NOT NULL REFERENCES chain_batches,
    raw       bytea NOT NULL,
    pages     integer NOT NULL, -- it covers the batch's attestations before this position
    signed_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX chain_transactions_by_batch ON chain_transactions (batch_id);

-- A snapshot without a row here is owed one. The key is what stops it being attested twice, or again once revoked.
CREATE TABLE attestations (
    snapshot_id  bigint PRIMARY KEY REFERENCES snapshots,
    batch_id     bigint NOT NULL REFERENCES chain_batches,
    position     integer NOT NULL,
    state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'confirmed', 'revoked')),
    uid          bytea CHECK ((uid IS NULL) = (state = 'pending') AND length(uid) = 32),
    merkle_proof bytea CHECK (length(merkle_proof) % 32 = 0), -- hashes end to end; null unless under a root
    UNIQUE (batch_id, position)
);

-- Each snapshot with all that its provenance block needs. `state` is 'owed', 'confirmed' or 'revoked'.
CREATE VIEW snapshot_proofs AS
SELECT s.id AS snapshot_id, s.document_id, s.protocol, s.protocol_version, s.content_hash, s.raw_hash, s.fetched_at,
       coalesce(nullif(a.state, 'pending'), 'owed') AS state, a.uid, a.merkle_proof, b.chain_id, b.attester
FROM snapshots s
LEFT JOIN attestations a ON a.snapshot_id = s.id
LEFT JOIN chain_batches b ON b.id = a.batch_id;

-- How many of each index's pages are attested as they stand now, and how many are waiting for it.
CREATE VIEW attestation_counts AS
SELECT m.index_number,
       count(*) FILTER (WHERE a.state = 'confirmed') AS attested,
       count(*) FILTER (WHERE a.uid IS NULL) AS owed
FROM memberships m
JOIN documents d ON d.id = m.document_id AND d.withdrawn_at IS NULL
LEFT JOIN attestations a ON a.snapshot_id = d.snapshot_id
GROUP BY m.index_number;
