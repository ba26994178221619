//! Merkle trees and the receipt checker beside the JavaScript libraries, and the commands on a small and a large store.

mod commands;
mod libraries;

use wuzzy_testkit::{Chain, Wuzzy};

#[derive(clap::Args)]
pub struct Arguments {
    /// Pages in the large store
    #[arg(long, default_value_t = 100_000)]
    pages: usize,
    /// Timed runs of each contender, after one to warm up
    #[arg(long, default_value_t = 5)]
    runs: usize,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let chain = Chain::start();
    libraries::compare(&chain, arguments.runs)?;
    commands::time(&chain, [1_000, arguments.pages]);
    Ok(())
}

fn url(page: usize) -> String {
    format!("https://docs.example.org/reference/page-{page}.html")
}

/// A store of `pages` made-up pages of 4 KB in the global index, and an attester with its schemas registered.
fn store(chain: &Chain, pages: usize) -> Wuzzy {
    let mut wuzzy = Wuzzy::new();
    wuzzy.use_chain(chain).set("EAS_CONFIRMATIONS", "0");
    wuzzy.cli(&["attest", "--register"]).succeeds();
    let url = url(0).replace('0', "%s");
    wuzzy.db().execute(&format!(
        "INSERT INTO documents (url, host, checked_at) SELECT format('{url}', n), '', now() FROM generate_series(1, {pages}) n;
         INSERT INTO snapshots (document_id, number, markdown, format, content_hash, raw_hash, protocol, protocol_version, fetched_at)
         SELECT id, 1, text, 'html', sha256(text), sha256(url::bytea), 'wuzzy/crawl-experimental', 1, now()
         FROM documents, LATERAL (SELECT repeat(md5(url), 128)::bytea AS text) page ORDER BY id;
         UPDATE documents SET snapshot_id = id;
         INSERT INTO memberships (index_number, document_id) SELECT 1, id FROM documents;
         ANALYZE"
    ));
    wuzzy
}
