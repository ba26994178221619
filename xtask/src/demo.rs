//! The paid loop on a local chain, told step by step. Every step is checked, so it is a test as well.

use std::fs;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use wuzzy_eas::{Claim, Receipt};
use wuzzy_testkit::{Chain, Site, Wuzzy};

const PAGES: [(&str, &str, &str); 3] = [
    (
        "/tides",
        "Tides",
        "The moon's gravity pulls the oceans into two bulges, so most coasts see two high tides a day.",
    ),
    (
        "/bread",
        "Sourdough",
        "Wild yeast and lactic acid bacteria ferment the dough slowly and make the loaf rise.",
    ),
    (
        "/bees",
        "Honey bees",
        "A forager dances on the comb to tell the hive the direction and distance of flowers.",
    ),
];
const QUOTE: &str = "most coasts see two high tides a day";
const QUESTION: &str = "why does the sea go up and down?";

pub fn run() -> anyhow::Result<()> {
    step("Starting a local chain with EAS, the official x402 facilitator, Postgres and a small site");
    let (chain, site, mut wuzzy) = (Chain::start(), Site::start(), Wuzzy::new());
    wuzzy.use_chain(&chain).set("X402_ENABLED", "true").set("SEARCH_MODE", "hybrid");
    let urls = PAGES.map(|(path, title, text)| site.page(path, title, text).url(path));

    step("Crawling, embedding and attesting its pages");
    cli(&wuzzy, &["crawl", &urls[0], &urls[1], &urls[2]], 0)?;
    cli(&wuzzy, &["embed"], 0)?;
    cli(&wuzzy, &["attest"], 0)?;

    step(&format!("The official x402 client pays for the search {QUESTION:?}"));
    let result = paid_search(&chain, wuzzy.set("ATTESTER_PRIVATE_KEY", ""))?;
    let receipt: Receipt = serde_json::from_value(result.clone())?;
    ensure!(receipt.url == urls[0], "the best result should be the page on tides");

    step("Reading the result's UID back from EAS");
    let uid = receipt.provenance.attestation_uid.context("the result has no UID")?;
    let onchain = chain.eas().attestation(uid)?.context("the chain has no such attestation")?;
    let claim = Claim::decode(&onchain.data).context("the attestation is not of a page")?;
    println!("url          {}", claim.url);
    println!("contentHash  {}", hex::encode(claim.content_hash));
    println!("rawHash      {}", hex::encode(claim.raw_hash));
    ensure!(claim == receipt.claim(), "the chain and the result differ");
    ensure!(
        chain.accepts(chain.account("attester"), std::slice::from_ref(&result)) == [true],
        "the checker refuses the receipt"
    );
    println!("These are the result's own, and the attester is the trusted one.");

    step("Proving one quotation with the service stopped, and forging it");
    fs::write(wuzzy.folder().join("found.json"), result.to_string())?;
    let prove = ["prove", "found.json", "--quote", QUOTE];
    let file = wuzzy_testkit::run(wuzzy.command("wuzzy-agent").args(prove)).succeeds().stdout;
    println!("$ wuzzy-agent prove found.json --quote {QUOTE:?} > quotation.json\n({} bytes)", file.len());
    fs::write(wuzzy.folder().join("quotation.json"), &file)?;
    fs::write(wuzzy.folder().join("forged.json"), file.replace("two high", "six high"))?;
    show(&wuzzy, "wuzzy-agent", &["verify", "quotation.json"], 0)?;
    show(&wuzzy, "wuzzy-agent", &["verify", "forged.json"], 1)?;

    step("A second Wuzzy, with a store and a key of its own, crawls the page and agrees");
    ask_a_witness(&chain, &wuzzy, &receipt.url, 0)?;

    step("Verifying the live page, before and after it is edited");
    cli(&wuzzy, &["verify", &receipt.url], 0)?;
    site.page(PAGES[0].0, PAGES[0].1, "Tides are caused by whales, all turning round at the same time.");
    cli(&wuzzy, &["verify", &receipt.url], 1)?;

    step("A third Wuzzy attests that tale, and is caught disagreeing");
    ask_a_witness(&chain, &wuzzy, &receipt.url, 1)
}

/// Has a new Wuzzy attest the page as it is now, and verifies the buyer's quotation with it as a witness.
fn ask_a_witness(chain: &Chain, buyer: &Wuzzy, url: &str, expected: i32) -> anyhow::Result<()> {
    let (mut witness, wallet) = (Wuzzy::new(), chain.new_wallet());
    witness.use_chain(chain).use_attester(&wallet);
    cli(&witness, &["crawl", url], 0)?;
    cli(&witness, &["attest"], 0)?;
    let theirs = witness.api().contents("global", &[url.to_owned()]);
    fs::write(buyer.folder().join("theirs.json"), json!(theirs).to_string())?;
    show(
        buyer,
        "wuzzy-agent",
        &["verify", "quotation.json", "theirs.json", "--witness", &wallet.address],
        expected,
    )
}

/// Buys one search from an API that has no key, and returns the best result.
fn paid_search(chain: &Chain, wuzzy: &Wuzzy) -> anyhow::Result<Value> {
    let takings = || chain.usdc_balance(&chain.account("payTo").address);
    let (api, before, body) = (wuzzy.api(), takings(), json!({"query": QUESTION, "topK": 1}).to_string());
    let mut answer = chain.pay(2, "alice", &["POST", &api.url("/search"), &body]);
    ensure!(answer["status"] == 200, "the search failed: {answer}");
    let (result, after) = (answer["body"]["results"][0].take(), takings());
    println!(
        "{:#}",
        json!({"url": result["url"], "snippet": result["snippet"], "provenance": result["provenance"]})
    );
    println!("The payee's USDC went from {:.2} to {:.2}.", before as f64 / 1e6, after as f64 / 1e6);
    ensure!(after == before + 10_000, "the payee should have been paid one cent");
    Ok(result)
}

fn step(title: &str) {
    println!("\n== {title}");
}

fn cli(wuzzy: &Wuzzy, arguments: &[&str], expected: i32) -> anyhow::Result<()> {
    show(wuzzy, "wuzzy-cli", arguments, expected)
}

fn show(wuzzy: &Wuzzy, program: &str, arguments: &[&str], expected: i32) -> anyhow::Result<()> {
    println!("$ {program} {}", arguments.join(" "));
    // Its output goes straight to ours, so the first download of the model shows its progress.
    let status = wuzzy.command(program).args(arguments).status()?;
    ensure!(status.code() == Some(expected), "it should exit {expected}, but ended with {status}");
    println!("(exit {expected})");
    Ok(())
}
