//! The rows of `wuzzy-cli` and `wuzzy-agent`.

use std::fs;

use serde_json::json;
use wuzzy_testkit::Server;

use super::session::{QUERY, RUNS, Session};

pub fn crawling(session: &Session) {
    session.cli(RUNS, "--help", "Usage");
    session.cli(RUNS, "canonicalize page.html --url URL", "Its text.");
    session.cli(RUNS, "migrate", "");
    session.cli(RUNS, "crawl --all URL", "failed 0");
    session.cli(1, "crawl PDF", "created 1 ");
    session.cli(1, "crawl OPENAPI", "created 1 ");
    session.cli(1, "crawl FOLDER, of 20 files", "created 20 ");
    session.cli(RUNS, "crawl FOLDER, unchanged", "unchanged 20 ");
    session.cli(1, "publish FOLDER", "20 page");
    session.cli(RUNS, "publish", "notes");
    session.cli(1, "embed, those pages", "Indexed");
    session.cli(RUNS, "embed", "Indexed 0 ");
    session.cli(RUNS, "worker --once", "failed 0");
}

pub fn operating(session: &Session) {
    session.cli(RUNS, "status", "Stored");
    session.cli(RUNS, "status URL", "URL");
    session.cli(RUNS, "sources", "notes");
    session.cli(RUNS, "search QUERY", "URL");
    session.cli(RUNS, "search --mode lexical QUERY", "URL");
    session.cli(RUNS, "verify URL", "MATCH");
    session.cli(1, "attest --register --dry-run", "");
    session.cli(1, "backup store.sql.gz", "store.sql.gz");
    session.cli(RUNS, "site sites", "sites");
    session.time("wuzzy-api, until it serves", RUNS, || session.wuzzy.api());
}

/// Attests the store on the way, since only attested text can be proved.
pub fn buying(session: &Session, api: &Server) -> anyhow::Result<()> {
    session.agent(api, "search QUERY", "URL");
    session.agent(api, "read URL", "PHRASE");
    session.agent(api, "sites", "LARGEST_HOST");
    session.agent(api, "changes --since 1h", "Added");

    session.cli(1, "attest --register --merkle, every page", "");
    session.post(api, "/search", "attested", &json!({ "query": QUERY }), r#""proof":{"#);
    let found = session.agent(api, "search QUERY --json, attested", "URL");
    fs::write(session.wuzzy.folder().join("found.json"), found.stdout)?;
    session.agent(api, "verify found.json", "HOLDS");
    session.agent(api, "prove found.json --quote PHRASE", "PHRASE");
    Ok(())
}

pub fn removing(session: &Session) {
    session.cli(1, "publish --undo FOLDER", "private again");
    session.cli(1, "sources forget PDF", "Forgot");
    session.cli(1, "remove URL", "1 page");
    session.cli(RUNS, "remove", "/2.0/jobs");
    session.cli(1, "remove --undo URL", "1 page");
    session.cli(1, "remove --erase --yes URL", "1 page");
    session.cli(1, "remove LARGEST_HOST", "Removed");
}
