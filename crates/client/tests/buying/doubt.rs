use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::Duration,
};

use serde_json::json;
use wuzzy_client::{Client, ClientConfig, Commission, Consent, Error, Micros, Query, Wanted};
use wuzzy_testkit::{Reply, Seen, wait_until};

use crate::{CENT, Shop, no_results, payment, quote, reply, search};

fn unavailable(_: &Seen) -> Reply {
    reply(503, &json!({"error": "not confirmed yet"})).header("retry-after", "0")
}

#[test]
fn transient_failures_get_the_same_payment_and_body_again() {
    let tries = AtomicUsize::new(0);
    let shop = Shop::new(quote(CENT), move |seen| match [503, 502, 429].get(tries.fetch_add(1, SeqCst)) {
        Some(&status) => Reply::status(status),
        None => no_results(seen),
    });
    let client = shop.client();
    assert_eq!(search(&client).unwrap().paid.unwrap().amount, CENT);
    let requests = shop.site.requests();
    assert!(requests.iter().all(|seen| seen.body == requests[0].body));
    assert_eq!((requests.len(), shop.signatures(), client.budget().left()), (5, 1, Micros(990_000)));
}

#[test]
fn a_slow_first_answer_does_not_use_up_the_time_for_resending() {
    let (tries, patience) = (AtomicUsize::new(0), Duration::from_secs(1));
    let shop = Shop::new(quote(CENT), move |seen| {
        if tries.fetch_add(1, SeqCst) > 0 {
            return no_results(seen);
        }
        std::thread::sleep(patience);
        unavailable(seen)
    });
    search(&Client::new(ClientConfig { patience, ..shop.config() })).unwrap();
    assert_eq!(shop.signatures(), 1);
}

#[test]
fn a_402_after_a_503_gets_no_second_signature() {
    let tries = AtomicUsize::new(0);
    let shop = Shop::new(quote(CENT), move |seen| match tries.fetch_add(1, SeqCst) {
        0 => unavailable(seen),
        _ => reply(402, &quote(CENT)),
    });
    assert!(matches!(search(&shop.client()), Err(Error::PaymentRefused { .. })));
    assert_eq!(shop.signatures(), 1);
}

#[test]
fn a_later_client_resumes_a_payment_in_doubt_even_at_a_new_price() {
    let shop = Shop::new(quote(CENT), unavailable);
    assert!(matches!(search(&shop.impatient()), Err(Error::InDoubt { .. })));
    shop.sell(quote(Micros(20_000)), no_results);
    shop.client().search(&Query::new("another call")).unwrap();
    assert_eq!(search(&shop.client()).unwrap().paid.unwrap().amount, CENT);
    assert_eq!((shop.signatures(), shop.journal_entries()), (2, 0));
}

#[test]
fn a_retry_during_the_doubt_shares_the_payment() {
    let shop = Shop::new(quote(CENT), unavailable);
    let (client, impatient) = (shop.client(), shop.impatient());
    std::thread::scope(|scope| {
        let first = scope.spawn(|| search(&client));
        wait_until("the payment", || shop.signatures() == 1);
        assert!(matches!(search(&impatient), Err(Error::InDoubt { .. })));
        shop.sell(quote(CENT), no_results);
        first.join().unwrap().unwrap();
    });
    assert_eq!((shop.signatures(), shop.journal_entries()), (1, 0));
}

#[test]
fn a_refused_payment_is_replaced_only_once_it_has_lapsed() {
    for (life_seconds, signatures) in [(600, 1), (0, 2)] {
        let mut terms = quote(CENT);
        terms["accepts"][0]["maxTimeoutSeconds"] = life_seconds.into();
        let shop = Shop::new(terms, unavailable);
        search(&shop.impatient()).unwrap_err();
        let (signed_at, first) = (chrono::Utc::now().timestamp(), shop.site.requests().pop().unwrap());
        wait_until("the next second", || chrono::Utc::now().timestamp() > signed_at);
        shop.sell(quote(CENT), move |seen| match payment(seen) == payment(&first) {
            true => reply(402, &quote(CENT)),
            false => no_results(seen),
        });
        assert_eq!(search(&shop.client()).is_ok(), signatures == 2);
        assert_eq!(shop.signatures(), signatures);
    }
}

/// A payment in doubt is found again by its request's bytes, also by a later release.
#[test]
fn requests_keep_the_bytes_that_their_payments_were_saved_under() {
    let shop = Shop::new(quote(CENT), no_results);
    let (client, url): (_, url::Url) = (shop.client(), "https://docs.test/a".parse().unwrap());
    let last_body =
        || String::from_utf8_lossy(shop.site.requests().last().unwrap().body.as_ref()).into_owned();

    let _ = client.search(&Query { index: Some("birds".into()), top_k: Some(3), ..Query::new("terns") });
    assert_eq!(last_body(), r#"{"query":"terns","index":"birds","topK":3}"#);
    let _ = client.read(&Wanted::Url(url.clone()), Some("birds"));
    assert_eq!(last_body(), r#"{"urls":["https://docs.test/a"],"snapshots":1,"index":"birds"}"#);
    let _ = client.read(&Wanted::Url(url.clone()), None);
    assert_eq!(last_body(), r#"{"urls":["https://docs.test/a"],"snapshots":1,"includeOwn":true}"#);
    let _ =
        client.commission(&Commission { urls: vec![url], ..Commission::default() }, |_| Consent::WithinCaps);
    let start = r#"{"urls":["https://docs.test/a"],"name":"docs.test","visibility":"listed","readPolicy":"open","allowlist":[],"owner":"#;
    assert!(last_body().starts_with(start), "{}", last_body());
}

#[test]
fn a_read_that_release_0_2_0_left_in_doubt_is_not_paid_again() {
    const BODY: &str = r#"{"urls":["https://docs.test/a"],"snapshots":1}"#;
    let (shop, wanted) =
        (Shop::new(quote(CENT), unavailable), Wanted::Url("https://docs.test/a".parse().unwrap()));
    let (client, config) = (shop.impatient(), shop.config());
    assert!(matches!(client.read(&wanted, None), Err(Error::InDoubt { .. })));
    // The entry gets the name that that release gave it.
    let entry = std::fs::read_dir(&config.journal).unwrap().next().unwrap().unwrap().path();
    let call = format!(
        "{} {} POST {}\n{BODY}",
        client.wallet().unwrap(),
        config.network,
        shop.site.url("/api/contents")
    );
    std::fs::rename(&entry, entry.with_file_name(hex::encode(ethers_core::utils::keccak256(call)))).unwrap();

    shop.sell(quote(CENT), no_results);
    assert!(matches!(client.read(&wanted, None), Err(Error::WrongPage)), "the shop has no page to give");
    assert_eq!(String::from_utf8_lossy(shop.site.requests().last().unwrap().body.as_ref()), BODY);
    assert_eq!((shop.signatures(), shop.journal_entries()), (1, 0));
}
