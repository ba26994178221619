-- The index that each settled order was for. Which index a search was of is not kept.
CREATE TABLE index_payments (
    payment_id   bigint PRIMARY KEY REFERENCES payments ON DELETE CASCADE,
    index_number integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE
);
CREATE INDEX index_payments_by_index ON index_payments (index_number);

-- An earlier order is known by its time: it was carried out in the transaction that recorded its settlement.
INSERT INTO index_payments
SELECT p.id, done.number
FROM (SELECT number, owner, created_at FROM indexes
      UNION SELECT number, owner, requested_at FROM indexes JOIN paid_urls ON index_number = number) done
JOIN payments p ON p.payer = done.owner AND p.settled_at = done.created_at
ON CONFLICT DO NOTHING;

CREATE INDEX fetch_log_by_host ON fetch_log (split_part(url, '/', 3), id);
