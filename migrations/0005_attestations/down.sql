DROP VIEW attestation_counts, snapshot_proofs;
DROP TABLE attestations, chain_transactions, chain_batches;
