//! Crawl, embed, attest, search and verify with Wuzzy.

fn main() {}
