//! Attests real pages in every mode while killing the attester, then checks each receipt with stock JavaScript
//! libraries and with our own checker, and forges each field of it.

use std::{collections::BTreeSet, fs, path::PathBuf, time::Instant};

use anyhow::{Context, ensure};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use wuzzy_eas::Schema;
use wuzzy_testkit::{Account, Chain, FaultyNode, SavedPage, Site, Wuzzy, forgeries_of, repository, tools};

/// Where an attester is killed, and whether the node gets that last call.
const MOMENTS: [(&str, bool); 6] = [
    ("eth_estimateGas", false),
    ("eth_getBalance", true),
    ("eth_sendRawTransaction", false),
    ("eth_sendRawTransaction", true),
    ("eth_getTransactionReceipt", true),
    ("eth_getBlockByNumber", true),
];
/// JavaScript asks the node once for each receipt, so it gets the forgeries of only so many.
const FORGED_FOR_JAVASCRIPT: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of real HTML pages, such as /usr/share/doc/postgresql-doc-15/html
    site: PathBuf,
    /// How many of them to attest
    #[arg(long, default_value_t = 1000)]
    pages: usize,
    /// Kill the attester at each of six moments this many times, in each mode
    #[arg(long, default_value_t = 4)]
    rounds: usize,
    /// Decides where the kills fall
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mode {
    OneByOne,
    Merkle,
    /// The default mode, on pages that are not public.
    Private,
}

/// The short form, on the manual that comes with npm.
pub fn suite() -> anyhow::Result<()> {
    let node = PathBuf::from(tools::node("chain").get_program());
    let site = node.with_file_name("../lib/node_modules/npm/docs/output");
    run(Arguments { site, pages: 60, rounds: 1, seed: 1 })
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let (chain, site, mut wuzzy) = (Chain::start(), Site::of_folder(&arguments.site), Wuzzy::new());
    let relay = FaultyNode::before(&chain);
    wuzzy.use_chain(&chain).set("BASE_RPC_URL", relay.url()).set("EAS_CONFIRMATIONS", "0");
    wuzzy.cli(&["attest", "--register"]).succeeds();
    let urls = crawl(&wuzzy, &site, &arguments)?;
    let url_bytes = urls.iter().map(String::len).sum::<usize>() / urls.len();
    println!("{} pages of {}; URLs average {url_bytes} bytes", urls.len(), arguments.site.display());

    let (mut random, api) = (StdRng::seed_from_u64(arguments.seed), wuzzy.api());
    for mode in [Mode::OneByOne, Mode::Merkle, Mode::Private] {
        // Each mode starts afresh, with a wallet whose every attestation is therefore of this mode.
        let wallet = chain.new_wallet();
        wuzzy.use_attester(&wallet);
        wuzzy.db().execute("TRUNCATE chain_batches CASCADE");
        if mode == Mode::Private {
            wuzzy.db().execute("UPDATE indexes SET visibility = 'unlisted'");
        }
        let (command, began) = (["attest", "--merkle"], Instant::now());
        let command = &command[..if mode == Mode::Merkle { 2 } else { 1 }];
        let kills = attest_with_kills(&mut wuzzy, &relay, command, arguments.rounds, &mut random);
        let took = began.elapsed();

        let results = api.contents("global", &urls);
        ensure!(results.len() == urls.len(), "{mode:?}: /contents gave {} results", results.len());
        check_exactly_once(&chain, &wallet, mode, &results).with_context(|| format!("{mode:?}"))?;
        let forgeries = check_receipts(&chain, &wallet, &results).with_context(|| format!("{mode:?}"))?;
        let gas: usize = wuzzy.db().execute("SELECT sum(gas_used) FROM chain_batches").parse()?;
        println!(
            "{mode:?}: {kills} kills, {} transaction(s), {gas} gas, {} a page, {took:.0?}; \
             each page attested once, every receipt accepted, {forgeries} forgeries refused",
            wuzzy.db().count("chain_batches"),
            gas.div_ceil(urls.len()),
        );
    }
    Ok(())
}

/// Stores exactly the wanted number of pages, and returns their URLs.
fn crawl(wuzzy: &Wuzzy, site: &Site, arguments: &Arguments) -> anyhow::Result<Vec<String>> {
    let files = SavedPage::all_in(&arguments.site, &site.url("/"))
        .with_context(|| format!("reading {}", arguments.site.display()))?;
    let is_html = |file: &SavedPage| file.path.extension().is_some_and(|extension| extension == "html");
    let mut seeds = files.into_iter().filter(is_html).map(|file| file.url);
    // Thin pages are not stored, so others make up for them.
    while let short @ 1.. = arguments.pages.saturating_sub(wuzzy.db().count("documents") as usize) {
        let seeds = Vec::from_iter(seeds.by_ref().take(short));
        ensure!(!seeds.is_empty(), "{} has too few pages; lower --pages", arguments.site.display());
        wuzzy_testkit::run(
            wuzzy.command("wuzzy-cli").args(["crawl", "--max", &short.to_string()]).args(seeds),
        );
    }
    Ok(wuzzy.db().execute("SELECT url FROM documents ORDER BY id").lines().map(str::to_owned).collect())
}

/// Runs the command again after each `kill -9`, and at last to its end. Returns the number of kills.
fn attest_with_kills(
    wuzzy: &mut Wuzzy,
    relay: &FaultyNode,
    command: &[&str],
    rounds: usize,
    random: &mut StdRng,
) -> usize {
    let mut kills = 0;
    for round in 0..rounds {
        // With a confirmation, several batches are pending at a kill. With none, the node has least time to catch up.
        wuzzy.set("EAS_CONFIRMATIONS", if round % 2 == 0 { "1" } else { "0" });
        for (method, delivered) in MOMENTS {
            // The first round walks through the life of the first batch. Later ones fall anywhere.
            let hold = relay.hold(method, if round == 0 { 1 } else { random.random_range(1..=2) }, delivered);
            let mut attester = wuzzy.spawn(command);
            if !hold.is_reached_by(&mut attester) {
                attester.finish().succeeds();
                return kills;
            }
            attester.kill();
            kills += 1;
        }
    }
    wuzzy.cli(command).succeeds();
    kills
}

/// The wallet's attestations, by the chain's logs, must be exactly those that the receipts name.
fn check_exactly_once(chain: &Chain, wallet: &Account, mode: Mode, results: &[Value]) -> anyhow::Result<()> {
    let [pages, roots] = [Schema::PAGE, Schema::ROOT].map(|schema| chain.attested_by(wallet, schema));
    // One root is that of the pages' text.
    let expected =
        if mode == Mode::OneByOne { [results.len(), 1] } else { [0, results.len().div_ceil(1 << 14) + 1] };
    ensure!(
        [pages.len(), roots.len()] == expected,
        "{} pages and {} roots are onchain",
        pages.len(),
        roots.len()
    );
    let blocks = results.iter().flat_map(|result| [&result["provenance"], &result["proof"]]);
    let named = BTreeSet::from_iter(blocks.filter_map(|block| block["attestationUid"].as_str()));
    ensure!(named == pages.iter().chain(&roots).map(String::as_str).collect(), "a UID was lost");
    Ok(())
}

/// Returns how many forgeries were refused.
fn check_receipts(chain: &Chain, wallet: &Account, results: &[Value]) -> anyhow::Result<usize> {
    let forge =
        |results: &[Value]| Vec::from_iter(results.iter().flat_map(forgeries_of).map(|(_, forged)| forged));
    let (forgeries, sample) = (forge(results), &results[..FORGED_FOR_JAVASCRIPT.min(results.len())]);
    // To someone who trusts another wallet, these receipts are a stranger's, even if they name that wallet.
    let other = chain.account("attester");
    let mut strangers = [sample, sample].concat();
    for result in &mut strangers[sample.len()..] {
        result["provenance"]["attester"] = json!(other.address);
    }

    let all = |verdicts: Vec<bool>, expected: bool| !verdicts.is_empty() && !verdicts.contains(&!expected);
    ensure!(all(chain.accepts(wallet, results), true), "the checker refuses a receipt");
    ensure!(all(chain.accepts(wallet, &forgeries), false), "the checker accepts a forgery");
    ensure!(all(chain.accepts(other, &strangers), false), "the checker accepts a stranger's attestation");
    let verdicts = example_accepts(chain, wallet, &[results, &forge(sample)].concat())?;
    ensure!(all(verdicts[..results.len()].to_vec(), true), "the JavaScript example refuses a receipt");
    ensure!(all(verdicts[results.len()..].to_vec(), false), "the JavaScript example accepts a forgery");
    ensure!(
        all(example_accepts(chain, other, &strangers)?, false),
        "the JavaScript example accepts a stranger"
    );
    Ok(forgeries.len())
}

/// The program that `docs/verifying.md` prints.
pub(super) fn example() -> anyhow::Result<String> {
    let manual = fs::read_to_string(repository("docs/verifying.md"))?;
    let program = manual.split("```js\n").nth(1).and_then(|rest| rest.split("```").next());
    Ok(program.context("docs/verifying.md has no JavaScript")?.to_owned())
}

/// For each result, the verdict of [`example`].
pub(super) fn example_accepts(
    chain: &Chain,
    trusted: &Account,
    results: &[Value],
) -> anyhow::Result<Vec<bool>> {
    script_accepts(&example()?, chain, trusted, results)
}

/// For each result, the verdict of a `check.mjs`.
pub(super) fn script_accepts(
    program: &str,
    chain: &Chain,
    trusted: &Account,
    results: &[Value],
) -> anyhow::Result<Vec<bool>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("check.mjs"), program)?;
    fs::write(folder.path().join("results.json"), json!({"results": results}).to_string())?;
    let mut node = tools::node_in(folder.path(), "chain");
    node.args(["check.mjs", "results.json", &chain.rpc_url, &trusted.address]);
    let run = wuzzy_testkit::run(&mut node);
    let is_verdict = |line: &&str| !line.starts_with(' ');
    let verdicts = Vec::from_iter(run.stdout.lines().filter(is_verdict).map(|line| line.starts_with("ok ")));
    let exits_as_it_should = (run.code == Some(0)) != verdicts.contains(&false);
    ensure!(
        verdicts.len() == results.len() && exits_as_it_should,
        "the JavaScript example failed: {}",
        run.stderr
    );
    Ok(verdicts)
}
