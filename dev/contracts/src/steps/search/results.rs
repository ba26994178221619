//! Searches, and what they answer.

use cucumber::{gherkin::Step, then, when};
use serde_json::{Value, json};

use super::pages::{Pages, rows};
use crate::World;

pub fn search(world: &mut World, body: &Value) -> Value {
    world.answer = world.api().post("/search", body).expect(200);
    world.answer.json()
}

pub fn paths(answer: &Value) -> Vec<String> {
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

#[then(regex = r"^the first result is (/\S*)$")]
fn first_result(world: &mut World, path: String) {
    assert_eq!(world.answer.json()["results"][0]["url"], world.site().url(&path));
}

#[then(regex = r"^the first result ranks (\w+) by words and (\w+) by meaning$")]
fn ranks(world: &mut World, lexical: String, vector: String) {
    let [lexical, vector] =
        [lexical, vector].map(|rank| (rank != "nowhere").then(|| rank.parse::<u32>().unwrap()));
    assert_eq!(world.answer.json()["results"][0]["ranks"], json!({ "lexical": lexical, "vector": vector }));
}

#[then(regex = r"^its score is (\d+)/(\d+)$")]
fn score(world: &mut World, dividend: f64, divisor: f64) {
    let score = world.answer.json()["results"][0]["score"].as_f64().unwrap();
    assert!((score - dividend / divisor).abs() < 1e-12, "{score}");
}

#[then(regex = r"^(?:the answer|result (\d+)) is (weak|not weak)$")]
fn weak(world: &mut World, place: String, verdict: String) {
    let answer = world.answer.json();
    let judged = place.parse().map_or(&answer, |place: usize| &answer["results"][place - 1]);
    assert_eq!(judged["weak"], verdict == "weak", "{answer}");
}

#[then(regex = r"^(\d+) pages? match(?:es)? in all$")]
fn pages_match(world: &mut World, total: u64) {
    let answer = world.answer.json();
    assert_eq!((&answer["total"], &answer["exhaustive"]), (&json!(total), &json!(true)));
}

#[then(regex = r"^(every matching page|more pages match than) can be paged through$")]
fn exhaustive(world: &mut World, which: String) {
    assert_eq!(world.answer.json()["exhaustive"], which.starts_with("every"));
}

#[then(regex = r"^the page size is (\d+), and no more results follow$")]
fn last_page(world: &mut World, top_k: u64) {
    let answer = world.answer.json();
    assert_eq!((&answer["topK"], &answer["hasMore"]), (&json!(top_k), &json!(false)));
}

#[then(regex = r#"^the query was (?:corrected to "(.*)"|not corrected)$"#)]
fn corrected(world: &mut World, text: String) {
    assert_eq!(world.answer.status, 200);
    assert_eq!(world.answer.json()["correctedQuery"], json!(Some(text).filter(|text| !text.is_empty())));
}

#[then(regex = r#"^the results come from the indexes "(.*)"$"#)]
fn from_indexes(world: &mut World, expected: String) {
    let answer = world.answer.json();
    let slugs = answer["results"].as_array().unwrap().iter().map(|result| result["index"].as_str().unwrap());
    assert_eq!(slugs.collect::<Vec<_>>().join(" "), expected);
}

#[then("these searches show only one version, and this page first:")]
fn one_version(world: &mut World, step: &Step) {
    for row in rows(step) {
        let request = serde_json::from_str(&format!("{{{}}}", world.fill(&row[0]))).unwrap();
        let answer = search(world, &request);
        assert_eq!(paths(&answer).first(), Some(&row[2]), "{request}");
        assert!(
            answer["results"].as_array().unwrap().iter().all(|result| result["version"] == row[1]),
            "{answer}"
        );
    }
}

#[then("each query finds its page first:")]
fn each_query(world: &mut World, step: &Step) {
    for row in rows(step) {
        // A table writes a bar as `\|`.
        let query = row[0].replace("\\|", "|");
        assert_eq!(paths(&search(world, &json!({ "query": query }))).first(), Some(&row[1]), "{query}");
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

#[then(regex = r#"^the results, in any order, are "(.*)"$"#)]
fn results_in_any_order(world: &mut World, expected: String) {
    let mut found = paths(&world.answer.json());
    found.sort();
    assert_eq!(found.join(" "), expected);
}
