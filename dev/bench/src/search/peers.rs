//! What the peers share: Wuzzy's chunks as their input, and queries without stop words.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;
use wuzzy_store::prelude::*;
use wuzzy_testkit::{Running, repository, tools};
use wuzzy_text::{Analyser, plain};

use super::corpus::write_lines;
use super::stores::Store;

/// Copies the chunks, as plain text under their title and headings, to the table `peer_chunks` and to a file.
pub fn export_chunks(store: &Store) -> anyhow::Result<PathBuf> {
    let path = store.bench.work.join("chunks.jsonl");
    store.once("chunks for peers", || {
        store.execute("DROP TABLE IF EXISTS peer_chunks; CREATE TABLE peer_chunks (document_id bigint, text text)")?;
        store.bench.runtime.block_on(async {
            let conn = &mut *store.db.conn().await?;
            let chunks: Vec<(i64, String, String)> = sql!(
                "SELECT document_id, concat_ws(' ', title, array_to_string(array_remove(headings, title), ' ')),
                        convert_from(markdown, 'UTF8')
                 FROM chunks JOIN chunked_pages USING (document_id) ORDER BY document_id, ordinal",
            )
            .returning::<(BigInt, Text, Text)>()
            .load(conn)
            .await?;
            let (documents, texts): (Vec<_>, Vec<_>) =
                chunks.iter().map(|(document, context, markdown)| (*document, format!("{context} {}", plain(markdown)))).unzip();
            sql!("INSERT INTO peer_chunks SELECT * FROM unnest($documents, $texts)", documents, texts = &texts).execute(conn).await?;
            let lines: Vec<_> = texts.iter().enumerate().map(|(id, text)| json!({ "id": id, "text": text })).collect();
            write_lines(&path, &lines)
        })
    })?;
    Ok(path)
}

/// Neither FTS5 nor Meilisearch drops stop words by itself, and both are slower with them.
pub fn without_stop_words(query: &str) -> String {
    let mut analyser = Analyser::default();
    query.split_whitespace().filter(|word| analyser.terms(word, |_| {}) > 0).collect::<Vec<_>>().join(" ")
}

/// A script of `dev/peers/search`, which answers each line with a line.
pub struct Script {
    pub process: Running,
    /// Its first line.
    pub version: String,
}

impl Script {
    pub fn start(name: &str, arguments: &[&Path]) -> Self {
        let bin = tools::python("search", &["numpy", "onnxruntime", "tokenizers"]);
        let script = repository("dev/peers/search").join(name);
        let process = Running::start(tools::command(&bin, "python").arg(script).args(arguments));
        Self { version: process.line(), process }
    }

    pub fn ask(&mut self, line: &str) -> anyhow::Result<String> {
        self.process.stdin().write_all(format!("{line}\n").as_bytes())?;
        Ok(self.process.line())
    }
}
