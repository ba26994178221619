//! Every command and route, on a small store and a large one, as their users call them.
//! `docs/benchmarks/interfaces.md` has the method and the figures.

use std::time::Instant;

use serde_json::{Value, json};
use wuzzy_store::prelude::*;
use wuzzy_testkit::{Buyer, Call, Chain, Server, Site, Wuzzy, request};
use wuzzy_x402::Version;

use crate::{
    measure::{percentile, rounded, table},
    search::{
        self, corpus, stand_in,
        stores::{GLOBAL, Store, Workbench},
    },
};

const RUNS: usize = 7;
const SMALL_PAGES: usize = 20;
const QUERY: &str = "how do I cancel a running background job";

/// A name, and the median milliseconds.
type Timings = Vec<(String, f64)>;

pub fn run(arguments: search::Arguments) -> anyhow::Result<()> {
    let bench = Workbench::open(&arguments)?;
    let stores = [small_store(&bench)?, large_store(&bench)?];
    let (mut header, mut columns) = (vec!["Milliseconds".to_owned()], Vec::new());
    for store in &stores {
        let chunks = store.number("SELECT count(*) FROM chunks")?;
        let bytes = store.number("SELECT pg_database_size(current_database())")?;
        header.push(format!("{chunks} chunks, {} MB", bytes / 1_000_000));
        columns.push([commands(store)?, routes(store)?, paid_search(store)].concat());
    }
    let row = |((name, small), (_, large)): (&(String, f64), &(String, f64))| {
        vec![name.clone(), rounded(*small), rounded(*large)]
    };
    let rows: Vec<_> = columns[0].iter().zip(&columns[1]).map(row).collect();
    table("Median wall time", &header.iter().map(String::as_str).collect::<Vec<_>>(), &rows);
    Ok(())
}

/// Both stores are made anew, since the run changes them.
fn small_store<'a>(bench: &'a Workbench) -> anyhow::Result<Store<'a>> {
    let store = copy_of(bench, "template1")?;
    store.load(GLOBAL, &corpus::documents(bench)?[..SMALL_PAGES])?;
    store.programs().cli(&["embed"]).succeeds();
    Ok(store)
}

fn large_store<'a>(bench: &'a Workbench) -> anyhow::Result<Store<'a>> {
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
    Ok(store)
}

fn time<T>(name: &str, runs: usize, mut work: impl FnMut() -> T) -> (String, f64) {
    let once = |_| {
        let began = Instant::now();
        let outcome = work();
        let took = began.elapsed().as_secs_f64() * 1000.0;
        drop(outcome);
        took
    };
    (name.to_owned(), percentile(&(0..runs).map(once).collect::<Vec<_>>(), 50))
}

fn commands(store: &Store) -> anyhow::Result<Timings> {
    let (chain, site, mut wuzzy) = (Chain::start(), Site::start(), store.programs());
    let page = site.page("/", "A page", "One more page for the store.").url("/");
    wuzzy.use_chain(&chain).set("CRAWL_MIN_HOST_INTERVAL_MS", "0");
    std::fs::write(wuzzy.folder().join("page.html"), wuzzy_testkit::article("A page", "Its text."))?;
    let cli = |runs, line: &str| {
        let filled = line.replace("URL", &page);
        let arguments: Vec<_> =
            filled.split(' ').map(|word| if word == "QUERY" { QUERY } else { word }).collect();
        time(&format!("wuzzy-cli {line}"), runs, || wuzzy.cli(&arguments).succeeds())
    };
    let mut timings: Timings = [
        "--help",
        "canonicalize page.html --url URL",
        "migrate",
        "status",
        "search QUERY",
        "search --mode lexical QUERY",
        "crawl --all URL",
        "verify URL",
        "embed",
        "worker --once",
    ]
    .map(|line| cli(RUNS, line))
    .into();
    timings.extend(["attest --register --dry-run", "backup store.sql.gz"].map(|line| cli(1, line)));
    timings.push(time("wuzzy-cli up, until it serves", RUNS, || Server::announced_by(wuzzy.spawn(&["up"]))));
    timings.push(time("wuzzy-api, until it serves", RUNS, || wuzzy.api()));

    let api = wuzzy.api();
    let agent = |arguments: &[&str]| {
        wuzzy_testkit::run(wuzzy.command("wuzzy-agent").env("WUZZY_URL", &api.origin).args(arguments))
            .succeeds()
    };
    timings.push(time("wuzzy-agent search QUERY", RUNS, || agent(&["search", QUERY])));
    timings.push(time("wuzzy-agent read URL", RUNS, || agent(&["read", &page])));
    Ok(timings)
}

fn routes(store: &Store) -> anyhow::Result<Timings> {
    let mut wuzzy = store.programs();
    wuzzy.set("ADMIN_ENABLED", "true").set("WEB_SEARCH_ENABLED", "true").set("WEB_SEARCH_RATE_LIMIT", "1000");
    let api = wuzzy.api();
    let send = |method: &str, path: &str, body: &Value| {
        let body = (!body.is_null()).then(|| body.to_string());
        let answer = request(method, &api.url(path), &[], body.as_deref()).expect("the API answers");
        assert!(answer.status < 300, "{method} {path}: {answer:?}");
        answer
    };
    let gets = "/healthz /readyz /llms.txt /openapi.json /about /indexes /indexes/global /admin/stats /admin/indexes \
                /admin/documents /admin/documents?q=socket /admin/documents?filter=unattested /admin/documents/10 \
                /admin/activity /admin/payments /admin/series /admin/metrics";
    let get = |path| time(&format!("GET {path}"), RUNS, || send("GET", path, &Value::Null));
    let mut timings: Timings = gets.split_whitespace().map(get).collect();

    let sample = sql!("SELECT url FROM documents WHERE url LIKE 'https:%' ORDER BY md5(url) LIMIT 1000");
    let urls: Vec<String> = store.bench.runtime.block_on(async {
        anyhow::Ok(sample.returning::<Text>().load(&mut *store.db.conn().await?).await?)
    })?;
    for (path, body) in [
        ("/search", json!({ "query": QUERY })),
        ("/web-search", json!({ "query": QUERY })),
        ("/contents", json!({ "urls": urls[..1] })),
    ] {
        timings.push(time(&format!("POST {path}"), RUNS, || send("POST", path, &body)));
    }

    let joining = json!({ "urls": urls, "owner": format!("0x{:040}", 1) });
    timings.push(time("POST /indexes, joining up to 1,000 stored pages", 1, || {
        send("POST", "/indexes", &joining)
    }));
    timings.push(time("wuzzy-cli worker --once, indexing those pages", 1, || {
        wuzzy.cli(&["worker", "--once"]).succeeds()
    }));
    timings.push(delete_index_of_everything(store, &wuzzy, &api)?);
    Ok(timings)
}

fn delete_index_of_everything(store: &Store, wuzzy: &Wuzzy, api: &Server) -> anyhow::Result<(String, f64)> {
    store.execute(
        "WITH made AS (INSERT INTO indexes (slug, name, owner, visibility, read_policy)
                       SELECT 'everything', name, owner, visibility, read_policy FROM indexes WHERE is_global RETURNING number)
         INSERT INTO memberships (index_number, document_id) SELECT number, id FROM made, documents",
    )?;
    wuzzy.cli(&["embed"]).succeeds();
    let delete = || api.send("DELETE", "/indexes/everything", &[], None).expect(200);
    Ok(time("DELETE /indexes/…, holding every page", 1, delete))
}

/// The facilitator's and the chain's own time is included.
fn paid_search(store: &Store) -> Timings {
    let (chain, mut wuzzy) = (Chain::start(), store.programs());
    wuzzy.use_chain(&chain).set("X402_ENABLED", "true");
    let (api, buyer) = (wuzzy.api(), Buyer::funded(&chain, 1_000_000));
    let call = Call::new("POST", "/search", &json!({ "query": QUERY }).to_string());
    let ask = |call: &Call| call.send(&api.origin).expect("the API answers");
    let quote = ask(&call).quote(Version::V2);
    vec![
        time("POST /search, for its 402", RUNS, || ask(&call).expect(402)),
        time("POST /search, paid on the local chain", RUNS, || {
            ask(&call.with(buyer.sign(&quote))).expect(200)
        }),
    ]
}
