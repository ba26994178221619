//! Calls that pay with their first request.

use std::{collections::BTreeSet, net::TcpStream};

use serde_json::json;
use wuzzy_client::{Client, ClientConfig, Commission, Consent, Error, Key, Micros, Network, QuoteError};
use wuzzy_testkit::{Reply, Seen, wait_until};
use wuzzy_x402::{PAYMENT_REQUIRED, Payment, Receipt, Terms};

use crate::{CENT, Shop, no_results, payment, quote, reply, search, terms};

fn decoded(seen: &Seen) -> Option<Payment> {
    payment(seen).map(|header| Payment::decode(header).unwrap())
}

fn settled(seen: &Seen) -> Reply {
    let receipt = Receipt::header(&decoded(seen).unwrap(), Default::default());
    no_results(seen).header(receipt.name, &receipt.value)
}

fn asking(terms: &Terms) -> Reply {
    Reply::status(402).header(PAYMENT_REQUIRED, &terms.challenge("pay").header)
}

impl Shop {
    /// One that has sold a search for a cent to a client with this budget.
    fn with_customer(budget: Micros) -> (Self, Client) {
        let shop = Shop::new(quote(CENT), no_results);
        shop.sell_on(terms(CENT), settled);
        let client = Client::new(ClientConfig { budget, patience: Default::default(), ..shop.config() });
        search(&client).unwrap();
        (shop, client)
    }

    /// Quotes as Wuzzy does, also for a payment that does not meet the terms.
    fn sell_on(&self, terms: Terms, paid: impl Fn(&Seen) -> Reply + Send + Sync + 'static) {
        self.site.otherwise(move |seen| match decoded(seen) {
            Some(payment) if terms.check(&payment, chrono::Utc::now()).is_ok() => paid(seen),
            _ => asking(&terms),
        });
    }

    /// The cents that each request has come with.
    fn offered(&self) -> Vec<u64> {
        let cents = |seen| decoded(seen).map_or(0, |payment| payment.authorization.value / CENT.0);
        self.site.requests().iter().map(cents).collect()
    }

    /// How many of the payments that it holds could all be settled.
    fn nonces(&self) -> usize {
        let requests = self.site.requests();
        BTreeSet::from_iter(requests.iter().filter_map(decoded).map(|payment| payment.authorization.nonce))
            .len()
    }
}

fn cents(count: u64) -> Micros {
    Micros(count * CENT.0)
}

#[test]
fn later_calls_skip_the_402_each_with_a_ticket_of_its_own() {
    let (shop, client) = Shop::with_customer(cents(10));
    (0..2).for_each(|_| assert_eq!(search(&client).unwrap().paid.unwrap().amount, CENT));
    let tickets = BTreeSet::from_iter(shop.site.requests().iter().filter_map(|seen| decoded(seen)?.ticket));
    assert_eq!((shop.offered(), shop.nonces(), tickets.len()), (vec![0, 1, 1, 1], 3, 3));
    assert_eq!((client.budget().left(), shop.journal_entries()), (cents(7), 0));
}

#[test]
fn orders_and_other_sellers_are_always_asked_first() {
    let (shop, client) = Shop::with_customer(cents(10));
    for _ in 0..2 {
        // The scripted answer is no index.
        client.commission(&Commission::default(), |_| Consent::WithinCaps).unwrap_err();
    }
    assert_eq!(shop.offered(), [0, 1, 0, 1, 0, 1]);

    let shop = Shop::new(quote(CENT), settled);
    let client = shop.client();
    (0..2).for_each(|_| drop(search(&client).unwrap()));
    assert_eq!(shop.offered(), [0, 1, 0, 1]);
}

#[test]
fn new_terms_are_paid_under_the_same_nonce_and_only_the_dearer_counts() {
    let moved = Terms { pay_to: Key::random().wallet(), ..terms(CENT) };
    for (new, counted) in [(terms(cents(3)), cents(3)), (terms(Micros(5_000)), CENT), (moved, CENT)] {
        let ((shop, client), price) = (Shop::with_customer(cents(10)), new.price);
        shop.sell_on(new, settled);
        assert_eq!(search(&client).unwrap().paid.unwrap().amount, price);
        assert_eq!((shop.nonces(), client.budget().left().0), (2, cents(9).0 - counted.0));
        search(&client).unwrap();
        assert_eq!((shop.offered().len(), shop.journal_entries()), (5, 0));
    }
}

#[test]
fn new_terms_must_pass_the_caps_and_be_on_our_network() {
    let refusal = |new| {
        let (shop, client) = Shop::with_customer(cents(5));
        shop.sell_on(new, settled);
        let error = search(&client).unwrap_err();
        search(&client).unwrap_err();
        assert_eq!((shop.offered(), shop.journal_entries()), (vec![0, 1, 1, 0], 0));
        error
    };
    assert!(matches!(refusal(terms(cents(11))), Error::OverMaxPrice { .. }));
    assert!(matches!(refusal(terms(cents(5))), Error::OverBudget { .. }));
    let mainnet = Terms { network: Network::Base, ..terms(CENT) };
    assert!(matches!(refusal(mainnet), Error::Quote(QuoteError::NoOffer(_))));
}

#[test]
fn a_seller_who_keeps_changing_its_terms_gets_one_correction() {
    let (shop, client) = Shop::with_customer(cents(10));
    shop.site.otherwise(|_| asking(&Terms { pay_to: Key::random().wallet(), ..terms(CENT) }));
    assert!(matches!(search(&client), Err(Error::PaymentRefused { .. })));
    assert_eq!((shop.offered(), shop.nonces(), client.budget().left()), (vec![0, 1, 1, 1], 2, cents(8)));
}

#[test]
fn after_any_failure_the_next_call_asks_first() {
    for failure in [asking(&terms(CENT)), reply(400, &json!({"error": "no"}))] {
        let (shop, client) = Shop::with_customer(cents(10));
        shop.site.otherwise(move |_| failure.clone());
        search(&client).unwrap_err();
        shop.sell_on(terms(CENT), settled);
        search(&client).unwrap();
        assert_eq!(shop.offered(), [0, 1, 1, 0, 1]);
    }
}

#[test]
fn a_service_that_has_become_free_gets_one_payment_at_most() {
    for (budget, offered) in [(cents(10), [0, 1, 1, 0]), (CENT, [0, 1, 0, 0])] {
        let (shop, client) = Shop::with_customer(budget);
        shop.site.otherwise(no_results);
        search(&client).unwrap();
        assert!(search(&client).unwrap().paid.is_none());
        assert_eq!(shop.offered(), offered);
    }
}

#[test]
fn a_payment_in_doubt_is_resent_even_by_a_client_that_knows_the_terms() {
    let (shop, client) = Shop::with_customer(cents(10));
    shop.sell_on(terms(CENT), |_| Reply::status(503));
    assert!(matches!(search(&shop.impatient()), Err(Error::InDoubt { .. })));
    shop.sell_on(terms(CENT), settled);
    search(&client).unwrap();
    assert_eq!((shop.signatures(), shop.journal_entries(), client.budget().left()), (2, 0, cents(9)));
}

#[test]
fn a_service_that_is_down_leaves_nothing_in_doubt() {
    let shop = Shop::new(quote(CENT), no_results);
    shop.sell_on(terms(CENT), |seen| settled(seen).header("connection", "close"));
    let client = shop.client();
    search(&client).unwrap();
    let Shop { site, home, .. } = shop;
    let address = site.url("").replace("http://", "");
    drop(site);
    wait_until("the seller to stop", || TcpStream::connect(&address).is_err());
    assert!(matches!(search(&client), Err(Error::Unreachable { .. })));
    assert_eq!((client.budget().left(), std::fs::read_dir(home.path()).unwrap().count()), (cents(99), 0));
}
