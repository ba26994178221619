DROP TABLE kept_robots, host_clocks, url_leases, frontier;
DROP SEQUENCE frontier_places;
ALTER TABLE paid_urls DROP host, DROP will_retry, DROP next_hop;
