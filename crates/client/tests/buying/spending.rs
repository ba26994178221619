use serde_json::json;
use wuzzy_client::{Client, ClientConfig, Commission, Consent, Error, Micros, Query};

use crate::{CENT, Shop, no_results, quote, reply, search};

#[test]
fn a_paid_answer_says_what_it_cost_whatever_the_service_claims() {
    let shop = Shop::new(quote(CENT), |_| reply(200, &json!({"results": [], "payment": "free", "new": 1})));
    let saved = json!(search(&shop.client()).unwrap());
    let payment =
        json!({"price": "$0.01", "amount": "10000", "network": "base-sepolia", "transaction": null});
    assert_eq!(saved, json!({"results": [], "new": 1, "payment": payment}));
    assert_eq!((shop.site.hits("/api/search"), shop.journal_entries()), (2, 0));
}

#[test]
fn the_cap_on_a_call_is_exact() {
    let shop = Shop::new(quote(Micros(100_001)), no_results);
    assert!(matches!(search(&shop.client()), Err(Error::OverMaxPrice { .. })));
    assert_eq!((shop.signatures(), shop.journal_entries()), (0, 0));
    shop.sell(quote(Micros(100_000)), no_results);
    search(&shop.client()).unwrap();
}

#[test]
fn concurrent_calls_stop_at_the_budget() {
    let shop = Shop::new(quote(CENT), no_results);
    let client = &Client::new(ClientConfig { budget: Micros(75_000), ..shop.config() });
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        // Some calls are identical, and each of those pays for itself too.
        let call = |number: u8| scope.spawn(move || client.search(&Query::new((number % 4).to_string())));
        (0..32).map(call).collect::<Vec<_>>().into_iter().map(|call| call.join().unwrap()).collect()
    });
    let stopped = outcomes.iter().filter(|outcome| matches!(outcome, Err(Error::OverBudget { .. })));
    assert_eq!((shop.signatures(), stopped.count()), (7, 25));
    assert_eq!((client.budget().left(), shop.journal_entries()), (Micros(5_000), 0));
}

#[test]
fn a_payment_that_is_said_to_be_refused_still_counts() {
    let shop = Shop::new(quote(CENT), |_| reply(402, &quote(CENT)));
    let client = Client::new(ClientConfig { budget: CENT, ..shop.config() });
    assert!(matches!(search(&client), Err(Error::PaymentRefused { said, .. }) if said == "pay first"));
    assert!(matches!(search(&client), Err(Error::OverBudget { .. })));
    assert_eq!(shop.signatures(), 1);
}

#[test]
fn only_a_confirmed_price_passes_the_caps() {
    let shop = Shop::new(quote(Micros(20_000_000)), |_| reply(403, &json!({"error": "no"})));
    let commission = |consent| {
        let outcome = shop.client().commission(&Commission::default(), |price| {
            assert_eq!(price.amount, Micros(20_000_000));
            consent
        });
        (outcome.unwrap_err(), shop.signatures())
    };
    assert!(matches!(commission(Consent::Declined), (Error::Declined { .. }, 0)));
    assert!(matches!(commission(Consent::WithinCaps), (Error::OverMaxPrice { .. }, 0)));
    assert!(matches!(commission(Consent::Confirmed), (Error::Refused { status: 403, .. }, 1)));
}

#[test]
fn a_payment_that_cannot_be_recorded_is_not_sent() {
    let shop = Shop::new(quote(CENT), no_results);
    let journal = shop.home.path().join("file");
    std::fs::write(&journal, "").unwrap();
    assert!(matches!(
        search(&Client::new(ClientConfig { journal, ..shop.config() })),
        Err(Error::Journal { .. })
    ));
    assert_eq!(shop.signatures(), 0);
}
