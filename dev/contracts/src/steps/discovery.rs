//! What the API says of itself, against what it does.

use cucumber::then;
use serde_json::{Value, json};
use wuzzy_x402::{Network, Version};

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

#[then("each of them quotes that price for the example in its Bazaar listing, in headers of under 4 KiB")]
fn quotes_that_price(world: &mut World) {
    for (path, published) in priced(world) {
        let path = path.replace("{reference}", "global");
        let first =
            if path == "/search" { json!({"query": "a"}) } else { json!({"urls": ["https://a.test/"]}) };
        let listed = world.api().post(&path, &first).expect(402).quote(Version::V2);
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
