//! Two API processes and three workers on one database, under searches, commissions, top-ups and re-crawls of
//! changing pages, while processes are killed. One of each kind is spared, to show its memory.

mod balances;

use std::{
    sync::{
        Arc, RwLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::ensure;
use serde_json::{Value, json};
use wuzzy_eas::Schema;
use wuzzy_testkit::{Buyer, Call, Chain, Reply, Running, Site, Wuzzy, article, wait_for, wait_until};
use wuzzy_x402::Version;

use super::rough_chain::{Waits, use_rough_chain};

const SEARCHERS: usize = 3;
const CHANGING_PAGES: u64 = 20;
const FUNDS: u64 = 100_000_000_000;
const PAUSE: Duration = Duration::from_millis(300);
/// One settlement in this many is slow or unclear.
const FAULT_EVERY: usize = 20;
const KILL_EVERY: Duration = Duration::from_secs(5);
/// Pools and caches fill in the first half of a run. After that memory may grow by this share.
const MEMORY_GROWTH: f64 = 0.15;
/// A shorter run is all warm-up.
const LONG_ENOUGH_FOR_MEMORY: u64 = 300;

#[derive(clap::Args)]
pub struct Options {
    /// How long to keep up the load
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    #[arg(skip)]
    waits: Waits,
}

/// The short form, for CI.
pub fn short() -> anyhow::Result<()> {
    run(&Options { seconds: 25, waits: Waits::Short })
}

/// What the buyers share.
struct Market {
    buyer: Buyer,
    origins: RwLock<[String; 2]>,
    purchases: AtomicU64,
    closes: Instant,
}

pub fn run(&Options { seconds, waits }: &Options) -> anyhow::Result<()> {
    let (chain, site, mut wuzzy) = (Chain::start(), changing_site(), Wuzzy::new());
    let _node = use_rough_chain(&mut wuzzy, &chain, waits);
    // Each ends in a payment, so that every purchase succeeds.
    let faults = [waits.slow_settlement(), "lose-reply", "pending", "error"];
    let faults = faults.map(|fault| [vec!["none"; FAULT_EVERY - 1], vec![fault]].concat()).concat();
    chain.settle_faults(&faults.repeat(seconds as usize));
    wuzzy.set("SEARCH_MODE", "hybrid").set("ATTEST_SWEEP_INTERVAL_MS", "5000");
    wuzzy.cli(&["attest", "--register"]).succeeds();
    let mut apis = [wuzzy.api(), wuzzy.api()];
    let mut workers = [(); 3].map(|()| wuzzy.spawn(&["worker", "--attest"]));
    let length = Duration::from_secs(seconds);
    let market = Market {
        buyer: Buyer::funded(&chain, FUNDS),
        origins: RwLock::new(apis.each_ref().map(|api| api.origin.clone())),
        purchases: AtomicU64::new(0),
        closes: Instant::now() + length,
    };

    let (mut kills, mut halfway) = (0, None);
    let spared =
        |apis: &[wuzzy_testkit::Server], workers: &[Running]| [&apis[0].process, &workers[0]].map(megabytes);
    let (commissioned, sites) = std::thread::scope(|scope| {
        for _ in 0..SEARCHERS {
            scope.spawn(|| {
                market.while_open(|round| {
                    drop(market.buy("/search", json!({"query": format!("edition {round}")})))
                })
            });
        }
        scope
            .spawn(|| market.while_open(|_| drop(wuzzy.cli(&["crawl", "--all", &site.url("/")]).succeeds())));
        let commissioning = scope.spawn(|| market.while_open(|round| commission(&market, &site, round)));
        let keeping = scope.spawn(|| balances::keep_sites(&market, &site));
        while Instant::now() < market.closes {
            std::thread::sleep(KILL_EVERY);
            kills += 1;
            match kills % 3 {
                0 => {
                    apis[1].process.kill();
                    apis[1] = wuzzy.api();
                    market.origins.write().unwrap()[1] = apis[1].origin.clone();
                }
                worker => workers[worker] = wuzzy.spawn(&["worker", "--attest"]),
            }
            if Instant::now() + length / 2 >= market.closes {
                halfway.get_or_insert_with(|| spared(&apis, &workers));
            }
        }
        (commissioning.join().expect("commissioning went well"), keeping.join().expect("top-ups went well"))
    });
    wait_until("all queued work to be done", || {
        let status = wuzzy.cli(&["status", "--json"]).succeeds().json();
        status["owed"].as_object().expect("counts").values().all(|count| count == 0)
            && wuzzy.db().count("sources WHERE due_at <= now()") == 0
    });

    let summary = audit(&chain, &wuzzy, &market, commissioned)?;
    println!("soak: {seconds} s, {kills} kills, no 500; {summary}");
    println!("soak: {}", balances::audit(&wuzzy, &sites)?);
    for ((name, before), after) in
        ["API", "worker"].iter().zip(halfway.unwrap_or_default()).zip(spared(&apis, &workers))
    {
        println!("soak: the spared {name} held {before:.0} MB halfway and {after:.0} MB at the end");
        ensure!(
            seconds < LONG_ENOUGH_FOR_MEMORY || after <= before * (1.0 + MEMORY_GROWTH),
            "its memory grew"
        );
    }
    Ok(())
}

/// The front page links to pages that change now and then. Any other path is a page that stays.
fn changing_site() -> Site {
    let (site, requests) = (Site::start(), Arc::new(AtomicU64::new(0)));
    let links: String = (0..CHANGING_PAGES).map(|page| format!("<a href=/news/{page}>news</a> ")).collect();
    site.page("/", "News", &links)
        .serve("/robots.txt", Reply::status(404))
        .serve("/llms.txt", Reply::status(404))
        .serve("/sitemap.xml", Reply::status(404));
    site.otherwise(move |seen| {
        let edition = match seen.path.starts_with("/news/") {
            true => requests.fetch_add(1, Relaxed) / (CHANGING_PAGES * 30),
            false => 0,
        };
        Reply::html(article(&seen.path, &format!("This is edition {edition} of {}.", seen.path)))
    });
    site
}

/// Each index wants a page of its own, and one that the index before or after it wants too.
fn commission(market: &Market, site: &Site, round: u64) {
    let urls = [format!("/own/{round}"), format!("/shared/{}", round / 2)].map(|path| site.url(&path));
    let visibility = if round.is_multiple_of(2) { "listed" } else { "unlisted" };
    market.buy("/indexes", json!({ "urls": urls, "visibility": visibility }));
}

impl Market {
    /// Repeats `round` until closing time, and returns how often.
    fn while_open(&self, round: impl FnMut(u64)) -> u64 {
        let rounds = (0..).take_while(|_| Instant::now() < self.closes);
        rounds.map(round).map(|()| std::thread::sleep(PAUSE)).count() as u64
    }

    fn buy(&self, path: &str, body: Value) -> Value {
        let answer_to = |call: &Call| {
            wait_for("an answer", || {
                let origin = self.origins.read().unwrap()[rand::random_range(0..2)].clone();
                call.send(&origin).ok().filter(|answer| answer.status != 503)
            })
        };
        let call = Call::new("POST", path, &body.to_string());
        let answer = answer_to(&call.with(self.buyer.sign(&answer_to(&call).quote(Version::V2))));
        assert!(matches!(answer.status, 200 | 201), "{answer:?}");
        self.purchases.fetch_add(1, Relaxed);
        answer.json()
    }
}

/// Fails if any work was lost or done twice.
fn audit(chain: &Chain, wuzzy: &Wuzzy, market: &Market, commissioned: u64) -> anyhow::Result<String> {
    let (db, purchases) = (wuzzy.db(), market.purchases.load(Relaxed));
    let onchain = |schema| chain.attested_by(chain.account("attester"), schema).len() as u64;
    let in_batches = |purpose| {
        format!("attestations a JOIN chain_batches b ON b.id = a.batch_id WHERE purpose = '{purpose}'")
    };
    let takings = db.execute("SELECT sum(amount) FROM payments WHERE state = 'settled'").parse()?;
    let repeats = "snapshots a JOIN snapshots b ON (b.document_id, b.number, b.content_hash) = (a.document_id, a.number + 1, a.content_hash)";
    for (what, found, expected) in [
        ("settled payments", db.count("payments WHERE state = 'settled'"), purchases),
        ("the payee's balance", chain.usdc_balance(&chain.account("payTo").address), takings),
        (
            "indexes",
            db.count("indexes WHERE paid AND number NOT IN (SELECT index_number FROM balances)"),
            commissioned,
        ),
        ("stored paid URLs", db.count("paid_urls WHERE state = 'stored'"), commissioned * 2),
        (
            "recorded fetches of paid URLs",
            db.count("fetch_log WHERE url ~ '/(own|shared)/'"),
            commissioned + commissioned.div_ceil(2),
        ),
        ("snapshots that repeat the one before", db.count(repeats), 0),
        (
            "indexed chunks",
            db.execute("SELECT sum(live_chunks) FROM segments").parse()?,
            db.count("memberships JOIN chunks USING (document_id)"),
        ),
        ("pages attested onchain", onchain(Schema::PAGE), db.count(&in_batches("pages"))),
        (
            "roots attested onchain",
            onchain(Schema::ROOT),
            db.count("chain_batches WHERE purpose IN ('root', 'texts') AND state = 'confirmed'"),
        ),
    ] {
        ensure!(found == expected, "{what}: {found}, where {expected} was expected");
    }
    let (fetches, snapshots) = (db.count("fetch_log"), db.count("snapshots"));
    Ok(format!(
        "{purchases} purchases, {commissioned} indexes, {fetches} fetches, {snapshots} snapshots attested once each"
    ))
}

fn megabytes(process: &Running) -> f64 {
    let mut ps = std::process::Command::new("ps");
    let kilobytes =
        wuzzy_testkit::run(ps.args(["-o", "rss=", "-p", &process.id().to_string()])).succeeds().stdout;
    kilobytes.trim().parse::<f64>().expect("a size") / 1024.0
}
