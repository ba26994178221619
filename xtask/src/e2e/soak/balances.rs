//! Indexes of the changing site, which are topped up and refreshed while their workers are killed.

use std::time::Duration;

use anyhow::ensure;
use serde_json::json;
use wuzzy_testkit::{Site, Wuzzy};

use super::Market;

/// Fewer than the site has, so that balances run out.
const PAGES_PER_ORDER: u64 = 8;
const ORDERS_PER_INDEX: u64 = 6;
const PAUSE: Duration = Duration::from_secs(1);

/// An index, and the pages that its buyer has paid for.
pub struct Account {
    id: String,
    bought: u64,
}

pub fn keep_sites(market: &Market, site: &Site) -> Vec<Account> {
    let mut accounts = Vec::<Account>::new();
    market.while_open(|round| {
        match accounts.last_mut().filter(|_| !round.is_multiple_of(ORDERS_PER_INDEX)) {
            Some(account) => {
                let top_up = json!({"maxPages": PAGES_PER_ORDER, "refresh": round.is_multiple_of(2)});
                market.buy(&format!("/indexes/{}/urls", account.id), top_up);
                account.bought += PAGES_PER_ORDER;
            }
            None => {
                let index =
                    market.buy("/indexes", json!({"site": site.url("/"), "maxPages": PAGES_PER_ORDER}));
                let id = index["id"].as_str().expect("an id").to_owned();
                accounts.push(Account { id, bought: PAGES_PER_ORDER });
            }
        }
        std::thread::sleep(PAUSE);
    });
    accounts
}

/// Fails if a page was credited or debited wrongly. The table itself refuses a balance below zero.
pub fn audit(wuzzy: &Wuzzy, accounts: &[Account]) -> anyhow::Result<String> {
    let db = wuzzy.db();
    for Account { id, bought } in accounts {
        let own = format!("index_number = (SELECT number FROM indexes WHERE id = '{id}')");
        let column = |name| db.execute(&format!("SELECT {name} FROM balances WHERE {own}")).parse::<u64>();
        let held = format!("SELECT document_id FROM memberships WHERE {own}");
        let debited =
            format!("SELECT document_id FROM snapshot_debits JOIN snapshots ON id = snapshot_id WHERE {own}");
        for (what, found, expected) in [
            ("pages credited", column("bought")?, *bought),
            ("snapshots debited", column("snapshots")?, db.count(&format!("({debited}) debits"))),
            ("pages that joined unpaid", db.count(&format!("({held} EXCEPT {debited}) pages")), 0),
            (
                "pages that were paid for and did not join",
                db.count(&format!("({debited} EXCEPT {held}) pages")),
                0,
            ),
        ] {
            ensure!(found == expected, "{what} in index {id}: {found}, where {expected} was expected");
        }
    }
    let debits = db.count("snapshot_debits");
    ensure!(debits > 0, "no balance was spent, so the run shows nothing of them");
    let bought: u64 = accounts.iter().map(|account| account.bought).sum();
    Ok(format!(
        "{} indexes of a site bought {bought} pages, and paid for {debits} snapshots once each",
        accounts.len()
    ))
}
