//! Copies of the two stores, made anew for each run, since the run changes them.

use crate::search::{
    corpus, stand_in,
    stores::{GLOBAL, Store, Workbench},
};

const SMALL_CHUNKS: usize = 400;

pub fn small<'a>(bench: &'a Workbench) -> anyhow::Result<Store<'a>> {
    let store = bench.store("first_pages")?;
    store.once("embedded", || {
        store.load(GLOBAL, &corpus::first(bench, SMALL_CHUNKS)?)?;
        store.programs().cli(&["embed"]).succeeds();
        Ok(())
    })?;
    copy_of(bench, "first_pages")
}

pub fn large<'a>(bench: &'a Workbench) -> anyhow::Result<Store<'a>> {
    stand_in::documentation(bench)?;
    copy_of(bench, "documentation")
}

fn copy_of<'a>(bench: &'a Workbench, source: &str) -> anyhow::Result<Store<'a>> {
    let (admin, name) = (bench.store("benchmark_admin")?, format!("scratch_{source}"));
    admin.execute(&format!("DROP DATABASE IF EXISTS {name} WITH (FORCE)"))?;
    admin.execute(&format!(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{source}'"
    ))?;
    admin.execute(&format!("CREATE DATABASE {name} TEMPLATE {source} STRATEGY FILE_COPY"))?;
    let store = bench.store(&name)?;
    // The search benchmark numbers its indexes by hand.
    store.execute("ALTER TABLE indexes ALTER number RESTART WITH 100")?;
    // A page that was checked over an hour ago joins an index only after a request to its site.
    store.execute("UPDATE documents SET checked_at = now()")?;
    store.execute("VACUUM ANALYZE documents")?;
    Ok(store)
}
