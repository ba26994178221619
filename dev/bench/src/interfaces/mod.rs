//! Every command and route, on a small store and a large one, as their users call them.
//! `docs/benchmarks/interfaces.md` has the method and the figures.

mod commands;
mod routes;
mod session;
mod stores;

use self::session::Session;
use crate::{
    measure::{rounded, table},
    search::{
        self,
        stores::{Store, Workbench},
    },
};

#[derive(clap::Args)]
// A group is named after its type, as the flattened one is.
#[group(skip)]
pub struct Arguments {
    /// Leave out the large store
    #[arg(long)]
    small: bool,
    #[command(flatten)]
    search: search::Arguments,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let bench = Workbench::open(&arguments.search)?;
    let mut stores = vec![stores::small(&bench)?];
    if !arguments.small {
        stores.push(stores::large(&bench)?);
    }
    let (mut header, mut columns) = (vec!["Milliseconds".to_owned()], Vec::new());
    let mut failed = Vec::new();
    for store in &stores {
        let chunks = store.number("SELECT count(*) FROM chunks")?;
        let bytes = store.number("SELECT pg_database_size(current_database())")?;
        header.push(format!("{chunks} chunks, {} MB", bytes / 1_000_000));
        let Session { timings, failures, .. } = time_all(store)?;
        for (name, given) in failures.take() {
            failed.push(format!("With {chunks} chunks, {name}: {given:.600}"));
        }
        columns.push(timings.take());
    }
    let row = |(line, (name, _)): (usize, &(String, f64))| {
        [name.clone()].into_iter().chain(columns.iter().map(|column| rounded(column[line].1))).collect()
    };
    let rows: Vec<_> = columns[0].iter().enumerate().map(row).collect();
    table("Median wall time", &header.iter().map(String::as_str).collect::<Vec<_>>(), &rows);
    anyhow::ensure!(failed.is_empty(), "these rows did not give what they should:\n{}", failed.join("\n"));
    Ok(())
}

/// Later rows use what earlier ones have stored.
fn time_all<'a>(store: &'a Store<'a>) -> anyhow::Result<Session<'a>> {
    let session = Session::start(store)?;
    commands::crawling(&session);
    commands::operating(&session);
    routes::pages(&session);

    let api = session.wuzzy.api();
    routes::views(&session, &api);
    routes::searches(&session, &api)?;
    routes::reading(&session, &api)?;
    routes::orders(&session, &api)?;
    commands::buying(&session, &api)?;
    routes::tools(&session, &api);
    routes::paid_search(&session);
    routes::delete_index_of_everything(&session, &api)?;
    commands::removing(&session);
    Ok(session)
}
