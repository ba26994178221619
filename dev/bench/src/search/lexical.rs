//! The lexical arm beside the usual SQL and SQLite FTS5.

use anyhow::ensure;
use wuzzy_retrieval::{Filters, SearchConfig, arms, lexical};
use wuzzy_store::{Conn, Db, prelude::*};
use wuzzy_text::Query;

use super::peers::{Script, export_chunks, without_stop_words};
use super::race::{Contender, race};
use super::stores::{GLOBAL, Store, Workbench};

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let store = bench.documentation()?;
    let mut contenders = vec![arm(&store, GLOBAL, "Wuzzy")?];
    if !bench.arguments.quick {
        contenders.extend([fts5(&store)?, baseline(&store)?]);
    }
    let pages = store.number("SELECT count(*) FROM chunked_pages")?;
    race(bench, &format!("Top 200 of {} chunks on {pages} pages", store.chunks_in(GLOBAL)?), &mut contenders)
}

/// Wuzzy's lexical arm, filling its whole window.
pub fn arm<'a>(store: &Store<'a>, index_number: i32, name: &str) -> anyhow::Result<Contender<'a>> {
    let (bench, (mut conn, backend)) = (store.bench, connect(store, &arms::tuned(&store.db))?);
    let ask = move |query: &str| {
        let (config, query) = (SearchConfig::default(), Query::parse(query));
        let terms: Vec<_> =
            query.terms().iter().map(|term| (lexical::key(&term.text), term.weight)).collect();
        let (indexes, filters) = ([index_number], Filters::default());
        bench.runtime.block_on(lexical::weigh_and_rank(
            &mut conn,
            &indexes,
            &filters,
            &terms,
            config.candidates,
            config.bm25,
        ))?;
        Ok(())
    };
    Ok(Contender { name: name.to_owned(), processes: vec![backend], ask: Box::new(ask), is_slow: false })
}

/// A connection, and the process that serves it.
pub fn connect(store: &Store, db: &Db) -> anyhow::Result<(Conn, u32)> {
    store.bench.runtime.block_on(async {
        let mut conn = db.dedicated().await?;
        let backend: i32 =
            sql!("SELECT pg_backend_pid()").returning::<Integer>().get_result(&mut conn).await?;
        Ok((conn, backend.cast_unsigned()))
    })
}

fn baseline<'a>(store: &Store<'a>) -> anyhow::Result<Contender<'a>> {
    export_chunks(store)?;
    store.once("baseline", || store.execute(include_str!("baseline.sql")))?;
    let (bench, (mut conn, backend)) = (store.bench, connect(store, &store.db)?);
    let ask = move |query: &str| {
        let ranking = sql!("SELECT * FROM baseline.rank($index, $query)", index = GLOBAL, query);
        ensure!(
            bench.runtime.block_on(ranking.execute(&mut conn))? > 0,
            "the baseline found nothing for {query:?}"
        );
        Ok(())
    };
    Ok(Contender {
        name: "The usual SQL".to_owned(),
        processes: vec![backend],
        ask: Box::new(ask),
        is_slow: true,
    })
}

fn fts5(store: &Store) -> anyhow::Result<Contender<'static>> {
    let mut script =
        Script::start("fts5.py", &[&store.bench.work.join("fts5.sqlite"), &export_chunks(store)?]);
    let (name, processes) = (format!("SQLite {} FTS5", script.version), vec![script.process.id()]);
    let ask = move |query: &str| {
        ensure!(script.ask(&without_stop_words(query))? != "0", "FTS5 found nothing for {query:?}");
        Ok(())
    };
    Ok(Contender { name, processes, ask: Box::new(ask), is_slow: false })
}
