//! Parts of a page, from `/contents` and through the MCP tools.

use cucumber::{gherkin::Step, given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{Mcp, Reply};

use super::buyer::agent;
use crate::World;

#[given("a service that has indexed a long reference page")]
fn reference(world: &mut World) {
    let knot = |number| {
        let text =
            "It holds a rope to a cleat, a bollard or another rope, in fair weather and in foul. ".repeat(3);
        format!("<h2 id=api-knot-{number}>boat.knot{number}()</h2><p>Ties knot {number}. {text}</p>")
    };
    let weigh = "<h2 id=api-weigh>boat.weigh(options)</h2><p>Hoists the anchor. See the <a href=/glossary>glossary</a>.</p>\
                 <pre><code>boat.weigh({ café: true });</code></pre>";
    let (before, after): (String, String) = ((0..30).map(knot).collect(), (30..60).map(knot).collect());
    let page =
        format!("<meta charset=utf-8><title>Boats</title><main><h1>Boats</h1>{before}{weigh}{after}</main>");
    let url = world.site().serve("/reference", Reply::html(page)).url("/reference");
    world.wuzzy().cli(&["crawl", &url, "--max", "1"]).succeeds();
    world.wuzzy().cli(&["embed"]).succeeds();
}

/// `wanted` is a fragment, or more fields of the request.
#[when(regex = r"^I ask for the reference with `(.*)`$")]
fn ask(world: &mut World, wanted: String) {
    let url = world.site().url("/reference");
    let body = match wanted.starts_with('#') {
        true => format!(r#"{{"urls": ["{url}{wanted}"]}}"#),
        false => format!(r#"{{"urls": ["{url}"], {wanted}}}"#),
    };
    world.answer = world.api().send("POST", "/contents", &[], Some(&body));
}

fn whole_page(world: &World) -> String {
    let answer =
        world.api().post("/contents", &json!({"urls": [world.site().url("/reference")]})).expect(200);
    answer.json()["results"][0]["markdown"].as_str().expect("the whole page").to_owned()
}

fn range(part: &Value) -> std::ops::Range<usize> {
    let [start, end] = ["start", "end"].map(|field| part[field].as_u64().expect("an offset") as usize);
    start..end
}

/// The passages of the last answer, once each is known to be an exact range of the page.
fn passages(world: &World) -> Vec<Value> {
    let (result, page) = (world.answer.clone().expect(200).json()["results"][0].take(), whole_page(world));
    assert_eq!((result.get("markdown"), &result["bytes"]), (None, &json!(page.len())));
    let passages = result["passages"].as_array().expect("passages").clone();
    passages.iter().for_each(|passage| assert_eq!(passage["text"], page[range(passage)]));
    passages
}

#[then(regex = r#"^each of these requests for the reference gives only "(.*)" and its example:$"#)]
fn gives_section(world: &mut World, step: &Step, words: String) {
    for row in &step.table().expect("a table").rows {
        ask(world, row[0].clone());
        let text = String::from_iter(passages(world).iter().filter_map(|passage| passage["text"].as_str()));
        assert!(
            text.contains(&words) && text.contains("café: true") && !text.contains("knot"),
            "{row:?}: {text}"
        );
    }
}

#[then(regex = r"^its passages are exact ranges of the page, of at most (\d+) bytes in all$")]
fn within_budget(world: &mut World, budget: usize) {
    let bytes: usize = passages(world).iter().map(|passage| range(passage).len()).sum();
    assert!((1..=budget).contains(&bytes), "{}", world.answer.text);
}

#[then(regex = r#"^the first of them says "(.*)" under "(.*)" at #(\S+)$"#)]
fn first_passage(world: &mut World, words: String, headings: String, anchor: String) {
    let first = &passages(world)[0];
    assert!(first["text"].as_str().expect("text").contains(&words), "{first}");
    assert_eq!(
        [&first["headings"], &first["anchor"]],
        [&Value::from_iter(headings.split(" › ")), &json!(anchor)]
    );
}

#[then(regex = r#"^they are the sections "(.*)"$"#)]
fn sections(world: &mut World, anchors: String) {
    let found = Value::from_iter(passages(world).iter().map(|passage| passage["anchor"].clone()));
    assert_eq!(found, Value::from_iter(anchors.split(' ')));
}

#[then(regex = r"^reading the reference (\d+) bytes at a time gives the whole page$")]
fn in_parts(world: &mut World, budget: usize) {
    let (mut read, mut next) = (String::new(), Some(0));
    while let Some(offset) = next {
        ask(world, format!(r#""maxBytes": {budget}, "offset": {offset}"#));
        within_budget(world, budget);
        read += passages(world)[0]["text"].as_str().expect("text");
        next = world.answer.json()["results"][0]["nextOffset"].as_u64();
    }
    assert_eq!(read, whole_page(world));
}

#[then(regex = r"^its outline has (\d+) sections, each starting at its heading, and no text$")]
fn outline(world: &mut World, count: usize) {
    let (answer, page) = (world.answer.json(), whole_page(world));
    let sections = answer["results"][0]["outline"].as_array().expect("an outline");
    assert_eq!((sections.len(), passages(world).len()), (count, 0));
    for section in sections {
        let heading = page[range(section)].lines().next().expect("a line");
        assert_eq!(section["name"], heading.trim_start_matches(['#', ' ']));
    }
}

#[then("the signed request gets the same answer again")]
fn same_again(world: &mut World) {
    let again = world.market().signed().send(&world.api().origin).expect("the API answers").expect(200);
    assert_eq!(again.text, world.answer.text);
}

/// Each row is a tool, its arguments, what the reply says, and what it does not.
#[then("a model's calls are answered so:")]
fn model_calls(world: &mut World, step: &Step) {
    let mut mcp = Mcp::start(&mut agent(world, "mcp"));
    for row in &step.table().expect("a table").rows {
        let [tool, arguments, present, absent] =
            [0, 1, 2, 3].map(|cell| world.fill(&row[cell]).replace("\\n", "\n"));
        let reply = mcp.call(&tool, serde_json::from_str(&arguments).expect("JSON")).expect("it succeeds");
        assert!(reply.contains(&present) && !reply.contains(&absent), "{row:?}:\n{reply}");
    }
}
