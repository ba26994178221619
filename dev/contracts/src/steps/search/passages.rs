//! The passages of a search's results.

use cucumber::{gherkin::Step, then};
use serde_json::{Value, json};

use super::pages::rows;
use super::results::{paths, search};
use crate::World;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

fn text(passage: &Value) -> &str {
    passage["text"].as_str().unwrap_or_default()
}

fn section(passage: &Value) -> String {
    list(&passage["headings"]).iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" > ")
}

#[then("every passage is those bytes of its page's hashed markdown")]
fn passages_are_exact(world: &mut World) {
    let answer = world.answer.json();
    assert!(answer["results"][0].is_object(), "{answer}");
    for result in list(&answer["results"]) {
        let hash = &result["provenance"]["contentHash"];
        let contents = world.api().post("/contents", &json!({ "contentHashes": [hash] })).expect(200).json();
        let markdown = contents["results"][0]["markdown"].as_str().unwrap();
        assert_eq!(*hash, hex::encode(ring::digest::digest(&ring::digest::SHA256, markdown.as_bytes())));
        assert_eq!(result["passage"], result["passages"][0]);
        for passage in list(&result["passages"]) {
            let offset = |name| passage[name].as_u64().unwrap() as usize;
            assert_eq!(text(passage), &markdown[offset("start")..offset("end")]);
        }
    }
}

#[then(regex = r#"^the first result is titled "(.*)", and its passage stands under "(.*)"$"#)]
fn titled(world: &mut World, title: String, headings: String) {
    let result = world.answer.json()["results"][0].take();
    assert_eq!((&result["title"], section(&result["passage"])), (&json!(title), headings));
}

#[then(regex = r#"^the first passage holds "(.*)"( and a whole code block)?$"#)]
fn first_holds(world: &mut World, words: String, code: String) {
    let passage = world.answer.json()["results"][0]["passage"].take();
    assert!(text(&passage).contains(&words), "{passage}");
    assert!(code.is_empty() || text(&passage).matches("```").count() == 2, "{passage}");
}

#[then("the first passage for each query holds:")]
fn each_first_holds(world: &mut World, step: &Step) {
    for row in rows(step) {
        let passage = search(world, &json!({ "query": row[0] }))["results"][0]["passage"].take();
        assert!(text(&passage).contains(&row[1]), "{}: {passage}", row[0]);
    }
}

#[then(regex = r"^the passages come to between (\d+) and (\d+) bytes$")]
fn budget(world: &mut World, least: usize, most: usize) {
    let answer = world.answer.json();
    let passages = list(&answer["results"]).iter().flat_map(|result| list(&result["passages"]));
    let bytes: usize = passages.map(|passage| text(passage).len()).sum();
    assert!((least..=most).contains(&bytes), "{bytes}");
}

#[then(regex = r#"^paging through "(.*)" (\d+) bytes at a time gives the pages of one search in order$"#)]
fn paging_by_budget(world: &mut World, query: String, bytes: usize) {
    let mut paged = Vec::new();
    loop {
        let page = search(world, &json!({ "query": query, "maxBytes": bytes, "offset": paged.len() }));
        assert!(page["results"][0].is_object(), "{page}");
        paged.extend(paths(&page));
        if page["hasMore"] == false {
            break;
        }
    }
    assert_eq!(paged, paths(&search(world, &json!({ "query": query, "topK": 50 }))));
}

#[then("its passages include these:")]
fn passages_include(world: &mut World, step: &Step) {
    let passages = world.answer.json()["results"][0]["passages"].take();
    for row in rows(step) {
        let is_it =
            |it: &Value| section(it) == row[0] && it["anchor"] == row[1] && text(it).contains(&row[2]);
        assert!(list(&passages).iter().any(is_it), "{row:?}: {passages}");
    }
}
