DROP VIEW public_documents;
DROP TABLE paid_urls, memberships, indexes, fetch_log, snapshots, documents;
DROP FUNCTION refuse_rewrite;
