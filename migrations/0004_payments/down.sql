DROP INDEX indexes_by_owner;
DROP FUNCTION admit_payment;
DROP VIEW open_index_orders;
DROP TABLE used_sign_ins, sign_in_secret, index_orders, payments;
