//! Steps for attesting, verifying and `/contents`, and the pages and wallets that they share.

mod attest;
mod contents;
mod faults;
mod quotations;
mod verify;

use std::sync::LazyLock;

use cucumber::{given, when};
use serde_json::{Value, json};
use wuzzy_eas::Schema;
use wuzzy_testkit::{Account, Chain, FaultyNode, HeldCall, Reply, Running};

use crate::World;

/// One chain serves a whole feature file, since starting one takes seconds. Each scenario has its own attester.
static SHARED_CHAIN: LazyLock<Chain> = LazyLock::new(Chain::start);

#[derive(Default)]
struct Proof {
    wallet: Option<Account>,
    /// Every page, in the order of their numbers.
    urls: Vec<String>,
    /// How many of the first pages only the index `private` holds.
    private: usize,
    saved: Vec<Value>,
    running: Option<Running>,
    hold: Option<HeldCall>,
    relay: Option<FaultyNode>,
    /// The chain's state before a block that is to be replaced, and the UIDs that the block gave.
    fork: Option<(Value, Vec<String>)>,
}

fn chain(world: &World) -> &Chain {
    world.chain.get().unwrap_or_else(|| &SHARED_CHAIN)
}

fn attester(world: &mut World) -> Account {
    world.state::<Proof>().wallet.clone().expect("an earlier step makes the attester")
}

fn attested(world: &mut World, schema: Schema) -> Vec<String> {
    let wallet = attester(world);
    chain(world).attested_by(&wallet, schema)
}

fn accepted(world: &mut World, results: &[Value]) -> Vec<bool> {
    let wallet = attester(world);
    chain(world).accepts(&wallet, results)
}

/// Every snapshot of every page as `/contents` gives it, the private pages first.
fn results(world: &mut World) -> Vec<Value> {
    let Proof { urls, private, .. } = world.state();
    let (urls, private) = (urls.clone(), *private);
    [world.api().contents("private", &urls[..private]), world.api().contents("global", &urls[private..])]
        .concat()
}

fn crawl(world: &mut World) {
    let urls = world.state::<Proof>().urls.clone();
    let mut crawl = world.wuzzy().command("wuzzy-cli");
    let run = wuzzy_testkit::run(crawl.args(["crawl", "--all"]).args(&urls));
    assert_eq!(world.wuzzy().db().count("documents"), urls.len() as u64, "{run:?}");
}

fn add_page(world: &mut World, path: &str, reply: Reply) {
    let url = world.site().serve(path, reply).url(path);
    world.state::<Proof>().urls.push(url);
}

#[given("a funded attester on the local chain")]
fn funded_attester(world: &mut World) {
    world.set("EAS_CONFIRMATIONS", "0");
    let chain = world.chain.get().unwrap_or_else(|| &SHARED_CHAIN);
    chain.rpc("anvil_dropAllTransactions", json!([]));
    chain.rpc("anvil_setChainId", json!([chain.chain_id]));
    chain.mine_on_demand();
    chain.rpc("evm_mine", json!([]));
    let wallet = chain.new_wallet();
    let wuzzy = world.wuzzy.get_mut().expect("a setting has just been made");
    wuzzy.use_chain(chain).use_attester(&wallet).set("EAS_CONFIRMATIONS", "0");
    world.state::<Proof>().wallet = Some(wallet);
}

#[given("the chain has no schemas")]
fn no_schemas(world: &mut World) {
    world.chain = Chain::start_with(&["--no-schemas"]).into();
    funded_attester(world);
}

#[given(regex = r"^(\d+) (crawled|attested) pages$")]
fn pages(world: &mut World, count: usize, stage: String) {
    for number in 1..=count {
        let html =
            wuzzy_testkit::article(&format!("Page {number}"), &format!("The orchard has {number} trees."));
        add_page(world, &format!("/page-{number}"), Reply::html(html));
    }
    crawl(world);
    if stage == "attested" {
        world.wuzzy().cli(&["attest"]).succeeds();
    }
}

#[given(
    regex = r"^the first (\d+) pages are held only by an (unlisted index|allowlist index|index that was then deleted)$"
)]
fn held_privately(world: &mut World, count: usize, holder: String) {
    let urls = world.state::<Proof>().urls[..count].join("','");
    let owner = chain(world).account("alice").address.to_lowercase();
    let policy = if holder == "allowlist index" { "'listed', 'allowlist'" } else { "'unlisted', 'open'" };
    world.wuzzy().db().execute(&format!(
        "INSERT INTO indexes (slug, name, owner, visibility, read_policy) VALUES ('private', '', '{owner}', {policy});
         UPDATE memberships SET index_number = (SELECT number FROM indexes WHERE slug = 'private')
         WHERE document_id IN (SELECT id FROM documents WHERE url IN ('{urls}'))"
    ));
    if holder.ends_with("deleted") {
        world.wuzzy().db().execute("DELETE FROM indexes WHERE slug = 'private'");
    }
    world.state::<Proof>().private = count;
}

#[given("the receipts are saved")]
fn save_receipts(world: &mut World) {
    world.state::<Proof>().saved = results(world);
}

#[when(regex = r"^page (\d+) is edited( and crawled again)?$")]
fn edit(world: &mut World, number: usize, crawled: String) {
    world.site().page(&format!("/page-{number}"), "Edited", "The orchard has been felled.");
    if !crawled.is_empty() {
        crawl(world);
    }
}

#[when(regex = r"^page (\d+) starts to answer (\d+)$")]
fn starts_to_answer(world: &mut World, number: usize, status: u16) {
    world.site().serve(&format!("/page-{number}"), Reply::status(status));
}

#[when("the site is crawled again for its changes")]
fn crawl_again(world: &mut World) {
    crawl(world);
}
