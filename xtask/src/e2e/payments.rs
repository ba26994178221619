//! Mixed paid requests against two API processes, with facilitator faults and `kill -9`, and then an
//! audit of the buyers' own records against the ledger and the chain.
//!
//! The seed fixes what each buyer asks for and the order of faults and kills. Timing is left to chance.

mod audit;
mod shopper;

use std::{
    sync::{
        RwLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use shopper::Shopper;
use wuzzy_testkit::{Buyer, Chain, Server, Site, Wuzzy, wait_until};

use super::rough_chain::{Waits, use_rough_chain};

const SHOPPERS: usize = 12;
const FUNDS: u64 = 1_000_000_000;
const FAULTS: [&str; 7] =
    ["refuse", "error", "lose-reply", "pending", "late", "front-run", "no-payment-method"];
const FAULT_RATE: f64 = 0.25;
/// An API process is killed about once in this many requests.
const KILL_EVERY: usize = 30;
const TOPICS: [&str; 4] = ["heron", "egret", "crane", "stork"];

/// The size and seed of a run.
#[derive(clap::Args)]
pub struct Options {
    /// Paid requests to make
    #[arg(long, default_value_t = 1000)]
    requests: usize,
    /// Decides the requests, faults and kills
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(skip)]
    waits: Waits,
}

/// The API processes that are up, and how far the run has come.
struct Stage {
    origins: RwLock<[String; 2]>,
    begun: AtomicUsize,
    site: Site,
}

/// The short form, for CI.
pub fn short() -> anyhow::Result<()> {
    run(&Options { requests: 96, seed: 1, waits: Waits::Short })
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let (began, mut random) = (Instant::now(), StdRng::seed_from_u64(options.seed));
    let (chain, site, mut wuzzy) = (Chain::start(), Site::start(), Wuzzy::new());
    let node = use_rough_chain(&mut wuzzy, &chain, options.waits);
    for topic in TOPICS {
        site.page(&format!("/{topic}"), topic, &format!("All about the {topic}."));
        wuzzy.cli(&["crawl", &site.url(&format!("/{topic}"))]).succeeds();
    }
    wuzzy.cli(&["embed"]).succeeds();

    let kinds = [&FAULTS[..], &[options.waits.slow_settlement()]].concat();
    let faults: Vec<_> = (0..options.requests * 2)
        .map(|_| if random.random_bool(FAULT_RATE) { kinds.choose(&mut random).unwrap() } else { "none" })
        .collect();
    chain.settle_faults(&faults);
    let mut servers = [wuzzy.api(), wuzzy.api()];
    let origins = RwLock::new(servers.each_ref().map(|server| server.origin.clone()));
    let stage = Stage { origins, begun: AtomicUsize::new(0), site };
    let mut shoppers: Vec<_> =
        (0..SHOPPERS).map(|_| Shopper::new(Buyer::funded(&chain, FUNDS), random.random(), &stage)).collect();

    let kills = std::thread::scope(|scope| {
        let shopping: Vec<_> = (shoppers.iter_mut().enumerate())
            .map(|(place, shopper)| {
                scope.spawn(move || (place..options.requests).step_by(SHOPPERS).for_each(|_| shopper.shop()))
            })
            .collect();
        let done = || shopping.iter().all(|thread| thread.is_finished());
        kill_at_random(&wuzzy, &mut servers, &stage, &mut random, done)
    });

    // Once every authorization has expired, the chain has the last word on each.
    chain.settle_faults(&[]);
    chain.advance(3600);
    let undecided = "payments WHERE state IN ('settling', 'refused')";
    wait_until("every payment to be decided", || wuzzy.db().count(undecided) == 0);
    shoppers.iter_mut().for_each(Shopper::come_back);

    let summary = audit::check(&chain, &wuzzy, &shoppers)?;
    let Options { requests, seed, .. } = options;
    println!("payments: seed {seed}, {requests} requests, {kills} kills, {:.0?}\n{summary}", began.elapsed());
    println!("  the node was asked for logs {} times", node.calls("eth_getLogs"));
    Ok(())
}

fn kill_at_random(
    wuzzy: &Wuzzy,
    servers: &mut [Server; 2],
    stage: &Stage,
    random: &mut StdRng,
    done: impl Fn() -> bool,
) -> usize {
    let (mut kills, mut due) = (0, 0);
    loop {
        due += random.random_range(KILL_EVERY / 2..=KILL_EVERY * 3 / 2);
        while stage.begun.load(Ordering::Relaxed) < due {
            if done() {
                return kills;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let victim = random.random_range(0..2);
        servers[victim].process.kill();
        servers[victim] = wuzzy.api();
        stage.origins.write().unwrap()[victim] = servers[victim].origin.clone();
        kills += 1;
    }
}
