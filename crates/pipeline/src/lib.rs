//! Indexes, and the crawl, embed, attest and verify stages.
