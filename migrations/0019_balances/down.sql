ALTER TABLE index_orders DROP sites;
DROP TABLE snapshot_debits, balances;
