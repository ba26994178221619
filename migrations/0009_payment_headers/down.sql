ALTER TABLE payments DROP COLUMN header_hash;
