//! What the ledger keeps: under floods, through crashes, and from earlier releases.

use std::process::Command;

use cucumber::{given, then, when};
use wuzzy_testkit::{Buyer, Call, OutsidePostgres, repository, run, wait_until};
use wuzzy_x402::{Key, Version};

use crate::World;

fn rows(world: &mut World) -> u64 {
    world.wuzzy().db().count("payments")
}

/// Sends a payment from `payer`'s wallet, signed by `signer`, with a request that is refused before it is verified.
fn pay_for_a_bad_request(world: &mut World, payer: &str, signer: &Buyer) -> u16 {
    let quote = world.quote_for(&Call::new("POST", "/search", r#"{"query": "heron"}"#), Version::V2);
    let wallet = world.buyer(payer).key.wallet();
    let header = signer.sign_changed(&quote, |authorization| authorization.from = wallet);
    let call = Call::new("POST", "/search", r#"{"query": " "}"#).with(header);
    call.send(&world.api().origin).expect("the API answers").status
}

fn send_made_up_payment(world: &mut World) {
    assert_eq!(pay_for_a_bad_request(world, "alice", &Buyer { key: Key::random() }), 400);
}

#[then("the ledger holds no payment")]
fn no_rows(world: &mut World) {
    assert_eq!(rows(world), 0);
}

#[when(regex = r#"^made-up payments in alice's name arrive until the API logs "(.*)"$"#)]
fn flood(world: &mut World, text: String) {
    wait_until("the flood to be noticed", || {
        send_made_up_payment(world);
        world.api().process.stderr().contains(&text)
    });
}

#[then(regex = r"^(\d+) more made-up payments add no row$")]
fn flood_is_bounded(world: &mut World, count: usize) {
    let before = rows(world);
    (0..count).for_each(|_| send_made_up_payment(world));
    assert_eq!(rows(world), before);
}

#[then(regex = r"^bob's (\d+) good payments for bad requests add (\d+) rows$")]
fn one_wallet_is_bounded(world: &mut World, count: usize, added: usize) {
    let (before, bob) = (rows(world), world.buyer("bob"));
    let statuses = Vec::from_iter((0..count).map(|_| pay_for_a_bad_request(world, "bob", &bob)));
    assert_eq!(statuses, [vec![400; added], vec![429; count - added]].concat());
    assert_eq!(rows(world), before + added as u64);
}

fn crawl_page(world: &mut World, path: &str, text: &str) {
    let url = world.site().page(path, "Herons", text).url(path);
    world.wuzzy().cli(&["crawl", "--all", &url]).succeeds();
}

#[given(regex = r"^the global index has a page of (\d+) KB at (/\S+)$")]
fn long_page(world: &mut World, kilobytes: usize, path: String) {
    let paragraph =
        |number| format!("<p>Héron {number:06} says \"kraak\", and stands in the water till dusk.</p>");
    crawl_page(world, &path, &String::from_iter((0..kilobytes * 20).map(paragraph)));
}

#[then(regex = r"^the ledger keeps under (\d+) KB of an answer of over (\d+) KB$")]
fn kept_small(world: &mut World, kept: usize, sent: usize) {
    assert!(world.answer.text.len() > sent * 1000, "{} bytes were sent", world.answer.text.len());
    let stored: usize = world.in_ledger("SELECT octet_length(answer) FROM payments").parse().expect("a size");
    assert!(stored < kept * 1000, "{stored} bytes are kept");
}

#[then(regex = r"^the signed request gets the same bytes again after (/\S+) has changed$")]
fn same_bytes(world: &mut World, path: String) {
    crawl_page(world, &path, "The herons have flown.");
    assert_eq!(world.wuzzy().db().count("snapshots"), 2);
    let again = world.market().signed().send(&world.api().origin).expect("the API answers").expect(200);
    assert!(again.text == world.answer.text, "the answer differs");
}

fn postgres(world: &mut World) -> &mut OutsidePostgres {
    world.market().postgres.as_mut().expect("an earlier step starts a Postgres")
}

#[given("the ledger is on a Postgres that is slow to flush")]
fn own_postgres(world: &mut World) {
    let postgres = OutsidePostgres::create();
    // A commit that does not wait for the disk then stays in memory, where a crash loses it.
    postgres.execute("ALTER SYSTEM SET wal_writer_delay = '10s'");
    postgres.execute("SELECT pg_reload_conf()");
    world.set("DATABASE_URL", postgres.url());
    world.market().postgres = Some(postgres);
}

#[when("the ledger's Postgres crashes")]
fn crashes(world: &mut World) {
    postgres(world).crash();
}

#[when("the ledger's Postgres starts again")]
fn starts_again(world: &mut World) {
    postgres(world).start();
}

#[then("the buyer is served, or told to send the same payment again")]
fn never_told_to_pay_again(world: &mut World) {
    assert!(matches!(world.answer.status, 200 | 201 | 503), "{:?}", world.answer);
}

/// A crash cannot be aimed between a write and the read after it, so a trigger drops the write.
#[given("the ledger loses the next record of a settlement")]
fn loses_a_write(world: &mut World) {
    world.api();
    world.in_ledger(
        "CREATE SEQUENCE settlements;
         CREATE FUNCTION lose_first() RETURNS trigger LANGUAGE plpgsql AS
             'BEGIN RETURN CASE WHEN nextval(''settlements'') > 1 THEN NEW END; END';
         CREATE TRIGGER lose_first BEFORE UPDATE OF state ON payments
         FOR EACH ROW WHEN (NEW.state = 'settled') EXECUTE FUNCTION lose_first()",
    );
}

#[when("the ledger is migrated from what release 0.1.0 would have recorded")]
fn migrated(world: &mut World) {
    world.api.take();
    let script =
        |name| std::fs::read_to_string(repository("migrations/0015_payments").join(name)).expect("a script");
    world.in_ledger(&format!(
        "{}UPDATE payments SET header_hash = NULL;\n{}",
        script("down.sql"),
        script("up.sql")
    ));
}

#[given("no file can be flushed to the disk")]
fn failing_fsync(world: &mut World) {
    let source = "#include <errno.h>\nint fsync(int file) { errno = EIO; return -1; }\n";
    let folder = world.wuzzy().folder().to_owned();
    std::fs::write(folder.join("fsync.c"), source).expect("the folder is writable");
    run(Command::new("cc").args(["-shared", "-fPIC", "-o", "fsync.so", "fsync.c"]).current_dir(&folder))
        .succeeds();
    world.set("LD_PRELOAD", folder.join("fsync.so").to_string_lossy());
}
