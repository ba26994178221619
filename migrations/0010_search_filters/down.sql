DROP FUNCTION pages_in_scope, pages_passing, passing_by_content, passing_by_address;
DROP TYPE page_hit, page_filter;
