//! What the API says of itself, against what it does.

use cucumber::then;
use serde_json::{Value, json};
use wuzzy_x402::{Micros, Network, Version};

use super::buyer::CHAIN;
use crate::World;

/// The paths of the last answer, an OpenAPI document, whose POST has a price.
fn priced(world: &World) -> Vec<(String, Value)> {
    let document = world.answer.json();
    let paths = document["paths"].as_object().expect("an OpenAPI document");
    paths
        .iter()
        .filter_map(|(path, item)| Some((path.clone(), item["post"].get("x-price")?.clone())))
        .collect()
}

#[then(regex = r#"^the routes with a price are "(.*)"$"#)]
fn routes_with_a_price(world: &mut World, expected: String) {
    let mut paths: Vec<_> = priced(world).into_iter().map(|(path, _)| path).collect();
    paths.sort();
    assert_eq!(paths.join(", "), expected);
}

#[then(
    "each priced route quotes that price for the example in its Bazaar listing, in headers of under 4 KiB"
)]
fn quotes_that_price(world: &mut World) {
    for (path, published) in priced(world) {
        let path = path.replace("{reference}", "global");
        let listed = world.api().post(&path, &json!({})).quote(Version::V2);
        let example = &listed.extension("bazaar").expect("a listing")["info"]["input"]["body"];

        let answer = world.api().post(&path, example).expect(402);
        let quote = answer.quote(Version::V2);
        let offer = quote.offer(Network::BaseSepolia).unwrap();
        assert_eq!(
            (&published["amount"], &published["payTo"]),
            (&json!(offer.price.0.to_string()), &json!(offer.pay_to))
        );
        let size: usize =
            answer.headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 4).sum();
        assert!(size < 4000, "{path}: {size} bytes");
    }
}

#[then(regex = r"^catalogs are told that (\S+) costs `(.*)`$")]
fn payment_info(world: &mut World, path: String, price: Value) {
    let expected = json!({"price": price, "protocols": [{"x402": {}}]});
    assert_eq!(world.answer.json()["paths"][path]["post"]["x-payment-info"], expected);
}

#[then(
    regex = r#"^an unpaid POST to (\S+) with no body, or with `\{\}`, is quoted (\S+) and listed as "(.*)"$"#
)]
fn probe(world: &mut World, path: String, price: Micros, listed_as: String) {
    for body in [None, Some("{}"), Some(" { }\n")] {
        let quote = world.api().send("POST", &path, &[], body).quote(Version::V2);
        assert_eq!(quote.offer(Network::BaseSepolia).unwrap().price, price);
        let listing = quote.extension("bazaar").expect("a listing");
        assert_eq!(listing["routeTemplate"].as_str().unwrap_or(&format!("/api{path}")), listed_as);
        let input = &listing["schema"]["properties"]["input"]["properties"];
        assert_eq!((&input["type"]["const"], &input["method"]["enum"]), (&json!("http"), &json!(["POST"])));
    }
}

#[then(regex = r#"^the guide says "(.*)"$"#)]
fn guide_says(world: &mut World, text: String) {
    assert_eq!(world.answer.header("content-type"), Some("text/plain; charset=utf-8"));
    assert!(world.answer.text.contains(&text), "{}", world.answer.text);
}

#[then("the guide names the payee, the asset and the attester")]
fn guide_names_addresses(world: &mut World) {
    for address in [&CHAIN.account("payTo").address, &CHAIN.usdc, &CHAIN.account("attester").address] {
        guide_says(world, address.clone());
    }
}

#[then(regex = r#"^the description does not mention "(.*)"$"#)]
fn does_not_mention(world: &mut World, text: String) {
    assert!(world.answer.status == 200 && !world.answer.text.contains(&text), "{}", world.answer.text);
}
