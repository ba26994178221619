//! Searches, and what they answer.

use cucumber::{gherkin::Step, then, when};
use serde_json::{Value, json};

use super::pages::{Pages, rows};
use crate::World;

fn search(world: &mut World, body: &Value) -> Value {
    world.answer = world.api().post("/search", body).expect(200);
    world.answer.json()
}

fn paths(answer: &Value) -> Vec<String> {
    let path =
        |result: &Value| format!("/{}", result["url"].as_str().unwrap().splitn(4, '/').last().unwrap());
    answer["results"].as_array().unwrap_or_else(|| panic!("{answer}")).iter().map(path).collect()
}

#[when(regex = r#"^I search for "(.*)"$"#)]
fn search_for(world: &mut World, query: String) {
    world.answer = world.api().post("/search", &json!({ "query": query }));
}

#[then(regex = r#"^the results are "(.*)"$"#)]
fn results_are(world: &mut World, expected: String) {
    assert_eq!(paths(&world.answer.json()).join(" "), expected);
}

#[then("each query finds its page first:")]
fn each_query(world: &mut World, step: &Step) {
    for row in rows(step) {
        assert_eq!(paths(&search(world, &json!({ "query": row[0] }))).first(), Some(&row[1]), "{}", row[0]);
    }
}

#[then(regex = r#"^a pasted stack trace of (\d+) characters that mentions "(.*)" finds (\S+)$"#)]
fn stack_trace(world: &mut World, length: usize, word: String, path: String) {
    let frames =
        (0..length).map(|line| format!("  at Module{line}.runTask (/srv/lib/file_{line}.js:{line}:17)\n"));
    let trace: String = frames.take(length / 40).collect();
    let query = format!("{}\nError: {word}", &trace[..length - word.len() - "\nError: ".len()]);
    assert_eq!(paths(&search(world, &json!({ "query": query }))), [path]);
}

#[then(regex = r#"^a search for "(.*)" with these filters finds:$"#)]
fn filtered(world: &mut World, query: String, step: &Step) {
    let (site, before) = world.state::<Pages>().second.as_ref().expect("there is a second host");
    let (second, before) = (site.url(""), before.clone());
    for row in rows(step) {
        let filters = world.fill(&row[0]).replace("{second}", &second).replace("{before second}", &before);
        let answer =
            search(world, &serde_json::from_str(&format!(r#"{{"query": "{query}", {filters}}}"#)).unwrap());
        assert_eq!(
            (paths(&answer).join(" "), &answer["exhaustive"]),
            (row[1].clone(), &json!(true)),
            "{filters}"
        );
    }
}

#[then(regex = r#"^paging through "(.*)" (\d+) at a time gives the same (\d+) results as one page$"#)]
fn paging(world: &mut World, query: String, top_k: usize, total: usize) {
    let whole = search(world, &json!({ "query": query, "topK": 50 }));
    let mut paged = Vec::new();
    loop {
        let page = search(world, &json!({ "query": query, "topK": top_k, "offset": paged.len() }));
        assert_eq!((&page["total"], &page["exhaustive"]), (&json!(total), &whole["exhaustive"]));
        paged.extend(page["results"].as_array().unwrap().clone());
        if page["hasMore"] == false {
            break;
        }
    }
    assert_eq!((paged.len(), json!(paged)), (total, whole["results"].clone()));
}

#[then("the first passage is those bytes of the page's hashed markdown")]
fn passage_is_exact(world: &mut World) {
    let result = world.answer.json()["results"][0].take();
    let hash = &result["provenance"]["contentHash"];
    let contents = world.api().post("/contents", &json!({ "contentHashes": [hash] })).expect(200).json();
    let markdown = contents["results"][0]["markdown"].as_str().unwrap();
    assert_eq!(*hash, hex::encode(ring::digest::digest(&ring::digest::SHA256, markdown.as_bytes())));
    let offset = |name| result["passage"][name].as_u64().unwrap() as usize;
    assert_eq!(result["passage"]["text"], markdown[offset("start")..offset("end")]);
}

#[then(regex = r#"^the first snippet holds "(.*)"$"#)]
fn snippet_holds(world: &mut World, text: String) {
    let snippet = world.answer.json()["results"][0]["snippet"].take();
    assert!(
        snippet.as_str().is_some_and(|snippet| snippet.contains(&text) && snippet.len() < 320),
        "{snippet}"
    );
}

#[then("it prints the same JSON as that answer")]
fn same_json(world: &mut World) {
    assert_eq!(world.run.json(), world.answer.json());
}
