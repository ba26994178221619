//! The AO process that hands out crawl requests.
