-- A hash of the payment as it first came: authorization, signature and ticket. Only a presentation that matches it
-- counts in `misuses`, so whoever lacks the ticket changes nothing. Where it is null, every presentation counts.
ALTER TABLE payments ADD COLUMN header_hash bytea;
