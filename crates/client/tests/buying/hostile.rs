use serde_json::json;
use wuzzy_canonicalize::content_hash;
use wuzzy_client::{Error, Network, QuoteError, Wanted};
use wuzzy_eas::Provenance;
use wuzzy_testkit::{Reply, Site};

use crate::{CENT, Shop, no_results, quote, reply, search};

#[test]
fn no_other_asset_network_or_scheme_is_signed_for() {
    for (field, value) in [
        ("asset", json!(Network::Base.usdc())),
        ("network", json!("base")),
        ("scheme", json!("upto")),
        ("maxAmountRequired", json!("-1")),
        ("maxAmountRequired", json!("18446744073709551617")),
    ] {
        let mut terms = quote(CENT);
        terms["accepts"][0][field] = value;
        let shop = Shop::new(terms, no_results);
        assert!(matches!(search(&shop.client()), Err(Error::Quote(QuoteError::NoOffer(_)))), "{field}");
        assert_eq!(shop.signatures(), 0);
    }
}

#[test]
fn no_redirect_is_followed_with_or_without_a_payment() {
    let elsewhere = Site::start();
    for status in [301, 302, 303, 307, 308] {
        let redirect = Reply::status(status).header("location", &elsewhere.url("/search"));
        let shop = Shop::new(quote(CENT), {
            let redirect = redirect.clone();
            move |_| redirect.clone()
        });
        assert!(matches!(search(&shop.client()), Err(Error::Redirected { .. })), "{status}");
        shop.site.otherwise(move |_| redirect.clone());
        assert!(matches!(shop.client().status("docs"), Err(Error::Redirected { .. })), "{status}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_free_route_is_never_paid() {
    let shop = Shop::new(quote(CENT), no_results);
    let client = shop.client();
    assert!(matches!(client.delete("docs", false), Err(Error::Quote(QuoteError::NoSignIn))));
    assert!(
        client.status("docs").is_err() && client.indexes(0).is_err() && client.allow("docs", &[]).is_err()
    );
    assert_eq!(shop.signatures(), 0);
}

#[test]
fn a_page_must_have_its_own_hash_and_the_one_that_was_asked_for() {
    let hash = content_hash("genuine\n");
    let provenance = Provenance::unattested("p".into(), 1, hash.0, [0; 32], chrono::Utc::now());
    let read = |markdown: &str, wanted: Wanted| {
        let body =
            json!({"results": [{"url": "https://a.test/", "markdown": markdown, "provenance": provenance}]});
        Shop::new(quote(CENT), move |_| reply(200, &body)).client().read(&wanted, None)
    };
    assert_eq!(read("genuine\n", Wanted::Snapshot(hash)).unwrap().value.markdown, "genuine\n");
    assert!(matches!(
        read("forged\n", Wanted::Url("https://a.test/".parse().unwrap())),
        Err(Error::WrongPage)
    ));
    assert!(matches!(read("genuine\n", Wanted::Snapshot(content_hash("other"))), Err(Error::WrongPage)));
}

#[test]
fn a_service_cannot_flood_an_error() {
    let flood = "é".repeat(100_000);
    for (status, body) in
        [(400, json!({"error": flood})), (200, json!({"results": flood})), (200, json!([flood]))]
    {
        let error = search(&Shop::new(quote(CENT), move |_| reply(status, &body)).client()).unwrap_err();
        assert!(error.to_string().chars().count() < 400, "{status}");
    }
}

#[test]
fn a_reference_cannot_name_another_route() {
    let shop = Shop::new(quote(CENT), no_results);
    for reference in ["", "..", " . ", "a/../../search"] {
        assert!(
            matches!(shop.client().delete(reference, false), Err(Error::NotAReference(_))),
            "{reference:?}"
        );
    }
    shop.client().status("a?b#c").unwrap_err();
    let paths: Vec<_> = shop.site.requests().into_iter().map(|seen| seen.path).collect();
    assert_eq!(paths, ["/api/indexes/a%3Fb%23c"]);
}
