//! `fixtures/arweave/signed.json` was signed by arbundles and arweave-js; see `dev/peers/ao/vectors.mjs`.

use serde_json::{Value, json};
use wuzzy_testkit::{Reply, Site, repository};

use super::*;
use crate::{Address, Id, Tag};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("fixtures/arweave").join(name)).unwrap()
}

fn vectors() -> Value {
    serde_json::from_str(&fixture("signed.json")).unwrap()
}

fn json_reply(value: &Value) -> Reply {
    Reply::ok("application/json", value.to_string())
}

/// A gateway that serves these items, under a content type that is not the signed one.
fn gateway_of(items: &[&Value]) -> (Site, Gateway) {
    let site = Site::start();
    for item in items {
        let data = BASE64URL.decode(item["data"].as_str().unwrap()).unwrap();
        site.serve(&format!("/raw/{}", item["id"].as_str().unwrap()), Reply::ok("text/markdown", data));
    }
    let items: Vec<Value> = items.iter().copied().cloned().collect();
    site.handle("/graphql", move |seen| {
        let query: Value = serde_json::from_slice(&seen.body).unwrap();
        let found = items.iter().find(|item| item["id"] == query["variables"]["id"]);
        json_reply(&json!({"data": {"transaction": found.map(|item| &item["reported"])}}))
    });
    let gateway = Gateway::new(site.url("").parse().unwrap());
    (site, gateway)
}

fn address(item: &Value) -> Address {
    item["id"].as_str().unwrap().parse().unwrap()
}

#[test]
fn items_of_every_scheme_are_verified_and_forgeries_are_caught() {
    for (name, item) in vectors()["items"].as_object().unwrap() {
        let found = gateway_of(&[item]).1.fetch(&address(item)).unwrap();
        assert_eq!(
            (&*found.body, &*found.content_type, found.verified),
            (&b"signed"[..], "text/html", true),
            "{name}"
        );

        for (field, forged) in
            [("/data", "Zm9yZ2Vk"), ("/reported/tags/0/value", "text/plain"), ("/id", &"A".repeat(43))]
        {
            let mut item = item.clone();
            *item.pointer_mut(field).unwrap() = json!(forged);
            let error = gateway_of(&[&item]).1.fetch(&address(&item)).unwrap_err();
            assert!(matches!(error, FetchError::Forged(_)), "{name} {field}: {error}");
        }
    }
}

#[test]
fn base_layer_transactions_are_verified_across_chunk_boundaries() {
    let (site, mut gateway) = gateway_of(&[]);
    for vector in vectors()["transactions"].as_array().unwrap() {
        let (transaction, id) = (&vector["transaction"], address(&vector["transaction"]).tx_id());
        let mut data: Vec<u8> = (0..vector["size"].as_u64().unwrap()).map(|at| (at % 251) as u8).collect();
        site.serve(&format!("/tx/{id}"), json_reply(transaction));
        site.serve(&format!("/raw/{id}"), Reply::ok("text/plain", data.clone()));
        let found = gateway.fetch(&address(transaction)).unwrap();
        assert_eq!((&*found.content_type, found.verified), ("text/html", true), "{}", vector["size"]);

        *data.last_mut().unwrap() ^= 1;
        site.serve(&format!("/raw/{id}"), Reply::ok("text/plain", data));
        assert!(matches!(gateway.fetch(&address(transaction)), Err(FetchError::Forged(_))));
    }
}

#[test]
fn a_missing_signature_is_unverified_but_a_failing_index_is_an_error() {
    let mut item = vectors()["items"]["arweave"].take();
    item["reported"]["signature"] = json!("<not-found>");
    let (site, mut gateway) = gateway_of(&[&item]);
    let found = gateway.fetch(&address(&item)).unwrap();
    assert_eq!((&*found.content_type, found.verified), ("text/markdown", false));

    site.serve("/graphql", Reply::status(503));
    assert!(matches!(gateway.fetch(&address(&item)), Err(FetchError::Http(error)) if error.is_outage()));
}

#[test]
fn names_and_paths_lead_through_a_manifest_that_is_read_once() {
    let vectors = vectors();
    let (manifest, page) = (&vectors["manifest"], &vectors["items"]["arweave"]);
    let (site, mut gateway) = gateway_of(&[manifest, page]);
    site.serve("/ar-io/resolver/docs", json_reply(&json!({"txId": manifest["id"]})));
    for wanted in [address(manifest).join("docs/index.html").unwrap(), "ar://docs/docs/".parse().unwrap()] {
        let found = gateway.fetch(&wanted).unwrap();
        assert_eq!((json!(found.id), found.verified), (page["id"].clone(), true));
    }
    assert!(gateway.fetch(&address(manifest).join("missing").unwrap()).unwrap_err().is_permanent());
    assert_eq!(site.hits(&format!("/raw/{}", address(manifest).tx_id())), 1);
    assert!(gateway.fetch(&address(page).join("a").unwrap()).unwrap_err().is_permanent());
    assert!(!gateway.fetch(&"ar://unknown".parse().unwrap()).unwrap_err().is_permanent());
}

#[test]
fn oversized_data_is_refused() {
    let (site, mut gateway) = gateway_of(&[]);
    let id = Id::from_bytes(&[1; 32]);
    site.serve(&format!("/raw/{id}"), Reply::html(vec![b' '; (16 << 20) + 1]));
    assert!(gateway.fetch(&id.as_str().parse().unwrap()).unwrap_err().is_permanent());
}

#[test]
fn our_items_verify_as_the_makers_do() {
    let wallet = Wallet::from_jwk(&fixture("unfunded-wallet.json")).unwrap();
    let (target, tags) = (Id::from_bytes(&[7; 32]), [Tag::new("Content-Type", "text/html")]);
    let item = Item::sign(&wallet, Some(&target), &tags, b"ours").unwrap();
    let encoded = |range: std::ops::Range<usize>| BASE64URL.encode(&item.as_bytes()[range]);
    let reported = json!({"signature": encoded(2..514), "owner": {"key": encoded(514..1026)}, "recipient": encoded(1027..1059), "anchor": "", "tags": tags});
    assert_eq!(reported["owner"], vectors()["manifest"]["reported"]["owner"]);
    assert!(item::Reported::deserialize(reported).unwrap().proves(&item.id(), b"ours"));
    assert_eq!(Item::from_header(item.header(), b"ours").unwrap().as_bytes(), item.as_bytes());

    assert!(matches!(Item::sign(&wallet, None, &[Tag::new("Empty", "")], b""), Err(ItemError::Tag(_))));
    let long = Tag::new("Long", "x".repeat(3_000));
    assert!(matches!(Item::sign(&wallet, None, &[long.clone(), long], b""), Err(ItemError::Tags)));
}

#[test]
fn a_receipt_is_any_success_that_names_the_item() {
    let wallet = Wallet::from_jwk(&fixture("unfunded-wallet.json")).unwrap();
    let (item, site) = (Item::sign(&wallet, None, &[], b"ours").unwrap(), Site::start());
    let again = format!("{} is here already", item.id());
    for (answer, taken) in [
        (json_reply(&json!({"id": item.id()})), true),
        (Reply::status(202).body(again.clone()), true),
        (Reply::status(400).body(again), false),
        (json_reply(&json!({"id": Id::from_bytes(&[1; 32])})), false),
        (Reply::html("<p>Welcome</p>"), false),
    ] {
        site.serve("/tx", answer);
        assert_eq!(Endpoint::new(site.url("").parse().unwrap()).post_item("/tx", &item).is_ok(), taken);
    }
}

#[test]
fn keyfiles_are_read_as_saved_and_never_quoted() {
    let jwk: Value = serde_json::from_str(&fixture("unfunded-wallet.json")).unwrap();
    assert!(Wallet::from_jwk(&format!("\u{feff}{jwk:#}\r\n")).is_ok());
    for (field, value) in
        [("d", json!(null)), ("e", json!("Aw")), ("dp", jwk["dq"].clone()), ("p", json!("secret!"))]
    {
        let mut broken = jwk.clone();
        broken[field] = value;
        assert!(
            !Wallet::from_jwk(&broken.to_string()).unwrap_err().to_string().contains("secret"),
            "{field}"
        );
    }
}
