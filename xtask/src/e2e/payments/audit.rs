//! Three sets of books that must agree: the buyers', the ledger, and the chain.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, ensure};
use wuzzy_testkit::{Answer, Chain, Wuzzy};
use wuzzy_x402::{Micros, Receipt, Version};

use super::{
    FUNDS,
    shopper::{Purchase, Shopper, Troubles},
};

/// Fails at the first disagreement, and otherwise sums the run up.
pub fn check(chain: &Chain, wuzzy: &Wuzzy, shoppers: &[Shopper]) -> anyhow::Result<String> {
    let (db, mut receipts) = (wuzzy.db(), BTreeSet::new());
    for shopper in shoppers {
        let delivered: u64 = shopper.delivered.iter().map(|(purchase, _)| purchase.price).sum();
        let spent = FUNDS - chain.usdc_balance(&shopper.buyer.address());
        ensure!(
            spent == delivered,
            "a buyer spent {} and was delivered {}",
            Micros(spent),
            Micros(delivered)
        );
        for (purchase, answer) in &shopper.delivered {
            let again = shopper.send_until_answered(&purchase.call);
            ensure!(again.text == answer.text, "a purchase resumed as {again:?}, not as {answer:?}");
            ensure!(transaction(&again)? == transaction(answer)?, "a purchase has two receipts");
            ensure!(receipts.insert(transaction(answer)?), "two purchases share a receipt");
        }
    }

    let settled = "FROM payments WHERE state = 'settled'";
    let takings = Micros(chain.usdc_balance(&chain.account("payTo").address));
    let ledger = Micros(db.execute(&format!("SELECT sum(amount) {settled}")).parse()?);
    ensure!(takings == ledger, "the payee holds {takings} and the ledger says {ledger}");
    let recorded = db.execute(&format!("SELECT '0x' || encode(transaction_hash, 'hex') {settled}"));
    let recorded: BTreeSet<_> = recorded.lines().map(str::to_owned).collect();
    ensure!(
        recorded == receipts,
        "{} payments settled and {} were delivered",
        recorded.len(),
        receipts.len()
    );

    let delivered = || shoppers.iter().flat_map(|shopper| &shopper.delivered);
    let indexes = delivered().filter(|(_, answer)| answer.status == 201).count() as u64;
    let urls = delivered().map(|(purchase, _)| purchase.goods.urls as u64).sum();
    let stored = (db.count("indexes WHERE paid"), db.count("paid_urls"));
    ensure!(
        stored == (indexes, urls),
        "{indexes} indexes and {urls} URLs were bought; the store has {stored:?}"
    );

    let pages = check_balances(wuzzy, delivered())?;

    let total = |count: fn(&Troubles) -> usize| shoppers.iter().map(|s| count(&s.troubles)).sum::<usize>();
    ensure!(total(|t| t.resent) > 0, "no fault reached a buyer, so the run shows nothing");
    Ok(format!(
        "  the payee holds {takings}, as the ledger and the buyers say\n  \
         {} settled and delivered, among them {indexes} indexes; {urls} URLs; {pages} pages of balance; {} forbidden; {} lapsed unpaid\n  \
         {} resent, {} signed again, {} sent twice at once, {} left until the end",
        receipts.len(),
        total(|t| t.forbidden),
        db.count("payments WHERE state = 'expired'"),
        total(|t| t.resent),
        total(|t| t.signed_again),
        total(|t| t.sent_twice),
        total(|t| t.walked_away),
    ))
}

/// Each index must have been credited exactly what its owner was delivered. Returns the pages of all.
fn check_balances<'a>(
    wuzzy: &Wuzzy,
    delivered: impl Iterator<Item = &'a (Purchase, Answer)>,
) -> anyhow::Result<usize> {
    let mut bought = BTreeMap::<String, usize>::new();
    for (purchase, answer) in delivered.filter(|(purchase, _)| purchase.goods.balance > 0) {
        let id = answer.json()["id"].as_str().context("an order's answer names no index")?.to_owned();
        *bought.entry(id).or_default() += purchase.goods.balance;
    }
    ensure!(!bought.is_empty(), "no balance was bought, so the run shows nothing of them");
    let credited = wuzzy.db().execute(
        "SELECT id || ' ' || bought FROM balances JOIN indexes ON number = index_number ORDER BY id",
    );
    let expected: Vec<_> = bought.iter().map(|(id, pages)| format!("{id} {pages}")).collect();
    ensure!(
        credited.lines().eq(&expected),
        "buyers bought {expected:?}, and the store credited {credited:?}"
    );
    Ok(bought.values().sum())
}

fn transaction(answer: &Answer) -> anyhow::Result<String> {
    let header = Version::ALL.iter().find_map(|version| answer.header(version.receipt_header()));
    Ok(format!("{:#x}", Receipt::decode(header.context("goods came without a receipt")?)?.transaction))
}
