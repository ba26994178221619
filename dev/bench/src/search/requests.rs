//! The requests that are not keywords or questions, and changes to an index.

use std::time::Instant;

use serde_json::{Value, json};
use wuzzy_retrieval::{SearchConfig, SearchResponse, Searcher, ValidSearch};
use wuzzy_store::{indexes, prelude::*};

use super::race::{p50_and_p95, queries};
use super::stand_in;
use super::stores::{GLOBAL, Store, Workbench};
use crate::measure::{rounded, table};

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let store = stand_in::documentation(bench)?;
    let searcher = Searcher::new(store.db.clone(), SearchConfig::default(), bench.embedder.clone());
    let (index, pages) = bench.runtime.block_on(async {
        let conn = &mut *store.db.conn().await?;
        let pages = sql!("SELECT title, left(wording, 4000) FROM chunked_pages WHERE title IS NOT NULL ORDER BY md5(wording) LIMIT 500");
        anyhow::Ok(([indexes::global(conn).await?], pages.returning::<(Text, Text)>().load::<(String, String)>(conn).await?))
    })?;
    let search = |mut body: Value, mode: &str| -> anyhow::Result<SearchResponse> {
        body["mode"] = mode.into();
        let request = ValidSearch::of(&serde_json::from_value(body)?)?;
        Ok(bench.runtime.block_on(searcher.search(&index, &request))?)
    };

    let questions = queries(bench, "question")?;
    let asked = |field: &str, value: Value| {
        questions.iter().take(20).map(|query| json!({ "query": query, field: value })).collect()
    };
    let pasted = pages
        .iter()
        .filter(|(_, text)| text.len() >= 4000)
        .take(20)
        .map(|(_, text)| json!({ "query": text }));
    let kinds: [(_, Vec<_>); 8] = [
        ("A question", asked("topK", json!(10))),
        (
            "Its second page of 50",
            questions
                .iter()
                .take(20)
                .map(|query| json!({ "query": query, "topK": 50, "offset": 50 }))
                .collect(),
        ),
        ("Within 6,000 bytes", asked("maxBytes", json!(6000))),
        ("Reranked", asked("rerank", json!(true))),
        ("Leaving out a host", asked("excludeHosts", json!(["git-doc.test"]))),
        ("On one small host", asked("includeHosts", json!(["git-doc.test"]))),
        ("With a rare phrase", asked("phrases", json!(["race condition"]))),
        ("4,000 pasted characters", pasted.collect()),
    ];
    let mut rows = Vec::new();
    for (name, bodies) in kinds {
        let mut row = vec![name.to_owned()];
        for mode in ["lexical", "hybrid"] {
            search(bodies[0].clone(), mode)?;
            let time = |body: &Value| milliseconds(|| search(body.clone(), mode).map(drop));
            row.push(p50_and_p95(&bodies.iter().map(time).collect::<Result<Vec<_>, _>>()?));
        }
        rows.push(row);
    }
    table("Whole searches in process: wall ms, p50 / p95", &["Request", "Lexical", "Hybrid"], &rows);

    let mut found_first = 0;
    for (title, _) in &pages {
        let results = search(json!({ "query": title, "topK": 1 }), "lexical")?.results;
        found_first += usize::from(results.first().is_some_and(|result| result.title == *title));
    }
    println!(
        "\nSearching for a page's title put that title first for {found_first} of {} pages.",
        pages.len()
    );
    change_an_index(&store)
}

fn change_an_index(store: &Store) -> anyhow::Result<()> {
    let index_pending =
        || Ok(store.bench.runtime.block_on(store.stage().index_pending(&|_, _, _| {})).map(drop)?);
    let mut rows = Vec::new();
    for pages in [1000, store.number("SELECT count(*) FROM documents")?] {
        let joining = milliseconds(|| {
            store.execute(&format!(
                "WITH created AS (INSERT INTO indexes (number, slug, name, owner, visibility, read_policy) OVERRIDING SYSTEM VALUE
                                  SELECT 3, 'passing', name, owner, visibility, read_policy FROM indexes WHERE number = {GLOBAL}
                                  RETURNING number)
                 INSERT INTO memberships SELECT number, id FROM created, documents ORDER BY md5(url) LIMIT {pages}"
            ))?;
            index_pending()
        })?;
        let deleting = milliseconds(|| store.execute("DELETE FROM indexes WHERE slug = 'passing'"))?;
        rows.push(vec![
            pages.to_string(),
            rounded(joining),
            rounded(deleting),
            rounded(milliseconds(index_pending)?),
        ]);
    }
    table(
        "A new index of stored pages: wall ms",
        &["Pages", "Joined and searchable", "Deleted", "Swept afterwards"],
        &rows,
    );
    store.execute("VACUUM postings, segments, memberships")
}

fn milliseconds(work: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    let began = Instant::now();
    work().map(|()| began.elapsed().as_secs_f64() * 1e3)
}
